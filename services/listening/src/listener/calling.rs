//! Whether the name was said by a person, and what Niles does before it is sure.

use std::time::Instant;

use niles_core::speech::Audio;

use super::utterance::Opening;
use super::{Event, KEPT, Listener, NAME_SPAN, Phase, WAKE_LAG};
use crate::tape::{FRAME, Tick, ms};
use crate::wake::WakeWatch;

/// How far a word may be from where its place in the sentence suggests, echo delay included.
const WORD_SLACK: Tick = ms(600);
/// The speech, beyond any echo, that shows a person saying the name while Niles says it too.
const SPOKEN_NAME: Tick = ms(250);
/// The speech, beyond any echo, that is worth falling silent for when it may be the name.
const SUSPECTED_NAME: Tick = ms(50);

impl Listener {
    /// Takes the second stage's verdict on the sound up to `at`.
    pub fn verified(&mut self, at: Tick, is_name: bool) {
        let was_out = self.verifying.contains(&at);
        self.verifying.retain(|&tick| tick != at);
        if was_out && is_name && self.can_wake(at) {
            self.last_wake.set(at);
            self.events.push_back(Event::Woke);
            let name = self.tape.since(at - NAME_SPAN).take_while(|(tick, _)| *tick < at);
            self.caller = name.map(|(_, frame)| frame.swell).fold(0.0, f32::max);
            self.open(Opening::Name(at), self.talk.company(at - NAME_SPAN, self.caller));
        }
        self.heed_suspicion();
    }

    /// Notes that `audio`, which is `sentence` or a tone, began to leave the speaker at `at`.
    pub fn playing(&mut self, audio: &Audio, sentence: &str, gain: f32, at: Instant) {
        let ticks = self.echo.play(audio, sentence, gain, self.tick(at));
        let place = |fraction: f32| ticks.start + (fraction * ticks.clone().count() as f32) as Tick;
        self.own_names.retain(|said| said.end + KEPT > ticks.start);
        for name in self.name.places(sentence) {
            self.own_names.push(place(name.start) - WORD_SLACK..place(name.end) + WORD_SLACK);
        }
    }

    /// Notes that the speaker was cut short at `at`.
    pub fn stopped(&mut self, at: Instant) {
        let tick = self.tick(at);
        self.echo.stop(tick);
        self.own_names.retain(|said| said.start < tick);
    }

    /// Gives `frame` to the first stage, and what that fires on to the second.
    pub(super) fn watch_for_name(&mut self, frame: &[f32; FRAME]) {
        let at = self.tape.now();
        let mut samples = match self.watch.as_mut().map(|watch| watch.push(frame)) {
            Some(Ok(Some(samples))) if self.can_wake(at) => samples,
            Some(Err(error)) => {
                self.watch = None;
                return self.events.push_back(Event::WakeFailed(error));
            }
            _ => return,
        };
        if let Some(own_end) = self.own_name_end() {
            if at < own_end + WAKE_LAG {
                return;
            }
            // The second stage must not find Niles's own mention at the start of its window.
            let earlier = samples.len().saturating_sub((at - own_end) as usize * FRAME);
            samples[..earlier].fill(0.0);
        }
        self.verifying.push(at);
        self.events.push_back(Event::Verify { at, samples });
    }

    /// When Niles last finished saying its name, unless a person may have said it too.
    fn own_name_end(&self) -> Option<Tick> {
        let now = self.tape.now();
        let end = self.own_names.iter().filter(|said| said.start < now).map(|said| said.end).max();
        end.filter(|_| !self.has_just_spoken(SPOKEN_NAME))
    }

    /// Whether a person has spoken for `length` in the time of a name, and above any other talk.
    fn has_just_spoken(&self, length: Tick) -> bool {
        let from = self.tape.now() - NAME_SPAN;
        let bar = self.talk.company(from, 0.0).outdone().bar();
        self.tape.speech(from, bar).is_some_and(|speech| speech.above >= length)
    }

    /// Hushes Niles from the first stage's first suspicion until the second has had its say.
    pub(super) fn heed_suspicion(&mut self) {
        let now = self.tape.now();
        let suspects = self.watch.as_ref().is_some_and(WakeWatch::suspects);
        let is_open = suspects || !self.verifying.is_empty();
        let is_someone_else = || {
            self.echo.is_sounding(now)
                && self.can_wake(now)
                && self.own_name_end().is_none_or(|end| now >= end + WAKE_LAG)
                && self.has_just_spoken(SUSPECTED_NAME)
        };
        self.is_hushing = (self.is_hushing && is_open) || (suspects && is_someone_else());
    }

    /// A name within a request, such as "five miles", does not start another.
    fn can_wake(&self, at: Tick) -> bool {
        match &self.phase {
            _ if self.last_wake.is_repeated_at(at) => false,
            Phase::Listening(utterance) if !utterance.is_afterthought() => {
                utterance.is_unanswered(&self.tape)
            }
            _ => at > self.heard_until + WAKE_LAG,
        }
    }

    fn tick(&self, at: Instant) -> Tick {
        let between = |from: Instant, to: Instant| to.duration_since(from).as_millis() as i64;
        self.tape.now() + ms(between(self.clock, at) - between(at, self.clock))
    }
}
