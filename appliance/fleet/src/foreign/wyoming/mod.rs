//! Wyoming satellites on the roster. Nothing authenticates them, so they are never trusted.

mod pipeline;

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use niles_mdns::ResolvedService;
use niles_voice::Voice;
use niles_wyoming::{Command, Connection, Error, Report};
use pipeline::Pipeline;
use tokio::net::TcpStream;

use super::another_device;
use super::room::{Opened, Wire};
use crate::kind::{Enrolled, Identity, Problem, Protocol, Session};

pub(crate) struct Wyoming {
    voice: Arc<Voice>,
}

impl Wyoming {
    pub fn new(voice: Arc<Voice>) -> Self {
        Self { voice }
    }
}

#[async_trait]
impl Protocol for Wyoming {
    fn service(&self) -> &'static str {
        "_wyoming._tcp.local."
    }

    fn port(&self) -> u16 {
        10_700
    }

    /// Speech services announce themselves alike, and are found out only when they are added.
    fn recognise(&self, service: &ResolvedService) -> Option<Identity> {
        let name = service.get_fullname().strip_suffix(self.service())?.trim_end_matches('.');
        Some(Identity { id: name.to_owned(), name: name.to_owned() })
    }

    async fn enrol(&self, stream: TcpStream, _secret: &str) -> Result<Enrolled, Problem> {
        let (_, name) = Connection::open(stream).await?;
        Ok(Enrolled {
            identity: Identity { id: String::new(), name },
            key: None,
            is_key_ours: false,
        })
    }

    async fn open(&self, stream: TcpStream, who: &Enrolled) -> Result<Box<dyn Session>, Problem> {
        let (wire, name) = Connection::open(stream).await?;
        if crate::discovery::shortened(Identity { id: String::new(), name }).name
            != who.identity.name
        {
            return Err(another_device());
        }
        Ok(Box::new(Opened {
            wire,
            driver: Pipeline::new(Instant::now()),
            voice: self.voice.clone(),
        }))
    }
}

impl Wire<Pipeline> for Connection {
    async fn next(&mut self) -> Result<Report, Problem> {
        Ok(Connection::next(self).await?)
    }

    async fn send(&mut self, commands: &[Command]) -> Result<(), Problem> {
        Ok(Connection::send(self, commands).await?)
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::Address(error.to_string())
    }
}
