//! Answers to questions about devices.

use std::sync::Arc;

use niles_actions::Refusal;
use niles_core::english::{be, capitalised, degrees, listed};
use niles_core::names::normalise;
use niles_core::{Activity, Attribute, Condition, Device, Inquiry, Kind, Reading, Selection};

use super::changes::shortfalls;
use super::phrases::{MOST_NAMED, name, names};

/// The most items of a list that are read out.
const MOST_ITEMS: usize = 30;

/// The answer from the `devices` that can be read, and a word on those that cannot.
pub fn answer(
    target: &Selection,
    inquiry: &Inquiry,
    devices: &[Arc<Device>],
    unknown: &[(Arc<Device>, Refusal)],
) -> String {
    let devices: Vec<&Device> = devices.iter().map(|device| &**device).collect();
    let known = (!devices.is_empty()).then(|| match inquiry {
        Inquiry::Status => each(&devices, status),
        Inquiry::Value(attribute) => value_of(&devices, *attribute),
        Inquiry::All(condition)
        | Inquiry::Any(condition)
        | Inquiry::Which(condition)
        | Inquiry::Count(condition) => {
            survey(target, inquiry, condition, &devices, unknown.is_empty())
        }
    });
    let unknown = shortfalls(unknown.iter().map(|(device, refusal)| (&**device, refusal)));
    let sentences = known.into_iter().chain(unknown).map(|words| capitalised(&words) + ".");
    sentences.collect::<Vec<_>>().join(" ")
}

/// "All" and "none" are said only if `all` is the whole of the `target`, and each could be told.
fn survey(
    target: &Selection,
    inquiry: &Inquiry,
    condition: &Condition,
    all: &[&Device],
    is_whole: bool,
) -> String {
    let those = |verdict| -> Vec<&Device> {
        all.iter().copied().filter(|device| holds(device, condition) == verdict).collect()
    };
    let (yes, no, unsure) = (those(Some(true)), those(Some(false)), those(None));
    if yes.is_empty() && no.is_empty() {
        return each(all, status);
    }
    let (word, opposite) = condition.words();
    let are = |devices: &[&Device], word: &str| {
        let subject = names(devices.iter().copied());
        format!("{subject} {} {word}", be(&subject, devices.len()))
    };
    let is_sure = is_whole && unsure.is_empty();
    let answer = match (inquiry, all) {
        (Inquiry::All(_) | Inquiry::Any(_), [device]) if is_sure => {
            format!("{}, {}", if no.is_empty() { "Yes" } else { "No" }, status(device))
        }
        (Inquiry::All(_), _) if !no.is_empty() => format!("No, {}", are(&no, &opposite)),
        (Inquiry::All(_), _) if !is_sure => are(&yes, &word),
        (Inquiry::All(_), _) => format!("Yes, {} are {word}", target.label),
        _ if yes.is_empty() && !is_sure => are(&no, &opposite),
        (Inquiry::Any(_), _) if yes.is_empty() => format!("No, none is {word}"),
        (Inquiry::Any(_), _) => format!("Yes, {}", are(&yes, &word)),
        (Inquiry::Count(_), _) if yes.is_empty() => format!("Zero: none is {word}"),
        (Inquiry::Count(_), _) => format!("{}: {}", yes.len(), are(&yes, &word)),
        _ if yes.is_empty() => format!("None is {word}"),
        _ => are(&yes, &word),
    };
    if unsure.is_empty() {
        answer
    } else {
        format!("{answer}. I can't tell about {}", names(unsure))
    }
}

fn holds(device: &Device, condition: &Condition) -> Option<bool> {
    condition.holds(&device.state).or_else(|| {
        let Condition::Is(wanted) = condition else { return None };
        // The status says how it is, where a wrong "no" would mislead.
        (normalise(&condition_of(device)?) == normalise(wanted)).then_some(true)
    })
}

/// A sentence for each of the first few devices.
fn each(devices: &[&Device], describe: impl Fn(&Device) -> String) -> String {
    let mut sentences: Vec<_> =
        devices.iter().take(MOST_NAMED).map(|device| capitalised(&describe(device))).collect();
    if let Some(rest @ 1..) = devices.len().checked_sub(MOST_NAMED) {
        sentences.push(format!("There {} {rest} more", be("", rest)));
    }
    sentences.join(". ")
}

fn status(device: &Device) -> String {
    let name = name(device);
    match (&device.state.items, condition_of(device)) {
        (Some(items), _) if items.is_empty() => format!("{name} is empty"),
        (Some(items), _) => format!("{name} has {}", listed(items, MOST_ITEMS)),
        (None, Some(condition)) => format!("{name} {} {condition}", be(&name, 1)),
        (None, None) => format!("I don't know how {name} {}", be(&name, 1)),
    }
}

/// What follows "is" in a device's status.
fn condition_of(device: &Device) -> Option<String> {
    let state = &device.state;
    let either = |yes: &str, no: &str, which: bool| if which { yes } else { no }.to_owned();
    Some(match device.kind {
        Kind::Cover | Kind::Valve => match state.position? {
            0 => "closed".to_owned(),
            100 => "open".to_owned(),
            position => format!("{position}% open"),
        },
        Kind::Lock => either("locked", "unlocked", state.locked?),
        Kind::Vacuum => match state.activity? {
            Activity::Docked => "docked",
            Activity::Cleaning => "cleaning",
            Activity::Returning => "returning",
            Activity::Stopped => "stopped",
        }
        .to_owned(),
        Kind::Sensor => reading(device)?,
        Kind::Media if state.playing == Some(true) => {
            state.content.as_ref().map_or("playing".to_owned(), |title| format!("playing {title}"))
        }
        Kind::Media if state.on == Some(true) => "on, and paused".to_owned(),
        Kind::Climate if state.on != Some(false) && state.target.is_some() => {
            format!("on, set to {}", degrees(state.target?))
        }
        _ => either("on", "off", state.is_on()?),
    })
}

fn reading(sensor: &Device) -> Option<String> {
    let state = &sensor.state;
    if let Some(on) = state.is_on() {
        let (yes, no) = sensor.state_words();
        return Some(if on { yes } else { no }.to_owned());
    }
    Some(match (state.value.as_ref()?, state.unit.as_deref()) {
        (Reading::Number(number), Some("°C" | "°F")) => format!("at {}", degrees(*number)),
        (value, Some("%")) => format!("at {value}%"),
        (value, Some(unit)) => format!("at {value} {unit}"),
        (value, None) => value.to_string().replace('_', " "),
    })
}

fn value_of(devices: &[&Device], attribute: Attribute) -> String {
    if attribute == Attribute::Content {
        let playing = devices.iter().copied().filter(|device| device.state.playing == Some(true));
        let playing: Vec<_> = playing.collect();
        return if playing.is_empty() {
            "Nothing is playing".into()
        } else {
            each(&playing, status)
        };
    }
    each(devices, |device| value(device, attribute).unwrap_or_else(|| status(device)))
}

/// A sentence for one value, where the status would not give it.
fn value(device: &Device, attribute: Attribute) -> Option<String> {
    let (name, state) = (name(device), &device.state);
    let if_on = |value: Option<String>| value.filter(|_| state.on != Some(false));
    let words = match attribute {
        Attribute::Brightness => if_on(state.brightness.map(|level| format!("at {level}%")))?,
        Attribute::Speed => if_on(state.speed.map(|level| format!("at {level}%")))?,
        Attribute::Color => {
            if_on(state.color.clone().or(state.kelvin.map(|k| format!("white, at {k} kelvin"))))?
        }
        Attribute::Volume => format!("at volume {}", state.volume?),
        Attribute::Target => format!("set to {}", degrees(state.target?)),
        Attribute::Temperature => {
            let place =
                device.room.as_ref().map_or(format!("at {name}"), |r| format!("in the {r}"));
            return Some(format!("It's {} {place}", degrees(state.current?)));
        }
        Attribute::Position | Attribute::Content => return None,
    };
    Some(format!("{name} {} {words}", be(&name, 1)))
}

#[cfg(test)]
mod tests {
    use niles_core::{HubError, HubId};

    use super::*;

    #[test]
    fn a_door_that_cannot_be_read_gets_no_yes_or_no_from_the_others() {
        let lock = |name: &str| {
            let mut lock = Device::new(HubId::Zigbee2mqtt, name, name, Kind::Lock);
            lock.state.locked = Some(true);
            Arc::new(lock)
        };
        let target = Selection { devices: Vec::new(), label: "all doors".to_owned() };
        let unknown = [(lock("Back Door"), Refusal::Hub(HubError::Offline))];
        for inquiry in [Inquiry::All(Condition::Locked), Inquiry::Any(Condition::Unlocked)] {
            assert_eq!(
                answer(&target, &inquiry, &[lock("Side Door")], &unknown),
                "Side Door is locked. Back Door isn't responding."
            );
        }
    }
}
