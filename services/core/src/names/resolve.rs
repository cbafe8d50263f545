//! Whole noun phrases: pronouns, lists and exceptions, around single things.

use std::collections::HashSet;

use super::likeness::{key, stem, stems};
use super::missing::is_sentence;
use super::nouns::{Noun, is_glue, is_preposition};
use super::numerals::is_digits;
use super::phrase::terms;
use super::scope::{Area, Search};
use super::{Ambiguity, Reading, Resolution, listed, normalise};
use crate::{Action, Context, Device, DeviceId, House, Kind, Selection};

/// The most words in a noun phrase.
const LONGEST_PHRASE: usize = 24;
/// The room that heard, as an exception.
const HERE: &[&str] = &["here"];
/// The most readings of one part of a list that are each joined to all the other parts.
const MOST_READINGS: usize = 24;

/// The devices that `phrase` names, among `kinds`.
///
/// Earlier kinds win between namesakes, and a bare place stands for its devices of the first kind.
/// With no place, the room that heard is preferred.
pub fn resolve(phrase: &str, kinds: &[Kind], context: &Context) -> Resolution {
    Search::new(kinds, context).phrase(phrase)
}

/// Like [`resolve`], but a bare place stands for nothing: "run the kitchen" starts no lights.
pub fn resolve_devices(phrase: &str, kinds: &[Kind], context: &Context) -> Resolution {
    Search { is_place_enough: false, ..Search::new(kinds, context) }.phrase(phrase)
}

/// Like [`resolve`], but no place means the whole house, and all that fits is meant.
pub fn survey(phrase: &str, kinds: &[Kind], context: &Context) -> Resolution {
    Search { is_survey: true, ..Search::new(kinds, context) }.phrase(phrase)
}

/// The devices of `kind` that are meant when none is named: those in the room that heard, the
/// player that is playing, the house's thermostat.
pub fn default_scope(kind: Kind, context: &Context) -> Resolution {
    Search::new(&[kind], context).by_noun(Noun::for_kind(kind), "", false, &Area::Unsaid)
}

/// The devices that have just `phrase` as a name or alias, with nothing mended or left out.
pub fn named_exactly<'a>(
    phrase: &str,
    house: &'a House,
) -> impl Iterator<Item = &'a Device> + use<'a> {
    house.index().named(&key(&stems(phrase))).map(|name| &*house.all_devices()[name.device])
}

/// Whether normalised `phrase` stands for what the last turn was about.
pub fn is_pronoun(phrase: &str) -> bool {
    let phrase =
        ["all of ", "both of "].iter().find_map(|s| phrase.strip_prefix(s)).unwrap_or(phrase);
    matches!(phrase, "it" | "them" | "em" | "they" | "that" | "this" | "those" | "these")
        || matches!(phrase, "that 1" | "this 1" | "them all" | "them both" | "they all")
}

impl Search<'_> {
    fn phrase(&self, phrase: &str) -> Resolution {
        let text = normalise(phrase);
        let words: Vec<&str> = text.split_whitespace().collect();
        // "One of the spots" is not Spot 1.
        if words.is_empty() || words.len() > LONGEST_PHRASE || words.starts_with(&["1", "of"]) {
            return Resolution::Unknown;
        }
        if is_pronoun(&text) {
            return self.last();
        }
        if is_sentence(&words, self.context.house.index()) {
            return Resolution::Unknown;
        }
        let whole = self.list(&words);
        match split_exception(&words) {
            Some((scope, exception)) if !whole.exists() => self.except(scope, exception),
            _ => whole,
        }
    }

    fn last(&self) -> Resolution {
        let is_wanted = |id: &DeviceId| {
            self.context.house.device(id).is_some_and(|d| !d.hidden && self.kinds.contains(&d.kind))
        };
        let targets = self.context.last.iter().filter_map(|action| match action {
            Action::Control { target, .. } | Action::Inspect { target, .. } => {
                let devices: Vec<_> = target.devices.iter().filter(|id| is_wanted(id)).collect();
                let devices: Vec<_> = devices.into_iter().cloned().collect();
                (!devices.is_empty()).then(|| Selection { devices, label: target.label.clone() })
            }
            _ => None,
        });
        union(targets.collect()).map_or(Resolution::Unknown, Resolution::Found)
    }

    /// One thing, or several joined by "and". A name may have an "and" of its own.
    fn list(&self, words: &[&str]) -> Resolution {
        let whole = self.thing(words);
        if whole.exists() || !words.contains(&"and") {
            return whole;
        }
        let search = Self { is_list: true, ..*self };
        let parts: Vec<&[&str]> = words.split(|&word| word == "and").collect();
        let mut found = Vec::new();
        let mut doubt = None;
        let mut at = 0;
        while at < parts.len() {
            let pair = parts.get(at + 1).map(|next| [parts[at], &["and"], next].concat());
            let joined = pair.filter(|_| parts.len() > 2).and_then(|p| self.thing(&p).found());
            at += 1 + usize::from(joined.is_some());
            match joined.map_or_else(|| search.member(&parts, at - 1), Resolution::Found) {
                Resolution::Found(selection) => found.push(selection),
                Resolution::Ambiguous(ambiguity)
                    if doubt.is_none() && ambiguity.readings.len() <= MOST_READINGS =>
                {
                    doubt = Some(ambiguity)
                }
                Resolution::Missing(reply) => return Resolution::Missing(reply),
                _ => return Resolution::Unknown,
            }
        }
        let Some(Ambiguity { question, readings }) = doubt else {
            return union(found).map_or(Resolution::Unknown, Resolution::Found);
        };
        let with_rest = |Reading { names, selection }| {
            Some(Reading { names, selection: union([&found[..], &[selection]].concat())? })
        };
        let readings = readings.into_iter().filter_map(with_rest).collect();
        Resolution::Ambiguous(Ambiguity { question, readings })
    }

    /// One part of a list, with the words that it shares with the other parts.
    fn member(&self, parts: &[&[&str]], at: usize) -> Resolution {
        let is_noun = |word: &&str| Noun::of(&stem(word)).is_some();
        let (first, last) = (parts[0], parts[parts.len() - 1]);
        let mut part = parts[at].to_vec();
        // "Bedroom 1 and 2".
        if part.first().is_some_and(|word| is_digits(word))
            && let Some(number) = first.iter().position(|word| is_digits(word))
        {
            part = [&first[..number], &part].concat();
        }
        let place_of = |words: &[&str]| words.iter().position(|word| is_preposition(word));
        let shared = if !part.iter().any(is_noun) {
            // "The desk and floor lamps", "the blinds in the kitchen and the hall".
            let leading = place_of(first).map(|place| [&first[..=place], &part].concat());
            let trailing = last.last().filter(|w| is_noun(w)).map(|w| [&part[..], &[w]].concat());
            leading.or(trailing)
        } else if place_of(&part).is_some() {
            None
        } else if let Some(place) = place_of(last) {
            // "The lights and the fan in the study".
            Some([&part, &last[place..]].concat())
        } else {
            // "The study lights and fan".
            let is_bare = at > 0 && !part.first().is_some_and(|word| is_glue(word));
            let noun = first.iter().position(is_noun).filter(|_| is_bare);
            noun.map(|noun| [&first[..noun], &part].concat())
        };
        let shared = shared.map(|words| self.thing(&words));
        match shared {
            Some(found @ Resolution::Found(_)) => found,
            // A place that lacks the shared noun must not stand for its other devices instead.
            Some(missing @ Resolution::Missing(_)) if self.is_place(&part) => missing,
            _ => match self.thing(&part) {
                found @ Resolution::Found(_) => found,
                other => self.run_together(&part).map_or(other, Resolution::Found),
            },
        }
    }

    fn is_place(&self, words: &[&str]) -> bool {
        let index = self.context.house.index();
        index.place(&key(&terms(words, index))).is_some()
    }

    /// Two things with only a comma between them.
    fn run_together(&self, words: &[&str]) -> Option<Selection> {
        let ends = (1..words.len().min(5)).filter(|&end| Noun::of(&stem(words[end - 1])).is_some());
        ends.into_iter().find_map(|end| {
            union(vec![self.thing(&words[..end]).found()?, self.thing(&words[end..]).found()?])
        })
    }

    /// `scope` without `exception`. An exception that is not understood spoils the whole phrase.
    fn except(&self, scope: &[&str], exception: &[&str]) -> Resolution {
        let everywhere = Self { is_survey: true, is_place_enough: true, ..*self };
        let placed = [&["everything", "in"], exception].concat();
        let spared: HashSet<DeviceId> = if self.is_place(exception) {
            let kinds = self.kinds.chunks(1).map(|kinds| Self { kinds, ..everywhere });
            kinds
                .filter_map(|search| search.thing(exception).found())
                .flat_map(|s| s.devices)
                .collect()
        } else {
            let inside = everywhere.list(&placed).found().map(|selection| selection.devices);
            match everywhere.list(exception) {
                Resolution::Found(selection) => {
                    selection.devices.into_iter().chain(inside.unwrap_or_default()).collect()
                }
                Resolution::Missing(reply) => return Resolution::Missing(reply),
                _ => return Resolution::Unknown,
            }
        };
        let scope = if scope == ["all"] { &["all", "lights"] } else { scope };
        let has_spared =
            |selection: &Selection| selection.devices.iter().any(|d| spared.contains(d));
        // "Lights off except the hall" reaches as far as the hall.
        let near = self.list(scope).found().filter(has_spared);
        let mut selection = match near.map_or_else(|| everywhere.list(scope), Resolution::Found) {
            Resolution::Found(selection) => selection,
            other => return other,
        };
        let is_vacuum = |id| self.context.house.device(id).is_some_and(|d| d.kind == Kind::Vacuum);
        if selection.devices.iter().all(is_vacuum) && self.is_place(exception) {
            return Resolution::Missing("Please tell me which rooms to vacuum.".to_owned());
        }
        let count = selection.devices.len();
        selection.devices.retain(|id| {
            let members = self.context.house.device(id).map_or(&[][..], |device| &device.members);
            !spared.contains(id) && !members.iter().any(|member| spared.contains(member))
        });
        if selection.devices.is_empty() {
            return Resolution::Missing("That leaves nothing to change.".to_owned());
        }
        if selection.devices.len() < count {
            selection.label = format!("{} except {}", selection.label, exception.join(" "));
        }
        Resolution::Found(selection)
    }
}

/// The words before and after "except", or another word for it.
fn split_exception<'a>(words: &'a [&'a str]) -> Option<(&'a [&'a str], &'a [&'a str])> {
    (1..words.len()).find_map(|at| {
        if let ["everywhere", "else"] = words[at - 1..] {
            return Some((&words[..at], HERE));
        }
        let length = match words[at..] {
            ["with", "the", "exception", "of", _, ..] => 4,
            ["except" | "save" | "but", "for", _, ..]
            | ["apart" | "aside", "from", _, ..]
            | ["other", "than", _, ..]
            | ["but", "not", _, ..] => 2,
            ["except" | "but" | "besides" | "excluding" | "bar", _, ..] => 1,
            _ => return None,
        };
        let exception = match &words[at + length..] {
            ["the", "1" | "ones", "in" | "on", rest @ ..] | ["in" | "on", rest @ ..] => rest,
            ["this", "1"] if words[at - 1] == "room" => HERE,
            exception => exception,
        };
        Some((&words[..at], exception))
    })
}

fn union(selections: Vec<Selection>) -> Option<Selection> {
    let mut labels: Vec<&str> = selections.iter().map(|s| s.label.as_str()).collect();
    labels.dedup();
    let mut seen = HashSet::new();
    let devices = selections.iter().flat_map(|selection| &selection.devices);
    let devices: Vec<DeviceId> = devices.filter(|&id| seen.insert(id)).cloned().collect();
    (!devices.is_empty()).then(|| Selection { devices, label: listed(&labels, "and") })
}
