//! The words that every part of Niles shares, and the traits at the seams between them.
//!
//! A [`Request`] is understood as [`Action`]s on a [`House`]. The executor turns those into
//! [`Command`]s for a [`Hub`] and reports the outcome. This crate does no I/O.

mod action;
mod device;
pub mod english;
pub mod flag;
mod gist;
mod health;
mod hosts;
mod house;
mod hub;
pub mod language;
mod live_house;
mod moment;
pub mod names;
mod request;
pub mod settings;
pub mod speech;
mod state;
mod topic;
mod understanding;
mod voiceprint;
pub mod wake_name;
pub mod weather;

pub use action::*;
pub use device::{Ability, Device, DeviceId, Kind, Limits, Permission};
pub use gist::gist;
pub use health::{Health, Status};
pub use hosts::is_private_host;
pub use house::{House, Room};
pub use hub::{Command, Hub, HubError, HubId};
pub use live_house::{DeviceSettings, LiveHouse};
pub use moment::Moment;
pub use request::{MAX_REQUEST_CHARS, Origin, Request};
pub use state::{Activity, Reading, Scale, State};
pub use topic::Topic;
pub use understanding::*;
pub use voiceprint::{Utterance, Voiceprint};

/// A model could not be loaded or run. The message says how to mend it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{0}")]
pub struct ModelError(pub String);
