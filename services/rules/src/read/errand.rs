//! Reminders and alarms, which have their time inside them: "remind me at five to call the school".

use niles_core::english::is_among;
use niles_core::{Action, Rule, Step};
use niles_reckoning::leading_date;

use super::frame::Frame;
use super::when::Purpose;
use super::{Gap, Reader, Trouble};
use crate::Almanac;

/// The words that open a question, and so never a message.
pub const ASKING: &str = "what whats who whos how where wheres which why when whens whether if";

impl Reader<'_> {
    /// The reminder, alarm or later announcement that starts at `from`, if one does.
    pub(super) fn errand(
        &self,
        from: usize,
        frame: &Frame,
        almanac: &Almanac,
    ) -> Option<Result<Rule, Trouble>> {
        // "Set a 7 am alarm" and "set a daily reminder" have their time before the word.
        let (verb, mut early) = (request(&self.words[from..]), frame.clone());
        let at = from + verb + early.when.take_all(&self.words[from + verb..]);
        if let Some(lead) = reminder_lead(&self.words[at..]) {
            return Some(self.reminder(at + lead, early, almanac));
        }
        let is_asked_for = verb > 0;
        self.timed_message(from, frame.clone(), almanac)
            .or_else(|| self.alarm(at, is_asked_for, early, almanac))
    }

    /// Reads what follows "remind me".
    fn reminder(&self, at: usize, mut frame: Frame, almanac: &Almanac) -> Result<Rule, Trouble> {
        let mut start = at + frame.when.take_all(&self.words[at..]);
        let mut with_event = frame.clone();
        let end = self.pieces(start, &mut with_event, &[]);
        if self.is_link(end) {
            (start, frame) = (end, with_event);
        }
        let first = self.words.get(start).copied().unwrap_or("to");
        let is_tale = matches!(first, "that" | "about" | "of");
        // In "remind me at four about the dentist tomorrow", the last word is the dentist's.
        let is_complete = is_tale && frame.when.has_moment();
        let ends = (start..=self.words.len()).filter(|&end| self.could_end_at(end));
        let (end, frame) = ends
            .filter_map(|end| Some((end, self.to_the_end(end, frame.clone(), &[])?)))
            .find(|(end, whole)| !is_complete || *end == self.words.len() || whole.when.repeats())
            .ok_or(Trouble::Unclear)?;
        // "Remind me who is coming at five" wants an answer.
        if start < end && is_among(first, ASKING) {
            return Err(Trouble::Unclear);
        }
        if first != "that" {
            self.refuse_stray_times(start, end, &frame)?;
        }
        let message = self.message(start..end);
        match (frame.is_said(), message.is_empty()) {
            (false, false) if !matches!(first, "to" | "about") => Err(Trouble::Unclear),
            (_, true) if frame.events.is_empty() => Err(Trouble::Lacks(Gap::Message)),
            (false, _) => Err(Trouble::Lacks(Gap::When)),
            _ => self.finish(frame, vec![Step::Remind(message)], Purpose::Other, almanac),
        }
    }

    /// "Tell the kitchen at six that dinner is ready", "tell me in an hour to move the car".
    fn timed_message(
        &self,
        from: usize,
        mut frame: Frame,
        almanac: &Almanac,
    ) -> Option<Result<Rule, Trouble>> {
        let words = &self.words[from..];
        let audience = self.audience(words);
        let lead = match words {
            ["tell", "me" | "us", ..] => 2,
            _ => audience.as_ref()?.1,
        };
        let end = self.pieces(from + lead, &mut frame, &[]);
        if end == from + lead || !self.is_link(end) {
            return None;
        }
        let text = self.message(end..self.words.len());
        let step = match audience {
            Some((room, _)) => Step::Act(Action::Announce { text, room }),
            None => Step::Remind(text),
        };
        Some(self.finish(frame, vec![step], Purpose::Other, almanac))
    }

    /// Reads from the word "alarm" or "wake" on. With no verb before it, it needs a time.
    fn alarm(
        &self,
        at: usize,
        is_asked_for: bool,
        mut frame: Frame,
        almanac: &Almanac,
    ) -> Option<Result<Rule, Trouble>> {
        let (purpose, lead) = alarm_lead(&self.words[at..])?;
        let end = at + lead + frame.when.take_all(&self.words[at + lead..]);
        let has_moment = frame.when.has_moment();
        if let Err(trouble) = self.refuse_stray_times(end, self.words.len(), &frame) {
            return Some(Err(trouble));
        }
        let mut steps = vec![Step::Ring];
        match self.words[end..] {
            ["to", _, ..] if has_moment && !self.could_end_early(end + 1) => {
                steps.push(Step::Remind(self.message(end..self.words.len())));
            }
            // Alarms have no names, and need no reason.
            ["called" | "named", _] | ["for", "work" | "school"] if has_moment => {}
            _ => frame = self.to_the_end(end, frame, &[]).filter(|f| f.events.is_empty())?,
        }
        let is_meant = is_asked_for || purpose == Purpose::Waking || frame.when.is_said();
        is_meant.then(|| self.finish(frame, steps, purpose, almanac))
    }

    /// Refuses words of time in `start..end` that would else be kept as a message, and not obeyed.
    fn refuse_stray_times(&self, start: usize, end: usize, frame: &Frame) -> Result<(), Trouble> {
        let today = self.context.now.date();
        let is_month = |word: &str| leading_date(&[word, "1"], today).is_some_and(|(_, n)| n == 2);
        for at in start..end {
            let is_day = match self.words[at..end] {
                ["hourly" | "weekly" | "fortnightly" | "monthly" | "yearly"] => {
                    return Err(Trouble::Repeats);
                }
                ["every" | "each", next, ..] if is_among(next, PERIODS) || has_digit(next) => {
                    return Err(Trouble::Repeats);
                }
                ["yesterday"] | ["next", "week" | "month" | "year"] => true,
                ["on", "the", day] => has_digit(day) || is_among(day, "first second third"),
                ["on", ref day @ ..] if day.len() <= 4 => {
                    day.iter().any(|word| has_digit(word)) && day.iter().any(|word| is_month(word))
                }
                _ => false,
            };
            if is_day && !frame.when.has_day() {
                return Err(Trouble::NoSuchDay);
            }
            let rest = &self.words[at..];
            // "At 8 and 2", "at 5 to call Mum and at 6 to cook".
            if let ["and" | "or", after @ ..] = rest
                && let time = after.strip_prefix(&["at"]).unwrap_or(after)
                && let Some(count) = self.blank_frame().when.take_bare(time)
                && (at == start || (time != after && time.get(count) == Some(&"to")))
            {
                return Err(Trouble::TwoTimes);
            }
            // "At 8 am and 8 pm".
            let mut first = self.blank_frame().when;
            if let Some(count) = first.take(rest).filter(|_| first.has_moment())
                && let ["and" | "or", second @ ..] = &rest[count..]
                && let mut other = self.blank_frame().when
                && other.take_all(second) > 0
                && other.has_moment()
            {
                return Err(Trouble::TwoTimes);
            }
        }
        Ok(())
    }

    /// Whether the words from `at` on end in a time or an event.
    fn could_end_early(&self, at: usize) -> bool {
        (at..self.words.len()).any(|end| {
            self.could_end_at(end) && self.to_the_end(end, self.blank_frame(), &[]).is_some()
        })
    }

    /// Whether word `at` leads into a message.
    pub(super) fn is_link(&self, at: usize) -> bool {
        matches!(self.words[at..], ["to" | "that" | "about", _, ..])
    }
}

/// What Niles cannot repeat by.
const PERIODS: &str = "other second minute half hour few couple week fortnight month year";

fn has_digit(word: &str) -> bool {
    word.starts_with(|letter: char| letter.is_ascii_digit())
}

fn reminder_lead(words: &[&str]) -> Option<usize> {
    match words {
        ["remind", "me" | "us", ..] => Some(2),
        ["dont", "let", "me" | "us", "forget", ..] => Some(4),
        ["reminder" | "reminding", ..] => Some(1),
        _ => None,
    }
}

/// The length of "set me an" or "I need a". "I set an alarm" and "the alarm" ask for nothing.
fn request(words: &[&str]) -> usize {
    let lead = match words {
        ["i" | "we", "have" | "need", "to", ..] | ["ive", "got", "to", ..] => 3,
        ["i" | "we", "need" | "want" | "must", ..] | ["id", "like", ..] => 2,
        [verb, ..] if is_among(verb, "set create add make put schedule give need") => 1,
        ["a" | "an" | "new" | "another", ..] => 0,
        _ => return 0,
    };
    let is_glue =
        |word: &&&str| is_among(word, "me us up on an a my the new another recurring repeating");
    lead + words[lead..].iter().take_while(is_glue).count()
}

fn alarm_lead(words: &[&str]) -> Option<(Purpose, usize)> {
    Some(match words {
        ["wake" | "get", "me" | "us", "up", ..] | ["wake", "up", "call" | "alarm", ..] => {
            (Purpose::Waking, 3)
        }
        ["wake", "me" | "us", ..] => (Purpose::Waking, 2),
        ["be" | "get" | "wake", "up", "at" | "by", ..] => (Purpose::Waking, 2),
        ["alarm", "on" | "clock", "for" | "at", ..] => (Purpose::Alarm, 2),
        ["alarm", ..] => (Purpose::Alarm, 1),
        _ => return None,
    })
}
