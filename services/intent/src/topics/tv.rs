//! A TV's input or app.

use niles_core::names::best_match;
use niles_core::{Change, Kind};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, has_any, trimmed, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("input", "input | source | channel | app"),
    ("change_over", "switch | change | set | turn | put | flip"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(source, &[
        "<change_over> the? {any: <input>} (on | of | for) {target} to {source}",
        "<change_over> {target}? {any: <input>}? over? (to | onto | on) {source}",
        "(<change_over> | go) over? to {source} on {target}",
        "(open | launch | start | watch | put on | turn on | select | play | go to | bring up
            | load | put) {source} (on {target}?)?",
    ]),
    rule(watch, &["watch (some | the)? (tv | television | telly)"]),
];

/// Inputs and apps that are known as such even to a TV that does not list its own.
const APPS: &str = "netflix, youtube, you tube, hulu, disney, disney plus, prime, prime video,
    amazon prime, plex, iplayer, bbc iplayer, hbo, hbo max, apple tv, twitch, kodi, jellyfin,
    chromecast, live tv, cable, satellite, antenna, dvd, blu ray, hdmi";

fn watch(heard: &Heard) -> Meaning {
    heard.change(heard.resolve("the tv", &[Kind::Media, Kind::Switch]), Change::Power(true))
}

fn source(heard: &Heard) -> Meaning {
    let source = without(&heard.get("source"), "the app input");
    let target = heard.get("target");
    let target = Some(trimmed(&target)).filter(|target| !target.is_empty());
    let mut lists = heard.context.house.devices().map(|device| &device.limits.sources);
    let is_numbered = matches!(source.split_once(' '), Some(("hdmi" | "channel" | "av", number))
        if number.parse::<u16>().is_ok());
    // Whatever a player is "switched to" is an input.
    let is_switched_to =
        target.is_some() && heard.says("switch change") && !has_any(&source, "on off mute percent");
    let is_source = heard.has("any")
        || is_numbered
        || is_switched_to
        || APPS.split(',').any(|app| app.trim() == source)
        || lists.any(|list| {
            !list.is_empty() && best_match(&source, list.iter().map(String::as_str)).is_some()
        });
    let tv =
        is_source.then(|| heard.resolve_devices(target.unwrap_or("the tv"), &[Kind::Media]))?;
    heard.change(tv, Change::Source(heard.written("source")))
}
