//! When a room's speaker says the wake word, which another room must not take for a call.

use std::ops::Range;
use std::time::{Duration, Instant};

use niles_core::wake_name::Name;

/// How long after a room has spoken the name another may still find it in what it heard.
const NAME_LINGERS: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct Saying {
    /// When the room will have said all that it has been given, by the length of that.
    until: Option<Instant>,
    /// When it says the name. A whole sentence counts, since the times are only estimates.
    name: Option<Range<Instant>>,
}

impl Saying {
    /// Notes that the room is given `sentence`, which takes `length` to say.
    pub fn queue(&mut self, sentence: &str, length: Duration, name: &Name, now: Instant) {
        let start = self.until.map_or(now, |until| until.max(now));
        self.until = Some(start + length);
        if !name.places(sentence).is_empty() {
            let earlier = self.name.take().filter(|said| now < said.end);
            let from = earlier.map_or(start, |said| said.start);
            self.name = Some(from..start + length + NAME_LINGERS);
        }
    }

    /// Notes that the room has fallen silent.
    pub fn stop(&mut self, now: Instant) {
        self.until = None;
        if let Some(said) = &mut self.name {
            said.end = said.end.min(now + NAME_LINGERS);
        }
    }

    /// Whether another room could have heard the name from this one at `at`.
    pub fn has_said_name(&self, at: Instant) -> bool {
        self.name.as_ref().is_some_and(|said| said.contains(&at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Queues `sentences` of 2 s each, and checks in which seconds the name may be heard.
    #[track_caller]
    fn check(word: &str, sentences: &[&str], stops_at: Option<u64>, expected: &[u64]) {
        let (mut saying, start) = (Saying::default(), Instant::now());
        let at = |second| start + Duration::from_secs(second);
        for sentence in sentences {
            saying.queue(sentence, Duration::from_secs(2), &Name::new(word), start);
        }
        if let Some(second) = stops_at {
            saying.stop(at(second));
        }
        let heard: Vec<_> = (0..9).filter(|&second| saying.has_said_name(at(second))).collect();
        assert_eq!(heard, expected);
    }

    #[test]
    fn a_sentence_with_the_name_or_its_like_is_no_call() {
        check("hey niles", &["Hello.", "I'm Niles."], None, &[2, 3, 4, 5]);
        check("niles", &["It's ten miles."], None, &[0, 1, 2, 3]);
        check("jarvis", &["I'm Niles."], None, &[]);
    }

    #[test]
    fn a_reply_that_is_cut_short_never_gets_to_the_name() {
        check("niles", &["Hello.", "I'm Niles."], Some(0), &[]);
    }
}
