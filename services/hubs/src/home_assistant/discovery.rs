//! Finding Home Assistant on the home's network.

use std::time::Duration;

use niles_mdns::{Daemon, ResolvedService, ServiceEvent};
use serde::Serialize;

const SERVICE: &str = "_home-assistant._tcp.local.";
const LISTEN: Duration = Duration::from_secs(2);

/// A Home Assistant that announced itself. Anything on the network can claim to be one.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Discovered {
    /// What its owner calls it.
    pub name: String,
    /// Its address, ready for the settings.
    pub address: String,
}

/// Asks by mDNS, and gives what answers within two seconds.
pub async fn discover_home_assistant() -> Vec<Discovered> {
    let Ok(daemon) = Daemon::start() else { return Vec::new() };
    let Ok(events) = daemon.browse(SERVICE) else { return Vec::new() };
    let deadline = tokio::time::Instant::now() + LISTEN;
    let mut found = std::collections::BTreeMap::new();
    while let Ok(Ok(event)) = tokio::time::timeout_at(deadline, events.recv_async()).await {
        if let ServiceEvent::ServiceResolved(service) = event {
            found.extend(describe(&service).map(|one| (service.fullname.clone(), one)));
        }
    }
    found.into_values().collect()
}

fn describe(service: &ResolvedService) -> Option<Discovered> {
    let text = |key| service.get_property_val_str(key).filter(|text| !text.is_empty());
    let ip = || Some(format!("{}:{}", service.get_addresses_v4().iter().min()?, service.port));
    // Not every system can resolve a .local name, and the announcement has the number.
    let address = match text("internal_url") {
        Some(url) if url.starts_with("http://") && url.contains(".local") => {
            ip().map_or(url.to_owned(), |ip| format!("http://{ip}"))
        }
        Some(url) => url.to_owned(),
        None => ip()?,
    };
    Some(Discovered { name: text("location_name").unwrap_or("Home Assistant").to_owned(), address })
}
