//! A noun phrase as stems, with mishearings mended and its places picked out.

use std::ops::Range;

use super::index::{Fit, Index, Place};
use super::likeness::{is_slip, key, sound, stem};
use super::nouns::{Noun, is_every, is_glue, is_optional, is_preposition};
use super::numerals::is_digits;

/// The most words in the name of a place.
const LONGEST_PLACE: usize = 5;
/// The nouns that are worth mending, as a house need not have them in any name.
#[rustfmt::skip]
const COMMON_NOUNS: &[&str] = &[
    "light", "lighting", "lamp", "blind", "curtain", "shutter", "shade", "heating", "thermostat",
    "radiator", "speaker", "television", "vacuum", "window", "music", "everything",
];

/// One telling word of a phrase.
#[derive(Debug, Clone)]
pub(super) struct Term {
    pub stem: String,
    /// Which of the words said it stands for.
    pub words: Range<usize>,
    pub is_plural: bool,
    pub follows_preposition: bool,
}

impl AsRef<str> for Term {
    fn as_ref(&self) -> &str {
        &self.stem
    }
}

/// A place that some terms name.
#[derive(Debug, Clone)]
pub(super) struct Spot<'a> {
    pub terms: Range<usize>,
    pub reach: Reach<'a>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Reach<'a> {
    Here,
    House,
    Named(&'a Place),
}

/// The telling words of normalised `words`, as they were said.
pub(super) fn terms(words: &[&str], index: &Index) -> Vec<Term> {
    let mut terms: Vec<Term> = Vec::new();
    let mut follows_preposition = false;
    for (at, &word) in words.iter().enumerate() {
        let before_noun = words.get(at + 1).is_none_or(|next| Noun::of(&stem(next)).is_some());
        let number = match word {
            "won" => Some("1"),
            "to" | "too" => Some("2"),
            "for" | "fore" => Some("4"),
            "ate" => Some("8"),
            _ => None,
        };
        let is_meant = |number: &&str| {
            before_noun && terms.last().is_some_and(|last| index.is_numbered(&last.stem, number))
        };
        let word = number.filter(is_meant).unwrap_or(word);
        // A place can be whole, but "the whole light" is a mishearing, and not all of them.
        let word =
            if word == "whole" && before_noun && at + 1 < words.len() { "hall" } else { word };
        if is_glue(word) && at + 1 < words.len() {
            follows_preposition |= is_preposition(word);
            continue;
        }
        let is_plural = word.ends_with('s');
        terms.push(Term { stem: stem(word), words: at..at + 1, is_plural, follows_preposition });
        follows_preposition = false;
    }
    terms
}

/// How far a word may be from the one that it is taken for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Leeway {
    /// A homophone or a slip of the finger: safe to act on.
    Close,
    /// A resemblance: worth asking about.
    Loose,
}

/// `terms` with each word that the house does not know replaced by the one it must have been.
/// `None` if there is nothing to mend.
pub(super) fn mend(terms: &[Term], index: &Index, leeway: Leeway) -> Option<Vec<Term>> {
    let is_known = |stem: &str| {
        !index.holding(stem).is_empty()
            || index.vocabulary.contains_key(stem)
            || index.place(stem).is_some()
            || Noun::of(stem).is_some()
    };
    let is_plain = |stem: &str| {
        is_digits(stem) || is_every(stem) || is_optional(stem) || reach(stem).is_some()
    };
    let mut mended: Vec<Term> = Vec::new();
    let mut is_changed = false;
    for (at, term) in terms.iter().enumerate() {
        let mut term = term.clone();
        if let Some(last) = mended.last_mut()
            && !is_digits(&term.stem)
            && !(is_known(&last.stem) && is_known(&term.stem))
            && is_known(&[&*last.stem, &term.stem].concat())
        {
            last.stem.push_str(&term.stem);
            (last.words.end, last.is_plural, is_changed) = (term.words.end, term.is_plural, true);
            continue;
        }
        if !is_known(&term.stem) && !is_plain(&term.stem) {
            let ends_name =
                at + 1 == terms.len() && mended.last().is_some_and(|t| is_known(&t.stem));
            let meant = nearest(&term.stem, index, leeway)
                .or_else(|| ends_name.then(|| garbled_noun(&term.stem)).flatten());
            if let Some(meant) = meant {
                (term.stem, is_changed) = (meant.to_owned(), true);
            }
        }
        mended.push(term);
    }
    is_changed.then_some(mended)
}

/// The only known word that is like `stem`.
fn nearest<'a>(stem: &str, index: &'a Index, leeway: Leeway) -> Option<&'a str> {
    let only = |mut words: Vec<&'a str>| {
        words.sort_unstable();
        words.dedup();
        (words.len() == 1).then(|| words[0])
    };
    let heard = sound(stem);
    let known = || index.vocabulary.iter().map(|(word, sound)| (word.as_str(), sound.as_str()));
    let nouns = || COMMON_NOUNS.iter().copied().filter(|noun| noun.get(..1) == stem.get(..1));
    let same_sound = known().filter(|(_, sound)| *sound == heard).map(|(word, _)| word);
    let slips = known().map(|(word, _)| word).chain(nouns()).filter(|word| is_slip(word, stem));
    let resembles = |&(_, sound): &(&str, &str)| {
        let allowed = (heard.len().max(sound.len()) + 1) / 4;
        stem.len() > 3
            && (allowed > 1 || sound.get(..1) == heard.get(..1))
            && sound.len().abs_diff(heard.len()) <= allowed
            && strsim::levenshtein(sound, &heard) <= allowed
    };
    only(same_sound.chain(nouns().filter(|noun| sound(noun) == heard)).collect())
        .or_else(|| only(slips.collect()))
        .or_else(|| match leeway {
            Leeway::Close => None,
            Leeway::Loose => only(known().filter(resembles).map(|(word, _)| word).collect()),
        })
}

/// After a word that the house knows, "lamb" is a lamp and "night" a light.
fn garbled_noun(stem: &str) -> Option<&'static str> {
    let heard = sound(stem);
    ["light", "lamp", "blind"]
        .into_iter()
        .find(|noun| strsim::levenshtein(&sound(noun), &heard) < 2)
}

/// The places among `terms`, from left to right, each by its longest name.
pub(super) fn spots<'a>(terms: &[Term], index: &'a Index) -> Vec<Spot<'a>> {
    let mut spots = Vec::new();
    let mut start = 0;
    while start < terms.len() {
        let ends = (start + 1..=terms.len().min(start + LONGEST_PLACE)).rev();
        let found = ends.into_iter().find_map(|end| {
            let key = key(&terms[start..end]);
            let named = index.place(&key);
            let whole = named.filter(|place| place.fit == Fit::Whole).map(Reach::Named);
            let reach = whole.or_else(|| reach(&key)).or(named.map(Reach::Named))?;
            Some(Spot { terms: start..end, reach })
        });
        start = found.as_ref().map_or(start + 1, |spot| spot.terms.end);
        spots.extend(found);
    }
    spots
}

fn reach(key: &str) -> Option<Reach<'static>> {
    match key {
        "here" | "room" | "area" | "space" | "righthere" | "currentroom" | "wholeroom" => {
            Some(Reach::Here)
        }
        "house" | "home" | "household" | "apartment" | "flat" | "everywhere" | "anywhere"
        | "everyroom" | "allroom" | "eachroom" | "anyroom" | "allarea" | "everyarea"
        | "allover" | "wholeplace" | "everyfloor" | "allfloor" => Some(Reach::House),
        _ => None,
    }
}
