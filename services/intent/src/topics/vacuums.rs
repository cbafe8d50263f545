//! Robot vacuums.

use niles_core::names::{Named, default_scope, mentions};
use niles_core::{Activity, Change, Kind};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning};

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
        "(vacuum | hoover | clean | start (vacuuming | hoovering | cleaning)) up? {place}
            ((with | using) {target})?",
    ]),
];

fn send(heard: &Heard, activity: Activity) -> Meaning {
    let resolution = match heard.get("target").as_str() {
        "" => default_scope(Kind::Vacuum, heard.context),

        target => heard.resolve_devices(target, &[Kind::Vacuum]),
    };
    let is_about_vacuum =
        resolution.exists() || heard.says("vacuum vacuuming hoover hoovering roomba");
    heard.change(is_about_vacuum.then_some(resolution)?, Change::Vacuum(activity))
}

/// A vacuum cannot be sent to one room, so any place in the house starts it.
fn clean_place(heard: &Heard) -> Meaning {
    let place = heard.get("place");
    let is_floor = matches!(place.as_str(), "the floor" | "the floors" | "the carpet");
    let found = mentions(&place, heard.context.house);
    let is_place = matches!(&found.names[..], [only]
        if only.words.end == place.split(' ').count() && only.words.start <= 2
            && !matches!(only.named, Named::Devices(_)));
    (is_floor || is_place).then(|| send(heard, Activity::Cleaning))?
}
