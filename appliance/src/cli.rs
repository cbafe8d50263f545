//! The command line. Parsing only validates; `commands` does the work.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

/// A private, instant voice assistant for the home.
#[derive(Parser)]
#[command(name = "niles", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Listen, answer and serve the web page.
    Serve(Serve),
    /// Be a microphone and speaker for another Niles.
    Satellite(Satellite),
    /// Take one typed turn, through the running server if there is one.
    Ask(Ask),
    /// Run JSON lines of sentences or recordings against a simulated house.
    Try(Try),
    /// Find the wake word in recordings.
    Hear(Hear),
    /// Manage the models.
    #[command(subcommand)]
    Models(ModelsCommand),
    /// Check the microphone, speaker, models, hubs and clock, and say how to mend each.
    Doctor(Doctor),
    /// Forget the password and keep all else. Prints a new setup code.
    ResetPassword(Places),
    /// Be the image's root helper.
    #[command(hide = true)]
    System(Helper),
}

#[derive(Args)]
pub struct Helper {
    /// Niles's data folder
    #[arg(long, value_name = "DIR")]
    pub data: PathBuf,
    /// The helper's own folder
    #[arg(long, value_name = "DIR")]
    pub state: PathBuf,
}

/// Where Niles keeps its things.
#[derive(Args)]
pub struct Places {
    /// The data folder [default: ~/.local/share/niles]
    #[arg(long, value_name = "DIR", env = "NILES_DATA")]
    pub data: Option<PathBuf>,
    /// The config file [default: niles.toml in the data folder, if it is there]
    #[arg(long, value_name = "FILE", env = "NILES_CONFIG")]
    pub config: Option<PathBuf>,
}

/// The sound cards.
#[derive(Args)]
pub struct Sound {
    /// The card or ALSA device to record from [default: chosen by Niles]
    #[arg(long, value_name = "PCM")]
    pub mic: Option<String>,
    /// The microphone channel to use, counted from 0
    #[arg(long, value_name = "N")]
    pub mic_channel: Option<u16>,
    /// The card or ALSA device to play through [default: chosen by Niles]
    #[arg(long, value_name = "PCM")]
    pub speaker: Option<String>,
}

#[derive(Args)]
pub struct Serve {
    #[command(flatten)]
    pub places: Places,
    #[command(flatten)]
    pub sound: Sound,
    /// The address and port of the web page [default: 0.0.0.0:8470]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<SocketAddr>,
    /// A house file to simulate
    #[arg(long, value_name = "FILE")]
    pub house: Option<PathBuf>,
}

#[derive(Args)]
pub struct Satellite {
    #[command(flatten)]
    pub places: Places,
    #[command(flatten)]
    pub sound: Sound,
    /// The address and port on which Niles reaches it [default: 0.0.0.0:8471]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<SocketAddr>,
    /// Forget the Niles that it is paired with, and offer a new code
    #[arg(long)]
    pub forget: bool,
}

#[derive(Args)]
pub struct Ask {
    /// What to say
    #[arg(required = true)]
    pub text: Vec<String>,
    #[command(flatten)]
    pub places: Places,
    /// A house file to simulate
    #[arg(long, value_name = "FILE")]
    pub house: Option<PathBuf>,
    /// The room to say it in
    #[arg(long)]
    pub room: Option<String>,
}

#[derive(Args)]
pub struct Try {
    /// The house file [default: the demo house]
    #[arg(long, value_name = "FILE")]
    pub house: Option<PathBuf>,
    /// The highest tier that may answer
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=2))]
    pub max_tier: u8,
}

#[derive(Args)]
pub struct Hear {
    /// The wake word
    #[arg(long, value_name = "W", default_value = "niles")]
    pub word: String,
    /// How readily it wakes
    #[arg(long, value_parser = ["low", "normal", "high"], default_value = "normal")]
    pub sensitivity: String,
    /// WAV or FLAC recordings
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
}

#[derive(Subcommand)]
pub enum ModelsCommand {
    /// Get, verify and convert the models, resuming where it stopped.
    Fetch(Fetch),
}

#[derive(Args)]
pub struct Fetch {
    /// Take the files from this folder, not from the internet
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Get this voice too
    #[arg(long, value_name = "ID")]
    pub voice: Vec<String>,
    /// Get only the small models that `niles satellite` needs
    #[arg(long, conflicts_with = "voice")]
    pub satellite: bool,
}

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    pub places: Places,
    #[command(flatten)]
    pub sound: Sound,
}
