//! The state machine that decides when rules run.

mod clock;
mod events;
mod guard;
mod log;
mod run;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use guard::{Chain, Guard};
use jiff::Timestamp;
use log::Log;
pub use log::{Record, Verdict};
use niles_core::{Check, Device, DeviceId, Moment, SavedRule, Step, Trigger};

use crate::Almanac;

/// Every rule, and what each is waiting for.
pub struct Engine {
    rules: BTreeMap<u64, Entry>,
    /// The rules that each device can trigger.
    watchers: HashMap<DeviceId, Vec<u64>>,
    holds: Vec<Hold>,
    almanac: Almanac,
    last: Moment,
    knows_time: bool,
    last_id: u64,
    guard: Guard,
    log: Log,
    outputs: VecDeque<Output>,
}

struct Entry {
    saved: Arc<SavedRule>,
    /// When it is next due by the clock.
    due: Option<Timestamp>,
    /// What led to the run that is waiting.
    chain: Chain,
    /// Whether its delay or wait began since the engine started, and so moves when the clock is
    /// stepped. An older one was set by the clock as it was before, which a step only restores.
    is_timed_here: bool,
}

/// A test that has come true of a device, and must stay so.
struct Hold {
    rule: u64,
    device: DeviceId,
    check: Check,
    until: Instant,
    chain: Chain,
}

/// What the engine asks of its driver, in order.
#[derive(Debug, Clone, PartialEq)]
pub enum Output {
    /// Store this rule, or with `None` delete it.
    Save(u64, Option<Arc<SavedRule>>),
    /// Carry out these steps.
    Run(Run),
    /// Tell the household that this was due then, and did not happen.
    Missed(Arc<SavedRule>, Timestamp),
}

/// A rule's steps up to its next wait.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    /// The rule.
    pub rule: Arc<SavedRule>,
    /// The steps, none of which is a wait.
    pub steps: Vec<Step>,
}

impl Engine {
    /// Takes up stored rules. What fell due meanwhile comes out at the first timeout.
    pub fn new(rules: Vec<SavedRule>, almanac: Almanac, now: Moment) -> Self {
        let mut engine = Self {
            rules: BTreeMap::new(),
            watchers: HashMap::new(),
            holds: Vec::new(),
            almanac,
            last: now,
            knows_time: true,
            last_id: 0,
            guard: Guard::default(),
            log: Log::default(),
            outputs: VecDeque::new(),
        };
        for rule in rules {
            engine.install(rule.id, Some(Arc::new(rule)));
        }
        engine
    }

    /// Every rule, oldest first.
    pub fn rules(&self) -> impl Iterator<Item = &Arc<SavedRule>> {
        self.rules.values().map(|entry| &entry.saved)
    }

    /// The rule with this id.
    pub fn rule(&self, id: u64) -> Option<&Arc<SavedRule>> {
        self.rules.get(&id).map(|entry| &entry.saved)
    }

    /// When the rule with this id next runs by the clock.
    pub fn next_run(&self, id: u64) -> Option<Timestamp> {
        self.due_of(self.rules.get(&id)?)
    }

    /// The last times that a rule was triggered, newest first.
    pub fn records_of(&self, id: u64) -> impl Iterator<Item = &Record> {
        self.log.of(id)
    }

    /// The last times that any rule was triggered, in no order.
    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.log.all()
    }

    /// The almanac that it goes by.
    pub fn almanac(&self) -> &Almanac {
        &self.almanac
    }

    /// An id that no rule has had since the engine started.
    pub fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Takes a rule that has been stored, or with `None` its deletion.
    pub fn put(&mut self, id: u64, saved: Option<Arc<SavedRule>>, now: Moment) {
        // A step of the clock before now must not move this rule.
        self.follow_clock(now);
        self.outputs.retain(|output| !matches!(output, Output::Save(stale, _) if *stale == id));
        let old = self.rules.get(&id).zip(saved.as_ref());
        let is_here = old.is_none_or(|(old, new)| old.is_timed_here || old.saved.rule != new.rule);
        self.install(id, saved);
        self.rules.entry(id).and_modify(|entry| entry.is_timed_here = is_here);
    }

    fn install(&mut self, id: u64, saved: Option<Arc<SavedRule>>) {
        self.last_id = self.last_id.max(id);
        self.holds.retain(|hold| hold.rule != id);
        if let Some(old) = self.rules.remove(&id) {
            for device in watched(&old.saved) {
                self.watchers.entry(device.clone()).or_default().retain(|rule| *rule != id);
            }
        }
        let Some(saved) = saved else {
            self.guard.forget(id);
            return self.log.retire(id);
        };
        for device in watched(&saved) {
            self.watchers.entry(device.clone()).or_default().push(id);
        }
        let due = self.due(&saved);
        self.rules.insert(id, Entry { due, saved, chain: Chain::new(), is_timed_here: false });
    }

    /// Takes word that a rule's latest run fell short.
    pub fn handle_shortfall(&mut self, id: u64, words: String) {
        self.log.amend(id, Verdict::FellShort(words));
    }

    /// The next thing for the driver to do.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn ids(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<u64> {
        self.rules.iter().filter(|(_, entry)| wanted(entry)).map(|(&id, _)| id).collect()
    }

    fn due(&self, saved: &SavedRule) -> Option<Timestamp> {
        self.almanac.next_run(saved).filter(|_| !saved.paused)
    }

    /// Changes a rule's bookkeeping, and has it stored.
    fn edit(&mut self, id: u64, edit: impl FnOnce(&mut SavedRule)) {
        let Some(mut saved) = self.rule(id).cloned() else { return };
        edit(Arc::make_mut(&mut saved));
        let due = self.due(&saved);
        self.rules.entry(id).and_modify(|entry| (entry.saved, entry.due) = (saved.clone(), due));
        self.outputs.push_back(Output::Save(id, Some(saved)));
    }
}

/// Whether `device` passes `check`. `None` if that is not known.
fn passes(check: &Check, device: &Device) -> Option<bool> {
    let state = device.available.then_some(&device.state)?;
    match check {
        Check::Is(condition) => condition.holds(state),
        Check::Above(limit) => Some(state.reading()? > *limit),
        Check::Below(limit) => Some(state.reading()? < *limit),
    }
}

fn watched(saved: &SavedRule) -> BTreeSet<&DeviceId> {
    let targets = saved.rule.triggers.iter().filter_map(|trigger| match trigger {
        Trigger::Becomes { test, .. } => Some(&test.target.devices),
        _ => None,
    });
    targets.flatten().collect()
}
