//! The mDNS daemon that finds hubs and satellites.

use std::ops::Deref;

use mdns_sd::ServiceDaemon;
pub use mdns_sd::{ResolvedService, Result, ServiceEvent, ServiceInfo};

/// A [`ServiceDaemon`] whose thread stops when it is dropped, which the library's own does not.
pub struct Daemon(ServiceDaemon);

impl Daemon {
    /// Starts its thread.
    pub fn start() -> Result<Self> {
        ServiceDaemon::new().map(Self)
    }
}

impl Deref for Daemon {
    type Target = ServiceDaemon;

    fn deref(&self) -> &ServiceDaemon {
        &self.0
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.0.shutdown().ok();
    }
}
