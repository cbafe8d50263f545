//! The times and events that stand before and after a command.

use niles_core::english::is_among;
use niles_core::names::{Resolution, leading_duration};
use niles_core::{Action, Context, Inquiry, Test, Trigger};

use super::Reader;
use super::event::{self, Event};
use super::when::When;

/// What has been read around the command.
#[derive(Clone)]
pub struct Frame {
    pub when: When,
    /// The first is the trigger, unless a time is. Any of a group will do.
    pub events: Vec<Vec<Trigger>>,
    /// What must hold because of an "unless".
    pub exceptions: Vec<Test>,
    /// A name in an event that the house does not have, as a reply.
    pub missing: Option<String>,
}

impl Frame {
    /// The devices that the events are about, as a last turn for "it" to refer to.
    pub fn subjects(&self) -> Vec<Action> {
        let targets = self.events.iter().flatten().filter_map(|trigger| match trigger {
            Trigger::Becomes { test, .. } => Some(test.target.clone()),
            _ => None,
        });
        targets.map(|target| Action::Inspect { target, inquiry: Inquiry::Status }).collect()
    }

    /// Whether it gives a time or an event.
    pub fn is_said(&self) -> bool {
        self.when.is_said() || !self.events.is_empty()
    }
}

impl Reader<'_> {
    /// `frame` with the pieces from `at` on, if they reach the end of the sentence.
    pub(super) fn to_the_end(&self, at: usize, mut frame: Frame, last: &[Action]) -> Option<Frame> {
        let mut end = self.pieces(at, &mut frame, last);
        if let Some(lead) = phrase_marker(&self.words[end..]) {
            let phrase = self.written(end + lead..self.words.len());
            frame.events.insert(0, vec![Trigger::Phrase(phrase.to_owned())]);
            end = self.words.len();
        }
        (end == self.words.len()).then_some(frame)
    }

    pub(super) fn blank_frame(&self) -> Frame {
        let when = When::new(self.context.now.date());
        Frame { when, events: Vec::new(), exceptions: Vec::new(), missing: None }
    }

    /// Whether a command or message may end before word `at`, with only times and events after it.
    pub(super) fn could_end_at(&self, at: usize) -> bool {
        // "The match is at five" and "tickets for Friday" would be left in mid-phrase.
        const UNFINISHED: &str = "is are was were at for by until till of about the next \
            other every last from to and before after";
        let rest = &self.words[at..];
        if rest.is_empty() {
            return true;
        }
        let rest = &rest[joiners(rest)..];
        !self.words[..at].last().is_some_and(|word| is_among(word, UNFINISHED))
            && (marker(rest).is_some()
                || rest.first() == Some(&"unless")
                || self.blank_frame().when.take(rest).is_some())
    }

    /// Reads as many times and events as follow one another from `at`. Gives where they end.
    pub(super) fn pieces(&self, mut at: usize, frame: &mut Frame, last: &[Action]) -> usize {
        loop {
            let start = at + joiners(&self.words[at..]);
            let words = &self.words[start..];
            if let ["unless", rest @ ..] = words {
                let Some(count) = self.exception(rest, frame, last) else { return at };
                at = start + 1 + count;
                continue;
            }
            let (lead, delay) = marker(words).unwrap_or_default();
            let is_joined = start > at && !frame.events.is_empty();
            let count = frame.when.take(words).or_else(|| {
                let rest = (lead > 0 || is_joined).then_some(&words[lead..])?;
                let is_state = matches!(rest, ["its", ..] | ["it", "is", ..]);
                let count = is_state.then(|| frame.when.take(rest)).flatten();
                let count = count.or_else(|| self.event(rest, frame, last))?;
                frame.when.delay = delay.or(frame.when.delay);
                Some(lead + count)
            });
            let Some(count) = count else { return at };
            at = start + count;
        }
    }

    /// Reads what follows "unless" into `frame`, and gives how many words it takes.
    fn exception(&self, words: &[&str], frame: &mut Frame, last: &[Action]) -> Option<usize> {
        let mut own = self.blank_frame();
        let count = self.event(words, &mut own, last)?;
        for trigger in own.events.pop()? {
            let Trigger::Becomes { test: Test { target, check }, hold: 0 } = trigger else {
                return None;
            };
            frame.exceptions.push(Test { target, check: event::contrary(&check)? });
        }
        frame.missing = frame.missing.take().or(own.missing);
        Some(count)
    }

    /// Reads an event into `frame`, and gives how many words it takes.
    fn event(&self, words: &[&str], frame: &mut Frame, last: &[Action]) -> Option<usize> {
        let (event, mut count) = event::leading(words, &Context { last, ..*self.context })?;
        let mut triggers = Vec::new();
        match event {
            Event::Timer(trigger) => triggers.push(trigger),
            Event::Device { subjects, check, hold } => {
                for subject in subjects {
                    let target = match subject {
                        Resolution::Found(target) => target,
                        Resolution::Ambiguous(mut doubt) => {
                            let names = doubt.readings.iter().map(|r| r.names.clone()).collect();
                            let pick = self.choose(doubt.question, names).ok()?;
                            doubt.readings.swap_remove(pick).selection
                        }
                        Resolution::Missing(reply) => {
                            frame.missing = Some(reply);
                            continue;
                        }
                        Resolution::Unknown => return None,
                    };
                    triggers.push(Trigger::Becomes {
                        test: Test { target, check: check.clone() },
                        hold,
                    });
                }
            }
        }
        if words.get(count) == Some(&"or") {
            count += 1 + self.event(&words[count + 1..], frame, last)?;
            triggers.extend(frame.events.pop()?);
        }
        frame.events.push(triggers);
        Some(count)
    }
}

fn joiners(words: &[&str]) -> usize {
    words.iter().take_while(|word| matches!(**word, "and" | "but" | "only")).count()
}

/// The length of the words that lead into an event, and the delay that they set.
pub fn marker(words: &[&str]) -> Option<(usize, Option<u64>)> {
    if let Some((delay, count)) = leading_duration(words) {
        return (words.get(count) == Some(&"after")).then_some((count + 1, Some(delay)));
    }
    let count = match words {
        ["as", "soon" | "long", "as", ..] => 3,
        ["every" | "each" | "any", "time", ..] | ["in", "case", ..] => 2,
        ["when" | "whenever" | "if" | "once" | "after" | "while" | "anytime" | "everytime", ..] => {
            1
        }
        _ => return None,
    };
    Some((count, None))
}

/// The length of "when I say".
pub fn phrase_marker(words: &[&str]) -> Option<usize> {
    let (lead, _) = marker(words)?;
    match words[lead..] {
        [
            "i" | "we" | "someone" | "somebody" | "anyone",
            "say" | "says" | "shout" | "shouts",
            _,
            ..,
        ] => Some(lead + 2),
        ["i" | "we", "tell", "you", _, ..] => Some(lead + 3),
        ["you", "hear", _, ..] => Some(lead + 2),
        _ => None,
    }
}
