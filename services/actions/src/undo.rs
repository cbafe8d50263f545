//! How to reverse a change, and the last such reversal for each origin.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_core::names::normalise;
use niles_core::{
    Action, Activity, Amount, Change, Command, Device, DeviceId, House, Kind, Moment, Origin,
    OwnAction, Playback, SavedRule, State, Temperature, White,
};
use niles_household::{Kept, NoteError, Revision, StoreError};
use parking_lot::Mutex;

use crate::control::{NeedsYes, Wish};
use crate::permission::Mandate;
use crate::timers::Entry;
use crate::{Consent, Effect, Executor, MemoryOutcome, Outcome, Refusal};

/// After this, "undo" would surprise more than it helped.
const KEPT_FOR: Duration = Duration::from_secs(10 * 60);

/// The way back from one action.
#[derive(Debug, Clone)]
pub enum Reversal {
    /// Puts devices back. One with no changes has no way back.
    Devices(Vec<Wish>),
    /// Puts a timer back as it was, or with `None` removes it.
    Timer(u64, Option<Entry>),
    /// Puts a scene or list back as it was, or with `None` removes it.
    Kept(DeviceId, Option<Kept>),
    /// Puts a rule back as it was, or with `None` removes it.
    Rule(u64, Option<Arc<SavedRule>>),
    /// Puts notes and skills back.
    Notes(Revision),
    /// Puts Niles's own volume back.
    OwnVolume(u8),
}

/// Each channel's last reversals.
#[derive(Default)]
pub struct History(Mutex<HashMap<String, (Instant, Vec<Reversal>)>>);

impl History {
    pub fn record(&self, origin: &Origin, reversals: Vec<Reversal>, now: Moment) {
        let mut history = self.0.lock();
        history.retain(|_, (at, _)| now.instant < *at + KEPT_FOR);
        history.insert(origin.channel.clone(), (now.instant, reversals));
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    pub fn last(&self, origin: &Origin, now: Moment) -> Vec<Reversal> {
        let history = self.0.lock();
        let last = history.get(&origin.channel).filter(|(at, _)| now.instant < *at + KEPT_FOR);
        last.map(|(_, reversals)| reversals.clone()).unwrap_or_default()
    }
}

impl Executor {
    /// Reverses the last run from `origin`, under the same permissions as any other change.
    pub(crate) async fn undo(
        &self,
        origin: &Origin,
        consent: Consent,
    ) -> Result<Outcome, StoreError> {
        let reversals = self.undo.last(origin, self.moment());
        let is_futile = |reversal: &Reversal| match reversal {
            Reversal::Devices(wishes) => wishes.iter().all(|(_, changes)| changes.is_empty()),
            _ => false,
        };
        if reversals.iter().all(is_futile) {
            return Ok(Outcome::NothingToUndo);
        }
        let plan = |wishes: &[Wish], consent| {
            let house = self.house();
            self.plan_wishes(&house, &still_wanted(wishes, &house), Mandate::new(origin, consent))
        };
        for reversal in &reversals {
            if let Reversal::Devices(wishes) = reversal
                && let Err(NeedsYes) = plan(wishes, consent)
            {
                return Ok(Outcome::Held(Action::Own(OwnAction::Undo)));
            }
        }
        self.undo.0.lock().remove(&origin.channel);
        let mut effects = Vec::new();
        for reversal in reversals.iter().rev() {
            match reversal {
                Reversal::Devices(wishes) => {
                    let mut planned = plan(wishes, consent).unwrap_or_default();
                    for (id, _) in wishes.iter().filter(|(_, changes)| changes.is_empty()) {
                        let stuck = planned.iter_mut().filter(|effect| effect.device.id == *id);
                        stuck.for_each(|effect| effect.refusal = Some(Refusal::NoWayBack));
                    }
                    effects.extend(self.carry_out(planned).await);
                }
                Reversal::Timer(id, entry) => self.timers.put(*id, entry.clone(), self.moment())?,
                Reversal::Kept(id, kept) => self.kept.put(id, kept.clone()).map(drop)?,
                Reversal::Rule(id, saved) => {
                    self.put_rule(*id, saved.as_deref().cloned()).map(drop)?
                }
                Reversal::Notes(revision) => {
                    let (household, now) = (&self.parts.household, self.moment().wall);
                    match household.revise_notes(revision.clone(), &origin.channel, now) {
                        Ok(_) => {}
                        Err(NoteError::Store(error)) => return Err(error),
                        Err(why) => {
                            return Ok(Outcome::Memory(MemoryOutcome::Refused(why.to_string())));
                        }
                    }
                }
                Reversal::OwnVolume(volume) => {
                    let household = &self.parts.household;
                    household.update_settings(|all| all.set_volume(&origin.channel, *volume))?;
                }
            }
        }
        Ok(Outcome::Undone(effects))
    }
}

impl Effect {
    /// Whether acting on this too soon would do no harm: it can be reversed, and is no lock, door,
    /// valve or plug, nor a scene that might work one.
    pub fn is_harmless(&self, house: &House) -> bool {
        let is_weighty = |device: &Device| {
            device.is_entrance() || matches!(device.kind, Kind::Valve | Kind::Switch | Kind::Script)
        };
        let mut members = self.device.members.iter().filter_map(|id| house.device(id));
        let wishes = wishes(self, house);
        let has_way_back = !wishes.is_empty() && wishes.iter().all(|(_, way)| !way.is_empty());
        !is_weighty(&self.device)
            && !members.any(|member| is_weighty(member))
            && (self.commands.is_empty() || has_way_back)
    }
}

/// What reverses `effect`, given the `house` as it was before.
pub fn wishes(effect: &Effect, house: &House) -> Vec<Wish> {
    let device = &effect.device;
    let members: Vec<_> = device.members.iter().filter_map(|id| house.device(id)).collect();
    let reverse = |device: &Device| -> Vec<Change> {
        let commands = effect.commands.iter().rev();
        let mut changes: Vec<_> = commands.flat_map(|command| reverse(device, command)).collect();
        changes.dedup_by(|a, b| matches!(a, Change::Power(_)) && a == b);
        changes
    };
    // A member that a group's command means nothing to has not changed, but a scene's may have.
    let is_certain = members.is_empty() || effect.commands == [Command::Activate];
    // A group's members may have differed, so each goes back to its own state.
    let devices = if members.is_empty() { vec![device] } else { members };
    let wishes = devices.into_iter().filter_map(|device| {
        let changes = reverse(device);
        let is_stuck = is_certain && !effect.commands.is_empty() && device.members.is_empty();
        (is_stuck || !changes.is_empty()).then(|| (device.id.clone(), changes))
    });
    wishes.collect()
}

/// The changes that bring a device of `kind` to `state`. Entrances are left to the caller.
pub fn restoring(kind: Kind, state: &State) -> Vec<Change> {
    let power = state.on.map(Change::Power);
    let changes = match kind {
        Kind::Light | Kind::Fan if state.on != Some(true) => vec![power],
        Kind::Light => vec![to(state.brightness, Change::Brightness).or(power), shade(state)],
        Kind::Fan => vec![to(state.speed, Change::Speed).or(power)],
        Kind::Switch => vec![power],
        Kind::Cover => vec![to(state.position, Change::Position)],
        _ => Vec::new(),
    };
    changes.into_iter().flatten().collect()
}

/// `wishes`, less the removal of any item that has gone since, for which a like one might be taken.
fn still_wanted(wishes: &[Wish], house: &House) -> Vec<Wish> {
    let mut wishes = wishes.to_vec();
    for (id, changes) in &mut wishes {
        let Some(items) = house.device(id).and_then(|list| list.state.items.as_ref()) else {
            continue;
        };
        for change in changes {
            if let Change::RemoveItems(added) = change {
                added.retain(|added| items.iter().any(|item| normalise(item) == normalise(added)));
            }
        }
    }
    wishes
}

fn reverse(device: &Device, command: &Command) -> Vec<Change> {
    let state = &device.state;
    let off_again = (state.on == Some(false)).then_some(Change::Power(false));
    let changes = match command {
        Command::Power(_) => vec![state.on.map(Change::Power)],
        Command::Brightness(_) => vec![to(state.brightness, Change::Brightness), off_again],
        Command::White(_) => vec![white(state).or_else(|| shade(state)), off_again],
        Command::Color(_) => vec![shade(state), off_again],
        Command::Speed(_) => vec![to(state.speed, Change::Speed), off_again],
        Command::Position(_) => vec![to(state.position, Change::Position)],
        Command::Lock(_) => vec![state.locked.map(Change::Lock)],
        Command::Target(_) => {
            let target = |degrees| Temperature::To { degrees, scale: Some(state.scale()) };
            vec![state.target.map(target).map(Change::Temperature), off_again]
        }
        Command::Playback(Playback::Next) => vec![Some(Change::Playback(Playback::Previous))],
        Command::Playback(Playback::Previous) => vec![Some(Change::Playback(Playback::Next))],
        Command::Playback(_) | Command::Play(_) => {
            let was_playing = state.playing == Some(true);
            // What a player had on before it was given something else cannot be asked for again.
            let replaced = was_playing && matches!(command, Command::Play(_));
            let playback = if was_playing { Playback::Resume } else { Playback::Pause };
            vec![(!replaced).then_some(Change::Playback(playback)), off_again]
        }
        Command::Volume(_) => vec![to(state.volume, Change::Volume)],
        Command::VolumeStep(up) => {
            vec![Some(Change::Volume(if *up { Amount::DOWN } else { Amount::UP }))]
        }
        Command::Mute(_) => vec![state.muted.map(Change::Mute)],
        Command::Source(_) => vec![state.source.clone().map(Change::Source), off_again],
        Command::Vacuum(_) | Command::Clean(_) => vec![state.activity.map(|activity| {
            Change::Vacuum(if activity == Activity::Docked {
                Activity::Returning
            } else {
                activity
            })
        })],
        Command::AddItem(item) => vec![Some(Change::RemoveItems(vec![item.clone()]))],
        Command::RemoveItem(item) => vec![Some(Change::AddItems(vec![item.clone()]))],
        Command::Activate if device.is_entrance() => Vec::new(),
        Command::Activate => return restoring(device.kind, state),
        Command::Halt => Vec::new(),
    };
    changes.into_iter().flatten().collect()
}

fn to(level: Option<u8>, change: fn(Amount) -> Change) -> Option<Change> {
    level.map(|level| change(Amount::To(level.into())))
}

fn white(state: &State) -> Option<Change> {
    state.kelvin.map(|kelvin| Change::White(White::Kelvin(kelvin.into())))
}

fn shade(state: &State) -> Option<Change> {
    state.color.clone().map(Change::Color).or_else(|| white(state))
}
