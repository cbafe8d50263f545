//! The record of a turn, as the voice loop, the page and the API see it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;
use niles_actions::Outcome;
use niles_agent::Prompt;
use niles_core::{DeviceId, Ending, MAX_REQUEST_CHARS, Origin, Request, Topic};
use serde::Serialize;

use crate::reply;

/// One request and what came of it.
#[derive(Debug, Clone, Serialize)]
pub struct Turn {
    /// Higher for later turns of this process.
    pub id: u64,
    /// When it was answered.
    pub at: Timestamp,
    /// Where it came from.
    pub origin: Origin,
    /// What was heard or typed. Empty for a button, or for something Niles said unasked.
    pub text: String,
    /// The tier that took it, if one did.
    pub tier: Option<u8>,
    /// The larger model that took it, if one did.
    pub model: Option<String>,
    /// Why each model or tool server failed that did. It may quote the request.
    pub troubles: Vec<String>,
    /// The last thing that a larger model was sent.
    #[serde(skip)]
    pub prompt: Option<Arc<Prompt>>,
    /// What it was about.
    pub topic: Option<Topic>,
    /// What Niles says. It may be empty, as after "stop".
    pub reply: String,
    /// How many bytes of the reply were given out before the turn ended.
    #[serde(skip)]
    pub(crate) said_early: usize,
    /// What happened to each device.
    pub deeds: Vec<Deed>,
    /// Whether it was understood, and all of it was done.
    pub ok: bool,
    /// Whether the reply is a question.
    pub awaits_answer: bool,
    /// Whether that question takes a yes or a no.
    pub wants_yes: bool,
    /// Whether the reply only confirms a change, so that a tone could stand in for it.
    pub confirmation: Option<Confirmation>,
    /// Where the time went.
    pub ms: Timings,
}

/// A reply that is still being written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Draft {
    /// The request's words.
    pub text: String,
    /// The reply so far.
    pub reply: String,
}

/// What happened to one device.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Deed {
    /// The device.
    pub device: DeviceId,
    /// A sentence: "Desk Lamp on."
    pub text: String,
    /// Whether it did all that it was told.
    pub ok: bool,
}

/// Where the devices are that all did as they were told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Confirmation {
    /// All in the room that heard it.
    InRoom,
    /// Some or all elsewhere.
    Elsewhere,
}

/// A turn's stages, in milliseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Timings {
    /// Speech to text. Zero if it was typed.
    pub hear: f64,
    /// The tiers.
    pub understand: f64,
    /// The executor and the hubs, and wording the reply.
    pub act: f64,
    /// Their sum.
    pub total: f64,
}

/// What a request would come to, if it has ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Preview {
    /// How long a pause should be to end it.
    pub ending: Ending,
    /// The reply if all goes well, where that can be told beforehand.
    pub reply: Option<String>,
}

impl Turn {
    /// The reply, less what [`turn_aloud`](crate::Conversation::turn_aloud) has given out.
    pub fn unsaid(&self) -> &str {
        self.reply.get(self.said_early..).unwrap_or_default()
    }

    pub(crate) fn new(request: &Request, at: Timestamp, reply: String) -> Self {
        static LAST_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: LAST_ID.fetch_add(1, Ordering::Relaxed) + 1,
            at,
            origin: request.origin.clone(),
            text: shown(&request.text),
            tier: None,
            model: None,
            troubles: Vec::new(),
            prompt: None,
            topic: None,
            reply,
            said_early: 0,
            deeds: Vec::new(),
            ok: false,
            awaits_answer: false,
            wants_yes: false,
            confirmation: None,
            ms: Timings::default(),
        }
    }

    /// Takes down what happened.
    pub(crate) fn note(&mut self, outcomes: &[Outcome]) {
        self.ok = outcomes.iter().all(Outcome::is_ok);
        let (mut only_changes, mut in_room) = (true, self.origin.room.is_some());
        for outcome in outcomes {
            let (Outcome::Changed { effects, .. } | Outcome::Undone(effects)) = outcome else {
                only_changes = false;
                continue;
            };
            in_room &= effects.iter().all(|effect| effect.device.room == self.origin.room);
            self.deeds.extend(effects.iter().map(|effect| Deed {
                device: effect.device.id.clone(),
                text: reply::deed(effect),
                ok: effect.refusal.is_none(),
            }));
        }
        if only_changes && self.ok && !self.deeds.is_empty() {
            self.confirmation =
                Some(if in_room { Confirmation::InRoom } else { Confirmation::Elsewhere });
        }
    }
}

impl Timings {
    pub(crate) fn new(hear: Option<Duration>, understand: Duration, act: Duration) -> Self {
        let ms = |duration: Duration| duration.as_micros() as f64 / 1000.0;
        let hear = hear.unwrap_or_default();
        let total = ms(hear + understand + act);
        Self { hear: ms(hear), understand: ms(understand), act: ms(act), total }
    }
}

/// As much of `text` as a turn keeps.
pub(crate) fn shown(text: &str) -> String {
    text.chars().take(MAX_REQUEST_CHARS).collect()
}
