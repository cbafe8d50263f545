//! The house as it changes: hubs write to it, and turns take snapshots.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{Device, DeviceId, House, HubId, Permission, Room, State};

/// What every hub reports, merged, with the owner's choices laid over it.
#[derive(Default)]
pub struct LiveHouse {
    sources: Mutex<Sources>,
    snapshot: Mutex<Arc<House>>,
}

type Observer = Box<dyn Fn(Arc<Device>, Arc<Device>) + Send>;

#[derive(Default)]
struct Sources {
    observers: Vec<Observer>,
    hubs: BTreeMap<HubId, (Vec<Room>, Vec<Device>)>,
    settings: BTreeMap<DeviceId, DeviceSettings>,
    /// The house without Niles's own scenes and lists, so that saving one need not index it again.
    /// Its states may be old.
    reported: House,
}

impl LiveHouse {
    /// The house now.
    pub fn snapshot(&self) -> Arc<House> {
        self.snapshot.lock().clone()
    }

    /// Replaces all that `hub` has reported. With nothing, the hub's devices leave the house.
    pub fn replace(&self, hub: HubId, rooms: Vec<Room>, devices: Vec<Device>) {
        let mut sources = self.sources.lock();
        let changed = if rooms.is_empty() && devices.is_empty() {
            sources.hubs.remove(&hub).is_some()
        } else {
            sources.hubs.insert(hub, (rooms, devices));
            true
        };
        if changed {
            self.rebuild(&mut sources, Some(hub));
        }
    }

    /// Replaces the owner's choices.
    pub fn set_device_settings(&self, settings: BTreeMap<DeviceId, DeviceSettings>) {
        let mut sources = self.sources.lock();
        if sources.settings != settings {
            sources.settings = settings;
            self.rebuild(&mut sources, None);
        }
    }

    /// Edits one device's state and availability. An unknown id is ignored.
    pub fn update(&self, id: &DeviceId, edit: impl FnOnce(&mut State, &mut bool)) {
        // Holding this keeps a rebuild from losing the edit.
        let sources = self.sources.lock();
        let mut house = self.snapshot.lock();
        let Some(before) = house.device(id).cloned() else { return };
        Arc::make_mut(&mut house).update(id, edit);
        let changed =
            |d: &&Arc<Device>| (&d.state, d.available) != (&before.state, before.available);
        if let Some(after) = house.device(id).filter(changed) {
            sources.observers.iter().for_each(|observer| observer(before.clone(), after.clone()));
        }
    }

    /// Calls `observer` with a device before and after each [`LiveHouse::update`] that changes it.
    /// It must be quick, and must not call back into the house.
    pub fn observe(&self, observer: impl Fn(Arc<Device>, Arc<Device>) + Send + 'static) {
        self.sources.lock().observers.push(Box::new(observer));
    }

    /// Indexes the names again. States carry over, except those of the `fresh` hub.
    fn rebuild(&self, sources: &mut Sources, fresh: Option<HubId>) {
        let before = self.snapshot();
        if fresh == Some(HubId::Niles) {
            sources.reported.take_states(&before);
        } else {
            let rooms = sources.rooms();
            let hubs = sources.hubs.keys().filter(|&&hub| hub != HubId::Niles);
            let devices = hubs.flat_map(|&hub| sources.devices(hub, &rooms, &before, fresh));
            let devices = devices.collect();
            sources.reported = House::new(rooms, devices);
        }
        let own = sources.devices(HubId::Niles, sources.reported.rooms(), &before, fresh);
        let house = Arc::new(sources.reported.with_devices(own));
        *self.snapshot.lock() = house;
    }
}

impl Sources {
    fn rooms(&self) -> Vec<Room> {
        let mut rooms: Vec<Room> = Vec::new();
        for room in self.hubs.values().flat_map(|(rooms, _)| rooms) {
            if !rooms.iter().any(|known| known.name.eq_ignore_ascii_case(&room.name)) {
                rooms.push(room.clone());
            }
        }
        rooms
    }

    /// The devices of `hub` with the owner's choices. Unless it is `fresh`, states are as `before`.
    fn devices(
        &self,
        hub: HubId,
        rooms: &[Room],
        before: &House,
        fresh: Option<HubId>,
    ) -> Vec<Device> {
        let mut devices = self.hubs.get(&hub).map_or_else(Vec::new, |(_, devices)| devices.clone());
        for device in &mut devices {
            if let Some(known) = before.device(&device.id).filter(|_| Some(hub) != fresh) {
                device.state = known.state.clone();
                device.available = known.available;
            }
            if let Some(settings) = self.settings.get(&device.id) {
                settings.lay_over(device);
            }
            // Two hubs, or the owner, may write one room's name in different cases.
            if let Some(name) = &mut device.room
                && let Some(room) = rooms.iter().find(|r| r.name.eq_ignore_ascii_case(name))
            {
                name.clone_from(&room.name);
            }
        }
        devices
    }
}

impl fmt::Debug for LiveHouse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.snapshot().fmt(f)
    }
}

/// The owner's choices for one device, which outrank what its hub says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DeviceSettings {
    /// Another name in place of the hub's.
    pub name: Option<String>,
    /// Names in addition to the hub's.
    pub aliases: Vec<String>,
    /// Another room. The empty name is no room.
    pub room: Option<String>,
    /// Keeps it from being named or swept up with its room.
    pub hidden: bool,
    /// Whether Niles may work it.
    pub permission: Option<Permission>,
}

impl DeviceSettings {
    fn lay_over(&self, device: &mut Device) {
        if let Some(name) = &self.name {
            device.name.clone_from(name);
        }
        if let Some(room) = &self.room {
            device.room = Some(room.clone()).filter(|room| !room.is_empty());
        }
        device.aliases.extend(self.aliases.iter().cloned());
        device.hidden |= self.hidden;
        device.permission = self.permission.or(device.permission);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::names::named_exactly;

    #[test]
    fn scenes_come_and_go_beside_devices_that_keep_their_states() {
        let live = LiveHouse::default();
        let lamp = Device::new(HubId::Simulated, "lamp", "Lamp", Kind::Light);
        live.replace(HubId::Simulated, Vec::new(), vec![lamp]);
        let moved = DeviceSettings { room: Some("Loft".into()), ..DeviceSettings::default() };
        live.set_device_settings([("Dusk".into(), moved)].into());
        for (level, scenes) in (1..).zip([&["Noon"][..], &["Dawn", "Noon"], &["Dusk"], &[]]) {
            live.update(&"lamp".into(), |state, _| state.brightness = Some(level));
            let scene = |name: &&str| Device::new(HubId::Niles, *name, *name, Kind::Scene);
            live.replace(HubId::Niles, Vec::new(), scenes.iter().map(scene).collect());
            let house = live.snapshot();
            let named = |name| named_exactly(name, &house).next();
            assert_eq!(named("lamp").unwrap().state.brightness, Some(level));
            let found = ["Dawn", "Dusk", "Noon"].into_iter().filter_map(named);
            let found = found.map(|scene| house.device(&scene.id).unwrap().name.as_str());
            assert_eq!(found.collect::<Vec<_>>(), scenes);
            assert_eq!(house.room("loft").is_some(), scenes == ["Dusk"]);
        }
    }
}
