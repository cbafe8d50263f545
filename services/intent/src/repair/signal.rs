//! The words with which a speaker breaks off.

use std::ops::Range;

use niles_core::english::is_among;

use crate::courtesy::COMMAND_VERBS;
use crate::sentence::Sentence;

/// What some words of a signal show.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Cue {
    /// They are as often said for another reason.
    Faint,
    /// Something is about to be said again.
    Correcting,
    /// The request is dropped.
    Withdrawing,
}

/// A run of such words inside a sentence.
pub struct Signal {
    pub words: Range<usize>,
    /// Whether it can hardly be anything else, so that even a title may give way to what follows.
    pub is_plain: bool,
    /// Whether it drops the request, if nothing follows.
    pub withdraws: bool,
    pub follows_break: bool,
}

impl Signal {
    pub fn last_in(sentence: &Sentence) -> Option<Self> {
        let words: Vec<&str> = sentence.words().collect();
        let (mut at, mut last) = (0, None);
        while at < words.len() {
            let (cues, length) = cues(&words[at..]);
            if at > 0 && length > 0 && words[at - 1] != "and" {
                last = Self::weigh(sentence, &words, at..at + length, &cues).or(last);
            }
            at += length.max(1);
        }
        last
    }

    fn weigh(sentence: &Sentence, all: &[&str], words: Range<usize>, cues: &[Cue]) -> Option<Self> {
        let (said, next) = (&all[words.clone()], all.get(words.end).copied());
        let follows_break = sentence.breaks_before(words.start);
        let is_numbering = said == ["no"]
            && sentence.source()[sentence.parts()[words.start].source.end..].starts_with('.')
            && next.is_some_and(|next| next.starts_with(char::is_numeric));
        let precedes_break = next.is_some() && sentence.breaks_before(words.end) && !is_numbering;
        let is_clear =
            cues.iter().any(|&cue| cue != Cue::Faint) || said.iter().any(|word| *word != said[0]);
        let is_signal = match next {
            None => true,
            Some(_) if is_clear => true,
            // "Wait, five minutes" is a step of a rule.
            Some(next) if next.starts_with(char::is_numeric) => said != ["wait"],
            Some(next) => {
                precedes_break || next == "the" || (follows_break && is_among(next, COMMAND_VERBS))
            }
        };
        is_signal.then(|| Self {
            is_plain: is_clear || (follows_break && precedes_break),
            withdraws: cues.contains(&Cue::Withdrawing) || said.contains(&"no"),
            follows_break,
            words,
        })
    }
}

/// Whether `sentence` starts with a signal.
pub fn opens(sentence: &Sentence) -> bool {
    cues(&sentence.words().collect::<Vec<_>>()).1 > 0
}

/// Whether `words` end where their speaker is about to say something again.
pub fn breaks_off(words: &[&str]) -> bool {
    matches!(words, [_, .., "i", "mean" | "meant"] | [_, .., "no", "wait" | "sorry"])
}

/// The cues that `words` start with, and how many words they take.
fn cues(words: &[&str]) -> (Vec<Cue>, usize) {
    let (mut cues, mut length) = (Vec::new(), 0);
    loop {
        let (cue, count) = match words[length..] {
            ["i", "mean" | "meant", ..] | ["make", "that", ..] | ["or", "rather", ..] => {
                (Cue::Correcting, 2)
            }
            // Whisper often spells it so.
            ["no", "weight", ..] => (Cue::Correcting, 2),
            ["i", "said", ..] | ["make", "it", ..] if length > 0 => (Cue::Correcting, 2),
            ["never", "mind", ..] | ["scratch" | "forget", "that", ..] => (Cue::Withdrawing, 2),
            ["forget", "it"] | ["cancel", "that"] => (Cue::Withdrawing, 2),
            ["dont"] if length > 0 => (Cue::Withdrawing, 1),
            ["no" | "sorry" | "wait" | "actually" | "oops", ..] => (Cue::Faint, 1),
            _ => return (cues, length),
        };
        cues.push(cue);
        length += count;
    }
}
