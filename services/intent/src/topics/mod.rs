//! The grammar, one topic to a file. `crate::pattern` explains the notation.
//!
//! A topic has rules and, if its patterns share words, named parts. Slots called `target` are run
//! together into one noun phrase, so "turn *the lights* off *in the hall*" names the hall's lights.

mod clock;
mod common;
mod covers;
mod fans;
mod follow_up;
mod heating;
mod inquiry;
mod levels;
mod lights;
mod lists;
mod locks;
mod media;
mod own;
mod play;
mod power;
mod scenes;
mod timers;
mod tv;
mod vacuums;
mod weather;

pub use clock::days;

use crate::grammar::Rule;
use crate::pattern::Part;

pub const PARTS: &[&[Part]] = &[
    common::PARTS,
    clock::PARTS,
    covers::PARTS,
    inquiry::PARTS,
    levels::PARTS,
    lights::PARTS,
    lists::PARTS,
    media::PARTS,
    timers::PARTS,
    tv::PARTS,
    vacuums::PARTS,
    weather::PARTS,
];

/// In the order tried: questions before commands, and rules with free words last.
pub const REQUESTS: &[&[Rule]] = &[
    scenes::BY_NAME,
    own::RULES,
    timers::RULES,
    clock::RULES,
    heating::RULES,
    media::RULES,
    inquiry::RULES,
    locks::RULES,
    covers::RULES,
    vacuums::RULES,
    power::RULES,
    levels::RULES,
    lights::RULES,
    fans::RULES,
    weather::RULES,
    scenes::RULES,
    lists::RULES,
    tv::RULES,
    play::RULES,
];

/// Rules for words that mean something only after another request.
pub const FOLLOW_UPS: &[&[Rule]] = &[follow_up::RULES];
