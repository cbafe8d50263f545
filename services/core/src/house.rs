//! The house at one moment.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::names::{Index, normalise};
use crate::{Device, DeviceId, State};

/// A room, or any other place that devices are in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Room {
    /// What people call it, and how devices refer to it.
    pub name: String,
    /// The name of its floor.
    pub floor: Option<String>,
    /// Other names for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Other names for its floor.
    #[serde(default)]
    pub floor_aliases: Vec<String>,
}

/// A snapshot of rooms, devices and their states. A copy shares its names and devices.
#[derive(Debug, Clone)]
pub struct House {
    layout: Arc<Layout>,
    devices: Vec<Arc<Device>>,
}

/// All that a change of state leaves as it is.
#[derive(Debug, Clone)]
struct Layout {
    rooms: Vec<Room>,
    positions: HashMap<DeviceId, usize>,
    index: Index,
}

impl House {
    /// Indexes the names of `rooms` and `devices`. A room that only a device mentions is added.
    pub fn new(mut rooms: Vec<Room>, devices: Vec<Device>) -> Self {
        for name in devices.iter().filter_map(|device| device.room.as_ref()) {
            if !rooms.iter().any(|room| room.name == *name) {
                rooms.push(Room { name: name.clone(), ..Room::default() });
            }
        }
        let positions = devices.iter().enumerate().map(|(i, d)| (d.id.clone(), i)).collect();
        let index = Index::new(&rooms, &devices);
        Self {
            layout: Arc::new(Layout { rooms, positions, index }),
            devices: devices.into_iter().map(Arc::new).collect(),
        }
    }

    /// This house with `more` devices after its own. Only their names are indexed, unless they
    /// bring a new room.
    pub(crate) fn with_devices(&self, more: Vec<Device>) -> Self {
        let is_known = |name: &String| self.rooms().iter().any(|room| room.name == *name);
        if !more.iter().filter_map(|device| device.room.as_ref()).all(is_known) {
            let own = self.devices.iter().map(|device| Device::clone(device));
            return Self::new(self.rooms().to_vec(), own.chain(more).collect());
        }
        let mut house = self.clone();
        if !more.is_empty() {
            let Layout { rooms, positions, index } = Arc::make_mut(&mut house.layout);
            positions.extend(more.iter().map(|d| d.id.clone()).zip(self.devices.len()..));
            index.add_devices(rooms, &more);
            house.devices.extend(more.into_iter().map(Arc::new));
        }
        house
    }

    /// Takes the states in `later`, which was made from this by [`House::with_devices`].
    pub(crate) fn take_states(&mut self, later: &Self) {
        self.devices = later.devices[..self.devices.len()].to_vec();
    }

    /// Every room.
    pub fn rooms(&self) -> &[Room] {
        &self.layout.rooms
    }

    /// The room with this name or alias, however it is written.
    pub fn room(&self, name: &str) -> Option<&Room> {
        let rooms = || self.rooms().iter();
        rooms().find(|room| room.name == name).or_else(|| {
            let name = normalise(name);
            rooms().find(|room| {
                std::iter::once(&room.name).chain(&room.aliases).any(|n| normalise(n) == name)
            })
        })
    }

    /// `typed` as the house spells that room, or as it is if the house has no such room.
    pub fn room_name<'a>(&'a self, typed: &'a str) -> &'a str {
        self.room(typed).map_or(typed, |room| &room.name)
    }

    /// The devices that people can name.
    pub fn devices(&self) -> impl Iterator<Item = &Arc<Device>> {
        self.devices.iter().filter(|device| !device.hidden)
    }

    /// Every device, hidden ones too, in the order given to [`House::new`].
    pub fn all_devices(&self) -> &[Arc<Device>] {
        &self.devices
    }

    /// One device, hidden or not.
    pub fn device(&self, id: &DeviceId) -> Option<&Arc<Device>> {
        self.layout.positions.get(id).map(|&position| &self.devices[position])
    }

    /// The index of this house's names.
    pub fn index(&self) -> &Index {
        &self.layout.index
    }

    /// Whether `other` differs from this house in state and availability at most.
    pub fn has_layout_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.layout, &other.layout)
    }

    /// Edits one device's state and availability. An unknown id is ignored.
    pub fn update(&mut self, id: &DeviceId, edit: impl FnOnce(&mut State, &mut bool)) {
        if let Some(&position) = self.layout.positions.get(id) {
            let device = Arc::make_mut(&mut self.devices[position]);
            edit(&mut device.state, &mut device.available);
        }
    }
}

impl Default for House {
    fn default() -> Self {
        Self::new(Vec::new(), Vec::new())
    }
}
