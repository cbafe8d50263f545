//! Questions about devices. None of them changes anything.

use niles_core::names::{Resolution, is_pronoun, survey};
use niles_core::{Attribute, Condition, Inquiry, Kind};

use super::levels::{devices, split_dial};
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, has_any, inspect, trimmed, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("state_word", "on | off | open[ed] | closed | shut | up | down | drawn | locked | unlocked
        | secure[d] | playing | paused | stopped | muted | running | lit | active | inactive
        | docked | charging | cleaning | vacuuming | returning | home | wet | dry | low | detected
        | triggered | occupied | clear | connected | disconnected | plugged in | unplugged
        | in use"),
    ("state", "(<at_present> | all | already | been | being | left | turned | switched | powered
        | set to | fully)* {state: <state_word>} (or not | {either: <state_word>* or <state_word>})?
        <at_present>? <where>? <at_present>?"),
    ("is", "is | are | was | were"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(|heard| about_state(heard, Inquiry::Count), &[
        "<tell>? (how many | count | the number of) of? {target} (that | which)?
            (<is> there? | do (i | we) have | have (i | we) got)? <state>",
        "how many {state: <state_word>} {target} (are there | do (i | we) have)? <where>?",
    ]),
    rule(|heard| about_state(heard, Inquiry::Which), &[
        "<tell>? (which | what) of? {target} (<is> | do (i | we) have | did i leave | have i left)
            <state>",
        "(<tell> | list | name) {target} (that | which) <is> <state>",
        "<tell>? (whats | what is) <state>",
    ]),
    rule(|heard| about_state(heard, Inquiry::Any), &[
        "(<is> there? | do (i | we) have | have (i | we) (got | left) | did (i | we) leave)?
            (any of? | a | an | some) {target} (that <is>)? <state>",
        "<tell> (if | whether) (there <is>)? (any of? | a | an) {target} <is>? <state>",
        "(<is> there? | did (i | we) leave)? {target: anything _*} <state>",
        "(<is> there | do (i | we) have)? (any | a | an) {state: <state_word>} {target}",
    ]),
    rule(|heard| about_state(heard, Inquiry::All), &[
        "(<is> | (did | have) (i | we | you | someone)
            (leave | left | turn | turned | switch | switched)? | do (i | we) have) {target}
            <state>",
        "(has | have) {target} been <state>",
        "(<tell> | confirm | verify) (to see)? (if | whether | that)
            ({target} <is> | (i | we) left {target}) <state>",
        "(did | have) (i | we | you | someone) (remember to)?
            ((turn[ed] | switch[ed]) {state: on | off}
            | {state: lock[ed] | unlock[ed] | close[d] | shut | open[ed]}) {target}",
        "{target} <is> <state> (right | isnt it)",
    ]),
    rule(value, &[
        "<tell>? how ({light: bright | dim} | {media: loud} | {fan: fast}
            | {cover: far? open | far (up | down)}) (<is> {target} | {target} <is>)
            (going | running | set)? <where>?",
        "<tell>? what {target: brightness | volume | speed | position | level} <is> {target}
            (at | on | set (to | at) | in)?",
        "<tell>? what {colour: <colour>} (<is> {target} | {target} <is>) (set to)?",
        "<what_is> {target}? {colour: <colour>} {target: of _+}?",
        "<what_is> {target} <is>? (at | set (to | at))? <at_present>?",
    ]),
    rule(status, &[
        "<what_is>? the? current? (status | state | reading | value) (of | on | for | from) {target}
            <is>?",
        "(<what_is> | check on | where is | wheres | what (does | do)) {target} <is>?
            (doing | up to | say[s] | read[s] | reading | show | at)? <at_present>?",
        "{target} (status | state)",
        "how {target: humid} is it <where>?",
        "how much {target: power | energy | electricity | battery | water | gas | charge}
            (<is> | does | do | has | am) (we | i | {target})? <at_present>?
            (using | use | used | drawing | have | got | left | being used)* <where>?
            <at_present>?",
        "(is | was) there (any | a)? {target: motion | movement | smoke | leak} detected? <where>?",
    ]),
];

const SWITCHED: &[Kind] = {
    use Kind::{Climate, Fan, Light, Media, Sensor, Switch, Vacuum, Valve};
    &[Light, Switch, Fan, Media, Climate, Valve, Vacuum, Sensor]
};
const EVERY_KIND: &[Kind] = {
    use Kind::{Climate, Cover, Fan, Light, Lock, Media, Sensor, Switch, Vacuum, Valve};
    &[Light, Switch, Fan, Cover, Lock, Valve, Climate, Media, Vacuum, Sensor]
};

/// The condition that a word names, and the kinds that can be in it.
fn condition(state: &str) -> (Condition, &'static [Kind]) {
    use Kind::{Cover, Lock, Media, Sensor, Vacuum, Valve};
    match state {
        "on" | "lit" | "running" | "active" | "in use" => (Condition::On, SWITCHED),
        "off" | "inactive" => (Condition::Off, SWITCHED),
        "open" | "opened" | "up" => (Condition::Open, &[Cover, Valve, Sensor]),
        "close" | "closed" | "shut" | "down" | "drawn" => {
            (Condition::Closed, &[Cover, Valve, Sensor])
        }
        "lock" | "locked" | "secure" | "secured" => (Condition::Locked, &[Lock]),
        "unlock" | "unlocked" => (Condition::Unlocked, &[Lock]),
        "playing" => (Condition::Playing, &[Media]),
        "paused" | "stopped" => (Condition::Paused, &[Media]),
        "muted" => (Condition::Muted, &[Media]),
        "vacuuming" => (Condition::Is("cleaning".to_owned()), &[Vacuum]),
        _ => (Condition::Is(state.to_owned()), &[Vacuum, Sensor]),
    }
}

fn about_state(heard: &Heard, ask: fn(Condition) -> Inquiry) -> Meaning {
    let (condition, kinds) = condition(&heard.get("state"));
    let target = heard.get("target");
    let is_survey = !matches!(ask(Condition::On), Inquiry::All(_));
    let is_open = matches!(condition, Condition::Open | Condition::Closed);
    let find = |target: &str, kinds: &[Kind]| match heard.resolve(target, kinds) {
        _ if is_survey || has_any(target, "doors windows locks everything") => {
            survey(target, kinds, heard.context)
        }
        Resolution::Ambiguous(_) if target.ends_with('s') => survey(target, kinds, heard.context),
        found => found,
    };
    let is_anything = heard.sentence.text().starts_with("whats ")
        || heard.sentence.text().starts_with("what is ")
        || target.starts_with("anything")
        || (target.starts_with("everything") && kinds[0] != Kind::Light);
    if is_anything && heard.says("up down") {
        return None;
    }
    let resolution = if is_anything {
        let place = without(&target, "anything everything");
        let noun = match kinds[0] {
            Kind::Light => "everything",
            Kind::Cover => "doors and windows",
            Kind::Lock => "locks",
            _ => "players",
        };
        // A house may lack doors or windows, and still be asked what is open.
        let nouns = [noun]
            .into_iter()
            .chain(is_open.then_some(["doors", "windows", "blinds"]).into_iter().flatten());
        let mut found = nouns.map(|noun| survey(&format!("{noun} {place}"), kinds, heard.context));
        found.find(Resolution::exists)?
    } else {
        find(&target, kinds)
    };
    // A door with only a lock can still say whether it is locked.
    if !resolution.exists() && is_open && heard.resolve_devices(&target, &[Kind::Lock]).exists() {
        let locked =
            if condition == Condition::Open { Condition::Unlocked } else { Condition::Locked };
        return inspect(find(&target, &[Kind::Lock]), ask(locked));
    }
    if !resolution.exists()
        && !is_survey
        && let any = heard.resolve_devices(&target, EVERY_KIND)
        && any.exists()
    {
        return inspect(any, Inquiry::Status);
    }
    inspect(resolution, if heard.has("either") { Inquiry::Status } else { ask(condition) })
}

fn value(heard: &Heard) -> Meaning {
    let (dial, target) = split_dial(&heard.get("target"));
    let slots = [
        ("light", Kind::Light),
        ("colour", Kind::Light),
        ("media", Kind::Media),
        ("fan", Kind::Fan),
        ("cover", Kind::Cover),
    ];
    let kind =
        slots.into_iter().find(|(slot, _)| heard.has(slot)).map(|(_, kind)| kind).or(dial)?;
    let attribute = match kind {
        Kind::Light if heard.has("colour") => Attribute::Color,
        Kind::Light => Attribute::Brightness,
        Kind::Media => Attribute::Volume,
        Kind::Fan => Attribute::Speed,
        Kind::Cover => Attribute::Position,
        _ => return None,
    };
    let target = without(&target, "current");
    let target = trimmed(&target);
    Some(devices(heard, target, kind))
        .filter(Resolution::exists)
        .and_then(|found| inspect(found, Inquiry::Value(attribute)))
}

fn status(heard: &Heard) -> Meaning {
    let target = without(&heard.get("target"), "level levels status state reading current");
    let target = target.replace("humid ", "humidity ");
    let target = if target == "humid" { "humidity" } else { &target };
    // "What is a thermostat?" and "what is that?" are not about the house.
    if target.starts_with("a ")
        || target.starts_with("an ")
        || (is_pronoun(target) && !heard.says("doing status"))
    {
        return None;
    }
    // "Give me some light" asks for more than its state.
    let kinds = if heard.says("what whats how hows where wheres check status state") {
        EVERY_KIND
    } else {
        &[Kind::Sensor]
    };
    Some(heard.resolve_devices(target, kinds))
        .filter(Resolution::exists)
        .and_then(|found| inspect(found, Inquiry::Status))
}
