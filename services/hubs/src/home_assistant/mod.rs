//! Home Assistant, over its WebSocket API.

mod discovery;
mod effects;
mod entity;
mod feature;
mod mirror;
mod play;
mod registry;
mod service;
mod session;
mod socket;
mod steps;

use std::sync::Arc;

pub use discovery::{Discovered, discover_home_assistant};
use niles_core::HubId;
use niles_core::settings::HomeAssistantSettings;
use session::Connected;
use socket::Socket;
pub use socket::home_assistant_time;

use crate::health::Problem;
use crate::link::{Driver, Reporter};
use crate::music::Radio;

pub(crate) struct HomeAssistant {
    settings: HomeAssistantSettings,
    radio: Arc<Radio>,
}

impl HomeAssistant {
    pub fn new(mut settings: HomeAssistantSettings, radio: Arc<Radio>) -> Self {
        // A token has no spaces, but a pasted one often does.
        settings.token.0.retain(|letter| !letter.is_whitespace());
        Self { settings, radio }
    }
}

impl Driver for HomeAssistant {
    const HUB: HubId = HubId::HomeAssistant;

    async fn run(&self, reporter: &Arc<Reporter>) -> Result<!, Problem> {
        let (socket, caller) = Socket::open(&self.settings).await?;
        let session = Arc::new(Connected::new(caller, reporter.clone(), self.radio.clone()));
        tokio::select! {
            ended = socket.run(|event| session.handle_event(&event)) => ended,
            ended = session.follow(&self.settings) => ended,
            ended = session.caller.keep_alive() => ended,
        }
    }
}
