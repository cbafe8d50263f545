//! Times the voice loop from outside, through real ALSA, and prints a JSON line for each part.
//!
//!     cargo build --release && cargo bench --bench voice -- [PART...] [RECORDING...]
//!
//! | part | measures |
//! | --- | --- |
//! | `commands` | end of speech to the reply's first sound, half with replies not yet cached |
//! | `indirect` | the same, for requests that only Niles's own model understands |
//! | `pauses` | how many sentences that go on after 250 ms are acted on early |
//! | `idle` | the share of one core that listening takes, in silence, noise and talk |
//! | `interruptions` | from the end of the name to silence, with the speaker in the microphone |
//! | `stop` | how often a bare "stop" ends a ringing timer, in the same way |
//! | `own-name` | how many of 50 sentences with "Niles" in them wake it, in the same way |
//! | a recording of "Niles, ..." | the same delay as `commands` |
//!
//! With no argument, it runs the named parts. It fails if a mark is missed.

mod loopback;
#[path = "../../voice/rig/mod.rs"]
mod rig;
mod sentences;

use std::collections::HashSet;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use niles_core::speech::MAX_REQUEST_SECONDS;
use niles_speech::recording;
use niles_tests::measure::{cpu_time, median, spread};
use rig::{RATE, Room, Side, speak};
use sentences::{COMMANDS, Case, HALVES, INDIRECT, TALK};
use serde_json::{Value, json};

const PARTS: [&str; 7] =
    ["commands", "indirect", "pauses", "idle", "interruptions", "stop", "own-name"];
const PLAIN: &str = "--mic mic --speaker speaker";
const LOOPED: &str = "--mic mic --speaker looped";

const MOST_MEDIAN_MS: usize = 350;
const MOST_INDIRECT_MS: usize = 600;
const MOST_EARLY: usize = 2;
const MOST_IDLE_PERCENT: f64 = 5.0;
const MOST_TALK_PERCENT: f64 = 10.0;

const PAUSE_MS: usize = 250;
/// Niles loads its last models 20 s after it starts.
const LOADED_SECONDS: usize = 30;
const IDLE_SECONDS: usize = 15;
/// A sentence that does not wake Niles is counted, and said again up to this many times in all.
const TRIES: usize = 3;

fn main() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args().skip(1).filter(|a| a != "--bench").collect();
    if arguments.is_empty() {
        arguments = PARTS.map(String::from).into();
    }
    let recordings: Vec<_> =
        arguments.iter().map(Path::new).filter(|path| path.is_file()).collect();
    let named = arguments.iter().filter(|argument| !Path::new(argument).is_file());
    let mut holds = recordings.is_empty() || run(PLAIN, |room| calls(room, &recordings));
    for part in named {
        holds &= match part.as_str() {
            "commands" => run(PLAIN, |room| commands(room, part, &COMMANDS, MOST_MEDIAN_MS)),
            "indirect" => run(PLAIN, |room| {
                room.sound.wait_until(LOADED_SECONDS * RATE);
                commands(room, part, &INDIRECT, MOST_INDIRECT_MS)
            }),
            "pauses" => run(PLAIN, pauses),
            "idle" => run(PLAIN, idle),
            "interruptions" => run(LOOPED, loopback::interruptions),
            "stop" => run(LOOPED, loopback::stop),
            "own-name" => run(LOOPED, loopback::own_name),
            other => panic!("{other} is neither one of {PARTS:?} nor the path of a recording"),
        };
    }
    if holds { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Runs one part on a Niles of its own, once the work of its start-up is over.
fn run(cards: &str, part: impl FnOnce(&Room) -> Value) -> bool {
    let room = Room::start(cards);
    room.sound.wait_until(room.sound.now() + 3 * RATE);
    let report = part(&room);
    println!("{report}");
    report["holds"] == true
}

fn calls(room: &Room, recordings: &[&Path]) -> Value {
    let read = |path: &&Path| recording::read(path, MAX_REQUEST_SECONDS).expect("a recording");
    let exchanges = recordings.iter().map(|path| Exchange::play(room, &read(path)));
    let delays: Vec<_> = exchanges.filter_map(|exchange| exchange.delay_ms).collect();
    json!({
        "part": "recordings",
        "n": recordings.len(),
        "answered": delays.len(),
        "ms": spread(&delays),
        "holds": delays.len() == recordings.len() && median(&delays) <= Some(MOST_MEDIAN_MS),
    })
}

fn commands(room: &Room, part: &str, cases: &[Case], most_ms: usize) -> Value {
    let (mut cached, mut uncached, mut replies) = (Vec::new(), Vec::new(), HashSet::new());
    let (mut right, mut by_model, mut unheard) = (0, 0, 0);
    for &(request, device, attribute, value) in cases {
        let is_so = || match (&room.owner.state(device)[attribute], value.parse::<f64>()) {
            (found, Ok(number)) => found.as_f64() == Some(number),
            (found, Err(_)) => found.as_bool() == value.parse().ok(),
        };

        let exchange = Exchange::say(room, &[&format!("Niles, {request}.")], &mut unheard);
        let (Some(delay), [.., turn]) = (exchange.delay_ms, &exchange.turns[..]) else { continue };
        // The device may have been so already, so the turn must have worked it too.
        let did_it = turn["deeds"].as_array().unwrap().iter().any(|deed| deed["device"] == device);
        right += usize::from(did_it && is_so());
        by_model += usize::from(turn["tier"] == 1);
        if replies.insert(turn["reply"].to_string()) { &mut uncached } else { &mut cached }
            .push(delay);
    }
    let all = [&cached[..], &uncached].concat();
    json!({
        "part": part,
        "n": cases.len(),
        "right": right,
        "by_tier_1": by_model,
        "said_again": unheard,
        "ms": spread(&all),
        "cached_ms": spread(&cached),
        "uncached_ms": spread(&uncached),
        "holds": right == cases.len() && median(&all) <= Some(most_ms),
    })
}

fn pauses(room: &Room) -> Value {
    let (mut heard, mut early, mut unheard) = (0, 0, 0);
    for (first, seconds) in HALVES {
        for second in seconds {
            let halves = [&*format!("Niles, {first}"), &format!("{second}.")];
            let exchange = Exchange::say(room, &halves, &mut unheard);
            heard += usize::from(!exchange.turns.is_empty());
            early += usize::from(exchange.is_early);
        }
    }
    json!({
        "part": "pauses",
        "heard": heard,
        "acted_early": early,
        "said_again": unheard,
        "holds": heard == 100 && early <= MOST_EARLY,
    })
}

fn idle(room: &Room) -> Value {
    room.sound.wait_until(LOADED_SECONDS * RATE);
    let percent = |sound: &[f32]| {
        let (before, began) = (cpu_time(room.server.id()), Instant::now());
        room.sound.play(sound);
        (1000.0 * (cpu_time(room.server.id()) - before).div_duration_f64(began.elapsed())).round()
            / 10.0
    };
    let (silence, noise) = (percent(&vec![0.0; IDLE_SECONDS * RATE]), percent(&room_noise()));
    let talk = percent(&speak(&TALK, PAUSE_MS));
    json!({
        "part": "idle",
        "silence_percent": silence,
        "noise_percent": noise,
        "talk_percent": talk,
        "holds": silence.max(noise) <= MOST_IDLE_PERCENT && talk <= MOST_TALK_PERCENT && room.owner.turns().is_empty(),
    })
}

/// One sentence, and what Niles made of it.
struct Exchange {
    turns: Vec<Value>,
    /// Whether a turn was taken before the sentence was over.
    is_early: bool,
    /// From its last sound to the first of the reply.
    delay_ms: Option<usize>,
}

impl Exchange {
    fn say(room: &Room, parts: &[&str], unheard: &mut usize) -> Self {
        let mut exchange = Self::play(room, &speak(parts, PAUSE_MS));
        for _ in 1..TRIES {
            if exchange.turns.is_empty() {
                *unheard += 1;
                exchange = Self::play(room, &speak(parts, PAUSE_MS));
            }
        }
        exchange
    }

    fn play(room: &Room, samples: &[f32]) -> Self {
        let Room { owner, sound, .. } = room;
        let (earlier, began) = (owner.turns().len(), sound.now());
        let length = rig::audible(samples).expect("the sentence is audible").end;
        let is_early = std::thread::scope(|scope| {
            scope.spawn(|| sound.play(samples));
            sound.wait_until(began + length);
            owner.turns().len() > earlier
        });
        sound.wait_until(sound.now() + RATE / 10);
        let end = sound.sound(Side::Person, began).expect("the sentence was played").end;

        // The next sentence interrupts the reply. After an early turn, the undo must come first.
        sound.wait_until(end + if is_early { 3 * RATE } else { RATE / 2 });
        while sound.sound(Side::Niles, end).is_none() && sound.now() < end + 4 * RATE {
            sound.wait_until(sound.now() + RATE / 20);
        }
        let turns = owner.turns().split_off(earlier);
        let reply = sound.sound(Side::Niles, end).filter(|_| !turns.is_empty());
        let delay_ms = reply.map(|reply| (reply.start - end) * 1000 / RATE);
        for turn in &turns {
            let hear = turn["ms"]["hear"].as_f64().unwrap_or_default();
            eprintln!("{delay_ms:?} ms ({hear:.0} to hear): {} -> {}", turn["text"], turn["reply"]);
        }
        Self { is_early: is_early || turns.len() > 1, turns, delay_ms }
    }
}

/// A fan's rumble, the mains' hum and a clatter every second and a half.
fn room_noise() -> Vec<f32> {
    let (mut seed, mut rumble) = (1_u32, 0.0);
    let sample = |index: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (white, time) = (seed as i32 as f32 / i32::MAX as f32, index as f32 / RATE as f32);
        rumble = 0.9 * rumble + 0.1 * white;
        let hum = (std::f32::consts::TAU * 100.0 * time).sin();
        0.1 * rumble + 0.005 * hum + 0.2 * white * (-15.0 * (time % 1.5)).exp()
    };
    (0..IDLE_SECONDS * RATE).map(sample).collect()
}
