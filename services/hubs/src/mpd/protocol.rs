//! One connection to MPD, and its line protocol.

use std::time::Duration;

use niles_core::HubError;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::health::{Field, Problem};
use crate::net::{Address, CONNECT};

const DEFAULT_PORT: u16 = 6600;
const ANSWER: Duration = Duration::from_secs(5);
/// How long to idle before making sure that MPD is still there.
const IDLE: Duration = Duration::from_secs(10);
/// MPD's own output buffer is a quarter of this by default.
const MAX_REPLY: u64 = 32 << 20;
/// Why a longer reply fails. Its rest is left unread, so the connection is of no further use.
pub(super) const TOO_LONG: &str = "MPD's answer is over the limit of 32 MiB";

pub(super) struct Connection(BufReader<TcpStream>);

/// The `key: value` lines of a reply, in order.
#[derive(Debug, Default)]
pub(super) struct Reply(Vec<(String, String)>);

impl Reply {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.all(key).next()
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        let values = self.0.iter().filter(move |(known, _)| known.eq_ignore_ascii_case(key));
        values.map(|(_, value)| value.as_str())
    }
}

impl Connection {
    /// Connects and signs in. An empty `password` is not sent.
    pub async fn open(address: &str, password: &str) -> Result<Self, Problem> {
        let address = Address::parse(address, &["mpd", "tcp", "http"])?;
        let port = address.port.unwrap_or(DEFAULT_PORT);
        let mut connection = Self(BufReader::new(address.connect(port).await?));
        let greeting = timeout(CONNECT, connection.read_line(256)).await;
        if !matches!(greeting, Ok(Ok(line)) if line.starts_with("OK MPD ")) {
            let message = format!("What is at {}:{port} does not answer as MPD.", address.host);
            return Err(Field::Address.problem(message));
        }
        if !password.is_empty() {
            connection.ask(&["password", password]).await.map_err(|error| match error {
                HubError::Away => address.unreachable(port),
                _ => Field::Password.problem("MPD refused this password."),
            })?;
        }
        Ok(connection)
    }

    /// Sends a command and its arguments, and reads the reply.
    pub async fn ask(&mut self, command: &[&str]) -> Result<Reply, HubError> {
        self.send(command).await?;
        self.read_reply().await
    }

    /// Returns when the player, its volume or its queue changes, or after a while without that.
    pub async fn idle(&mut self) -> Result<(), HubError> {
        self.send(&["idle", "player", "mixer", "playlist"]).await?;
        if timeout(IDLE, self.0.fill_buf()).await.is_err() {
            self.send(&["noidle"]).await?;
        }
        self.read_reply().await.map(drop)
    }

    async fn send(&mut self, command: &[&str]) -> Result<(), HubError> {
        let mut words = command.iter();
        let mut line = words.next().copied().unwrap_or_default().to_owned();
        for argument in words {
            // MPD has no way to quote these, and a new line would start another command.
            if argument.contains(['\n', '\r', '\0']) {
                return Err(HubError::Unsupported);
            }
            line += &format!(" \"{}\"", argument.replace('\\', "\\\\").replace('"', "\\\""));
        }
        line.push('\n');
        self.0.write_all(line.as_bytes()).await.map_err(|_| HubError::Away)
    }

    async fn read_reply(&mut self) -> Result<Reply, HubError> {
        let read = async {
            let (mut reply, mut room) = (Reply::default(), MAX_REPLY);
            loop {
                let line = self.read_line(room).await?;
                room = room.saturating_sub(line.len() as u64 + 1);
                if line == "OK" {
                    return Ok(reply);
                } else if let Some(refusal) = line.strip_prefix("ACK ") {
                    let reason = refusal.split_once("} ").map_or(refusal, |(_, reason)| reason);
                    return Err(HubError::Failed(reason.to_owned()));
                } else if let Some((key, value)) = line.split_once(": ") {
                    reply.0.push((key.to_owned(), value.to_owned()));
                }
            }
        };
        timeout(ANSWER, read).await.map_err(|_| HubError::Away)?
    }

    async fn read_line(&mut self, limit: u64) -> Result<String, HubError> {
        let mut line = Vec::new();
        let read = (&mut self.0).take(limit).read_until(b'\n', &mut line).await;
        match (read, line.strip_suffix(b"\n")) {
            (Ok(_), Some(line)) => Ok(String::from_utf8_lossy(line).into_owned()),
            _ if line.len() as u64 == limit => Err(HubError::Failed(TOO_LONG.to_owned())),
            _ => Err(HubError::Away),
        }
    }
}
