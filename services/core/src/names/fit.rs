//! Which kinds of device take which change.

use crate::{Action, Change, House, Kind, Selection};

/// `change` to those of `target` whose kind takes it. `None` if none does.
pub fn fit(change: Change, target: &Selection, house: &House) -> Option<Action> {
    let kinds = kinds_for(&change);
    let takes = |id: &&_| house.device(id).is_some_and(|device| kinds.contains(&device.kind));
    let devices: Vec<_> = target.devices.iter().filter(takes).cloned().collect();
    let target = Selection { devices, label: target.label.clone() };
    (!target.devices.is_empty()).then_some(Action::Control { target, change })
}

/// The kinds that take `change`, with the likeliest first.
pub fn kinds_for(change: &Change) -> &'static [Kind] {
    use Kind::*;
    match change {
        Change::Power(true) => {
            &[Light, Switch, Fan, Media, Climate, Vacuum, Valve, Cover, Scene, Script]
        }
        Change::Power(false) | Change::Toggle => {
            &[Light, Switch, Fan, Media, Climate, Vacuum, Valve, Cover]
        }
        Change::Brightness(_) | Change::White(_) | Change::Color(_) => &[Light],
        Change::Speed(_) => &[Fan],
        Change::Position(_) | Change::Halt => &[Cover, Valve],
        Change::Lock(_) => &[Lock],
        Change::Temperature(_) => &[Climate],
        Change::Playback(_)
        | Change::Play(_)
        | Change::Volume(_)
        | Change::Mute(_)
        | Change::Source(_) => &[Media],
        Change::Vacuum(_) | Change::Clean(_) => &[Vacuum],
        Change::Activate => &[Scene, Script],
        Change::AddItems(_) | Change::RemoveItems(_) | Change::ClearItems => &[List],
    }
}
