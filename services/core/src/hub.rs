//! The seam between the executor and whatever works the devices.

use std::fmt;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Activity, Device, Playback};

/// Works devices. It reports their names and states through a [`crate::LiveHouse`].
#[async_trait]
pub trait Hub: Send + Sync {
    /// Carries out a command that the executor has checked, now or never: nothing is queued.
    async fn apply(&self, device: &Device, command: &Command) -> Result<(), HubError>;

    /// Whether `hub` is connected, and so whether the states it reported are current.
    fn is_answering(&self, hub: HubId) -> bool;
}

/// The places that devices come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HubId {
    /// A house file, or the demo house.
    Simulated,
    /// Home Assistant.
    HomeAssistant,
    /// Zigbee2MQTT.
    Zigbee2mqtt,
    /// The Music Player Daemon.
    Mpd,
    /// The scenes and lists that Niles keeps itself.
    Niles,
}

impl fmt::Display for HubId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Simulated => "The demo house",
            Self::HomeAssistant => "Home Assistant",
            Self::Zigbee2mqtt => "Zigbee2MQTT",
            Self::Mpd => "MPD",
            Self::Niles => "Niles",
        })
    }
}

/// An order to one device that suits its kind, with its value absolute and in range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Command {
    /// Switches a light, switch, fan, thermostat or player.
    Power(bool),
    /// Switches a light on at this level, 1 to 100.
    Brightness(u8),
    /// Switches a light on at this white, in kelvin.
    White(u16),
    /// Switches a light on in this colour, a CSS name.
    Color(String),
    /// Switches a fan on at this speed, 1 to 100.
    Speed(u8),
    /// Moves a cover or valve: 0 is closed and 100 open.
    Position(u8),
    /// Stops a moving cover or valve.
    Halt,
    /// Locks or unlocks.
    Lock(bool),
    /// Sets heating's target, in the device's own scale.
    Target(f64),
    /// Works a player's transport.
    Playback(Playback),
    /// Finds something by these words and plays it.
    Play(String),
    /// Sets a player's volume, 0 to 100.
    Volume(u8),
    /// One press of volume up (true) or down, for a player that has no level.
    VolumeStep(bool),
    /// Mutes or unmutes.
    Mute(bool),
    /// Picks an input or app, spelled as the player lists it.
    Source(String),
    /// Starts, stops or recalls a vacuum.
    Vacuum(Activity),
    /// Sends a vacuum to clean these rooms, each of which it knows.
    Clean(Vec<String>),
    /// Applies a scene, runs a script or presses a button.
    Activate,
    /// Adds an item to a list.
    AddItem(String),
    /// Takes an item off a list, spelled as the list has it.
    RemoveItem(String),
}

/// Why a hub did not do as it was told.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum HubError {
    /// The hub is not connected, or did not answer in time.
    #[error("the hub isn't answering")]
    Away,
    /// The device is offline, or did not confirm.
    #[error("the device isn't responding")]
    Offline,
    /// The device cannot do this.
    #[error("the device can't do that")]
    Unsupported,
    /// Nothing to play matched.
    #[error("nothing matched")]
    NotFound {
        /// The places that could not be searched, as a reply would name them.
        unsearched: Vec<String>,
    },
    /// The hub refused, in these words of its own.
    #[error("{0}")]
    Failed(String),
}
