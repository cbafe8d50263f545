//! What a kind of satellite must do to be on the roster.
//!
//! The fleet finds addresses, connects, retries and shows status. A kind speaks its protocol over
//! the socket that it is handed, and is dropped when the owner removes the satellite.

use std::sync::Arc;

use async_trait::async_trait;
use niles_core::settings::Secret;
use niles_listening::Notice;
use niles_mdns::ResolvedService;
use niles_voice::Desk;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedReceiver;

/// The protocols that a satellite may speak.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// `niles satellite`.
    Niles,
    /// ESPHome's native API.
    Esphome,
    /// Wyoming.
    Wyoming,
}

/// One kind's side of finding, adding and serving a satellite. The fleet times out each step.
#[async_trait]
pub(crate) trait Protocol: Send + Sync {
    /// Its mDNS service, such as `_wyoming._tcp.local.`.
    fn service(&self) -> &'static str;

    /// The port for an address that was typed without one.
    fn port(&self) -> u16;

    /// Who announced `service`, unless that is plainly no satellite.
    fn recognise(&self, service: &ResolvedService) -> Option<Identity>;

    /// Meets a satellite that the owner is adding. `secret` is the code or key that they typed.
    async fn enrol(&self, stream: TcpStream, secret: &str) -> Result<Enrolled, Problem>;

    /// Shakes hands, and checks that it is the satellite that was enrolled.
    async fn open(&self, stream: TcpStream, who: &Enrolled) -> Result<Box<dyn Session>, Problem>;

    /// Has a removed satellite forget the key that Niles gave it. The fleet tries until this
    /// succeeds, or the key turns out to be no longer the satellite's.
    async fn release(&self, _stream: TcpStream, _who: &Enrolled) -> Result<(), Problem> {
        Ok(())
    }

    /// The same for one that a reset or a restored backup has dropped. Another Niles may have its
    /// key from a backup, so a kind that can be freed without losing the key should be.
    async fn set_free(&self, stream: TcpStream, who: &Enrolled) -> Result<(), Problem> {
        self.release(stream, who).await
    }
}

/// A link that has been opened.
#[async_trait]
pub(crate) trait Session: Send {
    /// Serves the satellite until the link fails, which it must notice within 6 seconds.
    async fn run(self: Box<Self>, seat: Seat) -> Problem;
}

/// A room's place at Niles's desk, for as long as one link lasts.
pub(crate) struct Seat {
    /// Takes the room's jobs.
    pub desk: Arc<Desk>,
    /// What the desk has to tell the room.
    pub notices: UnboundedReceiver<Notice>,
}

/// Who a satellite says it is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    /// The same in mDNS and on the link, and at any address. Empty if the link tells of none.
    pub id: String,
    /// What it calls itself.
    pub name: String,
}

/// What is stored of a satellite in order to reach it again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Enrolled {
    pub identity: Identity,
    /// What authenticates the link. With none, the satellite is not trusted.
    pub key: Option<Secret>,
    /// Whether Niles gave it that key, and so must take it back on removal.
    #[serde(default)]
    pub is_key_ours: bool,
}

/// Why a satellite cannot be added or reached, in words that tell the owner how to mend it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    /// Nothing of this kind answers there, or the link broke.
    #[error("{0}")]
    Address(String),
    /// The code or key is wrong, or missing.
    #[error("{0}")]
    Secret(String),
}
