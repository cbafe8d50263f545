//! Scenes and scripts.

use niles_core::names::{Resolution, is_pronoun, mentions, named_exactly};
use niles_core::{Action, Change, Device, Kind, SceneAction, Selection, Topic, Understanding};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, ask, without};

/// What the household has named a scene means that scene, whatever else it might mean.
pub const BY_NAME: &[Rule] = &[rule(by_name, &["{target: _ _? _? _? _?}"])];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(|_| act(Action::Scene(SceneAction::List)), &[
        "(<what_is> | list | which | name) all? <the>? (available | saved)? scenes
            (are there | are (available | saved) | do (i | we | you) (have | know)
            | have (i | we) got | can i use | (i | we) have | there are)?",
    ]),
    rule(save, &[
        "(save | store | remember | keep) {place}? as (a | the)? new? scene
            ((called | named)? {name})?",
        "(save | store) {place}? as (a | the)? {name} scene",
 "(save | store) {place}? as {name}",
        "(save | create | make | add) (a | the | this)? new? scene ((from | of | for) {place})?
            ((called | named | as) {name})? {place: (in | for | from) _+}?",
    ]),
    rule(delete, &["(delete | remove | forget | erase | get rid of) {target: _* scene _*}"]),
    rule(end, &[
        "(stop | end | cancel | exit | deactivate | (turn | switch) off) {target}
            | (turn | switch) {target} off",
    ]),
    rule(activate, &[
        "(activate | apply | run | start | launch | trigger | execute | load | enable | set | use
            | do | begin | play | recall | select | press | push
            | (switch | change | go | transition) (to | into)
            | set the (scene | mood | lights) (to | for) | (its | it is)? time for) {target}",
        "(its | it is)? {target} time | {target: _+ (scene | mode)}",
 "(set | put | switch | change) {target} (to | in | into) {target}",
    ]),
];

fn by_name(heard: &Heard) -> Meaning {
    let said = heard.get("target");
    let is_run = |device: &&Device| matches!(device.kind, Kind::Scene | Kind::Script);
    named_exactly(&said, heard.context.house).find(is_run).filter(|_| said != "stop")?;
    heard.change(heard.resolve_devices(&said, &[Kind::Scene, Kind::Script]), Change::Activate)
}

fn activate(heard: &Heard) -> Meaning {
    let target = heard.get("target");
    let resolution = heard.resolve_devices(&target, &[Kind::Scene, Kind::Script]);
    let says_scene =
        heard.says("scene script") && target.len() < heard.sentence.text().trim_end().len();
    let is_bare_noun = matches!(
        without(&target, "the a my").as_str(),
        "mode" | "routine" | "scene" | "button" | "preset"
    );
    let is_meant = (matches!(resolution, Resolution::Found(_)) && !is_bare_noun) || says_scene;
    heard.change(is_meant.then_some(resolution)?, Change::Activate)
}

/// A scene has no "off", and must not be run again in place of one.
fn end(heard: &Heard) -> Meaning {
    let target = Some(heard.get("target")).filter(|target| !is_pronoun(target))?;
    let label = heard.resolve_devices(&target, &[Kind::Scene, Kind::Script]).found()?.label;
    let reply = format!("I can start {label}, but not end it.");
    Some(Understanding::Decline { topic: Some(Topic::Scenes), reply })
}

fn delete(heard: &Heard) -> Meaning {
    let resolution = heard.resolve(&heard.get("target"), &[Kind::Scene]);
    resolution.understand(Some(Topic::Scenes), |selection| match &selection.devices[..] {
        [only] => Some(Action::Scene(SceneAction::Delete(only.clone()))),
        _ => None,
    })
}

/// Saves the lights, blinds and fans of a room, or the devices named.
fn save(heard: &Heard) -> Meaning {
    let vague = "this these current setup settings setting look state it from for how is are now";
    let place = without(&heard.get("place"), vague);
    let kinds = [Kind::Light, Kind::Cover, Kind::Fan];
    let resolution = heard.resolve(if place.is_empty() { "the lights" } else { &place }, &kinds);
    if resolution == Resolution::Unknown || (!heard.says("scene") && heard.says("a an it")) {
        return None;
    }
    if !heard.has("name") {
        return ask(
            Topic::Scenes,
            "What shall I call it?",
            &format!("save {place} as a scene called"),
            "",
        );
    }
    let is_whole_room = mentions(&place, heard.context.house).kinds.is_empty();
    let house = heard.context.house;
    resolution.understand(Some(Topic::Scenes), |lights| {
        let mut target: Selection = lights.clone();
        let room = house.device(lights.devices.first()?)?.room.clone().filter(|_| is_whole_room);
        let is_one_room =
            lights.devices.iter().all(|id| house.device(id).is_some_and(|d| d.room == room));
        if let Some(room) = room.filter(|_| is_one_room) {
            let inside = house.devices().filter(|d| {
                d.room.as_ref() == Some(&room) && kinds.contains(&d.kind) && !d.is_entrance()
            });
            target = Selection {
                devices: inside.map(|device| device.id.clone()).collect(),
                label: room.clone(),
            };
        }
        Some(Action::Scene(SceneAction::Save { name: heard.written("name"), target }))
    })
}
