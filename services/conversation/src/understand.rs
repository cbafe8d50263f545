//! What code alone makes of a request: an answer, a note, a rule, the grammar or a sum.

use std::sync::Arc;

use jiff::ZonedDateTime;
use niles_actions::Consent;
use niles_core::{
    Action, Change, Context, House, MAX_REQUEST_CHARS, OwnAction, Question, Request, Timer,
    TimerStatus, Topic, Understanding, Wanted,
};
use niles_rules::read::{self, Shelf};

use crate::Conversation;
use crate::places::Memory;
use crate::reply::stock;

/// What a request was taken to mean, and by whom.
pub struct Reading {
    pub tier: Option<u8>,
    pub understanding: Understanding,
    pub consent: Consent,
}

impl Reading {
    pub fn new(tier: Option<u8>, understanding: Understanding) -> Self {
        Self { tier, understanding, consent: Consent::NotAsked }
    }

    pub fn decline(tier: Option<u8>, topic: Option<Topic>, reply: impl Into<String>) -> Self {
        Self::new(tier, Understanding::Decline { topic, reply: reply.into() })
    }
}

/// A [`Context`] that owns its parts, so that it can cross to a model's thread.
pub struct Scene {
    house: Arc<House>,
    room: Option<String>,
    last: Vec<Action>,
    timers: Vec<Timer>,
    now: ZonedDateTime,
}

impl Scene {
    pub fn context(&self) -> Context<'_> {
        let Self { house, room, last, timers, now } = self;
        Context { house, room: room.as_deref(), last, timers, now }
    }
}

impl Conversation {
    /// The reading that code alone can give.
    pub(crate) fn read_at_once(&self, request: &Request, memory: &Memory) -> Option<Reading> {
        let text = request.text.trim();
        if text.is_empty() {
            return Some(Reading::decline(None, None, stock::NOTHING_SAID));
        }
        if text.chars().nth(MAX_REQUEST_CHARS).is_some() {
            let reply =
                format!("That's too long for me. I read {MAX_REQUEST_CHARS} characters at most.");
            return Some(Reading::decline(None, None, reply));
        }
        let scene = self.scene(request, memory);
        let context = scene.context();
        if let Some(question) = &memory.question
            && let Some(understanding) = self.router.answer(question, text, &context)
        {
            let agreed = matches!(
                (&question.wants, &understanding),
                (Wanted::Yes(asked), Understanding::Actions(actions)) if asked == actions
            );
            if agreed && request.utterance.as_ref().is_some_and(|heard| !heard.rules_out_no) {
                let again = Question { text: stock::YES_OR_NO.to_owned(), ..question.clone() };
                return Some(Reading::new(Some(0), Understanding::Question(again)));
            }
            let consent = if agreed { Consent::Given } else { Consent::NotAsked };
            return Some(Reading { tier: Some(0), understanding, consent });
        }
        if let Some(order) = self.note_order(text, &context, request) {
            return Some(Reading::new(Some(0), order));
        }
        let (rules, almanac) = (&self.executor.rules(), &self.executor.almanac());
        let shelf = Shelf { rules, almanac, is_ringing: self.is_ringing(&context) };
        let understanding = match shelf.read(text, self.router.without_opening(text), &context) {
            // "Cancel the alarm" may yet mean a timer.
            refusal @ (None | Some(Understanding::Decline { .. })) => self
                .read_by_grammar(text, memory, &context)
                .or(refusal)
                .or_else(|| Some(Understanding::Actions(vec![self.reckon(text, context.now)?]))),
            about_rules => about_rules,
        }?;
        // "Turn off the iron" may be what a reminder is to say.
        let is_own = matches!(&understanding, Understanding::Actions(actions)
            if matches!(actions[..], [Action::Own(_)]));
        if !is_own && memory.question.as_ref().is_some_and(read::awaits_message) {
            return None;
        }
        let is_declined = matches!(understanding, Understanding::Decline { .. });
        let notes = is_declined.then(|| self.note_answer(text, &request.origin)).flatten();
        let understanding = notes.unwrap_or(understanding);
        Some(Reading::new(Some(0), self.with_stop_settled(understanding, request, &context)))
    }

    /// What Tier 0 makes of `text`, by itself or else as a correction of the last turn.
    fn read_by_grammar(
        &self,
        text: &str,
        memory: &Memory,
        context: &Context<'_>,
    ) -> Option<Understanding> {
        match self.router.understand(text, context) {
            refusal @ (None | Some(Understanding::Decline { .. })) => {
                self.correction(text, memory, context).map(Understanding::Actions).or(refusal)
            }
            understood => understood,
        }
    }

    /// Sums, units and dates. An answer that would differ on another day needs the true one.
    fn reckon(&self, text: &str, now: &ZonedDateTime) -> Option<Action> {
        let answer = niles_reckoning::answer(text, now)?;
        let another_day = || now.saturating_add(jiff::SignedDuration::from_hours(400 * 24 + 1));
        let is_sure = self.executor.knows_time()
            || niles_reckoning::answer(text, &another_day()).as_ref() == Some(&answer);
        Some(if is_sure {
            Action::Tell(answer)
        } else {
            Action::Clock(niles_core::ClockQuery::Time)
        })
    }

    /// Once nothing rings and Niles itself was not speaking, a bare "stop" means the music, or else
    /// what the last turn set moving.
    pub(crate) fn with_stop_settled(
        &self,
        understanding: Understanding,
        request: &Request,
        context: &Context<'_>,
    ) -> Understanding {
        let is_stop = matches!(&understanding, Understanding::Actions(actions)
            if actions[..] == [Action::Own(OwnAction::Stop)]);
        if !is_stop || request.interrupted || self.is_ringing(context) {
            return understanding;
        }
        let meant = match context.last {
            _ if context.house.devices().any(|it| it.state.playing == Some(true)) => "pause",
            [.., Action::Control { change: Change::Position(_), .. }] => "stop it",
            _ => return understanding,
        };
        self.router.understand(meant, context).unwrap_or(understanding)
    }

    fn is_ringing(&self, context: &Context<'_>) -> bool {
        self.executor.alarm(None).is_some()
            || context.timers.iter().any(|timer| timer.status == TimerStatus::Ringing)
    }

    pub(crate) fn scene(&self, request: &Request, memory: &Memory) -> Scene {
        Scene {
            house: self.executor.house(),
            room: request.origin.room.clone(),
            last: memory.actions.clone(),
            timers: self.executor.timers(),
            now: self.executor.now(),
        }
    }
}
