//! How a satellite is found: mDNS.

use std::net::SocketAddr;

use niles_mdns::{Daemon, ResolvedService, ServiceInfo};

use crate::Id;

/// The mDNS service of Niles's own satellites.
pub const SERVICE: &str = "_niles-satellite._tcp.local.";
/// How often, in seconds, a change of address is looked for.
const ADDRESS_CHECK: u32 = 2;

/// Announces a satellite until it is dropped.
pub struct Beacon(Daemon);

impl Beacon {
    /// Announces `address`, or every address that the box has or gets if that is unspecified.
    pub fn light(id: Id, address: SocketAddr) -> niles_mdns::Result<Self> {
        let beacon = Self(Daemon::start()?);
        beacon.0.set_ip_check_interval(ADDRESS_CHECK)?;
        let (name, text) = (format!("niles-{id}"), [("id", id.to_string())]);
        let fixed = Vec::from_iter(Some(address.ip()).filter(|ip| !ip.is_unspecified()));
        let host = format!("{name}.local.");
        let mut info =
            ServiceInfo::new(SERVICE, &name, &host, &fixed[..], address.port(), &text[..])?;
        // The name is random, so nobody else has it, and probing would cost a second.
        info.set_requires_probe(false);
        beacon.0.register(if fixed.is_empty() { info.enable_addr_auto() } else { info })?;
        Ok(beacon)
    }

    /// The satellite that `service` claims to be.
    pub fn read(service: &ResolvedService) -> Option<Id> {
        service.get_property_val_str("id")?.parse().ok()
    }
}
