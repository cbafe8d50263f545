//! The guard against acting on a command that is not for now, or not for doing at all.

use super::mentions::names_among;
use super::phrase::terms;
use super::{leading_duration, leading_number, normalise};
use crate::House;

/// Why a command must not be carried out as it stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hedge {
    /// It depends on something: "when the door opens".
    Conditional,
    /// It is for later, for a while, or for every time: "at sunset", "for an hour".
    Postponed,
    /// It says what not to do: "don't", "leave it alone".
    Negated,
}

/// Courtesy and reasons that only look like a hedge.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "if you dont mind", "if you do not mind", "if you wouldnt mind", "if you would not mind",
    "if you can", "if you could", "if you would", "if you will", "if you please", "if possible",
    "if thats ok", "if thats okay", "if thats alright", "if thats all right", "if its ok",
    "if its okay", "if its not too much trouble", "if its no trouble", "when you can",
    "when you get a chance", "when you get the chance", "when you have a moment",
    "when you get a moment", "when you have a second", "when youre ready", "why dont you",
    "why dont we", "why not", "wont you", "cant you", "couldnt you", "as soon as possible",
    "as soon as you can", "at once", "once more", "once again", "but not the", "not so",
    "i know when", "never mind", "i cant hear", "i cannot hear", "i can not hear", "i cant see",
    "i cannot see", "i can not see", "i dont like this", "i dont like that", "i do not like this",
    "song before", "track before", "1 before", "for a second", "for a sec", "for a moment",
    "set another 1 for", "start another 1 for",
];

/// What, if anything, keeps `text` from being a command for now.
///
/// Words that are part of a name in `house` do not count. Nor does courtesy ("if you don't mind"),
/// nor the length of a timer. It is meant for commands: a question may well say "tomorrow".
pub fn hedge(text: &str, house: &House) -> Option<Hedge> {
    let text = normalise(text);
    let mut words: Vec<&str> = text.split_whitespace().collect();
    for mention in names_among(&terms(&words, house.index()), house) {
        // A scene called Sunset does not excuse "at sunset".
        if mention.words.len() > 1 {
            words[mention.words].fill("name");
        }
    }
    for at in 0..words.len() {
        let is_here = |phrase: &&&str| {
            let mut rest = words[at..].iter();
            phrase.starts_with(words[at]) && phrase.split(' ').all(|w| rest.next() == Some(&w))
        };
        if let Some(phrase) = HARMLESS.iter().find(is_here) {
            words[at..at + phrase.split(' ').count()].fill("");
        }
    }
    let is_timer = words
        .iter()
        .any(|word| matches!(*word, "timer" | "timers" | "countdown" | "count" | "alarm" | "time"));
    let hedges = (0..words.len()).filter_map(|at| {
        let (before, rest) = (at.checked_sub(1).map_or("", |at| words[at]), &words[at..]);
        if is_conditional(before, rest) && !is_timer_end(before, rest, is_timer) {
            Some(Hedge::Conditional)
        } else if is_postponed(before, rest) || (!is_timer && is_timed(&words[..at], rest)) {
            Some(Hedge::Postponed)
        } else {
            is_negated(before, rest).then_some(Hedge::Negated)
        }
    });
    // "Don't heat the house when we're out" is a rule, not a refusal.
    hedges.min_by_key(|&hedge| hedge as u8)
}

fn is_conditional(before: &str, rest: &[&str]) -> bool {
    match rest {
        // A title may start with such a word.
        ["when" | "if", next, _, ..] if before == "play" && !is_subject(next) => false,
        ["when" | "whenever" | "if" | "unless" | "until" | "till" | "til", ..] => true,
        ["while" | "whilst" | "once" | "after" | "before" | "provided" | "assuming", _, ..] => true,
        ["as", "soon" | "long", "as", ..] | ["in", "case", ..] | ["everytime" | "anytime", ..] => {
            true
        }
        ["every" | "each" | "any" | "next", "time", ..] | ["the", "moment" | "minute", _, ..] => {
            true
        }
        ["upon", next, ..] => next.ends_with("ing") || *next == "arrival",
        ["as", "i" | "we", "leave" | "go" | "come" | "arrive" | "enter" | "walk", ..] => true,
        _ => false,
    }
}

/// Whether `rest` only says when a timer ends: "tell me when ten minutes are up".
fn is_timer_end(before: &str, rest: &[&str], is_timer: bool) -> bool {
    let after = match rest {
        ["when", "its", "been", after @ ..] | ["when", "it", "has", "been", after @ ..] => after,
        ["when" | "after" | "once", after @ ..] => after,
        _ => return false,
    };
    (is_timer || matches!(before, "me" | "us" | "know")) && leading_duration(after).is_some()
}

fn is_subject(word: &str) -> bool {
    matches!(word, "i" | "im" | "we" | "were" | "it" | "its" | "you" | "he" | "she" | "they")
        || matches!(word, "the" | "my" | "our" | "there" | "someone" | "anyone" | "everyone")
}

fn is_postponed(before: &str, rest: &[&str]) -> bool {
    let is_day = |word: &str| {
        let day = word.trim_end_matches('s').strip_suffix("day").unwrap_or_default();
        matches!(day, "mon" | "tues" | "wednes" | "thurs" | "fri" | "satur" | "sun" | "week")
            || matches!(word, "weekend" | "weekends")
    };
    let is_part_of_day = |word: &str| {
        matches!(word.trim_end_matches('s'), "morning" | "afternoon" | "evening" | "night")
    };
    match rest {
        ["tomorrow" | "tonight" | "later" | "afterwards" | "daily" | "nightly", ..] => true,
        ["shortly" | "soon" | "eventually" | "overnight" | "automatically", ..] => true,
        ["schedule" | "oclock" | "pm", ..] | ["o", "clock", ..] | ["p" | "a", "m", ..] => true,
        ["am", ..] => before.starts_with(|c: char| c.is_ascii_digit()),
        ["at" | "by" | "around" | "from", next, ..] if is_time_of_day(next) => true,
        ["at", "half" | "quarter", "past" | "to", ..] | ["at", "dinner" | "lunch", ..] => true,
        // "At 7" is a time, but "the fan at 50" and "at 7 percent" are levels.
        ["at", after @ ..] => leading_number(after).is_some_and(|(hour, length)| {
            let unit = after.get(length).copied().unwrap_or_default();
            (1.0..=12.0).contains(&hour) && !matches!(unit, "percent" | "degrees")
        }),
        ["every" | "each", next, ..] => {
            is_day(next)
                || is_part_of_day(next)
                || matches!(*next, "day" | "hour" | "week" | "minute" | "other")
                || leading_duration(&rest[1..]).is_some()
        }
        ["on" | "next" | "this", next, ..] if is_day(next) => true,
        ["this", next, ..] | ["in" | "during", "the", next, ..] if is_part_of_day(next) => true,
        ["next", "week" | "month", ..] | ["from", "now", "on", ..] | ["during", ..] => true,
        ["in", "a", "bit" | "while" | "moment", ..] | ["in", "a", "few" | "little", ..] => true,
        _ => false,
    }
}

fn is_time_of_day(word: &str) -> bool {
    word.contains(':')
        || matches!(word, "sunset" | "sunrise" | "sundown" | "dusk" | "dawn" | "night" | "dark")
        || matches!(word, "noon" | "midday" | "midnight" | "bedtime" | "dinnertime" | "lunchtime")
}

/// Whether `rest` starts with a delay or a while. "Tell me in ten minutes" is a timer instead.
fn is_timed(before: &[&str], rest: &[&str]) -> bool {
    let after = match rest {
        ["in" | "for" | "within", "the", "next", after @ ..]
        | ["in" | "for" | "within", "about" | "around" | "exactly" | "like", after @ ..]
        | ["in" | "for" | "within", after @ ..] => after,
        _ => {
            let from_now = |(_, length): (u64, usize)| rest[length..].starts_with(&["from", "now"]);
            return leading_duration(rest).is_some_and(from_now);
        }
    };
    let Some((_, length)) = leading_duration(after) else {
        return rest[0] == "in" && after.len() == 1 && leading_number(after).is_some();
    };
    let calls_me = matches!(before, [.., "me" | "us"] | [.., "me" | "us", "know" | "up"]);
    !(calls_me && after[length..].iter().all(|word| matches!(*word, "" | "please" | "thanks")))
}

fn is_negated(before: &str, rest: &[&str]) -> bool {
    match rest {
        ["dont" | "never" | "cant" | "wont" | "without", _, ..] if before == "play" => false,
        ["dont" | "not" | "never" | "shouldnt" | "mustnt" | "neednt" | "didnt" | "wont", ..] => {
            true
        }
        ["doesnt" | "cant" | "cannot" | "wouldnt" | "avoid" | "without" | "refrain", ..] => true,
        ["no", "need" | "longer" | "reason" | "point", ..] => true,
        ["leave" | "keep", ..] => {
            rest.contains(&"alone") || rest.contains(&"as") || rest.contains(&"be")
        }
        ["stop" | "quit", next, ..] => {
            matches!(
                *next,
                "turning" | "switching" | "dimming" | "changing" | "setting" | "putting"
            )
        }
        _ => false,
    }
}
