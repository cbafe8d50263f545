//! A call that changes something, as a plain sentence for Tier 0.
//!
//! Tier 0 then settles the scope, the ambiguities and the refusals, so both tiers do so alike.

use niles_core::names::{Named, leading_duration, resolve, shade};
use niles_core::{Change, Context, Kind, White};

use crate::amount::{Quantity, quantity};
use crate::call::Call;
use crate::said::Said;
use crate::tools::Tool;

/// A command in Tier 0's words.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Order {
    Whole(String),
    /// It lacks a value, which the answer to `question` supplies after `before`.
    Gap {
        question: &'static str,
        before: String,
    },
}

/// The order for `call` on the devices `it`, with its values taken from `said`.
pub(crate) fn order(call: &Call, it: &str, said: &Said, context: &Context) -> Option<Order> {
    let text = call.text.as_deref();
    let (tool, verb) = (call.label.spec.tool, call.label.verb);
    let amount = quantity(said);
    let has_percent = said.has("percent") && amount != Quantity::Unsaid;
    let sentence = match (tool, verb) {
        (Tool::Timer, _) => return Some(timer(verb, text, said)),
        (Tool::Lights, "color") => return Some(color(it, said)),
        (Tool::Lights, "warm" | "cool") => format!("make {it} {verb}er"),
        (Tool::Lights | Tool::Fan, "on") if has_percent => {
            return Some(level(tool, "set", it, said));
        }
        (Tool::Lights, "on") if !said.has("on") && can_only_brighten(it, context) => {
            format!("brighten {it}")
        }
        (Tool::Heat, "on") if said.has("degrees") => return Some(heat("set", it, said)),
        (_, "on" | "off") => format!("turn {it} {verb}"),
        (Tool::Heat, _) => return Some(heat(verb, it, said)),
        (Tool::Volume, "mute" | "unmute") => format!("{verb} {it}"),
        (Tool::Lights | Tool::Fan | Tool::Volume, _) => return Some(level(tool, verb, it, said)),
        (Tool::Blinds | Tool::Valve, _) if verb == "set" || amount != Quantity::Unsaid => {
            return Some(level(tool, "set", it, said));
        }
        (Tool::Blinds | Tool::Valve | Tool::Door, _) => format!("{verb} {it}"),
        (Tool::Music, "play" | "resume") => match text {
            Some(text) => format!("play {text}{}", on_player(it)),
            None => format!("resume {it}"),
        },
        (Tool::Music, "pause") => format!("pause {it}"),
        (Tool::Music, "next") => format!("play the next track{}", on_player(it)),
        (Tool::Music, _) => format!("play the previous track{}", on_player(it)),
        (Tool::Player, _) => format!("switch {it} to {}", text?),
        (Tool::Vacuum, "start") => clean(it, said),
        (Tool::Vacuum, _) => format!("send {it} home"),
        (Tool::Scene, _) => format!("activate {it}"),
        (Tool::List, "add") => format!("add {} to {it}", text?),
        (Tool::List, "remove") => format!("remove {} from {it}", text?),
        (Tool::List, _) => format!("clear {it}"),
        (Tool::Voice, _) => format!("my name is {}", text?),
        (Tool::Own, "stop" | "undo") => verb.to_owned(),
        (Tool::Own, "cancel") => "never mind".to_owned(),
        (Tool::Own, _) => format!("speak {verb}"),
        (Tool::Power | Tool::House | Tool::Sensor | Tool::Weather | Tool::Clock, _) => return None,
    };
    Some(Order::Whole(sentence))
}

/// A vacuum goes to the places that were named, or else on its whole round.
fn clean(it: &str, said: &Said) -> String {
    let places = said
        .mentions
        .names
        .iter()
        .filter(|name| !matches!(name.named, Named::Devices(_) | Named::House));
    let places: Vec<String> = places.map(|name| said.words[name.words.clone()].join(" ")).collect();
    if places.is_empty() {
        format!("start {it}")
    } else {
        format!("vacuum {} with {it}", places.join(" and "))
    }
}

fn on_player(it: &str) -> String {
    if matches!(it, "the music" | "it") { String::new() } else { format!(" on {it}") }
}

/// "It's too dark" asks for more light where the lights are on already.
fn can_only_brighten(it: &str, context: &Context) -> bool {
    resolve(it, &[Kind::Light], context).found().is_some_and(|selection| {
        let mut lights = selection.devices.iter().filter_map(|id| context.house.device(id));
        lights.all(|light| light.state.on == Some(true))
    })
}

fn level(tool: Tool, verb: &str, it: &str, said: &Said) -> Order {
    let set = match (tool, it) {
        (Tool::Volume, "the music") => "set the volume to".to_owned(),
        _ => format!("set {it} to"),
    };
    let step = format!("turn {it} {verb}");
    let is_step = matches!(verb, "up" | "down");
    let named = [("full|max|maximum|highest|high", 100), ("medium", 50), ("low", 33)];
    let named = named.into_iter().find(|(words, _)| tool == Tool::Fan && said.has(words));
    Order::Whole(match (verb, quantity(said), named) {
        (_, Quantity::To(level), _) => format!("{set} {level} percent"),
        (_, Quantity::By(points) | Quantity::Bare(points), _) if is_step => {
            format!("{step} by {points} percent")
        }
        (_, Quantity::Bare(level), _) => format!("{set} {level} percent"),
        ("max", Quantity::Unsaid, _) => format!("{set} 100 percent"),
        ("min", Quantity::Unsaid, _) => format!("{set} minimum"),
        ("set", Quantity::Unsaid, Some((_, level))) => format!("{set} {level} percent"),
        (_, Quantity::Unsaid, _) if is_step => step,
        _ => return Order::Gap { question: "To what level?", before: set },
    })
}

fn heat(verb: &str, it: &str, said: &Said) -> Order {
    let scale = ["celsius", "fahrenheit"].into_iter().find(|scale| said.has(scale));
    let unit = scale.unwrap_or("degrees");
    Order::Whole(match (verb, quantity(said)) {
        (_, Quantity::To(degrees)) | ("set", Quantity::Bare(degrees)) => {
            format!("set {it} to {degrees} {unit}")
        }
        ("up" | "down", Quantity::By(degrees) | Quantity::Bare(degrees)) => {
            format!("turn {it} {verb} by {degrees} degrees")
        }
        ("up" | "down", Quantity::Unsaid) => format!("turn {it} {verb}"),
        _ => {
            return Order::Gap { question: "To what temperature?", before: format!("set {it} to") };
        }
    })
}

fn color(it: &str, said: &Said) -> Order {
    let before = format!("set {it} to");
    // In "from red to blue", the first colour is not the one wanted.
    let from = said.find("from").and(said.words.iter().rposition(|&word| word == "to"));
    let shade = match from {
        Some(at) => shade(said.word(Some(at + 1))),
        None => said.mentions.shade.clone(),
    };
    match (shade, quantity(said)) {
        (Some(Change::Color(name)), _) => Order::Whole(format!("{before} {name}")),
        (Some(Change::White(White::Kelvin(kelvin))), _) => {
            Order::Whole(format!("{before} {kelvin} kelvin"))
        }
        (_, Quantity::To(kelvin)) if kelvin >= 1000.0 => {
            Order::Whole(format!("{before} {kelvin} kelvin"))
        }
        _ => Order::Gap { question: "Which colour?", before },
    }
}

fn timer(verb: &str, name: Option<&str>, said: &Said) -> Order {
    let words_from = |at: usize| {
        let (seconds, count) = leading_duration(&said.words[at..])?;
        (said.mentions.durations == [seconds]).then(|| said.words[at..at + count].join(" "))
    };
    let length = (0..said.words.len()).find_map(words_from);
    let named = name.map_or_else(|| "timer".to_owned(), |name| format!("{name} timer"));
    let before = match verb {
        "start" => format!("set a {named} for"),
        "add" => format!("extend the {named} by"),
        "less" => format!("shorten the {named} by"),
        _ => {
            return Order::Whole(match length {
                _ if said.has("all|every|both|timers") => format!("{verb} all timers"),
                Some(length) => format!("{verb} the timer for {length}"),
                None => format!("{verb} the {named}"),
            });
        }
    };
    match length {
        Some(length) => Order::Whole(format!("{before} {length}")),
        None => Order::Gap { question: "For how long?", before },
    }
}
