//! Reaching a satellite, wherever it now is.

use std::collections::{BTreeMap, HashSet};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until, timeout};

use crate::Problem;
use crate::discovery::Search;
use crate::roster::Member;

/// How long a connection may take to open. A new try does better than the system's own retries.
const CONNECTING: Duration = Duration::from_secs(2);
/// How long a handshake may take.
const SHAKING: Duration = Duration::from_secs(5);
/// How often new addresses are looked for.
const TICK: Duration = Duration::from_millis(250);
/// The time between tries at one address, at first.
const EAGER_GAP: Duration = Duration::from_secs(1);
/// How long "at first" is.
const EAGER_FOR: Duration = Duration::from_secs(600);
const MOST_ADDRESS_BYTES: usize = 260;

const UNREACHABLE: &str = "It doesn't answer. Check that it is on, and on this network.";

/// Tries a satellite's stored address and any that it announces, side by side.
pub(crate) struct Dialler<'a> {
    pub search: &'a Arc<Search>,
    /// The satellite as it is stored now.
    pub member: &'a (dyn Fn() -> Member + Sync),
    /// The time between tries once it has been away for long.
    pub slow_gap: Duration,
    /// Is told why it cannot be reached.
    pub report: &'a (dyn Fn(Problem) + Sync),
}

impl Dialler<'_> {
    /// Goes on until `shake` succeeds on a connection, and gives its result with the address.
    /// Only one handshake runs at a time, since a satellite serves only one controller.
    pub async fn dial<T, F>(&self, shake: impl Fn(TcpStream) -> F) -> (T, String)
    where
        F: Future<Output = Result<T, Problem>>,
    {
        let (began, mut ticks) = (Instant::now(), tokio::time::interval(TICK));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        let (mut tries, mut known) = (FuturesUnordered::new(), HashSet::new());
        // What a satellite said tells more than the silence at its other addresses.
        let mut refusals = BTreeMap::new();
        loop {
            let is_eager = began.elapsed() < EAGER_FOR;
            let (address, connection) = tokio::select! {
                _ = ticks.tick() => {
                    // Nothing is asked of the network for a satellite that is where it was.
                    let addresses = self.addresses(began.elapsed() >= TICK, is_eager);
                    let new = addresses.into_iter().filter(|address| known.insert(address.clone()));
                    tries.extend(new.map(|address| try_at(address, Instant::now())));
                    continue;
                }
                Some(tried) = tries.next() => tried,
            };
            refusals.remove(&address);
            if let Ok(stream) = connection {
                match in_time(SHAKING, shake(stream)).await {
                    Ok(shaken) => return (shaken, address),
                    Err(problem) => drop(refusals.insert(address.clone(), problem)),
                }
            }
            if self.addresses(true, is_eager).contains(&address) {
                let gap = if is_eager { EAGER_GAP } else { self.slow_gap };
                tries.push(try_at(address, Instant::now() + gap));
            } else {
                known.remove(&address);
                refusals.remove(&address);
            }
            (self.report)(refusals.values().next().cloned().unwrap_or_else(unreachable));
        }
    }

    fn addresses(&self, with_announced: bool, is_eager: bool) -> Vec<String> {
        let Member { address, enrolled, .. } = (self.member)();
        let mut addresses = vec![address];
        if with_announced && !enrolled.identity.id.is_empty() {
            let sightings = self.search.look(is_eager).into_iter();
            let own = sightings.filter(|sighting| sighting.identity.id == enrolled.identity.id);
            addresses.extend(own.flat_map(|own| own.addresses).map(|own| own.to_string()));
        }
        addresses
    }
}

async fn try_at(address: String, when: Instant) -> (String, Result<TcpStream, Problem>) {
    sleep_until(when).await;
    let connection = connect(&address).await;
    (address, connection)
}

/// One try at `address`, which has a port.
pub(crate) async fn connect(address: &str) -> Result<TcpStream, Problem> {
    let stream = timeout(CONNECTING, TcpStream::connect(address)).await;
    let stream = stream.ok().and_then(Result::ok).ok_or_else(unreachable)?;
    stream.set_nodelay(true).map_err(|_| unreachable())?;
    Ok(stream)
}

/// Gives up on a handshake that takes too long.
pub(crate) async fn in_time<T>(
    limit: Duration,
    handshake: impl Future<Output = Result<T, Problem>>,
) -> Result<T, Problem> {
    let late = "Something takes the connection there, but doesn't answer as this kind would.";
    timeout(limit, handshake).await.unwrap_or_else(|_| Err(Problem::Address(late.to_owned())))
}

fn unreachable() -> Problem {
    Problem::Address(UNREACHABLE.to_owned())
}

/// What the owner typed as `host:port`, with the `usual` port if they gave none.
pub(crate) fn complete(typed: &str, usual: u16) -> Result<String, Problem> {
    let typed = typed.trim();
    let typed = typed.trim_prefix("tcp://");
    if let Ok(ip) = typed.parse::<IpAddr>() {
        return Ok(SocketAddr::new(ip, usual).to_string());
    }
    if let Ok(address) = typed.parse::<SocketAddr>() {
        return Ok(address.to_string());
    }
    let (host, port) = typed.split_once(':').map_or((typed, Ok(usual)), |(h, p)| (h, p.parse()));
    let is_name = (1..MOST_ADDRESS_BYTES).contains(&host.len())
        && host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let advice = format!("Enter a name or an IP address, such as 192.168.1.20:{usual}.");
    port.ok()
        .filter(|_| is_name)
        .map(|port| format!("{host}:{port}"))
        .ok_or(Problem::Address(advice))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(typed: &str, expected: Option<&str>) {
        assert_eq!(complete(typed, 99).ok().as_deref(), expected, "{typed}");
    }

    #[test]
    fn a_typed_address_gets_the_usual_port() {
        check(" 192.0.2.4 ", Some("192.0.2.4:99"));
        check("tcp://192.0.2.4:7", Some("192.0.2.4:7"));
        check("attic.local", Some("attic.local:99"));
        check("attic:7", Some("attic:7"));
        check("2001:db8::4", Some("[2001:db8::4]:99"));
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for typed in ["", ":7", "attic:", "attic:70000", "http://attic", "a b", &"a".repeat(300)] {
            check(typed, None);
        }
    }
}
