//! What happened. Replies are built from these, never from what was asked.

use std::ops::RangeInclusive;
use std::sync::Arc;

use jiff::Timestamp;
use niles_core::weather::Forecast;
use niles_core::{
    Action, Change, Command, Device, HubError, HubId, Inquiry, Selection, Timer, TimerAction,
    WeatherQuery,
};

use crate::{MemoryOutcome, RuleOutcome};

/// What a run of actions came to.
#[derive(Debug, Clone)]
pub struct Report {
    /// One for each action.
    pub outcomes: Vec<Outcome>,
    /// Whether an undo would now reverse this run.
    pub undoable: bool,
}

/// What one action came to.
#[derive(Debug, Clone)]
pub enum Outcome {
    /// Devices were told to change.
    Changed {
        /// What was asked of.
        target: Selection,
        /// What was asked.
        change: Change,
        /// How each device fared. For a scene that Niles keeps, these are its members.
        effects: Vec<Effect>,
    },
    /// Nothing was done, since this needs a yes first.
    Held(Action),
    /// Devices were read.
    Inspected {
        /// What was asked about.
        target: Selection,
        /// The question.
        inquiry: Inquiry,
        /// Those whose state is current.
        devices: Vec<Arc<Device>>,
        /// Those whose state is not, and why.
        unknown: Vec<(Arc<Device>, Refusal)>,
    },
    /// Timers were worked or read.
    Timers {
        /// What was asked.
        action: TimerAction,
        /// Those concerned, as they are now or were when cancelled.
        timers: Result<Vec<Timer>, TimerRefusal>,
    },
    /// These ringing timers were silenced, which may be none.
    Silenced(Vec<Timer>),
    /// The ringing alarm was silenced.
    AlarmStopped,
    /// Rules were made, managed or explained.
    Rule(RuleOutcome),
    /// Notes or skills were kept, read or forgotten.
    Memory(MemoryOutcome),
    /// A rule has these words to say.
    Reminder(String),
    /// An announcement was made, unless there was no speaker for it.
    Announced {
        /// Where, or `None` for everywhere.
        room: Option<String>,
        /// Whether a speaker took it.
        was_heard: bool,
    },
    /// A scene or list was kept, dropped or listed.
    Kept(KeptOutcome),
    /// A forecast was sought.
    Weather {
        /// The question.
        query: WeatherQuery,
        /// The answer's source.
        forecast: Result<Forecast, NoForecast>,
    },
    /// The last change was reversed, with these effects on devices.
    Undone(Vec<Effect>),
    /// There was no recent change that can be reversed.
    NothingToUndo,
    /// Niles's own volume is now this.
    OwnVolume(Result<u8, Refusal>),
    /// An action that needs nothing but its reply.
    Noted(Action),
    /// Storage failed, and so nothing changed.
    Unsaved,
}

impl Outcome {
    /// Whether its words are the point of it, so that a rule says them aloud.
    pub fn is_an_answer(&self) -> bool {
        matches!(
            self,
            Self::Reminder(_) | Self::Inspected { .. } | Self::Weather { .. } | Self::Noted(_)
        )
    }

    /// Whether all that was asked was done.
    pub fn is_ok(&self) -> bool {
        let all_done = |effects: &[Effect]| effects.iter().all(|effect| effect.refusal.is_none());
        match self {
            Self::Changed { effects, .. } => !effects.is_empty() && all_done(effects),
            Self::Undone(effects) => all_done(effects),
            Self::Inspected { unknown, .. } => unknown.is_empty(),
            Self::Timers { timers, .. } => timers.as_ref().is_ok_and(|timers| !timers.is_empty()),
            Self::Kept(outcome) => !matches!(
                outcome,
                KeptOutcome::NothingToSave
                    | KeptOutcome::NameTaken(_)
                    | KeptOutcome::NotOurs(..)
                    | KeptOutcome::Full
            ),
            Self::Weather { forecast, .. } => forecast.is_ok(),
            Self::OwnVolume(volume) => volume.is_ok(),
            Self::Memory(outcome) => !matches!(outcome, MemoryOutcome::Refused(_)),
            Self::Rule(outcome) => outcome.is_ok(),
            Self::Announced { was_heard, .. } => *was_heard,
            Self::Silenced(_) | Self::AlarmStopped | Self::Reminder(_) | Self::Noted(_) => true,
            Self::Held(_) | Self::NothingToUndo | Self::Unsaved => false,
        }
    }
}

/// How one device fared.
#[derive(Debug, Clone)]
pub struct Effect {
    /// The device as it was before.
    pub device: Arc<Device>,
    /// What it was told and did.
    pub commands: Vec<Command>,
    /// Why it did no more than that, if it fell short.
    pub refusal: Option<Refusal>,
}

/// Why a device did not change.
#[derive(Debug, Clone, PartialEq)]
pub enum Refusal {
    /// The owner has not allowed Niles to work this device, by name.
    Forbidden(String),
    /// It would open something, and the request came over a link that proves nothing.
    Untrusted,
    /// It cannot do that.
    Unable,
    /// The value is outside this range.
    OutOfRange(RangeInclusive<f64>),
    /// A step was asked for, and it has not said where it stands.
    StateUnknown,
    /// It has no item, input or app by these names.
    NoSuch(Vec<String>),
    /// A list cannot take more, or an item that long.
    Full,
    /// Undo knows no way to put it back.
    NoWayBack,
    /// A vacuum cannot be sent to any of the rooms.
    Unmapped,
    /// Its hub is not connected.
    HubAway(HubId),
    /// Its hub reported a failure.
    Hub(HubError),
    /// Storage failed.
    Unsaved,
}

/// Why a timer was not set or changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TimerRefusal {
    /// It would run for no time at all.
    TooShort,
    /// It would run longer than [`MAX_TIMER_SECONDS`].
    TooLong,
    /// There are already [`MAX_TIMERS`].
    TooMany,
}

/// The longest timer: a week.
pub const MAX_TIMER_SECONDS: u64 = 7 * 24 * 3600;

/// The most timers at once.
pub const MAX_TIMERS: usize = 50;

/// A timer that ended while Niles was not running.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MissedTimer {
    /// The timer.
    pub timer: Timer,
    /// When it ended.
    pub ended: Timestamp,
}

/// What came of managing scenes and lists.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeptOutcome {
    /// The scene of this name was saved.
    SceneSaved(String),
    /// The scene of this name was saved over an earlier one.
    SceneReplaced(String),
    /// The scene of this name was deleted.
    SceneDeleted(String),
    /// These are the scenes.
    Scenes(Vec<String>),
    /// None of the devices has a state that a scene could keep.
    NothingToSave,
    /// A list was started with these items.
    ListStarted(String, Vec<String>),
    /// A scene or list of this name exists, and is not Niles's to replace.
    NameTaken(String),
    /// The scene of this name belongs to a hub.
    NotOurs(String, HubId),
    /// The name or an item is too long, or too many are kept.
    Full,
}

/// Why there is no forecast.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoForecast {
    /// The owner has not switched weather on.
    SwitchedOff,
    /// The home's location is not set.
    NoLocation,
    /// The service did not answer.
    Unreachable,
}
