//! Words for outcomes. A reply names its scope, and admits what fell short.

mod changes;
mod clock;
mod inquiries;
mod kept;
mod phrases;
mod rules;
pub mod stock;
mod timers;
mod voices;
mod weather;

pub use changes::deed;
use jiff::ZonedDateTime;
use niles_actions::{Executor, Outcome};
use niles_core::english::capitalised;
use niles_core::names::normalise;
use niles_core::settings::HomeSettings;
use niles_core::{Action, House, OwnAction, Request};
use niles_rules::Wording;
pub use rules::{missed as missed_run, sentence as rule_sentence};
pub use stock::STOCK_REPLIES;
pub use timers::{missed_timer, ringing_words};

use crate::places::Memory;

/// What a reply may draw on beside the outcomes.
pub struct Setting<'a> {
    pub now: &'a ZonedDateTime,
    pub home: &'a HomeSettings,
    pub request: &'a Request,
    pub memory: &'a Memory,
    pub house: &'a House,
    pub executor: &'a Executor,
}

impl Setting<'_> {
    fn wording(&self) -> Wording<'_> {
        Wording { house: self.house, now: self.now }
    }
}

/// The reply to a turn. Questions come last, so that the answer can follow.
pub fn word(outcomes: &[Outcome], setting: &Setting<'_>) -> String {
    let (held, done): (Vec<_>, Vec<_>) =
        outcomes.iter().partition(|outcome| matches!(outcome, Outcome::Held(_)));
    let mut sentences: Vec<_> = done.into_iter().chain(held).map(|o| one(o, setting)).collect();
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.dedup();
    sentences.join(" ")
}

fn one(outcome: &Outcome, setting: &Setting<'_>) -> String {
    let sentence = match outcome {
        Outcome::Changed { target, change, effects } => changes::changed(target, change, effects),
        Outcome::Held(Action::Rule(action)) => rules::ask_first(action, setting),
        Outcome::Held(Action::Control { target, change }) => {
            format!("Shall I {}?", niles_rules::order(&target.label, change))
        }
        Outcome::Held(_) => "Undoing that needs a yes. Shall I?".to_owned(),
        Outcome::Memory(outcome) => outcome.to_string(),
        Outcome::Rule(outcome) => rules::report(outcome, setting),
        Outcome::Reminder(words) => format!("Reminder: {}.", words.trim_end_matches('.')),
        Outcome::AlarmStopped => stock::ALARM_STOPPED.to_owned(),
        Outcome::Announced { was_heard: true, .. } => "Announced.".to_owned(),
        Outcome::Announced { room: Some(room), .. } => format!("I have no speaker in the {room}."),
        Outcome::Announced { room: None, .. } => "I have no speaker to say that on.".to_owned(),
        Outcome::Inspected { target, inquiry, devices, unknown } => {
            inquiries::answer(target, inquiry, devices, unknown)
        }
        Outcome::Timers { action, timers } => timers::report(action, timers),
        Outcome::Silenced(timers) if !timers.is_empty() => stock::TIMER_STOPPED.to_owned(),
        Outcome::Silenced(_) if setting.request.interrupted => String::new(),
        Outcome::Silenced(_) => stock::NOTHING_TO_STOP.to_owned(),
        Outcome::Kept(outcome) => kept::report(outcome),
        Outcome::Weather { query, forecast } => weather::tell(*query, forecast, setting),
        Outcome::Undone(effects) => changes::undone(effects),
        Outcome::NothingToUndo => "There's nothing that I can undo.".to_owned(),
        Outcome::OwnVolume(Ok(volume)) => format!("My volume is {volume}%."),
        Outcome::OwnVolume(Err(_)) => "My volume goes up to 100.".to_owned(),
        Outcome::Noted(action) => noted(action, setting),
        Outcome::Unsaved => stock::UNSAVED.to_owned(),
    };
    capitalised(&sentence)
}

fn noted(action: &Action, setting: &Setting<'_>) -> String {
    let Memory { heard, said, .. } = setting.memory;
    match action {
        Action::Clock(_) if !setting.executor.knows_time() => clock::UNKNOWN.to_owned(),
        Action::Clock(query) => clock::tell(query, setting.now),
        Action::Tell(answer) => answer.clone(),
        Action::Voice(action) => voices::tell(action, setting),
        Action::Own(OwnAction::Repeat) if said.is_empty() => {
            "I haven't said anything lately.".into()
        }
        Action::Own(OwnAction::Repeat) => said.clone(),
        Action::Own(OwnAction::Heard) if heard.is_empty() => {
            "I haven't heard anything lately.".into()
        }
        Action::Own(OwnAction::Heard) => format!("I heard: {heard}"),
        Action::Own(OwnAction::Greet) => greeting(&setting.request.text).to_owned(),
        Action::Own(OwnAction::Thank) => stock::WELCOME.to_owned(),
        Action::Own(OwnAction::Help) => stock::HELP.to_owned(),
        _ => stock::OKAY.to_owned(),
    }
}

/// The greeting, or the farewell, that returns the one in `text`.
fn greeting(text: &str) -> &'static str {
    let returned = normalise(text).split(' ').find_map(|word| match word {
        "morning" => Some("Good morning."),
        "afternoon" => Some("Good afternoon."),
        "evening" => Some("Good evening."),
        "night" | "goodnight" => Some("Good night."),
        "bye" | "goodbye" | "see" => Some("Goodbye."),
        _ => None,
    });
    returned.unwrap_or(stock::HELLO)
}
