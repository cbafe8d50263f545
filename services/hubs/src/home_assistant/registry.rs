//! What Home Assistant's registries add to its states: areas, floors, aliases and exposure.

use std::collections::{HashMap, HashSet};

use niles_core::{DeviceId, Room};
use serde::Deserialize;
use serde_json::{Value, json};

use super::socket::Caller;
use crate::health::Problem;

#[derive(Debug, Default)]
pub(super) struct Registry {
    pub temperature_unit: String,
    areas: Vec<Area>,
    floors: Vec<Floor>,
    devices: HashMap<String, DeviceEntry>,
    /// By entity id. An entity with no unique id has no entry.
    entries: HashMap<String, Entry>,
    exposed: HashSet<String>,
}

#[derive(Debug, Deserialize)]
struct Area {
    area_id: String,
    name: String,
    floor_id: Option<String>,
    #[serde(default)]
    aliases: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct Floor {
    floor_id: String,
    name: String,
    #[serde(default)]
    aliases: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct DeviceEntry {
    id: String,
    area_id: Option<String>,
    parent_device_id: Option<String>,
}

#[derive(Debug, Deserialize)]
struct Entry {
    id: String,
    #[serde(default)]
    unique_id: Value,
    area_id: Option<String>,
    device_id: Option<String>,
    /// A null stands for the entity's own name.
    #[serde(default)]
    aliases: Vec<Option<String>>,
    #[serde(default)]
    options: Value,
}

#[derive(Deserialize)]
struct Exposure {
    exposed_entities: HashMap<String, Value>,
}

impl Registry {
    pub async fn read(caller: &Caller, entity_ids: Vec<String>) -> Result<Self, Problem> {
        let of_type = |kind: &str| json!({"type": kind});
        let entries =
            json!({"type": "config/entity_registry/get_entries", "entity_ids": entity_ids});
        let (config, areas, floors, devices, entries, exposure) = tokio::try_join!(
            caller.read::<Value>(of_type("get_config")),
            caller.read(of_type("config/area_registry/list")),
            caller.read_if_allowed(of_type("config/floor_registry/list")),
            caller.read::<Vec<DeviceEntry>>(of_type("config/device_registry/list")),
            caller.read::<HashMap<String, Option<Entry>>>(entries),
            caller.read_if_allowed::<Exposure>(of_type("homeassistant/expose_entity/list")),
        )?;
        let entries: HashMap<_, _> =
            entries.into_iter().filter_map(|(id, entry)| Some((id, entry?))).collect();
        // Only an administrator gets the list, which alone covers entities with no entry.
        let listed = exposure.into_iter().flat_map(|exposure| exposure.exposed_entities);
        let listed = listed.filter(|(_, to)| to["conversation"] == true).map(|(id, _)| id);
        let marked =
            entries.iter().filter(|(_, e)| e.options["conversation"]["should_expose"] == true);
        Ok(Self {
            temperature_unit: config["unit_system"]["temperature"].as_str().unwrap_or("°C").into(),
            areas,
            floors: floors.unwrap_or_default(),
            devices: devices.into_iter().map(|device| (device.id.clone(), device)).collect(),
            exposed: listed.chain(marked.map(|(id, _)| id.clone())).collect(),
            entries,
        })
    }

    pub fn rooms(&self) -> Vec<Room> {
        let room = |area: &Area| {
            let floor = self.floors.iter().find(|f| Some(&f.floor_id) == area.floor_id.as_ref());
            // Home Assistant keeps aliases in sets, whose order changes with each start.
            let sorted = |aliases: &[String]| {
                let mut aliases = aliases.to_vec();
                aliases.sort();
                aliases
            };
            Room {
                name: area.name.clone(),
                floor: floor.map(|floor| floor.name.clone()),
                aliases: sorted(&area.aliases),
                floor_aliases: floor.map(|floor| sorted(&floor.aliases)).unwrap_or_default(),
            }
        };
        self.areas.iter().map(room).collect()
    }

    /// Whether the owner has exposed the entity to Assist.
    pub fn is_exposed(&self, entity_id: &str) -> bool {
        self.exposed.contains(entity_id)
    }

    /// The registry's own id where there is one, since an entity id can be renamed.
    pub fn device_id(&self, entity_id: &str) -> DeviceId {
        format!("ha:{}", self.entries.get(entity_id).map_or(entity_id, |entry| &entry.id)).into()
    }

    /// The entity id for what a script wrote, which is that or the registry's own id.
    pub fn entity_id<'a>(&'a self, written: &'a str) -> Option<&'a str> {
        if written.contains('.') {
            return Some(written);
        }
        self.entries.iter().find(|(_, entry)| entry.id == written).map(|(id, _)| id.as_str())
    }

    /// The name of the service that runs a script, which a rename of its entity leaves alone.
    pub fn script_service<'a>(&'a self, entity_id: &'a str) -> &'a str {
        let key = self.entries.get(entity_id).and_then(|entry| entry.unique_id.as_str());
        key.unwrap_or(entity_id.trim_start_matches("script."))
    }

    /// The physical device that the entity is part of.
    pub fn hardware(&self, entity_id: &str) -> Option<&str> {
        self.entries.get(entity_id)?.device_id.as_deref()
    }

    /// The entity's own area, else its device's, else that of the device's parent.
    pub fn room(&self, entity_id: &str) -> Option<String> {
        let device = self.hardware(entity_id).and_then(|id| self.devices.get(id));
        let parent = device.and_then(|device| self.devices.get(device.parent_device_id.as_ref()?));
        let inherited = || [device, parent].into_iter().flatten().find_map(|d| d.area_id.as_ref());
        let area_id = self.entries.get(entity_id)?.area_id.as_ref().or_else(inherited)?;
        self.areas.iter().find(|area| area.area_id == *area_id).map(|area| area.name.clone())
    }

    /// The name and id of each area that the owner has tied to parts of a vacuum's map.
    pub fn mapped_areas(&self, entity_id: &str) -> impl Iterator<Item = (&str, &str)> {
        let mapping = self.entries.get(entity_id).map(|it| &it.options["vacuum"]["area_mapping"]);
        let is_mapped = move |area: &&Area| {
            let segments = mapping.and_then(|mapping| mapping[&area.area_id].as_array());
            segments.is_some_and(|segments| !segments.is_empty())
        };
        self.areas.iter().filter(is_mapped).map(|area| (&*area.name, &*area.area_id))
    }

    pub fn aliases(&self, entity_id: &str) -> Vec<String> {
        let aliases = self.entries.get(entity_id).into_iter().flat_map(|entry| &entry.aliases);
        aliases.flatten().filter(|alias| !alias.trim().is_empty()).cloned().collect()
    }
}
