//! The parts in which the microphone hears the speaker, at the person's own loudness.

use niles_tests::measure::{median, spread};
use serde_json::{Value, json};

use crate::rig::{RATE, Room, Side, audible, speak};
use crate::sentences::{ENDLESS, OWN_NAME, OWN_NAME_ENDINGS};

const INTERRUPTIONS: usize = 20;
const STOPS: usize = 24;
const MOST_SILENCE_MS: usize = 300;
/// The wake word may miss one call in twenty.
const MOST_MISSED: usize = 1;

pub fn interruptions(room: &Room) -> Value {
    let delays: Vec<_> = (0..INTERRUPTIONS).filter_map(|index| interrupt(room, index)).collect();
    let late = delays.iter().filter(|delay| **delay > MOST_SILENCE_MS).count();
    json!({
        "part": "interruptions",
        "n": INTERRUPTIONS,
        "silenced": delays.len(),
        "ms": spread(&delays),
        "late": late,
        "holds": delays.len() + MOST_MISSED >= INTERRUPTIONS
            && median(&delays) <= Some(MOST_SILENCE_MS)
            && late <= MOST_MISSED,
    })
}

/// The milliseconds from the end of the name to Niles's last sound, or 0 if that came first.
fn interrupt(room: &Room, index: usize) -> Option<usize> {
    let (name, request) = (speak(&["Niles,"], 0), speak(&["what time is it now?"], 0));
    let name_length = audible(&name).expect("the name is audible").len();
    let (sound, earlier, announced) = (&room.sound, room.owner.turns().len(), room.sound.now());
    room.owner.announce(ENDLESS);
    let began = room.await_sound(announced);
    sound.wait_until(began + RATE / 2 + index * RATE / 25);
    sound.play(&[name, request].concat());
    sound.wait_until(sound.now() + RATE);
    room.await_rest();

    // The speaker is on both sides, so the person is what they differ by.
    let niles = sound.samples(Side::Niles, began);
    let heard = sound.samples(Side::Person, began);
    let person: Vec<_> = heard.iter().zip(&niles).map(|(heard, niles)| heard - niles).collect();
    let call = audible(&person).expect("the call was played");
    let silent = audible(&niles[..call.end])?.end;
    let delay = silent.saturating_sub(call.start + name_length) * 1000 / RATE;
    let turns = room.owner.turns().split_off(earlier);
    eprintln!("{delay} ms: {:?}", Vec::from_iter(turns.iter().map(|turn| &turn["text"])));
    (!turns.is_empty()).then_some(delay)
}

/// A bare "stop", at moments spread over a timer's first ring, its name and the quiet after.
pub fn stop(room: &Room) -> Value {
    let is_stopped = |index: &usize| {
        let set = room.sound.now();
        room.server.ask("set a pasta timer for 1 second");
        room.sound.wait_until(room.await_sound(set) + index * RATE / 5);
        let earlier = room.owner.turns().len();
        room.sound.play(&speak(&["Stop!"], 0));
        room.sound.wait_until(room.sound.now() + 3 * RATE / 2);
        let is_stopped = room.owner.turns().len() > earlier;
        eprintln!("{} ms into the ring: {is_stopped}", index * 200);
        room.server.ask("cancel all timers");
        room.await_rest();
        is_stopped
    };
    let stopped = (0..STOPS).filter(is_stopped).count();
    json!({"part": "stop", "n": STOPS, "stopped": stopped, "holds": stopped + MOST_MISSED >= STOPS})
}

pub fn own_name(room: &Room) -> Value {
    let (mut said, mut wakes) = (0, 0);
    for (start, end) in OWN_NAME.iter().flat_map(|start| OWN_NAME_ENDINGS.map(|end| (start, end))) {
        let announced = room.sound.now();
        room.owner.announce(&format!("{start} {end}."));
        room.await_sound(announced);
        let has_listened = room.await_rest();
        // The first stage fires a little after the word, which may be the last.
        room.sound.wait_until(room.sound.now() + RATE / 2);
        said += 1;
        wakes += usize::from(room.await_rest() || has_listened);
    }
    json!({
        "part": "own-name",
        "said": said,
        "wakes": wakes,
        "holds": wakes == 0 && room.owner.turns().is_empty(),
    })
}

impl Room {
    /// When Niles makes its first sound since `from`.
    fn await_sound(&self, from: usize) -> usize {
        niles_tests::wait_for("Niles to speak", || self.sound.sound(Side::Niles, from)).start
    }

    /// Waits until Niles is idle, and tells whether it listened meanwhile.
    fn await_rest(&self) -> bool {
        let mut has_listened = false;
        niles_tests::wait_for("Niles to rest", || {
            let page = self.owner.get("/api/satellites");
            let activity = &page["satellites"][0]["activity"];
            has_listened |= activity == "listening";
            (activity == "idle").then_some(has_listened)
        })
    }
}
