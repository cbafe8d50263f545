//! Anything with a dial: brightness, volume, speed, position and temperature.
//!
//! "Set it to 40", "turn it up a bit" and "increase it by 10" are said alike of all five. The dial
//! comes from a word for it ("volume"), from the unit, or else from the kind of device.

use niles_core::english::is_among;
use niles_core::names::{
    Ambiguity, Named, Reading, Resolution, default_scope, fit, is_pronoun, leading_number, mentions,
};
use niles_core::{Action, Amount, Change, Device, Kind, Scale, Temperature, Topic};

use super::media;
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, has_any, without, without_dummy};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("scale", "celsius | centigrade | fahrenheit | c | f"),
    ("unit", "percent | degree[s] <scale>? | <scale> | point[s] | notch[es] | step[s] | level[s]
        | click[s] | out of (10 | 100)"),
    ("number", "(minus | negative)? # (and a half)? <unit>?"),
    ("named_level", "max | maximum | full | fullest | highest | brightest | loudest | fastest
        | full blast | min | minimum | lowest | dimmest | quietest | slowest | half | halfway
        | half way | quarter | 3 quarters | 2 thirds | (a | 1) (quarter | third) | low | medium | middle | mid
        | high"),
    ("level", "<number> | <named_level>"),
    ("dial", "{target: brightness | volume | speed} | level | setting | power | intensity | capacity
        | open"),
    ("to", "(up | down | back)? (to | at | on | of) (about | around | exactly | the | a | its
        | their | level | speed | number)* {to: <level>} <dial>? (level | setting | possible)?"),
    ("little", "just? a? (little | tiny | wee | small)?
        (bit | touch | tad | notch | smidge | smidgen | step | shade | hair) | just? a? little
        | slightly | somewhat | some | more | further | again | even | still"),
    ("much", "{lot: a lot | lots | much | way | significantly} | {little: <little>}
        | {fully: all the way | completely | fully | totally
        | as (far | much | high | low) as (possible | it (goes | will go))}"),
    ("how_far", "<to> | by (about | another)? {by: <number> | half} | another? {bare: <number>}"),
    ("how", "<much>* <where>? (by? <much>+)? <how_far>? <where>? (more | high | low | loud)?"),
    ("subject", "(<want> | make | turn | set | get | put | play | go | be | change | switch
        | adjust)? {target}? <be> <much>* {by: # <unit>}?"),
    ("nudge", "turn | bring | put | crank | pump | bump | dial | knock | move | take | kick | ramp
        | jack | tone | keep | adjust | set | nudge | push | switch | change | <want>"),
    ("way", "back? ({up: up | higher} | {down: down | lower})"),
    ("raise", "{up: increase | raise | rise | boost | up | heighten | amplify | enhance | elevate
        | intensify} | {down: decrease | lower | reduce | drop | lessen | diminish | down | cut down
        | bring down}"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(|heard| turn(heard, None), &[
        "{target} ({up: plus} | {down: minus}) {by: <number>}",
        "(<set> | (turn | switch | put) on | run | start | <want>) {target}? on? <be> <to>
            <where>?",
        "(<want> | <set>) {target}? <be> the? {said: <level>} <dial>? <where>?",
        "<nudge> <much>* <way> on? {target}? <how>",
        "<nudge> {target} <be> <much>* <way> <how>",
        "<raise> <way>? {target}? <way>? <how>",
        "{target: volume | brightness | heat | heating | lights | fan | sound} <way> {target}
            <how>",
        "{target} <be> <much>* (<way> | <raise>) <how>",
        "<nudge> {target} to a ({up: higher} | {down: lower}) (level | setting | <dial>)",
        "{target: (the | this) room} needs ({up: more} | {down: less}) {target: light | heat}",
        "<nudge>? {target} {bare: <number>} <way>",
        "{target} on? (should be | needs to be)? set? <to> <where>?",
        "{target} {said: <level>} <dial>? <where>?",
        "(<set> | <want>)? to? <the>? {said: <level>} {target}",
        "({to: maximize | maximise | max | max out} | {to: minimize | minimise}) {target}",
        "<want>? a? <much>* ({up: more | higher} | {down: less | lower})
            {target: light[s] | lighting | brightness | volume | sound | heat | heating} <how>",
    ]),
    rule(ask_level, &["(set | change | adjust) {target} to?"]),
];

/// Words for a dial, and the kind of device that has it.
const DIALS: &[(&str, Kind)] = &[
    ("brightness intensity luminosity brightnesses", Kind::Light),
    ("volume volumes loudness vol song track noise", Kind::Media),
    ("speed speeds", Kind::Fan),
    ("position", Kind::Cover),
    ("temperature temp", Kind::Climate),
];
/// Words for any dial.
const ANY_DIAL: &str =
    "level levels setting settings output percentage target overall amount value";
/// The kinds that have a dial, with the one that a bare place means first.
pub const DIALLED: &[Kind] =
    &[Kind::Light, Kind::Media, Kind::Fan, Kind::Climate, Kind::Cover, Kind::Valve];
/// "A lot" is this many steps.
const LOT: i32 = 3;

/// The change of level that was heard. `implied` is the kind whose dial the verb is about.
pub fn turn(heard: &Heard, implied: Option<Kind>) -> Meaning {
    let (dial, target) = split_dial(&heard.get("target"));
    let is_heating = heard.says("degrees degree celsius centigrade fahrenheit heating");
    let by_unit = is_heating.then_some(Kind::Climate);
    let mut named = [implied, dial, by_unit].into_iter().flatten();
    let kind = named.next();
    if named.any(|other| Some(other) != kind) {
        return None;
    }
    if heard.has("up") && heard.has("down") {
        return None;
    }
    let is_step = heard.has("up") || heard.has("down");
    // A small number with nothing to mark it as a level is more likely a part of a name: "lamp 3".
    let is_unmarked =
        ["said", "bare"].iter().any(|s| heard.get(s).parse().is_ok_and(|n: u8| n < 10));
    let is_count = heard.get("said").parse::<f64>().is_ok() && heard.slots[0].0 == "said";
    // Nor is "turn on one of the lights" a level.
    let is_share = heard.sentence.text().contains(&format!(" on {} of ", heard.get("to")));
    if is_share || ((is_unmarked || is_count) && kind.is_none() && !is_step) {
        return None;
    }
    let resolution = match kind {
        Some(kind) => devices(heard, &target, kind),
        None if is_step
            && (target.is_empty() || target.starts_with("it ") || is_pronoun(&target)) =>
        {
            let last = heard.resolve(if target.is_empty() { "it" } else { &target }, DIALLED);
            let is_about_sound = heard.says("turn crank pump bump lower raise")
                || (heard.has("down") && heard.says("keep bring tone"));
            match last {
                Resolution::Unknown if is_about_sound => devices(heard, &target, Kind::Media),
                last => last,
            }
        }
        None => {
            heating_if_likely(heard, &target).unwrap_or_else(|| heard.resolve(&target, DIALLED))
        }
    };
    let house = heard.context.house;
    resolution.understand(kind.map(Topic::of_kind), |selection| {
        let device = house.device(selection.devices.first()?)?;
        // "Garage up" is too little to open a door on.
        if device.is_entrance() && !heard.says("raise lower set") {
            return None;
        }
        let action = fit(change(heard, device)?, selection, house)?;
        let is_whole = matches!(&action, Action::Control { target, .. } if target == selection);
        is_whole.then_some(action)
    })
}

/// The kind whose dial `phrase` names, and the rest of it.
pub fn split_dial(phrase: &str) -> (Option<Kind>, String) {
    let dial = DIALS.iter().find(|(words, _)| has_any(phrase, words));
    let rest = without(&without(phrase, dial.map_or("", |dial| dial.0)), ANY_DIAL);
    (dial.map(|dial| dial.1), rest)
}

/// The devices of `kind` that `target` names. Nothing, or "it", means the last such or the usual.
pub fn devices(heard: &Heard, target: &str, kind: Kind) -> Resolution {
    if kind == Kind::Media {
        return media::players(heard, target);
    }
    let kinds: &[Kind] = if kind == Kind::Cover { &[Kind::Cover, Kind::Valve] } else { &[kind] };
    if !target.is_empty() && !is_pronoun(target) && target != "things" {
        return match heard.resolve(without_dummy(target), kinds) {
            missing @ Resolution::Missing(_) if kind == Kind::Climate => {
                house_heating(heard, target).unwrap_or(missing)
            }
            found => found,
        };
    }
    match heard.resolve("it", kinds) {
        // With no fan at hand, "speed up" is about something else.
        Resolution::Unknown if kind == Kind::Fan => match heard.resolve("the fan here", kinds) {
            Resolution::Missing(_) => Resolution::Unknown,
            found => found,
        },
        Resolution::Unknown => default_scope(kind, heard.context),
        last => last,
    }
}

/// For a room with no heating of its own: the house's, but after a yes unless the room is this one.
fn house_heating(heard: &Heard, target: &str) -> Option<Resolution> {
    let places = mentions(target, heard.context.house).names;
    let selection = default_scope(Kind::Climate, heard.context).found()?;
    if places.first()?.named == Named::Here {
        return Some(Resolution::Found(selection));
    }
    let question = format!("There is no heating just for there. Shall I use {}?", selection.label);
    let readings = vec![Reading { names: Vec::new(), selection }];
    Some(Resolution::Ambiguous(Ambiguity { question, readings }))
}

/// "Set the bedroom to 20" is about heating if the room has some and 20 is close to its target.
fn heating_if_likely(heard: &Heard, target: &str) -> Option<Resolution> {
    let degrees: f64 = heard.get("to").parse().ok()?;
    let selection = heard.resolve(target, &[Kind::Climate]).found()?;
    let current = heard.context.house.device(selection.devices.first()?)?.state.target?;
    ((degrees - current).abs() <= 8.0).then_some(Resolution::Found(selection))
}

fn change(heard: &Heard, device: &Device) -> Option<Change> {
    let state = &device.state;
    Some(match device.kind {
        Kind::Climate => Change::Temperature(temperature(heard)?),
        Kind::Light => Change::Brightness(amount(heard, state.brightness)?),
        Kind::Media => Change::Volume(amount(heard, state.volume)?),
        // Most fans have three speeds, of which high is the top.
        Kind::Fan => Change::Speed(match amount(heard, state.speed)? {
            Amount::To(_) if heard.says("low") => Amount::To(33),
            Amount::To(_) if heard.says("medium middle mid") => Amount::To(66),
            Amount::To(_) if heard.says("high") => Amount::To(100),
            Amount::To(speed @ 1..=3)
                if heard.says(&speed.to_string()) && !heard.says("percent") =>
            {
                Amount::To(speed * 100 / 3)
            }
            amount => amount,
        }),
        // "Lower the blinds" means all the way.
        _ => Change::Position(match amount(heard, state.position)? {
            Amount::By(points) if !["little", "lot", "by", "bare"].iter().any(|s| heard.has(s)) => {
                Amount::To(if points > 0 { 100 } else { 0 })
            }
            Amount::To(1) if !heard.says("1") => Amount::To(0),
            amount => amount,
        }),
    })
}

/// The level or step that the slots hold, for a dial that is now at `current`.
pub fn amount(heard: &Heard, current: Option<u8>) -> Option<Amount> {
    let sign = i32::from(heard.has("up")) - i32::from(heard.has("down"));
    let Amount::By(step) = Amount::UP else { return None };
    if let Some(slot) = ["to", "said"].into_iter().find(|slot| heard.has(slot)) {
        return level(&heard.get(slot)).map(Amount::To);
    }
    if heard.get("by") == "half" {
        return Some(Amount::By(sign * i32::from(current?) / 2));
    }
    if let Some(slot) = ["by", "bare"].into_iter().find(|slot| heard.has(slot)) {
        let said = heard.get(slot);
        let is_steps = has_any(&said, "notch notches step steps level levels click clicks");
        let points = level(&said)?.saturating_mul(if is_steps { step } else { 1 });
        // "Dim the lamp 30%" names where to end up, and "turn it down 30%" how far to go.
        let is_level = slot == "bare"
            && heard.says("dim open close")
            && !is_steps
            && !heard.says("more another");
        return Some(if is_level {
            Amount::To(points)
        } else {
            Amount::By(points.saturating_mul(sign))
        });
    }
    Some(match sign {
        0 => return None,
        1 if heard.has("fully") => Amount::To(100),
        _ if heard.has("fully") => Amount::To(1),
        _ => Amount::By(sign * step * if heard.has("lot") { LOT } else { 1 }),
    })
}

/// The level out of 100 that `said` names. The lowest is 1, since 0 is off.
fn level(said: &str) -> Option<i32> {
    let words: Vec<&str> = said.split(' ').collect();
    let named = [
        ("half halfway medium middle mid", 50),
        ("quarter low", 25),
        ("third", 33),
        ("thirds", 67),
        ("quarters high", 75),
        ("min minimum minimize minimise lowest dimmest quietest slowest", 1),
        ("max maximum maximize maximise full fullest highest brightest loudest fastest", 100),
    ];
    let fraction = named.iter().find(|(names, _)| words.iter().any(|word| is_among(word, names)));
    match (leading_number(&words), fraction) {
        (Some((number, _)), _) if said.ends_with("out of 10") => {
            Some((number * 10.0).round() as i32)
        }
        (Some((number, _)), None) => Some(number.round() as i32),
        (Some((number, 2..)), _) => Some(number.round() as i32),
        (_, fraction) => fraction.map(|&(_, level)| level),
    }
}

fn temperature(heard: &Heard) -> Option<Temperature> {
    let sign = f64::from(i32::from(heard.has("up")) - i32::from(heard.has("down")));
    let Some(slot) = ["to", "said", "by", "bare"].into_iter().find(|slot| heard.has(slot)) else {
        let steps = if heard.has("lot") { f64::from(LOT) } else { 1.0 };
        return (!heard.has("fully")).then_some(Temperature::By(sign * steps));
    };
    let said = heard.get(slot);
    let (degrees, _) = leading_number(&said.split(' ').collect::<Vec<_>>())?;
    if has_any(&said, "percent quarter quarters third out") {
        return None;
    }
    // Nobody turns the heating up by 20 degrees: "up 20" has lost its "to".
    if slot == "by" || (slot == "bare" && degrees <= 10.0) {
        return Some(Temperature::By(sign * degrees));
    }
    let scales = [("celsius centigrade c", Scale::Celsius), ("fahrenheit f", Scale::Fahrenheit)];
    let scale = scales.into_iter().find(|(words, _)| has_any(&said, words)).map(|(_, scale)| scale);
    Some(Temperature::To { degrees, scale })
}

/// "Set the volume", with no level.
fn ask_level(heard: &Heard) -> Meaning {
    let (dial, target) = split_dial(&heard.get("target"));
    let resolution = match dial {
        Some(kind) => devices(heard, &target, kind),
        None if heard.says("set adjust") => heard.resolve(&target, DIALLED),
        None => return None,
    };
    let kind = heard.context.house.device(resolution.found()?.devices.first()?)?.kind;
    let joint = if heard.sentence.text().ends_with(" to ") { "" } else { "to" };
    let question = if kind == Kind::Climate { "To what temperature?" } else { "To what level?" };
    heard.ask(Topic::of_kind(kind), question, joint)
}
