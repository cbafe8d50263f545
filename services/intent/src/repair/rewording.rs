//! The sentences that a first try and its correction may come to.

use std::ops::Range;

use niles_core::english::is_among;
use niles_core::names::{
    Named, is_pronoun, kinds_for, leading_duration, mentions, resolve_devices, shade,
};
use niles_core::{Change, Context};

use crate::courtesy::COMMAND_VERBS;
use crate::sentence::Sentence;
use crate::topics::days;

const DIRECTIONS: &str = "on off up down";
const DETERMINERS: &str = "the a an my our some all";
const PREPOSITIONS: &str = "to in on at for by from onto";
/// The other words that belong to no part.
const LOOSE: &str = "and then please thanks niles it them that this i im me we you its is are what
    whats why how who of not";
const UNITS: &str = "percent degrees degree am pm oclock kelvin";
/// The most words in a title or an item that takes another's place.
const LONGEST_OTHER: usize = 4;

/// What the speaker may have meant.
pub struct Rewording {
    pub text: String,
    /// Whether one part gave way to another of its sort, which needs no grammar to vouch for it.
    pub is_like_for_like: bool,
}

/// What a part of a sentence stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Sort {
    Amount,
    Day,
    Shade,
    Place,
    Device,
    /// Words that the house does not know, such as a title or an item.
    Other,
}

#[derive(Debug, Clone)]
struct Part {
    sort: Sort,
    words: Range<usize>,
}

impl Sort {
    fn is_name(self) -> bool {
        matches!(self, Self::Place | Self::Device | Self::Other)
    }
}

/// `second` in place of the last command in `first`, whose devices its "it" stands for.
pub fn restart(first: &Sentence, second: &Sentence, context: &Context) -> Option<Rewording> {
    let words: Vec<&str> = first.words().collect();
    let starts_command =
        |&at: &usize| is_among(words[at - 1], "and then") && is_among(words[at], COMMAND_VERBS);
    let start = (1..words.len()).rfind(starts_command).unwrap_or(0);
    let pronoun = second.words().position(is_pronoun).map(|at| at..at + 1);
    let command = match pronoun.or((second.len() == 1).then_some(1..1)) {
        None => second.written(0..second.len()),
        Some(gap) => {
            let mut named = parts(first, context);
            named.retain(|part| {
                part.words.start >= start && matches!(part.sort, Sort::Place | Sort::Device)
            });
            let (from, to) = (named.first()?.words.start, named.last()?.words.end);
            let lead = words[..from].iter().rev().take_while(|word| is_among(word, DETERMINERS));
            let devices = first.written(from - lead.count()..to);
            joined([second.written(0..gap.start), devices, second.written(gap.end..second.len())])
        }
    };
    Some(Rewording { text: joined([first.written(0..start), command]), is_like_for_like: false })
}

/// `first` with the start of `second` in place of one of its parts, the likeliest first. Words that
/// the house does not know take a place only if `is_plain`.
pub fn swaps(
    first: &Sentence,
    second: &Sentence,
    is_plain: bool,
    context: &Context,
) -> Vec<Rewording> {
    let (old, new): (Vec<&str>, Vec<&str>) = (first.words().collect(), second.words().collect());
    let swap = |from: Range<usize>, to: Range<usize>, is_like_for_like| {
        // Both may go on with the same words: "a five minute timer, no, a ten minute timer".
        let is_repeated = to.end < new.len() && old.get(from.end) == new.get(to.end);
        let text = joined([
            first.written(0..from.start),
            second.written(to.clone()),
            first.written(if is_repeated { 0..0 } else { from.end..old.len() }),
            second.written(to.end..new.len()),
        ]);
        Rewording { text, is_like_for_like }
    };
    let mut found = Vec::new();
    if is_among(new[0], DIRECTIONS)
        && let Some(at) = old.iter().rposition(|word| is_among(word, DIRECTIONS))
        && old[at] != new[0]
    {
        found.push(swap(at..at + 1, 0..1, !is_among(new[0], PREPOSITIONS) || new.len() == 1));
    }

    let Some(part) = parts(second, context).into_iter().next() else { return found };
    let lead = &new[..part.words.start];
    let is_retraced = |word: &&str| {
        old.contains(word) || is_among(word, DETERMINERS) || is_among(word, PREPOSITIONS)
    };
    let is_doubtful = part.sort == Sort::Other && (!is_plain || part.words.len() > LONGEST_OTHER);
    if is_doubtful || !lead.iter().all(is_retraced) {
        return found;
    }
    let mut rivals = parts(first, context);
    rivals.retain(|it| it.sort == part.sort || (it.sort.is_name() && part.sort.is_name()));
    // In "at 5, take bus no 7", the word is short for "number".
    rivals.retain(|it| is_plain || it.sort != Sort::Amount || it.words.end == old.len());
    rivals.reverse();
    let before = |rival: &Part| rival.words.start.checked_sub(1).map(|at| &old[at]);
    rivals.sort_by_key(|rival| (rival.sort != part.sort, before(rival) != lead.last()));
    found.extend(rivals.into_iter().map(|Part { sort, mut words }| {
        let keeps_last = match (sort, part.sort) {
            // "Ten minutes, no, fifteen" keeps its unit.
            (Sort::Amount, _) => words.len() == 2 && part.words.len() == 1,
            // "The kitchen speaker, no, the hall" keeps its noun.
            (Sort::Device, Sort::Place) => true,
            _ => false,
        };
        words.end -= usize::from(keeps_last);
        swap(words, part.words.clone(), sort == part.sort && sort != Sort::Other)
    }));
    found
}

/// The parts of `sentence` that a speaker may get wrong, in order.
fn parts(sentence: &Sentence, context: &Context) -> Vec<Part> {
    let words: Vec<&str> = sentence.words().collect();
    let mut parts: Vec<Part> = Vec::new();
    let mut at = 0;
    while let Some(&word) = words.get(at) {
        let is_loose = [COMMAND_VERBS, DIRECTIONS, DETERMINERS, PREPOSITIONS, LOOSE]
            .iter()
            .any(|listed| is_among(word, listed));
        let (sort, length) = match leading_duration(&words[at..]) {
            Some((_, length)) => (Some(Sort::Amount), length),
            None if word.starts_with(char::is_numeric) => {
                let has_unit = words.get(at + 1).is_some_and(|next| is_among(next, UNITS));
                (Some(Sort::Amount), 1 + usize::from(has_unit))
            }
            None if is_loose => (None, 1),
            None if !days(word).is_empty() => (Some(Sort::Day), 1),
            None if shade(word).is_some() => (Some(Sort::Shade), 1),
            None => (Some(Sort::Other), 1),
        };
        match parts.last_mut() {
            Some(last) if last.words.end == at && Some(last.sort) == sort => {
                last.words.end += length;
            }
            _ => parts.extend(sort.map(|sort| Part { sort, words: at..at + length })),
        }
        at += length;
    }
    for part in parts.iter_mut().filter(|part| part.sort == Sort::Other) {
        part.sort = sort_of_name(&words[part.words.clone()], context);
    }
    parts
}

fn sort_of_name(words: &[&str], context: &Context) -> Sort {
    let phrase = words.join(" ");
    let found = mentions(&phrase, context.house);
    match &found.names[..] {
        [only] if only.words.len() == words.len() && !matches!(only.named, Named::Devices(_)) => {
            Sort::Place
        }
        [] if found.kinds.is_empty()
            && !resolve_devices(&phrase, kinds_for(&Change::Toggle), context).exists() =>
        {
            Sort::Other
        }
        _ => Sort::Device,
    }
}

fn joined(pieces: impl IntoIterator<Item = String>) -> String {
    pieces.into_iter().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}
