//! Fits a change to one device's kind, state and range. No I/O.

use std::ops::RangeInclusive;

use niles_core::names::{best_match, normalise};
use niles_core::{
    Ability, Activity, Amount, Change, Command, Device, Kind, Scale, Temperature, White,
};

use crate::Refusal;

const WHITES: RangeInclusive<u16> = 1500..=9000;
const WHITE_STEP: u16 = 500;
/// Where a step starts when a light is showing a colour.
const NEUTRAL_WHITE: u16 = 3500;
/// For heating that does not state its own range.
const CELSIUS_TARGETS: RangeInclusive<f64> = 5.0..=35.0;

/// The commands that bring `change` about on `device`.
pub fn commands(device: &Device, change: &Change) -> Result<Vec<Command>, Refusal> {
    match (device.kind, change) {
        (Kind::List, _) => list(device, change),
        (Kind::Climate, Change::Temperature(temperature)) => {
            let target = Command::Target(target(device, *temperature)?);
            // Heating that is off would take the new target and stay cold.
            let lowered = matches!(temperature, Temperature::By(by) if *by < 0.0);
            let wake = device.state.on == Some(false) && device.can(Ability::Power) && !lowered;
            Ok(wake.then_some(Command::Power(true)).into_iter().chain([target]).collect())
        }
        _ => Ok(vec![command(device, change)?]),
    }
}

/// A level out of 100. A step down stops at `floor`.
pub fn level(amount: Amount, current: Option<u8>, floor: u8) -> Result<u8, Refusal> {
    match amount {
        Amount::To(level @ 0..=100) => Ok(level as u8),
        Amount::To(_) => Err(Refusal::OutOfRange(0.0..=100.0)),
        Amount::By(step) => {
            let current = current.ok_or(Refusal::StateUnknown)?;
            let floor = floor.min(current).into();
            Ok(i32::from(current).saturating_add(step).clamp(floor, 100) as u8)
        }
    }
}

fn command(device: &Device, change: &Change) -> Result<Command, Refusal> {
    let state = &device.state;
    let need = |ability| if device.can(ability) { Ok(()) } else { Err(Refusal::Unable) };
    Ok(match (device.kind, change) {
        (_, Change::Power(on)) => power(device, *on)?,
        (_, Change::Toggle) => power(device, !state.is_on().ok_or(Refusal::StateUnknown)?)?,
        (Kind::Light, Change::Brightness(amount)) => {
            need(Ability::Brightness)?;
            powered_level(device, *amount, state.brightness, Command::Brightness)?
        }
        (Kind::Light, Change::White(white)) => {
            need(Ability::White)?;
            Command::White(kelvin(device, *white)?)
        }
        (Kind::Light, Change::Color(color)) => {
            need(Ability::Color)?;
            Command::Color(color.clone())
        }
        (Kind::Fan, Change::Speed(amount)) => {
            need(Ability::Speed)?;
            powered_level(device, *amount, state.speed, Command::Speed)?
        }
        (Kind::Cover | Kind::Valve, Change::Position(amount)) => {
            let position = level(*amount, state.position, 0)?;
            if !matches!(position, 0 | 100) {
                need(Ability::Position)?;
            }
            Command::Position(position)
        }
        (Kind::Cover | Kind::Valve, Change::Halt) => Command::Halt,
        (Kind::Lock, Change::Lock(locked)) => Command::Lock(*locked),
        (Kind::Media, Change::Playback(playback)) => Command::Playback(*playback),
        (Kind::Media, Change::Play(words)) => Command::Play(words.clone()),
        (Kind::Media, Change::Volume(Amount::By(step))) if !device.can(Ability::Volume) => {
            Command::VolumeStep(*step > 0)
        }
        (Kind::Media, Change::Volume(amount)) => {
            need(Ability::Volume)?;
            Command::Volume(level(*amount, state.volume, 0)?)
        }
        (Kind::Media, Change::Mute(muted)) => Command::Mute(*muted),
        (Kind::Media, Change::Source(words)) => Command::Source(source(device, words)?),
        (Kind::Vacuum, Change::Vacuum(activity)) => Command::Vacuum(*activity),
        (Kind::Vacuum, Change::Clean(rooms)) => Command::Clean(mapped(device, rooms)?),
        (Kind::Scene | Kind::Script, Change::Activate) => Command::Activate,
        _ => return Err(Refusal::Unable),
    })
}

/// Those of `rooms` that a vacuum can be sent to.
fn mapped(vacuum: &Device, rooms: &[String]) -> Result<Vec<String>, Refusal> {
    let is_known = |room: &&String| vacuum.limits.rooms.as_ref().is_none_or(|it| it.contains(room));
    let rooms: Vec<String> = rooms.iter().filter(is_known).cloned().collect();
    if rooms.is_empty() { Err(Refusal::Unmapped) } else { Ok(rooms) }
}

fn power(device: &Device, on: bool) -> Result<Command, Refusal> {
    if device.is_entrance() || !device.can(Ability::Power) {
        return Err(Refusal::Unable);
    }
    Ok(match device.kind {
        Kind::Light | Kind::Switch | Kind::Fan | Kind::Climate | Kind::Media => Command::Power(on),
        Kind::Cover | Kind::Valve => Command::Position(if on { 100 } else { 0 }),
        Kind::Vacuum => Command::Vacuum(if on { Activity::Cleaning } else { Activity::Returning }),
        Kind::Scene | Kind::Script if on => Command::Activate,
        _ => return Err(Refusal::Unable),
    })
}

/// A level whose zero is off. A step never switches off, and a step on what is off starts from
/// the level it last had, or else from the middle.
fn powered_level(
    device: &Device,
    amount: Amount,
    current: Option<u8>,
    command: fn(u8) -> Command,
) -> Result<Command, Refusal> {
    let is_off = device.state.on == Some(false);
    let current = current.filter(|&level| level > 0).or(is_off.then_some(50));
    Ok(match level(amount, current, 1)? {
        0 => Command::Power(false),
        level => command(level),
    })
}

fn kelvin(device: &Device, white: White) -> Result<u16, Refusal> {
    let current = device.state.kelvin.unwrap_or(NEUTRAL_WHITE);
    let wanted = match white {
        White::Warmer => current.saturating_sub(WHITE_STEP),
        White::Cooler => current.saturating_add(WHITE_STEP),
        White::Kelvin(kelvin @ 1000..=12_000) => kelvin as u16,
        White::Kelvin(_) => return Err(Refusal::OutOfRange(1000.0..=12_000.0)),
    };
    // "Candlelight" on a bulb that stops at 2700 K means its warmest.
    let whites = device.limits.kelvin.clone().unwrap_or(WHITES);
    Ok(wanted.max(*whites.start()).min(*whites.end()))
}

fn target(device: &Device, temperature: Temperature) -> Result<f64, Refusal> {
    let own = device.state.scale();
    let range = device.limits.target.clone().unwrap_or_else(|| {
        let convert = |degrees| Scale::Celsius.convert(degrees, own).round();
        convert(*CELSIUS_TARGETS.start())..=convert(*CELSIUS_TARGETS.end())
    });
    match temperature {
        Temperature::By(step) => {
            let current = device.state.target.ok_or(Refusal::StateUnknown)?;
            // A target already outside the range must not jump against the step.
            let (low, high) = (range.start().min(current), range.end().max(current));
            Ok((current + step).max(low).min(high))
        }
        Temperature::To { degrees, scale } => {
            let said = match scale {
                Some(scale) => scale,
                None if range.contains(&degrees) => own,
                None => Scale::of_room_temperature(degrees),
            };
            let degrees = match (said == own, own) {
                (true, _) => degrees,
                (false, Scale::Celsius) => (said.convert(degrees, own) * 2.0).round() / 2.0,
                (false, Scale::Fahrenheit) => said.convert(degrees, own).round(),
            };
            if range.contains(&degrees) { Ok(degrees) } else { Err(Refusal::OutOfRange(range)) }
        }
    }
}

fn source(device: &Device, words: &str) -> Result<String, Refusal> {
    let sources = &device.limits.sources;
    if sources.is_empty() {
        return Ok(words.to_owned());
    }
    let found = best_match(words, sources.iter().map(String::as_str));
    found.map(|i| sources[i].clone()).ok_or_else(|| Refusal::NoSuch(vec![words.to_owned()]))
}

fn list(device: &Device, change: &Change) -> Result<Vec<Command>, Refusal> {
    let items = device.state.items.as_deref().unwrap_or_default();
    match change {
        Change::AddItems(new) => {
            let mut known: Vec<String> = items.iter().map(|item| normalise(item)).collect();
            let mut commands = Vec::new();
            for item in new {
                let words = normalise(item);
                if words.is_empty() || !known.contains(&words) {
                    commands.push(Command::AddItem(item.clone()));
                    known.push(words);
                }
            }
            Ok(commands)
        }
        Change::RemoveItems(_) | Change::ClearItems if device.state.items.is_none() => {
            Err(Refusal::StateUnknown)
        }
        Change::RemoveItems(unwanted) => {
            let (mut commands, mut missing) = (Vec::new(), Vec::new());
            for words in unwanted {
                let exact = items.iter().position(|item| item == words);
                match exact.or_else(|| best_match(words, items.iter().map(String::as_str))) {
                    Some(i) => commands.push(Command::RemoveItem(items[i].clone())),
                    None => missing.push(words.clone()),
                }
            }
            if missing.is_empty() { Ok(commands) } else { Err(Refusal::NoSuch(missing)) }
        }
        Change::ClearItems => Ok(items.iter().cloned().map(Command::RemoveItem).collect()),
        _ => Err(Refusal::Unable),
    }
}

#[cfg(test)]
mod tests {
    use niles_core::HubId;

    use super::*;

    #[test]
    fn a_list_that_could_not_be_read_is_not_called_emptied() {
        let list = Device::new(HubId::HomeAssistant, "todo", "Shopping", Kind::List);
        assert_eq!(commands(&list, &Change::ClearItems), Err(Refusal::StateUnknown));
    }
}
