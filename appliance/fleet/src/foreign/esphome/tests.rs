//! The order of events, as ESPHome's `voice_assistant` component and Voice PE need it.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_esphome::{Device, Features, Info, Player, Report};
use niles_listening::Activity::{Idle, Listening, Ringing, Speaking, Thinking};
use niles_listening::Countdown;
use niles_listening::Purpose::{Announcement, Reply, Timer};

use super::run::Run;
use crate::foreign::Speech;
use crate::foreign::driver::script::Script;
use crate::foreign::driver::{Cue, Driver};

const VOICE_PE: Features = Features(0b11_1101);
const SPEAKER_ONLY: Features = Features(0b1111);
const WOKEN: Report = Report::Start { needs_wake_word: false };

/// An idle device, and what makes it fetch the file that is on offer.
fn device(features: Features) -> (Script<Run>, impl Fn()) {
    let project = "Nabu Casa.Home Assistant Voice PE".to_owned();
    let info = Info { features, project, ..Info::default() };
    let device =
        Device { info, player: Some(Player { key: 1, format: None }), mute_switch: Some(2) };
    let (speech, now) = (Speech::new(8080), Instant::now());
    let run = Run::new(device, Arc::clone(&speech), Ipv4Addr::LOCALHOST.into(), now);
    let mut script = Script::new(run, now);
    script.report(Report::Other).wait(500).check("FollowStates");
    (script, move || drop(speech.fetch(&speech.names()[0])))
}

/// The same, once it has sent a request.
fn thinking(features: Features) -> (Script<Run>, impl Fn()) {
    let (mut it, fetch) = device(features);
    it.report(WOKEN).check("HideTimer Accept RunStart SttStart ears:false called");
    it.is(Listening).report(Report::Sound(vec![])).check("hear");
    it.cue(Cue::Asked("hello".into())).is(Thinking).check("VadEnd SttEnd IntentStart");
    (it, fetch)
}

#[test]
fn a_reply_waits_for_the_microphone_and_is_one_file_however_many_sentences_it_has() {
    let (mut it, fetch) = thinking(VOICE_PE);
    it.report(Report::Sound(vec![])).play(Reply, "Hi").is(Speaking).check("");
    it.wait(50).check("IntentEnd TtsStart TtsEnd RunEnd played1");
    fetch();
    it.play(Reply, "Hi.").wait(4200).check("").report(Report::Finished).check("played2");
}

#[test]
fn a_question_opens_another_run_for_the_station_that_listens_already() {
    let (mut it, fetch) = thinking(VOICE_PE);
    it.wait(50).play(Reply, "Which?").is(Speaking).check("IntentEnd? TtsStart TtsEnd RunEnd");
    fetch();
    it.wait(2000).report(Report::Finished).report(WOKEN).is(Listening);
    it.check("played1 Accept RunStart SttStart ears:false").is(Idle).check("RunEnd");
}

#[test]
fn a_run_with_no_reply_ends_only_once_the_microphone_has_stopped() {
    let (mut it, _) = thinking(VOICE_PE);
    it.is(Idle).wait(499).check("").wait(1).check("RunEnd");
}

#[test]
fn the_wake_word_calls_off_a_run_and_a_reply() {
    let (mut it, _) = thinking(VOICE_PE);
    it.report(Report::Cancel).check("hush RunEnd").report(Report::Cancel).check("");

    let (mut it, fetch) = thinking(VOICE_PE);
    it.wait(50).play(Reply, "Which?").is(Speaking).check("IntentEnd? TtsStart TtsEnd RunEnd");
    fetch();
    it.wait(800).report(Report::Finished).check("hush");
}

#[test]
fn rings_are_one_announcement_that_either_side_can_stop() {
    let ringing = || {
        let (mut it, fetch) = device(VOICE_PE);
        it.play(Timer, "Tea.").is(Ringing).check("Announce played1");
        fetch();
        it.wait(2000).report(Report::Other).play(Timer, ".").check("played2");
        it
    };
    ringing().is(Idle).check("StopPlayer").report(Report::Finished).check("");
    ringing().wait(1000).report(Report::Finished).check("hush");
    ringing().wait(5500).report(Report::Finished).check("");
}

#[test]
fn a_ring_that_ends_after_the_link_has_stalled_rings_again() {
    let check = |gaps: [u64; 3], expected| {
        let (mut it, fetch) = device(VOICE_PE);
        it.report(Report::Other).play(Timer, "Tea.").is(Ringing);
        fetch();
        it.play(Timer, ".").play(Timer, ".").check("Announce played1 played2 played3");
        for gap in gaps {
            it.wait(gap).report(Report::Other);
        }
        it.report(Report::Finished).check(expected);
        it
    };
    check([2000, 2000, 2000], "hush");
    check([500, 5000, 500], "").play(Timer, "Tea.").check("Announce played4");
}

#[test]
fn a_ring_that_cannot_be_played_does_not_silence_its_timer() {
    let (mut it, fetch) = device(VOICE_PE);
    it.play(Timer, "Tea.").is(Ringing).wait(2000).report(Report::Finished).wait(3000);
    it.report(Report::WakeWords(3)).check("Announce played1 HideTimer");
    assert!(it.driver.condition(it.now).speaker.unwrap().contains("http://127.0.0.1:8080/"));

    it.play(Timer, "Tea.");
    fetch();
    it.wait(100).report(Report::Finished).check("Announce played2");
    assert_eq!(it.driver.condition(it.now).speaker, None);
}

#[test]
fn an_announcement_waits_until_the_ring_that_it_cuts_has_stopped() {
    let (mut it, _) = device(VOICE_PE);
    it.play(Timer, "Tea.").is(Ringing).check("Announce played1");
    it.play(Announcement, "Dinner.").is(Speaking).check("StopPlayer");
    it.report(Report::Finished).check("Announce");
}

#[test]
fn a_device_with_only_a_speaker_is_sent_its_reply_and_rings_by_itself() {
    let (mut it, _) = thinking(SPEAKER_ONLY);
    it.wait(50).play(Reply, "Hi.").is(Speaking);
    it.wait(1500).check("IntentEnd TtsStart TtsEnd StreamStart RunEnd Sound");
    it.wait(1300).check("Sound StreamEnd played1");

    let (length, words) = (Duration::from_secs(9), String::new());
    let timer = Countdown { id: 1, name: None, words, length, left: length, is_paused: false };
    it.cue(Cue::Timers(vec![timer.clone()])).wait(3000).cue(Cue::Timers(vec![]));
    it.check("ShowTimer HideTimer");
    it.cue(Cue::Timers(vec![timer])).wait(9000).cue(Cue::Timers(vec![]));
    it.check("ShowTimer RingTimer HideTimer");
}

#[test]
fn a_device_with_no_wake_word_of_its_own_is_woken_by_niles() {
    let (mut it, _) = device(VOICE_PE);
    it.report(Report::Start { needs_wake_word: true }).report(Report::Sound(vec![]));
    it.check("HideTimer Accept RunStart WakeWordStart ears:true hear");
    it.is(Listening).check("WakeWordEnd SttStart");
}

#[test]
fn niles_asks_to_be_the_voice_assistant_until_it_is() {
    let (mut it, _) = device(VOICE_PE);
    it.driver.handle_beat();
    it.report(Report::WakeWords(0)).wait(3000).check("Subscribe AskWakeWords Ping");
    assert!(it.driver.condition(it.now).microphone.unwrap().contains("Home Assistant"));

    it.report(Report::WakeWords(3)).driver.handle_beat();
    it.report(Report::Switched(2, true)).check("HideTimer Ping");
    let condition = it.driver.condition(it.now);
    assert!(condition.microphone.is_none() && condition.is_muted);
}
