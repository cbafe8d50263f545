//! Locks.

use niles_core::names::survey;
use niles_core::{Change, Kind};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, has_any};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(lock, &[
        "(lock | secure | bolt) (up | down)? {target} up?",
        "lock up",
        "(<want> | set) {target} <be> locked",
    ]),
    rule(|heard| heard.change_target(Change::Lock(false)), &[
        "(unlock | unbolt) {target}",
        "(<want> | set) {target} <be> unlocked",
    ]),
];

/// Locking reaches further than unlocking: "lock the doors" means all of them.
fn lock(heard: &Heard) -> Meaning {
    let target = heard.get("target");
    let target =
        if target.is_empty() { "the locks" } else { &target.replace("everything", "the locks") };
    let resolution = match has_any(target, "doors locks") {
        true => survey(target, &[Kind::Lock], heard.context),
        false => heard.resolve(target, &[Kind::Lock]),
    };
    heard.change(resolution, Change::Lock(true))
}
