//! Whether a speaker who has paused is likely to go on.

use niles_core::english::is_among;

use crate::Router;
use crate::courtesy::without_name;
use crate::repair::breaks_off;
use crate::router::short_sentence;

/// Words that no request ends with.
const NEVER_LAST: &str = "the an my our your and or but except because if when unless until than
    called named um uh er erm every";
/// Words that few requests end with: "set a timer for", but "what is the heating set to".
const SELDOM_LAST: &str = "a for to at in of by with from into about is are then so whats set turn
    switch make put add can could would will you i";
/// Openings that are still waiting for their object.
const OPENINGS: &str = "turn on, turn off, switch on, switch off, put on, open, close, what, how,
    how much, how many, which, tell me, remind me, turn it, turn them, set it, make it, change,
    lock, unlock, start, please, niles, hey niles, set a timer, start a timer, turn, set";
/// Words that start a question, which may end in a small word.
const ASKING: &str = "what whats how hows who whos where which tell do does";

impl Router {
    /// Whether `text` stops in mid-phrase, so that the speaker deserves a longer pause.
    pub fn is_unfinished(&self, text: &str) -> bool {
        let Some(sentence) = short_sentence(text) else { return false };
        let (whole, request) = (without_name(&sentence), self.strip(&sentence));
        let is_opening = |text: &str| OPENINGS.split(',').any(|words| words.trim() == text.trim());
        let words: Vec<&str> = whole.words().collect();
        let is_asked = request.words().next().is_some_and(|first| is_among(first, ASKING));
        let is_condition = |word: &str| is_among(word, "when whenever if once");
        match words[..] {
            _ if is_opening(whole.text()) || is_opening(request.text()) => true,
            _ if breaks_off(&words) => true,
            [.., last] if is_among(last, NEVER_LAST) => true,
            [.., "what", "is"] | [.., "timer", "for", _] => !words[words.len() - 1].contains(':'),
            [.., word, "i" | "we" | "it"] if is_condition(word) => true,
            [first, "i" | "we" | "the" | "it", ..] if is_condition(first) && words.len() <= 5 => {
                true
            }
            // These take the last word with them: "lamp A", "thank you", "what it is".
            [.., "lamp" | "light" | "room" | "zone", "a"] | [.., "thank", "you"] => false,
            [.., last] if is_asked && is_among(last, "to at is are for you i in from about") => {
                false
            }
            [.., last] => is_among(last, SELDOM_LAST) && request.words().next_back() == Some(last),
            [] => false,
        }
    }
}
