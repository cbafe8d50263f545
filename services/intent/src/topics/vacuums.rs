//! Robot vacuums.

use niles_core::english::is_among;
use niles_core::names::{Named, default_scope, mentions};
use niles_core::{Activity, Change, Kind, Room, Topic};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, ask, has_any, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("sparing", "(except for? | but not? | apart from | other than) {spared}"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(|heard| send(heard, Activity::Returning), &[
        "(send | return | bring | put | take | get | tell | have | make | ask) {target}
            (to? (go | return | come))? (back? home | back
            | back? (to | on) (its | the | their)? charging? (dock | base | charger | station)
            station? | to? (dock | charge))",
        "(dock | return | recall | park) {target}",
        "{target} (go | return) back? (home | to (your | the)? (dock | base | charger))",
    ]),
    rule(|heard| send(heard, Activity::Stopped), &[
        "pause {target} | stop (vacuuming | hoovering | cleaning)",
        "(tell | ask) {target} to stop cleaning?",
    ]),
    rule(|heard| send(heard, Activity::Cleaning), &[
        "(start | run | resume | send out) {target} (cleaning | vacuuming)?",
        "(tell | ask | have | get | make | let | send) {target} out? to?
            (start | start? (cleaning | vacuuming) | clean | vacuum) <where>?",
        "(start | begin | resume) (vacuuming | hoovering | cleaning) | vacuum | hoover
            | do the (vacuuming | hoovering)",
    ]),
    rule(clean_place, &[
        "(vacuum | hoover | clean | start (vacuuming | hoovering | cleaning)) up? {place} <sparing>?
            ((with | using) {target})?",
        "(tell | ask | have | get | make | let | send) {target} to? (clean | vacuum) {place}
            <sparing>?",
        "(send {target} (to | into) | (start | run) {target} in) {place}",
    ]),
];

/// Words around the name of a place that is to be cleaned.
const AROUND_PLACE: &str = "the my our this and in all of whole entire floor floors carpet carpets";

fn send(heard: &Heard, activity: Activity) -> Meaning {
    tell(heard, Change::Vacuum(activity))
}

fn tell(heard: &Heard, change: Change) -> Meaning {
    let resolution = match heard.get("target").as_str() {
        "" => default_scope(Kind::Vacuum, heard.context),
        target => heard.resolve_devices(target, &[Kind::Vacuum]),
    };
    let is_about_vacuum =
        resolution.exists() || heard.says("vacuum vacuuming hoover hoovering roomba");
    heard.change(is_about_vacuum.then_some(resolution)?, change)
}

/// The whole house, or "the floor", is the vacuum's usual round.
fn clean_place(heard: &Heard) -> Meaning {
    let all = heard.context.house.rooms();
    let place = heard.get("place");
    let is_floor =
        without(&place, AROUND_PLACE).is_empty() && has_any(&place, "floor floors carpet carpets");
    let named = if is_floor { vec![Named::House] } else { places(heard, &place)? };
    if named == [Named::House] && !heard.has("spared") {
        return send(heard, Activity::Cleaning);
    }
    if named.contains(&Named::Here) && heard.context.room.is_none() {
        return ask(Topic::Vacuums, "Which room?", "vacuum", "");
    }
    let spared = if heard.has("spared") { places(heard, &heard.get("spared"))? } else { vec![] };
    let covers = |places: &[Named], room: &Room| {
        places.iter().any(|place| match place {
            Named::Rooms(names) => names.contains(&room.name),
            Named::Floor(floor) => room.floor.as_ref() == Some(floor),
            Named::Here => heard.context.room == Some(&room.name),
            Named::House => true,
            Named::Devices(_) => false,
        })
    };
    let rooms = all.iter().filter(|room| covers(&named, room) && !covers(&spared, room));
    let rooms: Vec<String> = rooms.map(|room| room.name.clone()).collect();
    (!rooms.is_empty()).then(|| tell(heard, Change::Clean(rooms)))?
}

/// The places in `phrase`, if it names nothing else.
fn places(heard: &Heard, phrase: &str) -> Option<Vec<Named>> {
    let mut names = mentions(phrase, heard.context.house).names;
    names.retain(|name| !matches!(name.named, Named::Devices(_)));
    let is_accounted_for = |(at, word): (usize, &str)| {
        is_among(word, AROUND_PLACE) || names.iter().any(|name| name.words.contains(&at))
    };
    let is_all = !names.is_empty() && phrase.split(' ').enumerate().all(is_accounted_for);
    is_all.then(|| names.into_iter().map(|name| name.named).collect())
}
