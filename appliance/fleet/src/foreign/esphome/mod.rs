//! ESPHome voice devices on the roster: finding one, giving it a key, and taking that back.

mod playback;
mod run;
mod standing;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use niles_core::settings::Secret;
use niles_esphome::{Command, Connection, Device, Error, Key, Report};
use niles_mdns::ResolvedService;
use niles_voice::Voice;
use run::Run;
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::room::{Opened, Wire};
use super::{Speech, another_device};
use crate::dial;
use crate::kind::{Enrolled, Identity, Problem, Protocol, Session};

/// Chips that are too small for a voice assistant, as mDNS names them.
const VOICELESS: [&str; 4] = ["ESP8266", "BK72", "RTL87", "LN882"];
/// How long a device is given to confirm its new key.
const KEYING: Duration = Duration::from_secs(4);
/// The digits in a hardware address.
const MAC_DIGITS: usize = 12;

pub(crate) struct Esphome {
    voice: Arc<Voice>,
    speech: Arc<Speech>,
}

impl Esphome {
    pub fn new(voice: Arc<Voice>, speech: Arc<Speech>) -> Self {
        Self { voice, speech }
    }
}

#[async_trait]
impl Protocol for Esphome {
    fn service(&self) -> &'static str {
        "_esphomelib._tcp.local."
    }

    fn port(&self) -> u16 {
        6053
    }

    fn recognise(&self, service: &ResolvedService) -> Option<Identity> {
        let text = |key| service.get_property_val_str(key);
        let platform = text("platform").unwrap_or_default();
        let name = text("friendly_name").or(service.get_fullname().split('.').next())?;
        let may_speak = !VOICELESS.iter().any(|chip| platform.starts_with(chip));
        may_speak.then_some(identity(text("mac")?, name))
    }

    async fn enrol(&self, stream: TcpStream, secret: &str) -> Result<Enrolled, Problem> {
        let (device, key, is_key_ours) = if secret.trim().is_empty() {
            let (device, key) = give_key(stream).await?;
            (device, key.clone(), key.is_some())
        } else {
            let key = secret.parse()?;
            (greet(stream, Some(&key)).await?.1, Some(key), false)
        };
        let identity = identity(&device.info.mac, &device.info.name);
        Ok(Enrolled { identity, key: key.map(|key| Secret(key.text())), is_key_ours })
    }

    async fn open(&self, stream: TcpStream, who: &Enrolled) -> Result<Box<dyn Session>, Problem> {
        let host = stream.local_addr().map_err(Error::from)?.ip().to_canonical();
        let (wire, device) = recall(stream, who).await?;
        let driver = Run::new(device, self.speech.clone(), host, Instant::now());
        Ok(Box::new(Opened { wire, driver, voice: self.voice.clone() }))
    }

    async fn release(&self, stream: TcpStream, who: &Enrolled) -> Result<(), Problem> {
        Ok(recall(stream, who).await?.0.set_key(None).await?)
    }
}

/// Gives a device that has no key a new one, if its firmware can be encrypted.
async fn give_key(stream: TcpStream) -> Result<(Device, Option<Key>), Problem> {
    let address = stream.peer_addr().map_err(Error::from)?;
    let (connection, device) = match Connection::open(stream, None).await {
        Ok((plain, device)) if !device.info.answers_unset_key => (plain, device),
        Ok(_) | Err(Error::NeedsKey) => open_unset(address).await?,
        Err(error) => return Err(error.into()),
    };
    check_voice(&device)?;
    let key = device.info.takes_key.then(Key::random);
    // Unless it refuses, the key is kept. If the device has it, nothing else would open it again.
    if key.is_some()
        && let Ok(Err(refusal @ (Error::KeyRefused | Error::SetupClosed))) =
            timeout(KEYING, connection.set_key(key.as_ref())).await
    {
        return Err(refusal.into());
    }
    Ok((device, key))
}

/// A connection on which a new key is hidden from onlookers.
async fn open_unset(address: SocketAddr) -> Result<(Connection, Device), Problem> {
    let stream = dial::connect(&address.to_string()).await?;
    match Connection::open(stream, Some(&Key::UNSET)).await {
        Err(Error::WrongKey) => Err(Error::NeedsKey.into()),
        opened => Ok(opened?),
    }
}

/// Opens a connection to the device that was enrolled, and to no other.
async fn recall(stream: TcpStream, who: &Enrolled) -> Result<(Connection, Device), Problem> {
    let key: Option<Key> = who.key.as_ref().map(|key| key.0.parse()).transpose()?;
    let (connection, device) = greet(stream, key.as_ref()).await?;
    let is_same = identity(&device.info.mac, "").id == who.identity.id;
    if is_same { Ok((connection, device)) } else { Err(another_device()) }
}

async fn greet(stream: TcpStream, key: Option<&Key>) -> Result<(Connection, Device), Problem> {
    let (connection, device) = Connection::open(stream, key).await?;
    check_voice(&device).map(|()| (connection, device))
}

fn check_voice(device: &Device) -> Result<(), Problem> {
    let lack = "That ESPHome device has no voice assistant, or one from before version 2024.4.";
    if device.info.features.has_voice() { Ok(()) } else { Err(Problem::Address(lack.to_owned())) }
}

/// The hardware address is written one way in mDNS, and another on the link.
fn identity(mac: &str, name: &str) -> Identity {
    let digits = mac.chars().filter(char::is_ascii_hexdigit).take(MAC_DIGITS);
    Identity { id: digits.collect::<String>().to_ascii_lowercase(), name: name.to_owned() }
}

impl Wire<Run> for Connection {
    async fn next(&mut self) -> Result<Report, Problem> {
        Ok(Connection::next(self).await?)
    }

    async fn send(&mut self, commands: &[Command]) -> Result<(), Problem> {
        Ok(Connection::send(self, commands).await?)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::NeedsKey | Error::HasNoKey | Error::WrongKey | Error::NotAKey => {
                Self::Secret(error.to_string())
            }
            _ => Self::Address(error.to_string()),
        }
    }
}
