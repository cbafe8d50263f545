//! Reading and checking a house file.

use std::collections::HashSet;
use std::path::Path;

use niles_core::{Device, HubId, Kind, Permission, Reading, Room, State};
use serde::Deserialize;
use toml::Spanned;

use crate::toml_file::{self, Fault, FileError};

const COVERS: [&str; 9] =
    ["blind", "curtain", "shade", "shutter", "awning", "garage", "gate", "door", "window"];

/// A simulated house, as a TOML file describes it.
#[derive(Debug, Clone)]
pub struct HouseFile {
    /// What the house is called.
    pub name: String,
    /// Its rooms.
    pub rooms: Vec<Room>,
    /// Its devices in their first states, each allowed at once.
    pub devices: Vec<Device>,
}

impl HouseFile {
    /// Reads the house at `path`.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        toml_file::read(path.as_ref(), parse)
    }

    /// The demo house, which has every kind of device.
    pub fn demo() -> Self {
        parse(include_str!("demo.toml")).expect("the demo house is checked by a test")
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenHouse {
    name: String,
    #[serde(default)]
    rooms: Vec<Spanned<Room>>,
    #[serde(default)]
    devices: Vec<WrittenDevice>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenDevice {
    id: Spanned<String>,
    name: Spanned<String>,
    kind: Kind,
    room: Option<Spanned<String>>,
    class: Option<Spanned<String>>,
    #[serde(default)]
    aliases: Vec<String>,
    state: Option<Spanned<State>>,
}

fn fault<T>(at: &Spanned<T>, message: String) -> Fault {
    Fault { span: at.span(), message }
}

fn parse(text: &str) -> Result<HouseFile, Fault> {
    let written: WrittenHouse = toml_file::deserialize(text)?;
    let mut rooms: Vec<Room> = Vec::new();
    for room in &written.rooms {
        let name = &room.get_ref().name;
        if name.trim().is_empty() {
            return Err(fault(room, "a room's name cannot be empty".to_owned()));
        }
        if rooms.iter().any(|known| known.name.eq_ignore_ascii_case(name)) {
            return Err(fault(room, format!("the room `{name}` is listed twice")));
        }
        rooms.push(room.get_ref().clone());
    }
    let mut ids = HashSet::new();
    let mut devices = Vec::new();
    for device in &written.devices {
        if !ids.insert(device.id.get_ref()) {
            let message = format!("the id `{}` is used twice; give each device its own", device.id);
            return Err(fault(&device.id, message));
        }
        devices.push(device.check(&rooms)?);
    }
    Ok(HouseFile { name: written.name, rooms, devices })
}

impl WrittenDevice {
    fn check(&self, rooms: &[Room]) -> Result<Device, Fault> {
        for (key, text) in [("id", &self.id), ("name", &self.name)] {
            if text.get_ref().trim().is_empty() {
                return Err(fault(text, format!("a device's {key} cannot be empty")));
            }
        }
        let (id, name) = (self.id.get_ref().as_str(), self.name.get_ref());
        let mut device = Device::new(HubId::Simulated, id, name, self.kind);
        device.aliases.clone_from(&self.aliases);
        device.permission = Some(Permission::AtOnce);
        if let Some(name) = &self.room {
            let room = rooms.iter().find(|room| room.name.eq_ignore_ascii_case(name.get_ref()));
            let unknown = || fault(name, format!("unknown room `{name}`; add it under [[rooms]]"));
            device.room = Some(room.ok_or_else(unknown)?.name.clone());
        }
        if let Some(class) = &self.class {
            if self.kind == Kind::Cover && !COVERS.contains(&class.get_ref().as_str()) {
                let known = COVERS.join(", ");
                return Err(fault(class, format!("unknown class `{class}`, expected: {known}")));
            }
            device.class = Some(class.get_ref().clone());
        }
        if let Some(state) = &self.state {
            check_state(self.kind, state.get_ref()).map_err(|message| fault(state, message))?;
            device.state = state.get_ref().clone();
        }
        fill_in(self.kind, &mut device.state);
        Ok(device)
    }
}

fn check_state(kind: Kind, state: &State) -> Result<(), String> {
    let keys: &[&str] = match kind {
        Kind::Light => &["on", "brightness", "kelvin", "color"],
        Kind::Switch => &["on"],
        Kind::Fan => &["on", "speed"],
        Kind::Cover | Kind::Valve => &["position"],
        Kind::Lock => &["locked"],
        Kind::Climate => &["on", "target", "current", "unit"],
        Kind::Media => &["on", "playing", "volume", "muted", "track", "content", "source"],
        Kind::Vacuum => &["activity"],
        Kind::Sensor => &["value", "unit"],
        Kind::Scene | Kind::Script => &["activated"],
        Kind::List => &["items"],
    };
    let written = toml::Table::try_from(state).map_err(|error| error.to_string())?;
    if let Some(key) = written.keys().find(|key| !keys.contains(&key.as_str())) {
        return Err(format!("this kind of device has no `{key}`, only: {}", keys.join(", ")));
    }
    let reading = match state.value {
        Some(Reading::Number(number)) => Some(number),
        _ => None,
    };
    let ranges = [
        ("brightness", state.brightness.map(f64::from), 0.0..=100.0),
        ("speed", state.speed.map(f64::from), 0.0..=100.0),
        ("position", state.position.map(f64::from), 0.0..=100.0),
        ("volume", state.volume.map(f64::from), 0.0..=100.0),
        ("kelvin", state.kelvin.map(f64::from), 1000.0..=12_000.0),
        ("target", state.target, -50.0..=250.0),
        ("current", state.current, -50.0..=250.0),
        ("value", reading, -1e15..=1e15),
    ];
    for (key, value, range) in ranges {
        if let Some(value) = value.filter(|value| !range.contains(value)) {
            let (low, high) = range.into_inner();
            return Err(format!("`{key}` is {value}, expected {low} to {high}"));
        }
    }
    Ok(())
}

/// A device whose state is left out is off, closed, locked, docked or empty.
fn fill_in(kind: Kind, state: &mut State) {
    match kind {
        Kind::Light | Kind::Switch | Kind::Fan => state.on = state.on.or(Some(false)),
        Kind::Climate => state.on = state.on.or(Some(state.target.is_some())),
        Kind::Media => {
            state.playing = state.playing.or(Some(false));
            state.on = state.on.or(state.playing);
        }
        Kind::Cover | Kind::Valve => state.position = state.position.or(Some(0)),
        Kind::Lock => state.locked = state.locked.or(Some(true)),
        Kind::Vacuum => state.activity = state.activity.or(Some(niles_core::Activity::Docked)),
        Kind::Scene | Kind::Script => state.activated = state.activated.or(Some(0)),
        Kind::List => state.items = state.items.take().or(Some(Vec::new())),
        Kind::Sensor => {}
    }
}
