//! Words for changes to devices.

use niles_actions::{Effect, Refusal};
use niles_core::english::{be, capitalised, degrees, listed};
use niles_core::{
    Activity, Amount, Change, Command, Device, HubError, Kind, Playback, Selection, White,
};

use super::phrases::{MOST_NAMED, name, names};
use super::stock;

/// "Study lights off, but Desk Lamp isn't responding."
pub fn changed(target: &Selection, change: &Change, effects: &[Effect]) -> String {
    let done: Vec<_> = effects.iter().filter(|effect| effect.refusal.is_none()).collect();
    let shortfall = shortfalls(refusals(effects));
    match (done.is_empty(), shortfall) {
        (true, None) => format!("I can't find {} any more.", target.label),
        (true, Some(shortfall)) => format!("{shortfall}."),
        (false, None) => format!("{}.", success(&target.label, change, &done)),
        (false, Some(shortfall)) => {
            format!("{}, but {shortfall}.", success(&target.label, change, &done))
        }
    }
}

/// What happened to one device.
pub fn deed(effect: &Effect) -> String {
    let label = name(&effect.device);
    let words = shortfalls(refusals(std::slice::from_ref(effect)))
        .or_else(|| Some(told(&label, &effect.device, effect.commands.last()?)))
        .unwrap_or_else(|| format!("{label} unchanged"));
    capitalised(&format!("{words}."))
}

/// The reply to "undo".
pub fn undone(effects: &[Effect]) -> String {
    match shortfalls(refusals(effects)) {
        None => stock::UNDONE.to_owned(),
        Some(shortfall) if effects.iter().all(|effect| effect.commands.is_empty()) => {
            format!("I couldn't undo that: {shortfall}.")
        }
        Some(shortfall) => format!("Partly undone: {shortfall}."),
    }
}

/// Why each of some devices fell short, those with one reason named together.
pub fn shortfalls<'a>(refused: impl Iterator<Item = (&'a Device, &'a Refusal)>) -> Option<String> {
    let mut groups: Vec<(&Refusal, Vec<&Device>)> = Vec::new();
    for (device, refusal) in refused {
        match groups.iter_mut().find(|(known, _)| *known == refusal) {
            Some((_, devices)) => devices.push(device),
            None => groups.push((refusal, vec![device])),
        }
    }
    let reasons = groups.iter().map(|(refusal, devices)| reason(refusal, devices));
    (!groups.is_empty()).then(|| listed(reasons, MOST_NAMED))
}

fn refusals(effects: &[Effect]) -> impl Iterator<Item = (&Device, &Refusal)> {
    effects.iter().filter_map(|effect| Some((&*effect.device, effect.refusal.as_ref()?)))
}

fn reason(refusal: &Refusal, devices: &[&Device]) -> String {
    let subject = names(devices.iter().copied());
    match refusal {
        Refusal::Forbidden(name) => {
            format!(
                "I'm not allowed to do that with {name}, unless the owner permits it on my web page"
            )
        }
        Refusal::Untrusted => {
            format!("I can't open {subject} from this speaker, since its link isn't secure")
        }
        Refusal::Unable | Refusal::Hub(HubError::Unsupported) => format!("{subject} can't do that"),
        Refusal::OutOfRange(range) => {
            format!("{subject} can only be set from {} to {}", range.start(), range.end())
        }
        Refusal::StateUnknown => {
            format!("I don't know how {subject} {} set", be(&subject, devices.len()))
        }
        Refusal::NoSuch(missing) => {
            format!("I can't find {} on {subject}", listed(missing, MOST_NAMED))
        }
        Refusal::Full => format!("there's no room for that on {subject}"),
        Refusal::NoWayBack => format!("I can't put {subject} back"),
        Refusal::Unmapped => {
            format!("{subject} can't be sent there, but I can start its whole round if you ask")
        }
        Refusal::HubAway(hub) => format!("{hub} isn't answering"),
        Refusal::Hub(HubError::Away | HubError::Offline) => {
            format!("{subject} {}n't responding", be(&subject, devices.len()))
        }
        Refusal::Hub(HubError::NotFound { unsearched }) if unsearched.is_empty() => {
            "I couldn't find that to play".to_owned()
        }
        Refusal::Hub(HubError::NotFound { unsearched }) => {
            format!(
                "I couldn't find that to play, and couldn't search {}",
                niles_core::names::listed(unsearched, "or")
            )
        }
        Refusal::Hub(HubError::Failed(why)) => {
            let why: String = why.chars().take(160).collect();
            format!("{subject} failed: {}", why.trim_end_matches('.'))
        }
        Refusal::Unsaved => format!("I couldn't save {subject}, as my storage may be full"),
    }
}

fn success(label: &str, change: &Change, done: &[&Effect]) -> String {
    let commands = || done.iter().flat_map(|effect| &effect.commands);
    let items = || {
        let items = commands().filter_map(|command| match command {
            Command::AddItem(item) | Command::RemoveItem(item) => Some(item),
            _ => None,
        });
        listed(items, MOST_NAMED)
    };
    let first = done[0];
    let alike = done.iter().all(|effect| effect.commands.last() == first.commands.last());
    match (change, first.commands.last()) {
        (Change::AddItems(_), None) => format!("That's already on {label}"),
        (Change::AddItems(_), _) => format!("Added {} to {label}", items()),
        (Change::RemoveItems(_), _) => format!("Took {} off {label}", items()),
        (Change::ClearItems, _) => format!("{label} emptied"),
        (Change::White(White::Warmer), _) => format!("{label} warmer"),
        (Change::White(White::Cooler), _) => format!("{label} cooler"),
        // These effects are those of a scene's members.
        (Change::Activate | Change::Power(true), _) if !alike => format!("{label} on"),
        (Change::Activate, Some(command)) if *command != Command::Activate => format!("{label} on"),
        (_, Some(command)) if alike => told(label, &first.device, command),
        (Change::Power(false), _) => format!("{label} off"),
        (Change::Brightness(Amount::By(..0)), _) => format!("{label} dimmed"),
        (Change::Brightness(_), _) => format!("{label} brighter"),
        (Change::Volume(Amount::By(..0)), _) => format!("{label} quieter"),
        (Change::Volume(_), _) => format!("{label} louder"),
        _ => format!("{label} adjusted"),
    }
}

/// What is so once `device`, or several like it called `label`, has taken `command`.
fn told(label: &str, device: &Device, command: &Command) -> String {
    let state = match command {
        Command::Power(true) => "on".to_owned(),
        Command::Power(false) => "off".to_owned(),
        Command::Brightness(level) | Command::Speed(level) => format!("at {level}%"),
        Command::White(kelvin) => format!("set to {kelvin} kelvin"),
        Command::Color(color) => format!("set to {color}"),
        Command::Position(0) => "closing".to_owned(),
        Command::Position(100) => "opening".to_owned(),
        Command::Position(position) => format!("going to {position}%"),
        Command::Halt | Command::Vacuum(Activity::Stopped) => "stopped".to_owned(),
        Command::Lock(true) => "locked".to_owned(),
        Command::Lock(false) => "unlocked".to_owned(),
        Command::Target(target) => format!("set to {}", degrees(*target)),
        Command::Playback(Playback::Resume) => "playing".to_owned(),
        Command::Playback(Playback::Pause) => "paused".to_owned(),
        Command::Playback(Playback::Next) => return format!("Next track on {label}"),
        Command::Playback(Playback::Previous) => return format!("Previous track on {label}"),
        Command::Play(words) => return format!("Playing {words} on {label}"),
        Command::Volume(volume) => format!("at volume {volume}"),
        Command::VolumeStep(true) => "louder".to_owned(),
        Command::VolumeStep(false) => "quieter".to_owned(),
        Command::Mute(true) => "muted".to_owned(),
        Command::Mute(false) => "unmuted".to_owned(),
        Command::Source(source) => format!("switched to {source}"),
        Command::Vacuum(Activity::Cleaning) => "cleaning".to_owned(),
        Command::Clean(rooms) => format!("cleaning {}", listed(rooms, MOST_NAMED)),
        Command::Vacuum(_) => "going back to its dock".to_owned(),
        Command::Activate if device.kind == Kind::Script => "started".to_owned(),
        Command::Activate => "on".to_owned(),
        Command::AddItem(item) => return format!("Added {item} to {label}"),
        Command::RemoveItem(item) => return format!("Took {item} off {label}"),
    };
    format!("{label} {state}")
}
