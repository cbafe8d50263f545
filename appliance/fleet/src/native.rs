//! Niles's own kind. Its room runs on the satellite, so the link only carries jobs and notices.

use async_trait::async_trait;
use niles_core::settings::Secret;
use niles_link::{Beacon, Id, Key, Link, LinkError, Refusal, call};
use niles_mdns::ResolvedService;
use tokio::net::TcpStream;

use crate::kind::{Enrolled, Identity, Problem, Protocol, Seat, Session};

pub(crate) struct Native;

#[async_trait]
impl Protocol for Native {
    fn service(&self) -> &'static str {
        niles_link::SERVICE
    }

    fn port(&self) -> u16 {
        niles_link::PORT
    }

    fn recognise(&self, service: &ResolvedService) -> Option<Identity> {
        Beacon::read(service).map(identity)
    }

    async fn enrol(&self, stream: TcpStream, secret: &str) -> Result<Enrolled, Problem> {
        let (id, key) = call::pair(stream, &secret.parse()?).await?;
        Ok(Enrolled { identity: identity(id), key: Some(Secret(key.into())), is_key_ours: true })
    }

    async fn open(&self, stream: TcpStream, who: &Enrolled) -> Result<Box<dyn Session>, Problem> {
        let (id, key) = credentials(who)?;
        Ok(Box::new(call::connect(stream, id, &key).await?))
    }

    async fn release(&self, stream: TcpStream, who: &Enrolled) -> Result<(), Problem> {
        let (id, key) = credentials(who)?;
        Ok(call::unpair(stream, id, &key).await?)
    }

    async fn set_free(&self, stream: TcpStream, who: &Enrolled) -> Result<(), Problem> {
        let (id, key) = credentials(who)?;
        Ok(call::set_free(stream, id, &key).await?)
    }
}

#[async_trait]
impl Session for Link {
    async fn run(self: Box<Self>, Seat { desk, mut notices }: Seat) -> Problem {
        self.carry(&mut notices, |job| desk.take(job)).await.into()
    }
}

fn identity(id: Id) -> Identity {
    Identity { id: id.to_string(), name: id.name() }
}

fn credentials(who: &Enrolled) -> Result<(Id, Key), LinkError> {
    Ok((who.identity.id.parse()?, who.key.clone().unwrap_or_default().0.try_into()?))
}

impl From<LinkError> for Problem {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::NotACode
            | LinkError::WrongCode
            | LinkError::WrongKey
            | LinkError::Refused(Refusal::Unpaired | Refusal::Locked) => {
                Self::Secret(error.to_string())
            }
            _ => Self::Address(error.to_string()),
        }
    }
}
