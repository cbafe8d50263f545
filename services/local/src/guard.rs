//! Sentences that must change nothing, however sure the models are.

use niles_core::Context;
use niles_core::english::is_among;
use niles_core::names::{Hedge, hedge, leading_duration, mentions, normalise};

use crate::call::Call;
use crate::said::Said;
use crate::tools::Tool;

/// Why a sentence is no command for now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Veto {
    /// It is for later, or on a condition.
    Rule,
    /// It is negated, taken back, past, or someone else's words.
    NoCommand,
    /// It is a question or a bare name, which may hint at a wish, or it says more than the call.
    Hint,
}

const ORDERS: &str = "turn switch put set make dim brighten open close shut lock unlock play pause \
    stop start skip mute unmute raise lower increase decrease kill cut get add take cancel go \
    bring do send clean vacuum resume change";
const PAST_ORDERS: &str = "turned switched dimmed brightened opened closed locked unlocked played \
    paused stopped started skipped muted raised lowered increased decreased changed cancelled \
    vacuumed made took left had";
const SUBJECTS: &str = "i we he she they you someone somebody who ive weve already just have has";
const REPORTS: &str = "said says told tells telling asked asks shouted yelled wants wanted";
const SECOND_THOUGHTS: &str = "no wait|wait no|actually no|or no|never mind|nevermind|forget it|\
    forget that|scratch that|cancel that|kidding|joking|second thought|second thoughts|\
    take that back";
/// Words that change what is wanted in a way that no call can hold.
const QUALIFIERS: &str = "flash|blink|flicker|strobe|pulse|tilt|oscillate|swing|mop|halve|double|\
    twice|slowly|gradually|almost|nearly|most of|crack|the other|1 of|2 of|half the|half of|\
    some of|the rest|everywhere else|elsewhere|but this|anything but|channel up|channel down|too far|restart|reboot|i mean|i meant|make that|or rather";
const COOLING: &str = "ac|aircon|air con|air conditioning|air conditioner";
const FILLERS: &str = "hey hi ok okay um uh so well oh please niles miles excuse me sorry right \
    hmm and but now just tell";

/// What, if anything, keeps `call` from changing something on the strength of `said`.
pub(crate) fn veto(said: &Said, call: &Call, context: &Context) -> Option<Veto> {
    let words = command_words(said, call);
    match hedge(&words.join(" "), context.house) {
        Some(Hedge::Conditional | Hedge::Postponed) => Some(Veto::Rule),
        Some(Hedge::Negated) => Some(Veto::NoCommand),
        None if asks(&words) => Some(Veto::Hint),
        None if is_past(&words) || is_going_on(&words) || is_reported(&words) => {
            Some(Veto::NoCommand)
        }
        None if call.label.spec.tool == Tool::Own => None,
        None if is_withdrawn(said) || is_opposed(said, call) => Some(Veto::NoCommand),
        None => {
            let is_doubtful =
                is_bare_name(said, context) || tells_state(&words) || says_more(said, call, &words);
            is_doubtful.then_some(Veto::Hint)
        }
    }
}

/// The words, less those that only look like a hedge: a timer's length, and complaints.
fn command_words<'a>(said: &Said<'a>, call: &Call) -> Vec<&'a str> {
    let is_timer = call.label.spec.tool == Tool::Timer;
    // "I don't need the light" is a wish to stop it, but "I don't want it off" is not.
    let is_refusal = call.label.stops()
        && !said.has("off|out|down|lower|dim|dimmed|stop|stopped|pause|paused|mute|muted")
        && !said.has("skip|skipped|cancel|cancelled|you to|quieter|darker|dimmer");
    let mut kept = Vec::new();
    let mut rest = &said.words[..];
    while let [word, after @ ..] = rest {
        let skipped = match rest {
            ["in" | "after" | "for" | "when", ..] if is_timer => {
                leading_duration(after).map_or(0, |(_, length)| length + 1)
            }
            ["from", "now", ..] if is_timer => 2,
            ["not" | "isnt", "enough" | "so" | "as", ..] | ["not" | "isnt", _, "enough", ..] => 1,
            ["not", "that", "loud" | "bright", ..] | ["dont", "forget", "to", ..] => 1,
            ["cant" | "cannot", "read" | "find" | "sleep" | "stand" | "talk" | "think", ..] => 1,
            ["cant" | "cannot", "make", "out" | "it" | "anything", ..] => 1,
            ["dont", "need" | "want" | "like", ..] | ["not", "this", ..] if is_refusal => 1,
            ["do", "not", "need" | "want" | "like", ..] | ["no", "longer", ..] if is_refusal => 2,
            _ => 0,
        };
        kept.extend((skipped == 0).then_some(*word));
        rest = &rest[skipped.max(1)..];
    }
    kept
}

/// Whether `text` asks something. A polite order ("could you…", "how about…") does not.
pub fn is_question(text: &str) -> bool {
    asks(&normalise(text).split(' ').collect::<Vec<_>>())
}

fn asks(words: &[&str]) -> bool {
    let start = words.iter().take_while(|word| is_among(word, FILLERS)).count();
    match words[start..] {
        ["how" | "what", "about", ..] | ["why", "dont" | "not", ..] => false,
        ["is", "it", "possible", ..] | ["is", "there", "a" | "any", "way" | "chance", ..] => false,
        ["are", "you", "able", ..] | ["do", "you", "mind", ..] => false,
        ["do", "you", "think", "you", ..] => false,
        ["do" | "have" | "should" | "shall" | "will" | "am", "i" | "we" | "they", ..] => true,
        ["do" | "have", "you", ..] | ["will" | "would", "the", ..] => true,
        [first, ..] => is_among(
            first,
            "is are was were did does has isnt arent what whats which who whos why how hows where \
             wheres whether",
        ),
        [] => false,
    }
}

/// Whether it says how something is, and gives no order. A question that was misheard reads so.
fn tells_state(words: &[&str]) -> bool {
    let verb = words.iter().position(|word| is_among(word, "is are isnt arent"));
    let is_state = |word: &&str| is_among(word, "locked unlocked open closed shut on off");
    verb.is_some_and(|verb| {
        words.last().is_some_and(is_state)
            && !words[verb..].contains(&"be")
            && !words[..words.len() - 1].iter().any(|word| is_among(word, ORDERS))
    })
}

/// Whether the words ask for what the tool has no verb for, so that the model took another.
fn is_opposed(said: &Said, call: &Call) -> bool {
    let phrases = match call.label.spec.tool {
        Tool::Scene => {
            "stop|end|off|cancel|exit|deactivate|disable|delete|remove|forget|undo|no more|enough"
        }
        Tool::House => "open|close|lock|unlock",
        _ => return false,
    };
    has_outside_names(said, call, phrases)
}

/// Whether any of `phrases` is said, other than in a name or the call's own text.
fn has_outside_names(said: &Said, call: &Call, phrases: &str) -> bool {
    let text = call.text.as_deref().and_then(|text| said.find(text)).unwrap_or_default();
    let mut found = phrases.split('|').filter_map(|phrase| said.find(phrase));
    found.any(|at| !said.is_in_name(at.start) && !text.contains(&at.start))
}

/// Whether the call would drop a part of the request, and so do something else.
fn says_more(said: &Said, call: &Call, words: &[&str]) -> bool {
    let is_said = |phrases| has_outside_names(said, call, phrases);
    let is_corrected = words.windows(3).any(|three| {
        is_among(three[1], "no sorry")
            && !is_among(three[0], FILLERS)
            && (three[2].starts_with(char::is_numeric) || is_among(three[2], ORDERS))
    });
    is_corrected
        || is_said(QUALIFIERS)
        || match (call.label.spec.tool, call.label.verb) {
            (Tool::Timer, "start") => said.has("timers"),
            (Tool::Timer, "add") => said.has("another 1|another timer"),
            // "The AC up" is colder, where "the heating up" is warmer.
            (Tool::Heat, _) => is_said(COOLING),
            _ => false,
        }
}

/// Whether it tells what happened, and gives no order as well.
fn is_past(words: &[&str]) -> bool {
    let tells = words.windows(2).any(|pair| match pair {
        ["used", "to"] | ["should" | "would" | "could", "have"] | [_, "was" | "were"] => true,
        [subject, verb] => is_among(subject, SUBJECTS) && is_among(verb, PAST_ORDERS),
        _ => false,
    });
    let is_order = |at: usize| {
        let follows = |others| at > 0 && is_among(words[at - 1], others);
        is_among(words[at], ORDERS) && !follows("to i we he she they have had the a was were")
    };
    let is_dated = words.iter().any(|word| is_among(word, "yesterday ago"));
    (tells || is_dated) && !(0..words.len()).any(is_order)
}

/// Whether it only tells what someone or something is doing: "the lights keep turning off".
fn is_going_on(words: &[&str]) -> bool {
    let is_doing = |word: &str| is_among(word, "turning switching dimming opening closing locking");
    let tells = |pair: &[&str]| is_among(pair[0], "im am hes shes keep keeps") && is_doing(pair[1]);
    let is_order = |word: &&str| is_among(word, ORDERS);
    // "Keep dimming" is an order.
    !words.starts_with(&["keep"]) && words.windows(2).any(tells) && !words.iter().any(is_order)
}

/// Whether an order is taken back, or is to leave things as they are.
fn is_withdrawn(said: &Said) -> bool {
    let first_order = said.words.iter().position(|word| is_among(word, ORDERS));
    let leaves = said.find("leave").is_some_and(|at| first_order.is_none_or(|o| at.start < o));
    // An opening is no second thought: "no wait, lights off".
    let opening =
        said.words.iter().take_while(|word| is_among(word, "no wait oh actually")).count();
    let is_late = |phrase| said.find(phrase).is_some_and(|words| words.start > opening);
    leaves || SECOND_THOUGHTS.split('|').any(is_late)
}

/// Whether it names something and says nothing about it: "the hall light, please".
fn is_bare_name(said: &Said, context: &Context) -> bool {
    let is_empty = |at: usize| {
        let word = said.words[at];
        let is_verb = is_among(word, ORDERS) || is_among(said.word(Some(at + 1)), "the my");
        said.is_in_name(at)
            || is_among(word, FILLERS)
            || is_among(word, "the my a in thanks volume brightness")
            || (!is_verb && !mentions(word, context.house).kinds.is_empty())
    };
    // After "study lights off", "and the hall" is a whole request.
    let carries_on = !context.last.is_empty() && !said.mentions.names.is_empty();
    !carries_on && (0..said.words.len()).all(is_empty)
}

/// Whether an order follows someone else's saying it. "I said lights off" is the speaker's own.
fn is_reported(words: &[&str]) -> bool {
    words.starts_with(&["say"])
        || (1..words.len()).any(|at| {
            is_among(words[at], REPORTS)
                && !is_among(words[at - 1], "i ive just")
                && words[at..].iter().any(|word| is_among(word, ORDERS) || is_among(word, "on off"))
        })
}
