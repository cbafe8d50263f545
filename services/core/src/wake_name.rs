//! The wake word, as it appears in text.

use std::ops::Range;

/// How many words may come before the name, from whatever was being said when it was called.
const LEAD_IN: usize = 6;
/// Words that people put before the name.
const CALLS: [&str; 4] = ["hey", "hi", "ok", "okay"];
/// After one of these, the name is part of the request: "switch off the computer".
const ARTICLES: [&str; 7] = ["the", "my", "your", "his", "her", "our", "that"];
/// Names that a device or a room may have too.
const THINGS: [&str; 1] = ["computer"];

/// The word that wakes Niles.
#[derive(Debug, Clone, Default)]
pub struct Name(String);

impl Name {
    /// Of a phrase such as "Hey Niles", the last word counts.
    pub fn new(wake_word: &str) -> Self {
        Self(words(wake_word).last().map(|(word, _)| word).unwrap_or_default())
    }

    /// Whether it is Niles's own, which Whisper and the grammar know whatever the wake word.
    pub fn is_niles(&self) -> bool {
        self.0 == "niles"
    }

    /// What follows the name in `transcript`, where it is known to have been said, if misheard.
    pub fn after_call<'a>(&self, transcript: &'a str) -> &'a str {
        match self.end_if_first(transcript).or_else(|| self.end_if_later(transcript)) {
            Some(end) => {
                let rest = trim(&transcript[end..]);
                self.strip(rest).unwrap_or(rest)
            }
            None => trim(transcript),
        }
    }

    /// What follows the name, if `transcript` begins with it.
    pub fn strip<'a>(&self, transcript: &'a str) -> Option<&'a str> {
        let (_, place) = opening(transcript).next().filter(|(word, _)| *word == self.0)?;
        let is_first_word = trim(&transcript[..place.start]).is_empty();
        if THINGS.contains(&self.0.as_str()) && is_first_word && !is_set_off(transcript, &place) {
            return None;
        }
        let rest = trim(&transcript[place.end..]);
        Some(self.strip(rest).unwrap_or(rest))
    }

    /// Where `sentence` has a word that could pass for the name, as fractions of its length.
    pub fn places(&self, sentence: &str) -> Vec<Range<f32>> {
        let fraction = |offset: usize| offset as f32 / sentence.len() as f32;
        let alike = words(sentence).filter(|(word, _)| self.resembles(word));
        alike.map(|(_, place)| fraction(place.start)..fraction(place.end)).collect()
    }

    /// Where the name ends if it opens `transcript`, perhaps misheard or as two words.
    fn end_if_first(&self, transcript: &str) -> Option<usize> {
        let mut opening = opening(transcript);
        let (first, place) = opening.next()?;
        if self.resembles(&first) {
            return Some(place.end);
        }
        let pair = opening.next().map(|(second, place)| (format!("{first}{second}"), place));
        let is_near = |word: &str| strsim::levenshtein(word, &self.0) <= self.0.len() / 2;
        let mut guesses = [(first, place)].into_iter().chain(pair);
        let found = guesses.find(|(word, place)| is_near(word) && is_set_off(transcript, place));
        found.map(|(_, place)| place.end)
    }

    /// Where it ends if it follows what was being said when it was called.
    fn end_if_later(&self, transcript: &str) -> Option<usize> {
        let pairs = words(transcript).zip(words(transcript).skip(1)).take(LEAD_IN);
        let mut named = pairs.filter(|((before, _), _)| !ARTICLES.contains(&before.as_str()));
        let found = named.find(|(_, (word, place))| {
            *word == self.0 || (self.resembles(word) && transcript[place.end..].starts_with(','))
        });
        found.map(|(_, (_, place))| place.end)
    }

    fn resembles(&self, word: &str) -> bool {
        word.len() >= 4 && strsim::levenshtein(word, &self.0) <= 2
    }
}

/// `text` without the space and punctuation before it. Empty if it has no words.
pub fn trim(text: &str) -> &str {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || ",.!?:;…".contains(c));
    if text.contains(char::is_alphanumeric) { text.trim_end() } else { "" }
}

/// The words of `text` from the first that is not one of [`CALLS`].
fn opening(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    words(text).skip_while(|(word, _)| CALLS.contains(&word.as_str()))
}

/// Whether no other word follows this one in the same breath.
fn is_set_off(text: &str, word: &Range<usize>) -> bool {
    !text[word.end..].trim_start().starts_with(char::is_alphanumeric)
}

/// Each word in lower case and without apostrophes, with its place.
fn words(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    let is_break = |c: char| !c.is_alphanumeric() && !"'’".contains(c);
    let mut start = 0;
    text.split_inclusive(is_break).filter_map(move |piece| {
        let word = piece.trim_end_matches(is_break);
        let place = start..start + word.len();
        start += piece.len();
        (!word.is_empty()).then(|| (word.replace(['\'', '’'], "").to_lowercase(), place))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_and_what_came_before_it_are_dropped() {
        for (transcript, request) in [
            (" Niles, porch light on.", "porch light on."),
            ("Hey Nile's porch light on", "porch light on"),
            ("Nails. Niles! Stop.", "Stop."),
            ("rain later today Niles, stop", "stop"),
            ("later today. Miles, stop", "stop"),
            ("Convert five miles to feet.", "Convert five miles to feet."),
            ("Miles, how far is five miles?", "how far is five miles?"),
            ("Niles, -5 plus 2", "-5 plus 2"),
            ("Lights off.", "Lights off."),
            ("Niles...", ""),
        ] {
            assert_eq!(Name::new("niles").after_call(transcript), request, "{transcript}");
        }
    }

    #[test]
    fn any_wake_word_is_dropped_but_not_a_thing_of_that_name() {
        for (word, transcript, request) in [
            ("hey niles", "Hey, Niles. Fan on.", "Fan on."),
            ("hey niles", "A Niles fan on", "fan on"),
            ("jarvis", "Jervis fan on", "fan on"),
            ("jarvis", "Travis, fan on", "fan on"),
            ("jarvis", "Jaw vis, fan on", "fan on"),
            ("jarvis", "Garage, lights on", "Garage, lights on"),
            ("computer", "Computer switch off the computer.", "switch off the computer."),
            ("computer", "Come pewter, switch off the computer.", "switch off the computer."),
            ("computer", "Switch off the computer.", "Switch off the computer."),
            ("computer", "Computer, computer room lights on", "computer room lights on"),
            ("computer", "Computer! Computer, stop", "stop"),
        ] {
            assert_eq!(Name::new(word).after_call(transcript), request, "{transcript}");
        }
    }

    #[test]
    fn an_answer_that_only_resembles_the_name_is_kept() {
        assert_eq!(Name::new("niles").strip("Nine minutes."), None);
        assert_eq!(Name::new("Hey Jarvis").strip("Jarvis, the hall."), Some("the hall."));
        assert_eq!(Name::new("computer").strip("Computer room."), None);
        assert_eq!(Name::new("computer").strip("Okay computer the hall"), Some("the hall"));
    }
}
