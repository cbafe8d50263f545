//! Words that lean on the last turn: "a bit more", "the hall too", "and tomorrow?"

use niles_core::names::{Resolution, fit, kinds_for};
use niles_core::{
    Action, Amount, Change, Kind, Playback, Temperature, Understanding, WeatherQuery, White,
};

use super::{clock::days, levels, lists};
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(again, &[
        "(even | some | a (little | bit | little bit | touch | tad))? (more | further)
            | (do (it | that))? again | once more | 1 more (time | step)? | keep going",
    ]),
    rule(step_back, &["(no | oops)? (thats | that is | that was)? a? bit? too (far | much)"]),
    rule(switch, &["back? (on | off) again?"]),
    rule(level, &[
        "no? (make (it | that))? (to? {to: <number> | halfway | half way | max | maximum | full})",
        "<much>* <way> <much>*",
    ]),
    rule(other_day, &["((what | how) about)? (for | on)? {day: the? <when>+}"]),
    rule(other_target, &[
        "(what | how) about {target}",
        "(do)? the? same (thing)? (for | with | to | in | on) {target}",
        "(and | now | also) {target} (too | as well)? please?",
        "{target} (too | as well) please?",
    ]),
    rule(lists::add_more, &[
        "oh? (and | also | plus)+ {items: _ _? _? _?} (too | as well)? please?",
        "{items: _ _? _? _?} (too | as well) please?",
    ]),
];

/// One more of the last step.
fn again(heard: &Heard) -> Meaning {
    let is_step = |change: &Change| match change {
        Change::Brightness(amount)
        | Change::Volume(amount)
        | Change::Speed(amount)
        | Change::Position(amount) => matches!(amount, Amount::By(_)),
        Change::Temperature(temperature) => matches!(temperature, Temperature::By(_)),
        Change::White(white) => !matches!(white, White::Kelvin(_)),
        Change::Playback(playback) => matches!(playback, Playback::Next | Playback::Previous),
        _ => false,
    };
    let last = heard.context.last;
    let repeats =
        |action: &Action| matches!(action, Action::Control { change, .. } if is_step(change));
    last.iter().all(repeats).then(|| Understanding::Actions(last.to_vec()))
}

/// The last step, the other way.
fn step_back(heard: &Heard) -> Meaning {
    let [Action::Control { target, change }] = heard.context.last else { return None };
    let change = match *change {
        Change::Brightness(Amount::By(step)) => {
            Change::Brightness(Amount::By(step.saturating_neg()))
        }
        Change::Volume(Amount::By(step)) => Change::Volume(Amount::By(step.saturating_neg())),
        Change::Speed(Amount::By(step)) => Change::Speed(Amount::By(step.saturating_neg())),
        Change::Temperature(Temperature::By(step)) => Change::Temperature(Temperature::By(-step)),
        _ => return None,
    };
    act(Action::Control { target: target.clone(), change })
}

fn switch(heard: &Heard) -> Meaning {
    heard.change(heard.resolve("it", kinds_for(&Change::Toggle)), Change::Power(heard.says("on")))
}

fn level(heard: &Heard) -> Meaning {
    let has_dial = |kind: &Kind| levels::DIALLED.contains(kind);
    let kind = heard.last_kind().filter(has_dial)?;
    levels::turn(heard, Some(if kind == Kind::Valve { Kind::Cover } else { kind }))
}

fn other_day(heard: &Heard) -> Meaning {
    let [.., Action::Weather(last)] = heard.context.last else { return None };
    let query = |day| Action::Weather(WeatherQuery { day: Some(day), ..*last });
    let actions: Vec<Action> = days(&heard.get("day")).into_iter().map(query).collect();
    (!actions.is_empty()).then_some(Understanding::Actions(actions))
}

/// The last change or question, for other devices. Nothing is unlocked or let in on so few words.
fn other_target(heard: &Heard) -> Meaning {
    let (house, kind) = (heard.context.house, heard.last_kind()?);
    let last = heard.context.last.last()?;
    let others = match last {
        Action::Control { change: Change::Lock(false), .. } => return None,
        Action::Control { change, .. } => kinds_for(change),
        _ => &[],
    };
    let resolution = heard.resolve(&heard.get("target"), &[&[kind], others].concat());
    Some(resolution).filter(Resolution::exists)?.understand(None, |target| match last {
        Action::Inspect { inquiry, .. } => {
            Some(Action::Inspect { target: target.clone(), inquiry: inquiry.clone() })
        }
        Action::Control { change, .. } => {
            let is_entrance =
                |id| house.device(id).is_some_and(|d| d.kind == Kind::Cover && d.is_entrance());
            fit(change.clone(), target, house).filter(|_| !target.devices.iter().any(is_entrance))
        }
        _ => None,
    })
}
