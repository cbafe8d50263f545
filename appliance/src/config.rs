//! The config file: what concerns this box, as against the settings on the web page.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use niles_hardware::{Mute, Wiring};
use niles_voice::Devices;
use serde::Deserialize;

use crate::cli::Sound;
use crate::larger_models::Llm;

/// What the config file says. A flag outranks it.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// A house file to simulate, relative to the config file.
    pub house: Option<PathBuf>,
    /// Whether a new data folder starts with the demo house switched on.
    pub demo: bool,
    pub web: Web,
    pub llm: Llm,
    pub hardware: Wiring,
    audio: Audio,
}

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    pub listen: SocketAddr,
    /// Further names by which the page may be reached.
    pub host_names: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Audio {
    mic: Option<String>,
    mic_channel: Option<u16>,
    speaker: Option<String>,
}

impl Config {
    /// Reads the file that was `named`, or else `niles.toml` in `data` if it is there.
    pub fn load(named: Option<&Path>, data: &Path) -> anyhow::Result<Self> {
        let usual = data.join("niles.toml");
        let Some(path) = named.or(usual.exists().then_some(&usual)) else {
            return Ok(Self::default());
        };
        let mut config: Self = niles_hubs::read_toml(path)?;
        config.house = config.house.map(|house| path.with_file_name(house));
        Ok(config)
    }

    /// The sound cards, by flag, else by this file, else ALSA's defaults.
    pub fn devices(&self, flags: Sound, data: &Path) -> Devices {
        let usual = Devices::default();
        Devices {
            microphone: flags.mic.or(self.audio.mic.clone()).unwrap_or(usual.microphone),
            channel: flags.mic_channel.or(self.audio.mic_channel),
            speaker: flags.speaker.or(self.audio.speaker.clone()).unwrap_or(usual.speaker),
            is_muted: Mute::in_folder(data).is_on(),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        let (web, llm, hardware, audio) = Default::default();
        Self { house: None, demo: true, web, llm, hardware, audio }
    }
}

impl Default for Web {
    fn default() -> Self {
        Self { listen: (Ipv4Addr::UNSPECIFIED, 8470).into(), host_names: Vec::new() }
    }
}
