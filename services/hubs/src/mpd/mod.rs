//! The Music Player Daemon, as one speaker.
//!
//! One connection idles to follow the player. Each command opens its own, since MPD drops a
//! connection that is silent for a minute.

mod library;
mod protocol;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use niles_core::settings::MpdSettings;
use niles_core::{Command, Device, DeviceId, HubError, HubId, Kind, Playback, State};
use parking_lot::Mutex;
use protocol::{Connection, Reply};

use crate::health::{Field, Problem};
use crate::link::{Driver, Reporter, Session};
use crate::music::{Radio, Wish, find_station};
use crate::simulated::step_volume;

const ID: &str = "mpd:player";
/// How long a song or stream gets to start.
const START: Duration = Duration::from_secs(8);
/// The volume that unmuting gives when the one before is not known.
const MODEST_VOLUME: u8 = 30;

pub(crate) struct Mpd(Arc<Player>);

/// What outlasts a connection.
struct Player {
    settings: MpdSettings,
    radio: Arc<Radio>,
    /// MPD has no mute, so muting sets the volume to zero and keeps the old one here.
    before_mute: Mutex<Option<u8>>,
    /// The stream last tuned to and its station's name, which the stream itself may not give.
    station: Mutex<Option<(String, String)>>,
    /// Held from reading the status to reporting it, so that an older one never lands last.
    reporting: tokio::sync::Mutex<()>,
}

impl Mpd {
    pub fn new(settings: MpdSettings, radio: Arc<Radio>) -> Self {
        let (before_mute, station, reporting) = Default::default();
        Self(Arc::new(Player { settings, radio, before_mute, station, reporting }))
    }
}

impl Driver for Mpd {
    const HUB: HubId = HubId::Mpd;

    async fn run(&self, reporter: &Arc<Reporter>) -> Result<!, Problem> {
        let lost = |_| Field::Address.problem("MPD stopped answering. Check that it is running.");
        let mut mpd = self.0.connect().await?;
        let forbidden = mpd.ask(&["notcommands"]).await.map_err(lost)?;
        if forbidden.all("command").any(|command| ["status", "add", "play"].contains(&command)) {
            let message = "MPD needs a password that allows reading, adding and control.";
            return Err(Field::Password.problem(message));
        }
        let mut speaker = Device::new(HubId::Mpd, ID, "Music Player", Kind::Media);
        speaker.aliases = vec!["MPD".to_owned()];
        speaker.class = Some("speaker".to_owned());
        let room = self.0.settings.room.as_deref().map(str::trim);
        speaker.room = room.filter(|room| !room.is_empty()).map(str::to_owned);
        speaker.available = false;
        reporter.devices(Vec::new(), vec![speaker]);
        let session = Arc::new(MpdSession { player: self.0.clone(), reporter: reporter.clone() });
        session.report(&mut mpd).await.map_err(lost)?;
        reporter.connected(session.clone());
        loop {
            mpd.idle().await.map_err(lost)?;
            session.report(&mut mpd).await.map_err(lost)?;
        }
    }
}

struct MpdSession {
    player: Arc<Player>,
    reporter: Arc<Reporter>,
}

#[async_trait]
impl Session for MpdSession {
    async fn apply(&self, _: &DeviceId, command: &Command) -> Result<(), HubError> {
        let mut mpd = self.player.connect().await.map_err(|_| HubError::Away)?;
        self.player.obey(&mut mpd, command).await?;
        self.report(&mut mpd).await
    }
}

impl MpdSession {
    async fn report(&self, mpd: &mut Connection) -> Result<(), HubError> {
        let _turn = self.player.reporting.lock().await;
        let status = mpd.ask(&["status"]).await?;
        let song = mpd.ask(&["currentsong"]).await?;
        let is_on = status.get("state") != Some("stop");
        let state = State {
            on: Some(is_on),
            playing: Some(status.get("state") == Some("play")),
            volume: volume(&status),
            muted: volume(&status).map(|volume| volume == 0),
            track: status.get("song").and_then(|n| n.parse::<u32>().ok()).map(|n| i64::from(n) + 1),
            content: self.player.describe(&song).filter(|_| is_on),
            ..State::default()
        };
        self.reporter.state(&ID.into(), state, true);
        Ok(())
    }
}

impl Player {
    async fn connect(&self) -> Result<Connection, Problem> {
        Connection::open(&self.settings.address, &self.settings.password.0).await
    }

    async fn obey(&self, mpd: &mut Connection, command: &Command) -> Result<(), HubError> {
        let status = mpd.ask(&["status"]).await?;
        let level = match command {
            Command::Play(words) => return self.play(mpd, &Wish::new(words)).await,
            Command::Power(true) | Command::Playback(Playback::Resume) => {
                return match status.get("playlistlength") {
                    Some("0") => self.play(mpd, &Wish::new("")).await,
                    _ => start(mpd).await,
                };
            }
            Command::Power(false) => return mpd.ask(&["stop"]).await.map(drop),
            Command::Playback(Playback::Pause) => return mpd.ask(&["pause", "1"]).await.map(drop),
            Command::Playback(Playback::Next) => return mpd.ask(&["next"]).await.map(drop),
            Command::Playback(Playback::Previous) => return mpd.ask(&["previous"]).await.map(drop),
            Command::Volume(level) => *level,
            Command::VolumeStep(up) => {
                step_volume(Some(volume(&status).ok_or(HubError::Unsupported)?), *up)
            }
            Command::Mute(muted) => {
                let audible = volume(&status).filter(|&volume| volume > 0);
                let mut before = self.before_mute.lock();
                *before = audible.or(*before);
                if *muted { 0 } else { before.unwrap_or(MODEST_VOLUME) }
            }
            _ => return Err(HubError::Unsupported),
        };
        mpd.ask(&["setvol", &level.to_string()]).await.map(drop)
    }

    /// The queue is left as it is unless something is found.
    async fn play(&self, mpd: &mut Connection, wish: &Wish) -> Result<(), HubError> {
        if let Some(found) = library::find(mpd, wish).await? {
            mpd.ask(&["clear"]).await?;
            mpd.ask(&found.command()).await?;
            if found.shuffle {
                mpd.ask(&["shuffle"]).await?;
            }
        } else {
            let station = find_station(&self.radio, wish, Vec::new()).await?;
            mpd.ask(&["clear"]).await?;
            mpd.ask(&["add", &station.stream]).await?;
            *self.station.lock() = Some((station.stream, station.name.trim().to_owned()));
        }
        start(mpd).await
    }

    fn describe(&self, song: &Reply) -> Option<String> {
        let file = song.get("file")?;
        let tuned = self.station.lock().clone().filter(|(stream, _)| stream == file);
        let station = tuned.map(|(_, name)| name).or(song.get("Name").map(str::to_owned));
        Some(match (song.get("Title"), song.get("Artist"), station) {
            (Some(title), Some(artist), _) => format!("{title} by {artist}"),
            (Some(title), None, Some(station)) => format!("{title} on {station}"),
            (Some(title), None, None) => title.to_owned(),
            (None, _, Some(station)) => station,
            (None, _, None) if file.contains("://") => "a stream".to_owned(),
            (None, _, None) => std::path::Path::new(file).file_stem()?.to_string_lossy().into(),
        })
    }
}

/// Plays, and waits until sound is decoded: MPD says OK before it has opened the file or stream.
async fn start(mpd: &mut Connection) -> Result<(), HubError> {
    mpd.ask(&["clearerror"]).await?;
    mpd.ask(&["play"]).await?;
    let deadline = tokio::time::Instant::now() + START;
    while tokio::time::Instant::now() < deadline {
        let status = mpd.ask(&["status"]).await?;
        match (status.get("state"), status.get("audio")) {
            (Some("play"), Some(_)) => return Ok(()),
            (Some("play"), None) => tokio::time::sleep(Duration::from_millis(20)).await,
            _ => break,
        }
    }
    // Otherwise a slow stream would start after Niles has said that it didn't.
    mpd.ask(&["stop"]).await?;
    Err(HubError::Failed("it wouldn't play".to_owned()))
}

/// MPD gives -1, or nothing, when it has no mixer.
fn volume(status: &Reply) -> Option<u8> {
    status.get("volume")?.parse().ok()
}
