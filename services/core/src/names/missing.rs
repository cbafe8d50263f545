//! Words that name nothing in the house: a device that it lacks, or no name at all.

use super::Resolution;
use super::index::Index;
use super::likeness::stem;
use super::nouns::{Family, Noun, is_every, is_glue, is_preposition};
use super::numerals::is_digits;
use super::phrase::Term;
use crate::Kind;

/// Things that a house may well have, so that not knowing one is worth saying.
const APPLIANCES: &str = "kettle oven dishwasher washer dryer machine maker toaster microwave \
    fridge freezer stove hob grill pump humidifier dehumidifier purifier sprinkler printer charger \
    projector fireplace boiler blanket iron conditioner conditioning ac aircon mower router \
    computer xbox sauna";

/// A refusal, if `words` are plainly the name of a device of `kinds` and nothing more.
pub(super) fn missing(words: &[&str], terms: &[Term], kinds: &[Kind]) -> Resolution {
    let is_device = |term: &Term| match Noun::of(&term.stem) {
        // These are as often said of other things.
        _ if matches!(&*term.stem, "mode" | "routine" | "cover" | "heat" | "water") => false,
        Some(Noun { family: Family::Sound | Family::Everything, .. }) => false,
        Some(noun) => kinds.contains(&noun.family.kinds()[0]),
        None => kinds.contains(&Kind::Switch) && APPLIANCES.split(' ').any(|it| it == term.stem),
    };
    let head = terms.iter().skip(1).position(|term| term.follows_preposition);
    let (name, place) = terms.split_at(head.map_or(terms.len(), |at| at + 1));
    let noun = name.iter().rfind(|term| !is_digits(&term.stem) && term.stem.len() > 1);
    let is_placed =
        place.is_empty() || (place.len() <= 2 && words.contains(&"in") && !words.contains(&"for"));
    if !(name.len() <= 4 && is_placed && noun.is_some_and(is_device)) {
        return Resolution::Unknown;
    }
    let start = terms.iter().find(|term| !is_every(&term.stem)).map_or(0, |t| t.words.start);
    Resolution::Missing(format!("I can't find the {}.", words[start..].join(" ")))
}

/// Whether `words` hold a verb or the like that is in no name, and so cannot be a noun phrase.
///
/// Most of what a grammar's free slots catch is of this sort, so the answer must be quick.
pub(super) fn is_sentence(words: &[&str], index: &Index) -> bool {
    words.iter().any(|word| is_verbal(word) && !index.vocabulary.contains_key(&stem(word)))
}

/// Whether `words` could be a name and its place, rather than a stray piece of a sentence.
pub(super) fn is_name_like(words: &[&str]) -> bool {
    let starts_afresh = |pair: &[&str]| {
        matches!(pair[1], "the" | "my" | "a") && !is_preposition(pair[0]) && !is_every(pair[0])
    };
    let is_link = |word: &str| {
        matches!(word, "to" | "too" | "and" | "or" | "so" | "but" | "not" | "no" | "with")
            || matches!(word, "up" | "down" | "out" | "more" | "less" | "other" | "last" | "same")
    };
    !words.last().is_some_and(|word| is_glue(word))
        && !words.iter().any(|word| is_verbal(word) || is_link(word))
        && !words.windows(2).any(starts_afresh)
}

fn is_verbal(word: &str) -> bool {
    matches!(word, "i" | "me" | "you" | "we" | "it" | "is" | "are" | "was" | "can" | "could")
        || matches!(word, "what" | "whats" | "which" | "how" | "when" | "percent" | "degrees")
        || matches!(word, "turn" | "set" | "make" | "put" | "dim" | "open" | "close" | "off")
        || matches!(word, "play" | "pause" | "stop" | "cancel" | "add" | "please")
}
