//! Warmer and cooler, and how warm it is. Setting a temperature is in `levels`.

use niles_core::names::{Resolution, default_scope, is_pronoun};
use niles_core::{Action, Attribute, Inquiry, Kind, Topic, Understanding};

use super::levels;
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, has_any, without};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(warm_or_cool, &[
        "<subject> ({up: warmer | hotter} | {down: cooler | colder}) <how>",
        "{up: warm | heat} up? {target: (<the> | it | things) _*} up? <how>",
        "{down: cool} (down | off)? {target: (<the> | it | things) _*} (down | off)? <how>",
        "(its | it is) <quite> too ({up: cold | chilly} | {down: hot | warm}) {target: in _+}",
    ]),
    rule(|heard| read(heard, Attribute::Target), &[
        "<what_is> {target} (is | are)? <at_present>? set (to | at | on | for) <where>?
            <at_present>?",
        "<tell>? (at | to)? (what | which) temp[erature] (is | are | did i set | have i set)
            {target} (set (to | at | on)? | to | on) <where>?",
        "<what_is> the? current? (target | set | desired) temp[erature] is? <where>?",
        "<what_is> {target} (target temp[erature]? | set point | setpoint | setting)",
    ]),
    rule(|heard| read(heard, Attribute::Temperature), &[
        "<tell>? (how (warm | hot | cold | cool | chilly) | what temp[erature] | how many degrees)
            (is it | it is | is {target} | {target} is) <at_present>? (at | <where>)?
            ({inside: inside | indoors})? <at_present>?",
        "<what_is>? {target}? temp[erature] (reading | like)? is? <at_present>? <where>?
            ({inside: inside | indoors})? is? <at_present>?",
        "is it (warm | hot | cold | chilly) ({target: in _+} | {inside: inside | indoors})",
    ]),
];

fn warm_or_cool(heard: &Heard) -> Meaning {
    let target = heard.get("target");
    let is_vague = target.is_empty() || is_pronoun(&target);
    // After a request about lights, "warmer" is about their white.
    if is_vague && heard.last_kind() == Some(Kind::Light) && !heard.says("degree degrees") {
        return None;
    }
    if heard.sentence.text() == "cool it " {
        None
    } else {
        levels::turn(heard, Some(Kind::Climate))
    }
}

fn read(heard: &Heard, attribute: Attribute) -> Meaning {
    let target =
        without(&heard.get("target"), "current temperature temp inside indoor indoors the");
    let target = without(&target, "house home here");
    let house = heard.context.house;
    let thermometers = |place: &str| {
        let found = heard.resolve(&format!("temperature {place}"), &[Kind::Sensor]);
        (attribute == Attribute::Temperature).then_some(found)
    };
    let heating = match target.as_str() {
        "" => default_scope(Kind::Climate, heard.context),
        target => heard.resolve(target, &[Kind::Climate]),
    };
    // The room's own thermostat knows best, then a thermometer in it, then the house's thermostat.
    // A thermometer counts for a room only if it is not named for something else, like a freezer.
    let is_for_air = |found: &Resolution| match found {
        Resolution::Found(selection) => {
            !has_any(&selection.label.to_lowercase(), "freezer fridge oven water")
                || heard.says("freezer fridge refrigerator oven water")
        }
        other => other.exists(),
    };
    let resolution = if target.is_empty() {
        let here = heard.context.room.is_some().then(|| heard.resolve("here", &[Kind::Climate]));
        let near = thermometers("in here")
            .filter(|found| heard.context.room.is_some() && is_for_air(found));
        here.filter(Resolution::exists).or(near).unwrap_or(heating)
    } else if heating.exists() {
        heating
    } else {
        thermometers(&target).filter(is_for_air).unwrap_or(heating)
    };
    let is_indoors = heard.has("inside")
        || !target.is_empty() && !has_any(&target, "outside outdoors outdoor out");
    if matches!(resolution, Resolution::Missing(_)) && attribute == Attribute::Temperature {
        let reply = "I have no thermometer there.".to_owned();
        return is_indoors.then_some(Understanding::Decline { topic: Some(Topic::Climate), reply });
    }
    resolution.understand(Some(Topic::Climate), |target| {
        let is_sensor = house.device(target.devices.first()?)?.kind == Kind::Sensor;
        let inquiry = if is_sensor { Inquiry::Status } else { Inquiry::Value(attribute) };
        Some(Action::Inspect { target: target.clone(), inquiry })
    })
}
