//! Waking, and the end of speech.

use niles_listening::{Input, wakes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::models::{self, Detector, Verifier};
use crate::rig::{ECHOES, Room};

const OKAY: &str = "say: okay";

#[test]
fn name_and_command_come_in_one_breath() {
    let mut room = Room::quiet();
    room.say("Niles porch light on").check(&["ask: porch light on", OKAY]);
    assert!((250..=290).contains(&room.delay("ask")), "{}", room.delay("ask"));
}

#[test]
fn what_only_the_model_understands_waits_longer_and_never_for_a_slow_model() {
    for (thought_ms, delay) in [(Some(50), 430..=470), (Some(900), 680..=720), (None, 680..=720)] {
        let mut room = Room::quiet();
        room.thought_ms = thought_ms;
        room.say("Niles porch light").check(&["ask: porch light", OKAY]);
        assert!(delay.contains(&room.delay("ask")), "{thought_ms:?}: {}", room.delay("ask"));
    }
}

#[test]
fn a_speaker_who_goes_on_while_the_model_thinks_is_heard_out() {
    let mut room = Room::quiet();
    room.thought_ms = Some(150);
    room.say("Niles porch light").wait(350).say("off").check(&["ask: porch light off", OKAY]);
}

#[test]
fn a_comma_after_the_name_brings_no_chime() {
    Room::quiet().say("Niles").wait(300).say("lights off").check(&["ask: lights off", OKAY]);
}

#[test]
fn the_name_alone_brings_a_chime_that_is_not_taken_for_speech() {
    for echo in ECHOES {
        for pause in [450, 600, 3000] {
            let mut room = Room::new(echo);
            room.say("Niles").wait(pause).say("lights off");
            room.check(&["chime", "ask: lights off", OKAY]);
        }
    }
}

#[test]
fn room_tone_after_a_wake_does_nothing() {
    for echo in ECHOES {
        let mut room = Room::new(echo);
        room.noise = 0.01;
        room.wait(4000).say("Niles").wait(4000).check(&["chime"]);
        assert_eq!(room.transcriptions, 1, "only the name is transcribed");
    }
}

#[test]
fn a_really_spoken_thank_you_gets_through() {
    Room::quiet().say("Niles").wait(1500).say("thank you").check(&[
        "chime",
        "ask: thank you",
        OKAY,
    ]);
}

#[test]
fn noise_that_passes_for_speech_does_nothing_and_spoils_nothing() {
    Room::quiet().say("Niles").wait(1000).say(&["<bark>"; 80].join(" ")).check(&["chime"]);
    let mut room = Room::quiet();
    room.say("Niles").wait(1000).say("<bark>").wait(1000).say("lights off");
    room.check(&["chime", "ask: lights off", OKAY]);
}

#[test]
fn nothing_is_transcribed_unless_the_second_stage_agrees() {
    let mut room = Room::quiet();
    room.say("miles lights off").wait(1000).say("lights on").check(&[]);
    assert_eq!(room.transcriptions, 0);
}

#[test]
fn a_word_like_the_name_does_not_restart_a_request() {
    Room::quiet().say("Niles nine miles off").check(&["ask: nine miles off", OKAY]);
}

#[test]
fn an_unfinished_sentence_outlasts_a_long_pause() {
    let mut room = Room::quiet();
    room.say("Niles set a timer for").wait(800).say("nine minutes");
    room.check(&["ask: set a timer for nine minutes", OKAY]);
}

#[test]
fn the_wait_follows_how_finished_the_sentence_is() {
    for (request, wait) in [("unlock the door", 700), ("set a timer for", 2000)] {
        let mut room = Room::quiet();
        room.say("Niles").say(request).wait(3000);
        assert!((wait - 30..=wait + 30).contains(&room.delay("ask")), "{}", room.delay("ask"));
    }
}

#[test]
fn a_breath_after_a_whole_command_does_not_end_it() {
    let mut room = Room::quiet();
    room.say("Niles lights off").wait(250).say("when I leave");
    room.check(&["ask: lights off when i leave", OKAY]);
}

#[test]
fn going_on_stops_the_reply_and_undoes_the_action() {
    for echo in &ECHOES[..2] {
        for pause in [350, 450, 600, 700, 1100] {
            let mut room = Room::new(*echo).replying("The kitchen is done.");
            room.give(Input::Ready).wait(2000);
            room.say("Niles lights off").wait(pause).say("when I leave");
            let reply = "say: the kitchen is done";
            assert!(room.delay("stop") < -600, "{echo:?}, {pause}: {}", room.delay("stop"));
            let revised = "undo, ask: lights off when i leave";
            room.check(&["chime", "ask: lights off", reply, "stop", revised, reply]);
        }
    }
}

#[test]
fn a_word_that_could_be_an_echo_is_taken_once_the_reply_proves_to_have_none() {
    let mut room = Room::quiet().replying("The kitchen is done.");
    room.give(Input::Ready).wait(2000).say("Niles lights off").wait(620).say("later");
    let (reply, revised) = ("say: the kitchen is done", "undo, ask: lights off later");
    room.check(&["chime", "ask: lights off", reply, "stop", reply, revised, "stop", reply]);
}

#[test]
fn a_reply_to_half_a_sentence_is_dropped_if_it_is_late() {
    let mut room = Room::quiet();
    room.turn_ms = 3000;
    room.say("Niles lights off").wait(500).say("when I leave");
    room.check(&["ask: lights off", "undo, ask: lights off when i leave", OKAY]);
}

#[test]
fn courtesy_or_a_noise_after_a_request_undoes_nothing() {
    for after in ["please", "thank you", "<bark>"] {
        let mut room = Room::quiet().replying("The kitchen is done.");
        let reply = "say: the kitchen is done";
        room.say("Niles lights off").wait(600).say(after);
        room.check(&["ask: lights off", reply, "stop", reply]);
    }
}

#[test]
fn talk_a_while_after_a_request_is_not_for_niles() {
    Room::quiet()
        .say("Niles lights off")
        .wait(1600)
        .say("I leave")
        .check(&["ask: lights off", OKAY]);
}

#[test]
fn a_distant_voice_just_after_a_request_undoes_nothing() {
    let mut room = Room::quiet();
    room.say("Niles lights off").wait(900).say_at("rain later today", 0.03);
    room.check(&["ask: lights off", OKAY]);
}

#[test]
fn the_reply_to_a_whole_command_is_prepared_before_the_pause_is_over() {
    let mut room = Room::quiet();
    room.say("Niles lights off").wait(200);
    assert_eq!((room.events().len(), &room.prepared[..]), (0, &["Okay.".to_owned()][..]));
}

#[test]
fn a_new_call_just_after_a_request_undoes_nothing() {
    let mut room = Room::quiet();
    room.say("Niles lights off").wait(900).say("Niles porch light on");
    room.check(&["ask: lights off", OKAY, "ask: porch light on", OKAY]);
}

#[test]
fn a_request_may_last_thirty_seconds_and_no_longer() {
    let request = |times| format!("{} on", vec!["porch light"; times].join(" "));
    // This one lasts 29.85 s.
    let asked = format!("ask: {}", request(40));
    Room::quiet().say("Niles").say(&request(40)).check(&[&asked, OKAY]);

    let mut room = Room::quiet();
    room.say("Niles").say(&request(44)).wait(3000);
    let refusal = ["say: that was too long for me", "say: please keep it under thirty seconds"];
    room.check(&["refuse", refusal[0], refusal[1]]);
}

#[test]
fn half_a_request_is_dropped_when_the_microphone_fails() {
    let mut room = Room::quiet();
    room.say("Niles lights off").give(Input::Deaf).wait(2000).say("Niles lights on");
    room.check(&["ask: lights on", OKAY]);
}

#[test]
fn a_button_needs_no_name_and_its_release_ends_the_request() {
    let mut room = Room::quiet();
    room.give(Input::Press).say("lights off").wait(500).say("when").give(Input::Release).wait(600);
    assert!(room.delay("ask") <= 110);
    room.say("I leave").check(&["ask: lights off when", OKAY]);
    Room::quiet().give(Input::Press).wait(1000).give(Input::Release).check(&[]);
}

#[test]
fn a_recording_wakes_where_the_name_ends() {
    let parts = [models::speak("miles", 0.3), vec![0.0; 48_000], models::speak("niles", 0.3)];
    let found = wakes(parts.concat(), Box::new(Detector::default()), &Verifier).unwrap();
    assert_eq!(found, [3.88]);
}

#[test]
fn a_second_wake_within_a_second_is_the_same_call() {
    for (gap_ms, calls) in [(400, 1), (900, 2)] {
        let name = models::speak("niles", 0.3);
        let recording = [&name[..], &vec![0.0; 16 * gap_ms], &name].concat();
        let found = wakes(recording, Box::new(Detector::default()), &Verifier).unwrap();
        assert_eq!(found.len(), calls);

        // A room that has left the call to another is asleep again, and so could wake.
        let mut room = Room::quiet();
        room.say("Niles").wait(300).give(Input::Yield).wait(gap_ms - 300).say("Niles lights off");
        room.check(if calls == 2 { &["ask: lights off", OKAY] } else { &[] });
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn the_last_request_is_the_whole_sentence_however_slow_the_board(
        pauses in prop::array::uniform2(0..1000_usize),
        transcription_ms in 10..2500_usize,
        turn_ms in 0..1500_usize,
        loudness in 0.03..0.8_f32,
    ) {
        let mut room = Room::quiet();
        (room.transcription_ms, room.turn_ms) = (transcription_ms, turn_ms);
        room.say_at("Niles lights off", loudness).wait(pauses[0]).say_at("when", loudness);
        room.wait(pauses[1]).say_at("I leave", loudness).wait(12_000);
        let asks: Vec<_> = room.events().into_iter().filter(|e| e.contains("ask")).collect();
        prop_assert!(asks.last().unwrap().ends_with(": lights off when i leave"), "{asks:?}");
        prop_assert!(asks[1..].iter().all(|ask| ask.starts_with("undo")), "{asks:?}");
        prop_assert!(room.satellite.is_asleep());
    }
}
