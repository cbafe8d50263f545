//! The noun phrase for a call's devices, made only of words that were said.

use std::ops::Range;

use niles_core::english::is_among;
use niles_core::names::{Named, Resolution, is_pronoun, mentions, resolve, shade};
use niles_core::{Context, House, Kind};

use crate::call::Call;
use crate::last::last_call;
use crate::said::Said;
use crate::tools::{Spec, Tool};

const DETERMINERS: &str = "the my our your his her their";

/// What a call is aimed at.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Target {
    /// For the name resolver: "the desk lamp in the study". Empty if nothing says which.
    pub phrase: String,
    /// Whether the sentence also points somewhere that the phrase does not.
    pub is_doubtful: bool,
}

/// The target of `call`: the names that the model copied, the names that code finds beside them,
/// or failing both the last turn's devices, or the tool's own noun in the room that heard.
pub(crate) fn target(call: &Call, said: &Said, context: &Context) -> Target {
    let spec = call.label.spec;
    let (end, exception) = split_exception(said);
    let text = call.text.as_deref().and_then(|text| said.find(text)).unwrap_or_default();
    // A word before "me" is a verb, however like a name it sounds: "tell me" is not the telly.
    let is_verb = |words: &Range<usize>| is_among(said.word(Some(words.end)), "me us");
    let is_free =
        |words: &Range<usize>| words.end <= end && !overlap(words, &text) && !is_verb(words);
    let Names { mut things, places, is_everywhere, is_here } = names(call, said, context, is_free);
    // The model may copy a word that is no device at all: "I'm roasting on this sofa".
    let count = things.len();
    things.retain(|words| {
        let phrase = text_of(said, words);
        spec.noun.is_empty()
            || resolve(&phrase, spec.kinds, context) != Resolution::Unknown
            || !mentions(&phrase, context.house).kinds.is_empty()
    });
    let mut is_doubtful = things.len() < count;
    let noun = (0..end).rfind(|&at| {
        let is_taken = things.iter().chain(&places).any(|words| words.contains(&at));
        is_free(&(at..at + 1)) && !is_taken && is_noun_of(spec, said.words[at], context.house)
    });

    if let (Some(at), true) = (noun, things.is_empty()) {
        // "The porch lights" are not "the lights" because the house has no porch.
        let qualified = qualified(at, said, &places);
        let is_known = resolve(&text_of(said, &qualified), spec.kinds, context).exists();
        let is_unknown = qualified.len() > 1 && !is_known;
        is_doubtful |= is_unknown;
        things.push(if is_unknown { at..at + 1 } else { qualified });
    }
    is_doubtful |= has_unknown_place(said, &things, &places, spec);
    let (place, are_apart) = join_places(said, &places);
    is_doubtful |= are_apart;

    let is_unsaid = things.is_empty() && place.is_empty() && !is_everywhere && !is_here;
    if is_unsaid && follows_up(spec, said, context) {
        return Target { phrase: "it".to_owned(), is_doubtful };
    }
    let mut things: Vec<String> = things.iter().map(|words| text_of(said, words)).collect();
    if things.is_empty() && spec.noun.is_empty() {
        return Target { phrase: String::new(), is_doubtful };
    } else if is_unsaid && spec.tool == Tool::Door && said.has("lock|locked|secure") {
        is_doubtful |= exception.is_some();
        return Target { phrase: "all the locks".to_owned(), is_doubtful };
    } else if things.is_empty() {
        things.push(spec.noun.to_owned());
    }
    let is_countable = matches!(spec.tool, Tool::Lights | Tool::Blinds | Tool::Fan | Tool::Door);
    let mut phrase = match spec.tool {
        Tool::House => spec.noun.to_owned(),
        _ if is_countable && says_all(said) => format!("all the {}", things.join(" and the ")),
        _ => format!("the {}", things.join(" and the ")),
    };
    // The room that needs a vacuum is not where to look for one.
    if !place.is_empty() && spec.tool != Tool::Vacuum {
        phrase += &format!(" in the {place}");
    } else if is_everywhere && (is_countable || spec.tool == Tool::House) {
        phrase += " in the house";
    } else if is_here && is_countable && says_all(said) {
        phrase += " in here";
    }
    if let Some(exception) = exception {
        phrase += &format!(" except {exception}");
    }
    Target { phrase, is_doubtful }
}

/// Where the names stand in a sentence.
#[derive(Default)]
struct Names {
    things: Vec<Range<usize>>,
    places: Vec<Range<usize>>,
    is_everywhere: bool,
    is_here: bool,
}

fn names(
    call: &Call,
    said: &Said,
    context: &Context,
    is_free: impl Fn(&Range<usize>) -> bool,
) -> Names {
    let mut names = Names::default();
    let mut copied: Vec<_> = call.names.iter().filter_map(|name| said.find(name)).collect();
    copied.retain(|words| is_free(words) && !is_pronoun(&text_of(said, words)));
    for mention in said.mentions.names.iter().filter(|mention| is_free(&mention.words)) {
        let words = mention.words.clone();
        // A copied name that is longer says more: "big kitchen lamp".
        if copied.iter().any(|c| c.start <= words.start && words.end <= c.end && *c != words) {
            continue;
        }
        let is_wanted = |id| {
            let kind = context.house.device(id).map(|device| device.kind);
            kind.is_some_and(|kind| call.label.spec.kinds.contains(&kind))
        };
        match &mention.named {
            Named::Devices(ids) if ids.iter().any(is_wanted) => names.things.push(words.clone()),
            Named::Devices(_) => continue,
            Named::Rooms(_) | Named::Floor(_) => names.places.push(words.clone()),
            Named::Here => names.is_here = true,
            // "I'm home" is not about the whole house.
            Named::House => {
                let before = said.word(words.start.checked_sub(1));
                names.is_everywhere |= said.words[words.start] != "home"
                    || is_among(before, "the my our whole entire");
            }
        }
        copied.retain(|other| !overlap(other, &words));
    }
    for words in copied {
        // What the house does not know is a place if it stands where one would.
        let before = &said.words[..words.start];
        let is_placed = matches!(before, [.., "in"] | [.., "in", "the" | "my" | "our"]);
        let after = said.word(Some(words.end));
        if is_placed || is_noun_of(call.label.spec, after, context.house) {
            names.places.push(words);
        } else {
            names.things.push(words);
        }
    }
    for ranges in [&mut names.things, &mut names.places] {
        ranges.sort_by_key(|words| words.start);
        ranges.dedup();
    }
    // "The battery of the door sensor" is one thing.
    names.things.dedup_by(|later, earlier| {
        let between = said.words.get(earlier.end..later.start).unwrap_or_default();
        let is_part = matches!(between, ["of"] | ["of", "the" | "my"]);
        earlier.end = if is_part { later.end } else { earlier.end };
        is_part
    });
    names
}

/// How many words come before "except" or its like, and the words that it spares.
fn split_exception(said: &Said) -> (usize, Option<String>) {
    let starts_name = |at: usize| (at..at + 3).any(|at| said.is_in_name(at));
    let found = (1..said.words.len()).find_map(|at| match said.words[at..] {
        ["except", "for", ..] | ["apart" | "aside", "from", ..] | ["other", "than", ..] => {
            Some((at, at + 2))
        }
        ["but", "not" | "leave" | "keep", ..] => Some((at, at + 2)),
        ["except" | "excluding" | "besides", ..] => Some((at, at + 1)),
        ["but", ..] if starts_name(at + 1) => Some((at, at + 1)),
        _ => None,
    });
    let Some((end, start)) = found else { return (said.words.len(), None) };
    let spared = said.words[start..].iter().take_while(|word| !is_among(word, "off please thanks"));
    (end, Some(spared.copied().collect::<Vec<_>>().join(" ")))
}

/// Whether `word` is a noun for the devices that a tool works.
fn is_noun_of(spec: &Spec, word: &str, house: &House) -> bool {
    let kinds = match spec.tool {
        Tool::Power => &[Kind::Switch],
        Tool::Door => spec.kinds,
        _ => spec.kinds.get(..1).unwrap_or_default(),
    };
    let is_verb = is_among(word, "switch everything anything lock mode");
    // A blind's words never work a door, nor a door's a blind.
    let is_entrance = is_among(word.trim_end_matches('s'), "door gate window");
    !is_verb
        && is_entrance == (spec.tool == Tool::Door)
        && mentions(word, house).kinds.iter().any(|kind| kinds.contains(kind))
}

/// The noun at `at`, with the words between it and its article.
fn qualified(at: usize, said: &Said, places: &[Range<usize>]) -> Range<usize> {
    let article = (at.saturating_sub(3)..at).rfind(|&at| is_among(said.words[at], DETERMINERS));
    let words = article.map_or(at, |article| article + 1)..at;
    let is_plain = said.words[words.clone()].iter().any(|word| {
        is_among(word, "of on in for to and with is so off up down") || shade(word).is_some()
    });
    let is_place = places.iter().any(|place| overlap(place, &words));
    if is_plain || is_place { at..at + 1 } else { words.start..at + 1 }
}

/// Whether a thing is said to be in, on or of something that is not a name: "in the car".
fn has_unknown_place(
    said: &Said,
    things: &[Range<usize>],
    places: &[Range<usize>],
    spec: &Spec,
) -> bool {
    let prepositions = if spec.tool == Tool::Lights { "in of above over" } else { "in" };
    things.iter().any(|thing| {
        let at = thing.end + usize::from(is_among(said.word(Some(thing.end)), "on off up down"));
        is_among(said.word(Some(at)), prepositions)
            && is_among(said.word(Some(at + 1)), DETERMINERS)
            && !(at + 2..at + 4).any(|at| said.is_in_name(at))
            && !things.iter().chain(places).any(|words| words.contains(&(at + 2)))
    })
}

/// The places as one phrase, and whether any two stand too far apart to be one list.
fn join_places(said: &Said, places: &[Range<usize>]) -> (String, bool) {
    let mut phrase = places.first().map(|words| text_of(said, words)).unwrap_or_default();
    for pair in places.windows(2) {
        let between = said.words.get(pair[0].end..pair[1].start).unwrap_or_default();
        if between.contains(&"and") {
            phrase += " and the";
        } else if !between.iter().all(|word| is_among(word, "in on the of")) {
            // "I'm in the study, light the hall": the later one is the likelier.
            return (text_of(said, &pair[1]), true);
        }
        phrase += &format!(" {}", text_of(said, &pair[1]));
    }
    (phrase, false)
}

fn says_all(said: &Said) -> bool {
    (0..said.words.len()).any(|at| match said.words[at..] {
        ["all", "the", "way", ..] | ["all", "right" | "dark" | "day" | "night", ..] => false,
        ["all", ..] => said.word(at.checked_sub(1)) != "at",
        ["every" | "each", ..] => true,
        _ => false,
    })
}

/// Whether the last turn was about devices that this tool works.
fn follows_up(spec: &Spec, said: &Said, context: &Context) -> bool {
    let is_same =
        |last: &Spec| spec.tool == Tool::Power || last.kinds.first() == spec.kinds.first();
    last_call(context).is_some_and(|last| is_same(last.spec))
        && !says_all(said)
        && resolve("it", spec.kinds, context).exists()
}

fn text_of(said: &Said, words: &Range<usize>) -> String {
    said.words[words.clone()].join(" ")
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
