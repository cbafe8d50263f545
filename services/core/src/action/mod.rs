//! What can be asked of Niles. Every tier, and every button on the page, produces these.

mod control;
mod inquiry;
mod memory;
mod rule;
mod timer;

pub use control::{Amount, Change, Playback, Selection, Temperature, White};
pub use inquiry::{Attribute, ClockQuery, Condition, Day, Inquiry, WeatherAspect, WeatherQuery};
pub use memory::{Book, MemoryAction, Note};
pub use rule::{Check, Proviso, Rule, RuleAction, SavedRule, Step, Test, TimeOfDay, Trigger};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use timer::{Timer, TimerAction, TimerRef, TimerStatus};

use crate::{DeviceId, House, Topic};

/// One thing to do or to find out, with its names already resolved.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Changes devices.
    Control {
        /// Which.
        target: Selection,
        /// How.
        change: Change,
    },
    /// Reads devices, and changes nothing.
    Inspect {
        /// Which.
        target: Selection,
        /// What about them.
        inquiry: Inquiry,
    },
    /// Keeps, drops or lists scenes. Applying one is [`Change::Activate`].
    Scene(SceneAction),
    /// Starts a list that Niles keeps itself.
    NewList {
        /// What it is called: "shopping list".
        name: String,
        /// Its first items.
        items: Vec<String>,
    },
    /// Works the timers.
    Timer(TimerAction),
    /// Makes or manages rules, reminders and alarms.
    Rule(RuleAction),
    /// Keeps, quotes or forgets notes and skills.
    Memory(MemoryAction),
    /// Says something aloud.
    Announce {
        /// The words.
        text: String,
        /// The room to say it in, or `None` for everywhere.
        room: Option<String>,
    },
    /// Tells the time or date.
    Clock(ClockQuery),
    /// Tells the weather at home.
    Weather(WeatherQuery),
    /// Gives a sentence that code has worded, such as the result of a sum.
    Tell(String),
    /// Concerns who is speaking.
    Voice(VoiceAction),
    /// Concerns Niles itself, or the conversation.
    Own(OwnAction),
}

impl Action {
    /// Whether it only finds something out, and so may answer a question.
    pub fn only_reads(&self) -> bool {
        match self {
            Self::Inspect { .. } | Self::Clock(_) | Self::Weather(_) | Self::Tell(_) => true,
            Self::Voice(_) => true,
            Self::Timer(timer) => matches!(timer, TimerAction::Status(_)),
            Self::Scene(scene) => *scene == SceneAction::List,
            Self::Own(own) => {
                !matches!(own, OwnAction::Stop | OwnAction::Undo | OwnAction::Volume(_))
            }
            Self::Memory(memory) => matches!(
                memory,
                MemoryAction::Recall(_) | MemoryAction::ViewSkill(_) | MemoryAction::ListSkills
            ),
            Self::Rule(rule) => {
                matches!(rule, RuleAction::Tell(_) | RuleAction::Why(_) | RuleAction::WhyNot(_))
            }
            Self::Control { .. } | Self::NewList { .. } | Self::Announce { .. } => false,
        }
    }

    /// The topic it falls under, if any.
    pub fn topic(&self, house: &House) -> Option<Topic> {
        match self {
            Self::Control { target, .. } | Self::Inspect { target, .. } => {
                let device = house.device(target.devices.first()?)?;
                Some(Topic::of_kind(device.kind))
            }
            Self::Scene(_) => Some(Topic::Scenes),
            Self::NewList { .. } => Some(Topic::Lists),
            Self::Timer(_) => Some(Topic::Timers),
            Self::Clock(_) => Some(Topic::Clock),
            Self::Weather(_) => Some(Topic::Weather),
            Self::Voice(_) => Some(Topic::Voices),
            Self::Memory(_) => Some(Topic::Memory),
            Self::Rule(_) => Some(Topic::Rules),
            Self::Tell(_) | Self::Announce { .. } | Self::Own(_) => None,
        }
    }
}

/// Managing scenes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SceneAction {
    /// Keeps how some lights, blinds and fans are now.
    Save {
        /// The scene's name.
        name: String,
        /// The devices.
        target: Selection,
    },
    /// Deletes a scene that Niles keeps.
    Delete(DeviceId),
    /// Names the scenes.
    List,
}

/// Introductions.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VoiceAction {
    /// "My name is Ada."
    Introduce(String),
    /// "Who am I?"
    Identify,
}

/// What people say to or about Niles itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OwnAction {
    /// A bare "stop": a ringing timer, else Niles's own speech, else music.
    Stop,
    /// Reverses the last change asked for from this place.
    Undo,
    /// Drops the request, or an open question.
    NeverMind,
    /// "Say that again."
    Repeat,
    /// "What did you hear?"
    Heard,
    /// "Speak quieter."
    Volume(Amount),
    /// "Hello", or "good night".
    Greet,
    /// "Thank you."
    Thank,
    /// "What can you do?"
    Help,
}
