//! Requests in an unusual order, put into the usual one, so that no topic has to know of them.

use niles_core::House;
use niles_core::names::{Word, mentions};

use crate::courtesy::verb_of;
use crate::pattern::{Notation, Pattern};
use crate::sentence::Sentence;

/// Each pattern's slots are read in the order of [`SLOTS`], and words outside them are dropped.
#[rustfmt::skip]
const ORDERS: &[&str] = &[
    // "In the kitchen, lights on."
    "{place: (in | for) _+} {rest: (<verb> | what[s] | is | are | the | light[s] | volume) _*}",
    // "Make sure the door is locked."
    "(make sure | ensure) that? {object} (is | are) ({verb: <done>} {rest}? | {rest})",
    // "Can the lights be dimmed?", "I'd like the blinds opened."
    "(can | could | let | <want>)? {object} (to be | be | need[s] to be | should be | must be)
        {verb: <done>} {rest}?",
    "(<want> {object} | {object} need[s]) {verb: <done>} {rest}?",
    "(can | could) {object} be {rest}",
    // "The TV, turn it on."
    "{object: <the>? _ _? _?} {verb: <verb>} (it | them) {rest}?",
    // "TV, skip this track."
    "{addressed} {rest: (<verb> | go | next | previous | volume) _+}",
    // "Lights off, but leave the hall on."
    "{object: _+ but} (leave | keep) {rest} (on | off | open | closed | shut)",
    // "The lamp on turn."
    "{rest} {verb: turn | switch | set}",
];
const SLOTS: [&str; 5] = ["verb", "object", "rest", "place", "addressed"];

/// Reorders sentences.
#[derive(Debug)]
pub struct WordOrder {
    patterns: Vec<Pattern>,
}

impl WordOrder {
    pub fn new(notation: &mut Notation) -> Self {
        Self { patterns: ORDERS.iter().map(|source| notation.pattern(source)).collect() }
    }

    pub fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        self.patterns.iter()
    }

    /// `sentence` with its verb first and its place last, if it was in another order.
    pub fn usual<'a>(
        &self,
        sentence: &Sentence<'a>,
        notation: &Notation,
        house: &House,
    ) -> Option<Sentence<'a>> {
        let present = notation.present(sentence);
        self.patterns().find_map(|pattern| {
            let slots = pattern.matches(sentence, &present)?;
            let mut words: Vec<Word> = Vec::new();
            for wanted in SLOTS {
                let Some((_, bytes)) = slots.iter().find(|(name, _)| *name == wanted) else {
                    continue;
                };
                let mut part = sentence.slice(sentence.span(bytes));
                if wanted == "verb" {
                    part = part.respelt(|_, word| verb_of(word));
                } else if wanted == "addressed" {
                    let names = mentions(part.text(), house).names;
                    names.first().filter(|name| name.words == (0..part.len()))?;
                    words.push(Word { text: "on".to_owned(), ..part.parts()[0].clone() });
                }
                words.extend_from_slice(part.parts());
            }
            Some(sentence.with(words))
        })
    }
}
