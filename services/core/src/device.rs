//! One thing in the house: what it is, what it can do and who may work it.

use std::fmt;
use std::ops::RangeInclusive;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{HubId, State};

/// A light, a blind, a sensor, a scene, a list: anything that has a name in the house.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Device {
    /// Unique across hubs, and unchanged by a rename.
    pub id: DeviceId,
    /// What people call it.
    pub name: String,
    /// Other names for it.
    pub aliases: Vec<String>,
    /// What sort of thing it is.
    pub kind: Kind,
    /// A finer sort: "blind", "garage", "tv", "temperature".
    pub class: Option<String>,
    /// The name of its room.
    pub room: Option<String>,
    /// The hub that works it.
    pub hub: HubId,
    /// What it cannot do.
    pub limits: Limits,
    /// The devices that a group, scene or script is known to affect.
    pub members: Vec<DeviceId>,
    /// The owner's choice, if there is one.
    pub permission: Option<Permission>,
    /// Whether it is a relay, script or scene that is named like a way into the house.
    #[serde(default)]
    pub is_opener: bool,
    /// A hidden device cannot be named, and is in no room's scope.
    pub hidden: bool,
    /// False while its hub reports it offline.
    pub available: bool,
    /// Its last known state.
    pub state: State,
}

impl Device {
    /// An available device in no room that can do all that its kind can.
    pub fn new(hub: HubId, id: impl Into<DeviceId>, name: impl Into<String>, kind: Kind) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            aliases: Vec::new(),
            kind,
            class: None,
            room: None,
            hub,
            limits: Limits::default(),
            members: Vec::new(),
            permission: None,
            is_opener: false,
            hidden: false,
            available: true,
            state: State::default(),
        }
    }

    /// Whether its class is `class`.
    pub fn is_class(&self, class: &str) -> bool {
        self.class.as_deref() == Some(class)
    }

    /// Whether opening it lets someone in: a lock, door, window, gate or garage.
    pub fn is_entrance(&self) -> bool {
        match self.kind {
            Kind::Lock => true,
            Kind::Cover => ["door", "window", "gate", "garage"].iter().any(|c| self.is_class(c)),
            _ => false,
        }
    }

    /// The owner's choice, or else the default: never for an entrance, at once for the rest.
    pub fn effective_permission(&self) -> Permission {
        self.permission.unwrap_or(if self.is_entrance() {
            Permission::Never
        } else {
            Permission::AtOnce
        })
    }

    /// The words for its two states: what "on" and "off" mean of it.
    pub fn state_words(&self) -> (&'static str, &'static str) {
        match (self.kind, self.class.as_deref().unwrap_or_default()) {
            (_, "door" | "garage" | "garage_door" | "window" | "opening" | "contact") => {
                ("open", "closed")
            }
            (_, "moisture" | "water_leak") => ("wet", "dry"),
            (_, "motion" | "occupancy" | "presence" | "smoke" | "gas") => ("triggered", "clear"),
            (Kind::Vacuum, _) => ("cleaning", "not cleaning"),
            _ => ("on", "off"),
        }
    }

    /// Whether this device has `ability`, given that its kind does.
    pub fn can(&self, ability: Ability) -> bool {
        !self.limits.lacks.contains(&ability)
    }
}

/// A device's identity.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
pub struct DeviceId(Arc<str>);

impl DeviceId {
    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl<T: Into<Arc<str>>> From<T> for DeviceId {
    fn from(id: T) -> Self {
        Self(id.into())
    }
}

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The sorts of device.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A lamp, strip or group of them.
    Light,
    /// A plug or relay.
    Switch,
    /// A fan.
    Fan,
    /// A blind, curtain, shade, shutter, awning, garage, gate, door or window.
    Cover,
    /// A water or gas valve.
    Valve,
    /// A lock.
    Lock,
    /// A thermostat or radiator.
    Climate,
    /// A speaker or TV.
    Media,
    /// A robot vacuum.
    Vacuum,
    /// Something that is only read.
    Sensor,
    /// A stored arrangement of other devices.
    Scene,
    /// A hub's script or button.
    Script,
    /// A shopping or to-do list.
    List,
}

/// Where a device falls short of its kind. The default is no shortfall.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// What it cannot do at all.
    pub lacks: Vec<Ability>,
    /// The whites it can show.
    pub kelvin: Option<RangeInclusive<u16>>,
    /// The temperatures it can be set to, in its own scale.
    pub target: Option<RangeInclusive<f64>>,
    /// Its inputs and apps. Empty if it does not list them.
    pub sources: Vec<String>,
    /// The rooms that a vacuum can be sent to. `None` if it can find any.
    pub rooms: Option<Vec<String>>,
}

/// Something that only some devices of a kind can do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    /// Switch on and off.
    Power,
    /// Dim.
    Brightness,
    /// Show warmer and cooler whites.
    White,
    /// Show colours.
    Color,
    /// Run at several speeds.
    Speed,
    /// Go to a position between open and closed.
    Position,
    /// Take a volume level. A player without this may still step up and down.
    Volume,
}

/// Whether Niles may work a device. For an entrance it governs opening and unlocking alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    /// Niles refuses.
    Never,
    /// Niles asks first.
    AfterYes,
    /// Niles acts.
    AtOnce,
}
