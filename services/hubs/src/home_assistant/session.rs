//! One signed-in connection: keeping the house current, and carrying out commands.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::{join_all, try_join_all};
use niles_core::settings::HomeAssistantSettings;
use niles_core::{Command, DeviceId, HubError};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::entity::Entity;
use super::mirror::{Mirror, Stale};
use super::registry::Registry;
use super::socket::{CallError, Caller};
use super::{effects, feature, play, service};
use crate::health::{Field, Problem};
use crate::link::{Reporter, Session};
use crate::music::Radio;

const REGISTRY_EVENTS: [&str; 5] = [
    "area_registry_updated",
    "floor_registry_updated",
    "device_registry_updated",
    "entity_registry_updated",
    "core_config_updated",
];
/// Changes come in bursts, and each reading of the registries may index every name again.
const BURST: Duration = Duration::from_millis(300);
/// Exposing an entity that has no registry entry, or rewording a list's item, sends no event.
const READ_ANYWAY: Duration = Duration::from_secs(300);
/// How long a script gets to fail before "it is running" counts as done.
const SCRIPT_START: Duration = Duration::from_secs(1);
/// How long a bolt gets to move.
const BOLT: Duration = Duration::from_secs(10);

pub(super) struct Connected {
    pub caller: Caller,
    reporter: Arc<Reporter>,
    radio: Arc<Radio>,
    mirror: Mutex<Mirror>,
    went_stale: Notify,
    changes: watch::Sender<()>,
}

#[derive(Deserialize)]
struct ListItem {
    uid: Option<String>,
    summary: Option<String>,
    status: Option<String>,
}

impl Connected {
    pub fn new(caller: Caller, reporter: Arc<Reporter>, radio: Arc<Radio>) -> Self {
        let (mirror, went_stale, changes) = Default::default();
        Self { caller, reporter, radio, mirror, went_stale, changes }
    }

    pub fn handle_event(&self, event: &Value) {
        let mut mirror = self.mirror.lock();
        mirror.handle_event(event, &self.reporter);
        if mirror.stale != Stale::default() {
            self.went_stale.notify_one();
        }
        self.changes.send_replace(());
    }

    /// Reads the house, opens it to commands, and reads again whatever goes stale.
    pub async fn follow(self: &Arc<Self>, settings: &HomeAssistantSettings) -> Result<!, Problem> {
        let config: Value = self.caller.read(json!({"type": "get_config"})).await?;
        // Until then entities are missing, and would be taken out of the saved names.
        if config["state"].as_str().is_some_and(|state| state != "RUNNING") {
            return Err(Field::Address.problem("Home Assistant is still starting."));
        }
        let subscribe = |event| json!({"type": "subscribe_events", "event_type": event});
        let subscriptions = REGISTRY_EVENTS.map(subscribe);
        try_join_all(subscriptions.map(|one| self.caller.read_if_allowed::<Value>(one))).await?;
        self.caller.read::<Value>(json!({"type": "subscribe_entities"})).await?;
        // Every state follows that result as one event, and so has come by this answer.
        self.caller.read::<Value>(json!({"type": "ping"})).await?;
        self.mirror.lock().stale.registry = true;
        self.catch_up(settings).await?;
        self.reporter.connected(self.clone());
        let mut due = Instant::now() + READ_ANYWAY;
        loop {
            if timeout_at(due, self.went_stale.notified()).await.is_err() || Instant::now() > due {
                self.mirror.lock().stale.registry = true;
                due = Instant::now() + READ_ANYWAY;
            }
            sleep(BURST).await;
            self.catch_up(settings).await?;
        }
    }

    async fn catch_up(&self, settings: &HomeAssistantSettings) -> Result<(), Problem> {
        let mut stale = std::mem::take(&mut self.mirror.lock().stale);
        let mut read = None;
        if stale.registry {
            let ids = self.mirror.lock().entities.keys().cloned().collect();
            let (registry, steps) = tokio::try_join!(
                Registry::read(&self.caller, ids),
                effects::read(&self.caller, settings, self.entities(Entity::has_steps)),
            )?;
            let lists = self.entities(|e| e.domain() == "todo" && registry.is_exposed(&e.id));
            stale.lists.extend(lists.into_iter().map(|list| list.id));
            read = Some((registry, steps));
        }
        // A list that cannot be read keeps the items it had.
        join_all(stale.lists.iter().map(|list| self.read_list(list))).await;
        let mut mirror = self.mirror.lock();
        if let Some(read) = read {
            (mirror.registry, mirror.steps) = read;
        }
        if stale.registry || stale.layout {
            mirror.report_house(&self.reporter);
        }
        Ok(())
    }

    fn entities(&self, wanted: impl Fn(&Entity) -> bool) -> Vec<Entity> {
        self.mirror.lock().entities.values().filter(|entity| wanted(entity)).cloned().collect()
    }

    fn state_of(&self, entity: &Entity) -> String {
        let mirror = self.mirror.lock();
        mirror.entities.get(&entity.id).map(|now| now.state.clone()).unwrap_or_default()
    }

    /// Reports a list's open items, and gives them.
    async fn read_list(&self, entity_id: &str) -> Result<Vec<ListItem>, CallError> {
        let list =
            self.caller.call(json!({"type": "todo/item/list", "entity_id": entity_id})).await?;
        let mut items = Vec::<ListItem>::deserialize(&list["items"]).unwrap_or_default();
        items.retain(|item| item.status.as_deref() != Some("completed"));
        let summaries = items.iter().filter_map(|item| item.summary.clone()).collect();
        self.mirror.lock().set_list(entity_id, summaries, &self.reporter);
        Ok(items)
    }

    /// Ticks the item off where the list allows, which keeps its notes and can be taken back.
    async fn removal(&self, list: &Entity, summary: &str) -> Result<Value, HubError> {
        let items = self.read_list(&list.id).await?;
        let item = items.iter().find(|item| item.summary.as_deref() == Some(summary));
        let item = item.ok_or_else(|| HubError::Failed("that isn't on the list".to_owned()))?;
        let item = item.uid.as_deref().unwrap_or(summary);
        Ok(match list.supports(feature::todo::UPDATE) {
            true => {
                service::call(list, "update_item", json!({"item": item, "status": "completed"}))
            }
            false => service::call(list, "remove_item", json!({"item": item})),
        })
    }

    /// Runs a script by its own service, which reports a failure where `turn_on` does not.
    async fn run_script(&self, script: &Entity) -> Result<(), HubError> {
        let service = self.mirror.lock().registry.script_service(&script.id).to_owned();
        let request = json!({"type": "call_service", "domain": "script", "service": service});
        let mut finished = std::pin::pin!(self.caller.call(request));
        match timeout(SCRIPT_START, &mut finished).await {
            Ok(result) => Ok(result.map(drop)?),
            Err(_) if self.state_of(script) == "on" => Ok(()),
            Err(_) => Ok(finished.await.map(drop)?),
        }
    }

    /// Many locks take the call at once, and only later report that they moved or jammed.
    async fn await_bolt(&self, lock: &Entity, locked: bool) -> Result<(), HubError> {
        let mut changes = self.changes.subscribe();
        let deadline = Instant::now() + BOLT;
        let mut was_jammed = lock.state == "jammed";
        loop {
            let state = self.state_of(lock);
            was_jammed &= state == "jammed";
            let failure = match (state.as_str(), locked) {
                ("locked", true) | ("unlocked" | "open", false) => return Ok(()),
                ("jammed", _) => HubError::Failed("it is jammed".to_owned()),
                _ => HubError::Offline,
            };
            let has_jammed = state == "jammed" && !was_jammed;
            if has_jammed || Instant::now() >= deadline {
                return Err(failure);
            }
            timeout_at(deadline, changes.changed()).await.ok();
        }
    }
}

#[async_trait]
impl Session for Connected {
    async fn apply(&self, device: &DeviceId, command: &Command) -> Result<(), HubError> {
        let entity = self.mirror.lock().workable(device)?;
        let request = match (entity.domain(), command) {
            ("script", Command::Activate) => return self.run_script(&entity).await,
            ("media_player", Command::Play(words)) => {
                let assistants = self.entities(|entity| entity.text("mass_player_type").is_some());
                return play::play(&self.caller, &self.radio, &entity, &assistants, words).await;
            }
            ("todo", Command::RemoveItem(summary)) => self.removal(&entity, summary).await?,
            ("vacuum", Command::Clean(rooms)) => {
                service::clean(&entity, rooms, &self.mirror.lock().registry)?
            }
            _ => service::request(&entity, command)?,
        };
        self.caller.call(request).await?;
        match command {
            Command::Lock(locked) => return self.await_bolt(&entity, *locked).await,
            Command::AddItem(_) | Command::RemoveItem(_) => _ = self.read_list(&entity.id).await,
            _ => {}
        }
        // An integration often swallows a failure, and marks the entity unavailable instead.
        if self.state_of(&entity) == "unavailable" { Err(HubError::Offline) } else { Ok(()) }
    }
}
