//! Finding satellites by mDNS. Niles asks only while the page is open or a satellite is away.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use niles_mdns::{Daemon, ResolvedService, ServiceEvent};
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::kind::{Identity, Protocol};

/// How long a search goes on after the last look at it. It is also the shortest round.
const ROUND: Duration = Duration::from_secs(4);
/// The length of a round when nobody is in a hurry. Announcements are heard all the while.
const SLOW_ROUND: Duration = Duration::from_secs(60);
/// Anything on the network can announce, so there is a limit to what is kept.
const MOST_SIGHTINGS: usize = 128;
const MOST_ADDRESSES: usize = 4;
const MOST_NAME_CHARS: usize = 80;

/// The search for one kind.
pub(crate) struct Search {
    pub protocol: Arc<dyn Protocol>,
    state: Mutex<State>,
}

/// A satellite that has announced itself. It may not be what it claims.
#[derive(Clone)]
pub(crate) struct Sighting {
    pub identity: Identity,
    /// At least one.
    pub addresses: Vec<SocketAddr>,
}

#[derive(Default)]
struct State {
    /// When the last look was, while the search runs.
    looked: Option<Instant>,
    is_hurried: bool,
    /// By mDNS name, each with when it was last heard.
    sightings: BTreeMap<String, (Sighting, Instant)>,
}

impl Search {
    pub fn new(protocol: Arc<dyn Protocol>) -> Arc<Self> {
        Arc::new(Self { protocol, state: Mutex::default() })
    }

    /// What has been heard lately. It starts the search, or keeps it going.
    pub fn look(self: &Arc<Self>, is_hurried: bool) -> Vec<Sighting> {
        let mut state = self.state.lock();
        state.is_hurried |= is_hurried;
        if state.looked.replace(Instant::now()).is_none() {
            tokio::spawn(self.clone().run());
        }
        state.sightings.values().map(|(sighting, _)| sighting.clone()).collect()
    }

    /// Who has lately announced `address`.
    pub fn announced_at(&self, address: &str) -> Option<Identity> {
        let (state, address) = (self.state.lock(), address.parse().ok()?);
        let mut sightings = state.sightings.values().map(|(sighting, _)| sighting);
        sightings.find(|one| one.addresses.contains(&address)).map(|one| one.identity.clone())
    }

    /// Each round asks with an empty cache, so that what has gone or moved is soon noticed.
    async fn run(self: Arc<Self>) {
        let (daemon, service) = (Daemon::start().ok(), self.protocol.service());
        let mut events = None;
        let mut began = None;
        loop {
            if began.is_none() {
                events = daemon.as_ref().and_then(|daemon| daemon.browse(service).ok());
            }
            let (round_began, until) =
                (*began.get_or_insert_with(Instant::now), Instant::now() + ROUND);
            while let Some(events) = &events
                && let Ok(Ok(event)) = tokio::time::timeout_at(until, events.recv_async()).await
                && Instant::now() < until
            {
                self.hear(event);
            }
            tokio::time::sleep_until(until).await;

            let mut state = self.state.lock();
            if state.looked.take_if(|looked| looked.elapsed() > ROUND).is_some() {
                return state.sightings.clear();
            }
            if std::mem::take(&mut state.is_hurried) || round_began.elapsed() > SLOW_ROUND {
                state.sightings.retain(|_, (_, heard)| *heard + ROUND > round_began);
                daemon.as_ref().map(|daemon| daemon.stop_browse(service));
                began = None;
            }
        }
    }

    fn hear(&self, event: ServiceEvent) {
        let sightings = &mut self.state.lock().sightings;
        match event {
            ServiceEvent::ServiceResolved(service) => {
                if (sightings.len() < MOST_SIGHTINGS || sightings.contains_key(&service.fullname))
                    && let Some(sighting) = self.sight(&service)
                {
                    sightings.insert(service.fullname, (sighting, Instant::now()));
                }
            }
            ServiceEvent::ServiceRemoved(_, name) => drop(sightings.remove(&name)),
            _ => {}
        }
    }

    fn sight(&self, service: &ResolvedService) -> Option<Sighting> {
        let mut ips = Vec::from_iter(service.get_addresses_v4());
        ips.sort_by_key(|ip| (ip.is_loopback(), *ip));
        let addresses = ips.into_iter().map(|ip| SocketAddr::from((ip, service.port)));
        let addresses: Vec<_> = addresses.take(MOST_ADDRESSES).collect();
        let identity = self.protocol.recognise(service).filter(|_| !addresses.is_empty())?;
        Some(Sighting { identity: shortened(identity), addresses })
    }
}

/// `identity` with a name that fits on a row.
pub(crate) fn shortened(identity: Identity) -> Identity {
    let name = identity.name.chars().filter(|c| !c.is_control()).take(MOST_NAME_CHARS).collect();
    Identity { name, ..identity }
}
