//! Zigbee2MQTT, through its MQTT broker.

mod bridge;
mod broker;
mod features;
mod layout;
mod naming;
mod network;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use broker::Broker;
use network::Network;
use niles_core::settings::Zigbee2mqttSettings;
use niles_core::{Command, DeviceId, HubError, HubId};
use parking_lot::Mutex;
use rumqttc::{Publish, QoS};
use serde_json::Value;
use tokio::sync::{mpsc, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::health::{Field, Problem};
use crate::link::{Driver, Reporter, Session};

/// How long the broker gets to hand over what it has retained under the base topic.
const RETAINED: Duration = Duration::from_secs(3);
/// States are not retained, so each device is asked, at a pace that leaves the radio free.
const ASKING_PACE: Duration = Duration::from_millis(100);
/// How long a device gets to confirm by itself before it is asked.
const UNPROMPTED: Duration = Duration::from_secs(1);
/// Zigbee2MQTT itself gives a device ten seconds, and until then may yet reach it.
const CONFIRMATION: Duration = Duration::from_secs(10);
// A command on a dead connection is discarded before it is said to have failed.
const _: () = assert!(broker::SILENCE.as_millis() < CONFIRMATION.as_millis());
/// Room for a command to every device of a large house at once.
const QUEUE: usize = 4096;

pub(crate) struct Zigbee2mqtt {
    settings: Zigbee2mqttSettings,
}

impl Zigbee2mqtt {
    pub fn new(settings: Zigbee2mqttSettings) -> Self {
        Self { settings }
    }
}

impl Driver for Zigbee2mqtt {
    const HUB: HubId = HubId::Zigbee2mqtt;

    async fn run(&self, reporter: &Arc<Reporter>) -> Result<!, Problem> {
        let base = match self.settings.base_topic.trim().trim_end_matches(['/', '#']) {
            "" => "zigbee2mqtt",
            base => base,
        };
        if base.contains(['#', '+', '\0']) {
            return Err(Field::BaseTopic.problem("A base topic cannot hold # or +."));
        }
        let broker = Broker::connect(&self.settings).await?;
        let (outbox, outgoing) = mpsc::channel(QUEUE);
        let (network, heard) = Default::default();
        let session = Arc::new(Subscribed { outbox, prefix: format!("{base}/"), network, heard });
        // Commands that are waiting hold the session, so they are told when it ends.
        let _ends = Ending(&session);
        let hear = |message| session.hear(&message, reporter);
        tokio::select! {
            ended = broker.run(format!("{base}/#"), outgoing, hear) => ended,
            ended = session.follow_bridge(reporter) => ended,
        }
    }
}

struct Subscribed {
    outbox: mpsc::Sender<Publish>,
    /// The base topic and a slash.
    prefix: String,
    network: Mutex<Network>,
    heard: watch::Sender<()>,
}

struct Ending<'a>(&'a Subscribed);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.network.lock().online = None;
        self.0.heard.send_replace(());
    }
}

impl Subscribed {
    fn hear(&self, message: &Publish, reporter: &Reporter) {
        if let Some(topic) = message.topic.strip_prefix(&self.prefix) {
            self.network.lock().handle_message(topic, &message.payload, reporter);
            self.heard.send_replace(());
        }
    }

    /// Opens and closes the hub as Zigbee2MQTT comes and goes, and asks for the states it lacks.
    async fn follow_bridge(self: &Arc<Self>, reporter: &Reporter) -> Result<!, Problem> {
        let absent = || {
            Field::BaseTopic.problem(format!(
                "The broker answers, but has nothing from Zigbee2MQTT under {}. Check the base \
                topic, that Zigbee2MQTT is running, and that this user may read the topic.",
                self.prefix.trim_end_matches('/')
            ))
        };
        let is_up = |network: &Network| network.online == Some(true) && network.is_known();
        let is_stopped = |network: &Network| network.online == Some(false);
        loop {
            match timeout(RETAINED, self.until(|network| is_up(network) || is_stopped(network)))
                .await
            {
                Ok(()) if is_up(&self.network.lock()) => {}
                Ok(()) => reporter.away(
                    Field::Address
                        .problem("The broker answers, but Zigbee2MQTT is not running. Start it."),
                ),
                Err(_) => reporter.away(absent()),
            }
            self.until(is_up).await;
            reporter.connected(self.clone());
            let ask = async {
                let questions = self.network.lock().unheard();
                for question in questions {
                    // Waiting first spares the radio when this is only a check of the settings.
                    sleep(ASKING_PACE).await;
                    self.publish("get", &question).ok();
                }
                std::future::pending().await
            };
            tokio::select! {
                () = ask => {}
                () = self.until(|network| !is_up(network)) => {}
            }
        }
    }

    async fn until(&self, holds: impl Fn(&Network) -> bool) {
        let mut heard = self.heard.subscribe();
        while !holds(&self.network.lock()) {
            heard.changed().await.ok();
        }
    }

    /// At most once, and not retained: nothing keeps the message for later.
    fn publish(&self, verb: &str, (topic, message): &(String, Value)) -> Result<(), HubError> {
        let topic = format!("{}{topic}/{verb}", self.prefix);
        if !rumqttc::valid_topic(&topic) {
            return Err(HubError::Unsupported);
        }
        let message = Publish::new(topic, QoS::AtMostOnce, message.to_string());
        self.outbox.try_send(message).map_err(|_| HubError::Away)
    }
}

#[async_trait]
impl Session for Subscribed {
    async fn apply(&self, device: &DeviceId, command: &Command) -> Result<(), HubError> {
        let order = self.network.lock().order(device, command)?;
        let outcome = |network: &Network| match network.online {
            Some(true) => network.outcome(device, command, &order),
            _ => Some(Err(HubError::Away)),
        };
        let sent = Instant::now();
        self.publish("set", &order.set)?;
        let has_ended = |network: &Network| outcome(network).is_some();
        if timeout_at(sent + UNPROMPTED, self.until(has_ended)).await.is_err() {
            order.questions.iter().try_for_each(|question| self.publish("get", question))?;
            timeout_at(sent + CONFIRMATION, self.until(has_ended)).await.ok();
        }
        outcome(&self.network.lock()).unwrap_or(Err(HubError::Offline))
    }
}
