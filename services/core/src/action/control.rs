//! Changes to devices, as people ask for them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Activity, Device, DeviceId, Scale};

/// The devices that some words stand for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Selection {
    /// At least one.
    pub devices: Vec<DeviceId>,
    /// How a reply names them, with no article: "Desk Lamp", "Study lights", "all lights".
    pub label: String,
}

impl Selection {
    /// One device, by its name.
    pub fn of(device: &Device) -> Self {
        Self { devices: vec![device.id.clone()], label: device.name.replace('_', " ") }
    }
}

/// A change to devices. The executor fits it to each one's kind, state and range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// On or off. It also opens or closes a blind or valve, starts or recalls a vacuum, and (on)
    /// runs a scene or script. It never works a lock, door, window, gate or garage.
    Power(bool),
    /// The opposite of how it is.
    Toggle,
    /// A light's level. A step applies to those that are on, or lights them if none is.
    Brightness(Amount),
    /// A light's white.
    White(White),
    /// A light's colour, as a CSS name.
    Color(String),
    /// A fan's speed.
    Speed(Amount),
    /// How far open a cover or valve is.
    Position(Amount),
    /// Stops a moving cover or valve.
    Halt,
    /// Locks or unlocks.
    Lock(bool),
    /// Heating's target.
    Temperature(Temperature),
    /// A player's transport.
    Playback(Playback),
    /// Plays a song, artist, playlist or station, in the speaker's own words.
    Play(String),
    /// A player's volume.
    Volume(Amount),
    /// Mutes or unmutes.
    Mute(bool),
    /// A TV's input or app, in the speaker's own words.
    Source(String),
    /// What a vacuum should be doing.
    Vacuum(Activity),
    /// Sends a vacuum to clean these rooms alone.
    Clean(Vec<String>),
    /// Applies a scene, or runs a script.
    Activate,
    /// Adds to a list.
    AddItems(Vec<String>),
    /// Takes things off a list, in the speaker's own words.
    RemoveItems(Vec<String>),
    /// Empties a list.
    ClearItems,
}

/// A level out of 100. The executor refuses a level outside that, and stops a step at the ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Amount {
    /// This level.
    To(i32),
    /// This many points up, or down if negative.
    By(i32),
}

impl Amount {
    /// One step up.
    pub const UP: Self = Self::By(10);
    /// One step down.
    pub const DOWN: Self = Self::By(-10);
}

/// A change of white.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum White {
    /// This colour temperature.
    Kelvin(u32),
    /// A step towards candlelight.
    Warmer,
    /// A step towards daylight.
    Cooler,
}

/// A change of heating's target.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Temperature {
    /// This temperature.
    To {
        /// The number said.
        degrees: f64,
        /// The scale, if one was said.
        scale: Option<Scale>,
    },
    /// This many of the device's own degrees up, or down if negative.
    By(f64),
}

/// A player's transport.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Playback {
    /// Plays what it has.
    Resume,
    /// Pauses, or stops if it cannot.
    Pause,
    /// The next track.
    Next,
    /// The previous track.
    Previous,
}
