//! A change to a device, worded as an order.

use niles_core::english::{degrees, listed};
use niles_core::{Activity, Amount, Change, Playback, Temperature, White};

/// A change as an order: "turn on Hall Light".
pub fn order(label: &str, change: &Change) -> String {
    let verb = match change {
        Change::Power(true) => "turn on",
        Change::Power(false) => "turn off",
        Change::Toggle => "toggle",
        Change::Position(Amount::To(0)) => "close",
        Change::Position(Amount::To(100)) => "open",
        Change::Position(Amount::To(position)) => return format!("open {label} to {position}%"),
        Change::Position(Amount::By(..0)) => "partly close",
        Change::Position(_) => "partly open",
        Change::Brightness(amount) | Change::Speed(amount) => return level(label, *amount),
        Change::Volume(amount) => return level(&format!("the volume of {label}"), *amount),
        Change::White(White::Warmer) => return format!("make {label} warmer"),
        Change::White(White::Cooler) => return format!("make {label} cooler"),
        Change::White(White::Kelvin(kelvin)) => return format!("set {label} to {kelvin} kelvin"),
        Change::Color(color) => return format!("set {label} to {color}"),
        Change::Temperature(Temperature::To { degrees: to, .. }) => {
            return format!("set {label} to {}", degrees(*to));
        }
        Change::Temperature(Temperature::By(by)) => {
            return format!(
                "turn {label} {} {}",
                if *by < 0.0 { "down" } else { "up" },
                degrees(by.abs())
            );
        }
        Change::Halt | Change::Vacuum(Activity::Stopped) => "stop",
        Change::Lock(true) => "lock",
        Change::Lock(false) => "unlock",
        Change::Playback(Playback::Resume) => "play",
        Change::Playback(Playback::Pause) => "pause",
        Change::Playback(Playback::Next) => "play the next track on",
        Change::Playback(Playback::Previous) => "play the previous track on",
        Change::Play(words) => return format!("play {words} on {label}"),
        Change::Mute(true) => "mute",
        Change::Mute(false) => "unmute",
        Change::Source(source) => return format!("switch {label} to {source}"),
        Change::Vacuum(Activity::Cleaning) => "start",
        Change::Vacuum(_) => "dock",
        Change::Clean(rooms) => return format!("clean {} with {label}", listed(rooms, usize::MAX)),
        Change::Activate => "run",
        Change::AddItems(items) => return format!("add {} to {label}", listed(items, usize::MAX)),
        Change::RemoveItems(items) => {
            return format!("take {} off {label}", listed(items, usize::MAX));
        }
        Change::ClearItems => "empty",
    };
    format!("{verb} {label}")
}

pub(crate) fn level(label: &str, amount: Amount) -> String {
    match amount {
        Amount::To(level) => format!("set {label} to {level}%"),
        Amount::By(by @ ..0) => format!("turn {label} down by {}", by.unsigned_abs()),
        Amount::By(by) => format!("turn {label} up by {by}"),
    }
}
