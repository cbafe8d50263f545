//! Opening and closing: blinds, doors that move, and valves.

use niles_core::names::{Resolution, fit};
use niles_core::{Amount, Change, Kind, Topic};

use super::levels::amount;
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("nearly", "{nearly: most of the way | mostly
        | (almost | nearly) (all the way | completely | fully)?}"),
];

/// How far from shut, or from wide open, "a crack" and "nearly" leave it.
const CRACK: i32 = 10;

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(open_or_close, &[
        "(<much> | {to: half} | {part: partly | partially} | <nearly>)?
            ({up: open | (draw | pull) (back | open) | (roll | pull | wind | draw) up | lift
            | retract} | {down: close | shut | draw | (roll | pull | wind) down | extend})
            (up | down)? {target} (up | down | closed | shut)?
            (<how> | {to: <named_level>} (up | down)? <where>?
            | {part: partly | partially | part way | partway} | <nearly>
            | {crack: just? (a (crack | sliver | slit) | an inch)})",
        "{verb: pull | draw | roll | slide | push | throw | wind | <set> | <want>}? {target} <be>
            (<much> | {to: half | halfway | half way | # percent})?
            ({up: open | opened} | {down: close | closed | shut | drawn}) <how>",
        "(pull | draw | roll | wind) {target} ({up: up | back} | {down: down}) <how>",
        "{verb: put | roll | wind | bring | take} {target: _* awning[s]}
            ({up: out} | {down: in | away})",
    ]),
    rule(water, &["(water | start watering) the (garden | lawn | grass | yard)"]),
];

fn water(heard: &Heard) -> Meaning {
    heard.change(heard.resolve("sprinklers", &[Kind::Valve, Kind::Switch]), Change::Power(true))
}

fn open_or_close(heard: &Heard) -> Meaning {
    let target = heard.get("target");
    // "Draw the blinds" closes them, but "draw the blinds up" does not.
    let is_opening = heard.has("up") || (heard.says("draw") && heard.says("up"));
    let is_partial = ["little", "lot", "by", "bare", "to", "part", "nearly", "crack"]
        .iter()
        .any(|slot| heard.has(slot));
    let house = heard.context.house;
    // "Blinds open" is a command, but "garage door open" may as well be news, or a question.
    let is_terse = !heard.has("verb")
        && heard.slots.first()?.0 == "target"
        && !heard.says("pull draw roll wind");
    if is_terse && (heard.says("opened") || heard.is_asked()) {
        return None;
    }
    let mut resolution = heard.resolve(&target, &[Kind::Cover, Kind::Valve]);
    // A door that only has a lock is opened by unlocking it.
    let lock = heard.resolve_devices(&target, &[Kind::Lock]);
    if !resolution.exists()
        && lock.exists()
        && !is_partial
        && !is_terse
        && heard.says("open close shut")
    {
        return heard.change(lock, Change::Lock(!is_opening));
    }
    // Two sorts of door answer to "the door", and the wrong one must not move.
    if lock.exists() && without(&target, "the my a") == "door" {
        resolution = heard.resolve(&target, &[Kind::Cover, Kind::Valve, Kind::Lock]);
    }
    if matches!(resolution, Resolution::Missing(_))
        && heard.resolve_devices(&target, &[Kind::Light]).exists()
    {
        return None;
    }
    resolution.understand(Some(Topic::Covers), |selection| {
        let device = house
            .device(selection.devices.first()?)
            .filter(|d| !(is_terse && d.is_entrance()) || heard.says("close"))?;
        let position = match amount(heard, device.state.position)? {
            _ if device.kind == Kind::Lock => {
                return fit(Change::Lock(!is_opening), selection, house);
            }
            _ if heard.has("part") => Amount::To(50),
            _ if heard.has("crack") && !is_opening => Amount::By(-CRACK),
            _ if heard.has("nearly") && is_opening => Amount::To(100 - CRACK),
            _ if heard.has("crack") || heard.has("nearly") => Amount::To(CRACK),
            // "30% closed" is 70% open.
            Amount::To(level) if is_partial && !is_opening && !heard.says("to") => {
                Amount::To(100_i32.saturating_sub(level))
            }
            amount if is_partial => amount,
            // An awning is open when it is out.
            _ if heard.says("extend retract") && device.is_class("awning") => {
                Amount::To(if is_opening { 0 } else { 100 })
            }
            _ => Amount::To(if is_opening { 100 } else { 0 }),
        };
        fit(Change::Position(position), selection, house)
    })
}
