//! Niles's copy of Home Assistant's states and registries, and the house that they make.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use niles_core::{Device, DeviceId, HubError, Kind, Permission, State};
use serde::Deserialize;
use serde_json::Value;

use super::effects::{Effects, Steps};
use super::entity::Entity;
use super::feature::vacuum;
use super::registry::Registry;
use super::steps::Step;
use crate::link::Reporter;

#[derive(Debug, Default)]
pub(super) struct Mirror {
    pub entities: BTreeMap<String, Entity>,
    pub registry: Registry,
    pub steps: Steps,
    /// The open items of each to-do list, by entity id.
    lists: HashMap<String, Vec<String>>,
    /// The device that each entity in the house is, by entity id.
    shown: HashMap<String, DeviceId>,
    /// The entity id of each device that may be worked.
    workable: HashMap<DeviceId, String>,
    pub stale: Stale,
}

/// What events have made out of date.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Stale {
    /// The registries and scripts have to be read again.
    pub registry: bool,
    /// Names or abilities have changed.
    pub layout: bool,
    /// These lists have to be read again.
    pub lists: BTreeSet<String>,
}

impl Mirror {
    /// Takes in an event, and reports the states that it changed.
    pub fn handle_event(&mut self, event: &Value, reporter: &Reporter) {
        // Every subscription but that to the states is to something that changes the registries.
        self.stale.registry |= event.get("event_type").is_some();
        for (id, added) in event["a"].as_object().into_iter().flatten() {
            let entity =
                Entity { id: id.clone(), ..Entity::deserialize(added).unwrap_or_default() };
            self.stale.registry |= entity.kind().is_some();
            self.steps.remove(id);
            self.entities.insert(id.clone(), entity);
            self.report_state(id, reporter);
        }
        for id in event["r"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            self.stale.layout |= self.entities.remove(id).is_some_and(|gone| gone.kind().is_some());
        }
        for (id, diff) in event["c"].as_object().into_iter().flatten() {
            let Some(entity) = self.entities.get_mut(id) else { continue };
            let was_available = entity.is_available();
            let redescribed = entity.patch(diff);
            match entity.domain() {
                // One that is edited is unavailable for a moment, and then has other steps.
                _ if entity.has_steps() && (redescribed || !was_available) => {
                    self.steps.remove(id);
                    self.stale.registry = true;
                }
                "todo" if self.shown.contains_key(id) => _ = self.stale.lists.insert(id.clone()),
                _ => {}
            }
            self.stale.layout |= redescribed && entity.kind().is_some();
            self.report_state(id, reporter);
        }
    }

    /// Reports the exposed entities, and, as hidden devices, the entrances that those affect.
    pub fn report_house(&mut self, reporter: &Reporter) {
        let registry = &self.registry;
        let devices = self.entities.iter().filter_map(|(id, entity)| {
            let mut device = entity.device(registry.device_id(id))?;
            device.room = registry.room(id);
            device.aliases = registry.aliases(id);
            if entity.domain() == "vacuum" {
                let areas =
                    registry.mapped_areas(id).filter(|_| entity.supports(vacuum::CLEAN_AREA));
                device.limits.rooms = Some(areas.map(|(name, _)| name.to_owned()).collect());
            }
            device.hidden = !registry.is_exposed(id);
            if self.steps.get(id).is_some_and(|steps| steps.contains(&Step::UNSEEN)) {
                device.permission.get_or_insert(Permission::AfterYes);
            }
            Some((id.as_str(), device))
        });
        let mut devices: BTreeMap<&str, Device> = devices.collect();
        let effects = Effects::new(&self.entities, registry, &self.steps, &devices);
        let mut affected_by = BTreeMap::new();
        for (&id, _) in devices.iter().filter(|(_, device)| !device.hidden) {
            let binds = |device: &Device| {
                !device.hidden || device.is_entrance() || device.permission.is_some()
            };
            let mut affected = effects.of(&self.entities[id]);
            affected.retain(|id| devices.get(id).is_some_and(binds));
            affected_by.insert(id, affected);
        }
        let affected: BTreeSet<_> = affected_by.values().flatten().collect();
        devices.retain(|id, device| !device.hidden || affected.contains(id));
        // A group of covers with a door in it is a door, which "close the blinds" leaves alone.
        for (id, affected) in &affected_by {
            let members = affected.iter().filter_map(|id| devices.get(id));
            let door = members.filter(|member| member.is_entrance()).find_map(|d| d.class.clone());
            if let Some(group) = devices.get_mut(id).filter(|device| device.kind == Kind::Cover) {
                group.class = door.or(group.class.take());
            }
        }
        for (id, device) in &mut devices {
            let members = affected_by.get(id).into_iter().flatten();
            device.members = members.map(|id| registry.device_id(id)).collect();
            device.state = self.state(&self.entities[*id]);
            device.available = self.entities[*id].is_available();
        }
        self.shown = devices.iter().map(|(&id, d)| (id.to_owned(), d.id.clone())).collect();
        let exposed = devices.iter().filter(|(_, device)| !device.hidden);
        self.workable = exposed.map(|(&id, d)| (d.id.clone(), id.to_owned())).collect();
        reporter.devices(registry.rooms(), devices.into_values().collect());
    }

    pub fn set_list(&mut self, entity_id: &str, items: Vec<String>, reporter: &Reporter) {
        self.lists.insert(entity_id.to_owned(), items);
        self.report_state(entity_id, reporter);
    }

    /// The entity that works `device`. Home Assistant says "done" for one that is missing or
    /// unavailable, and does not enforce exposure, so both are settled here.
    pub fn workable(&self, device: &DeviceId) -> Result<Entity, HubError> {
        let entity = self.workable.get(device).and_then(|id| self.entities.get(id));
        let entity = entity.filter(|entity| entity.is_available()).ok_or(HubError::Offline)?;
        // Permission was checked against steps that it no longer has.
        if entity.has_steps() && !self.steps.contains_key(&entity.id) {
            return Err(HubError::Failed("it has just been edited".to_owned()));
        }
        Ok(entity.clone())
    }

    fn report_state(&self, entity_id: &str, reporter: &Reporter) {
        if let Some((device, entity)) = self.shown.get(entity_id).zip(self.entities.get(entity_id))
        {
            reporter.state(device, self.state(entity), entity.is_available());
        }
    }

    fn state(&self, entity: &Entity) -> State {
        let items = self.lists.get(&entity.id).cloned();
        State { items, ..entity.reading(&self.registry.temperature_unit) }
    }
}
