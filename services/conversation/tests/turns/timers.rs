//! Timers through whole turns, and what a bare "stop" means.

use niles_core::Request;

use crate::rig::{Rig, request};

#[tokio::test]
async fn a_timer_is_set_read_lengthened_and_cancelled() {
    let rig = Rig::new();
    rig.check(&[("set a rice timer for 12 minutes", "Rice timer set for 12 minutes.")]).await;
    rig.pass(90);
    rig.check(&[
        ("how long is left", "10 minutes and 30 seconds left on the rice timer."),
        ("add a minute to the timer", "11 minutes and 30 seconds left on the rice timer."),
        ("cancel the rice timer", "Rice timer cancelled."),
    ])
    .await;
    assert_eq!(rig.conversation.executor().timers(), []);
}

#[tokio::test]
async fn a_timer_survives_a_restart_and_a_missed_one_is_told_once() {
    let mut rig = Rig::new();
    rig.say("set a timer for 10 minutes").await;
    rig.pass(180);
    rig.restart();
    assert_eq!(rig.conversation.executor().timers()[0].seconds, 420);
    rig.pass(540);
    rig.restart();
    assert!(rig.conversation.take_missed_timers()[0].starts_with("Your 10 minute timer ended at"));
    rig.restart();
    assert!(rig.conversation.take_missed_timers().is_empty());
}

#[tokio::test]
async fn stop_means_a_ringing_timer_then_niles_then_music_and_never_a_running_timer() {
    let rig = Rig::new();
    rig.say("set a timer for 1 minute").await;
    rig.say("set a timer for 1 hour").await;
    rig.pass(60);
    assert_eq!(rig.turn_in("Pantry", "stop").await.reply, "Timer stopped.");

    let over_niles = Request { interrupted: true, ..request("Snug", "stop") };
    assert_eq!(rig.conversation.turn(over_niles).await.reply, "");
    assert_eq!(rig.state("radio").playing, Some(true));

    rig.check(&[("stop", "Snug Speaker paused."), ("stop", "There's nothing to stop.")]).await;
    assert_eq!(rig.conversation.executor().timers().len(), 1);
}

#[tokio::test]
async fn with_nothing_to_silence_stop_means_the_blind_that_was_just_moved() {
    Rig::new()
        .check(&[
            ("pause", "Snug Speaker paused."),
            ("open the blind", "Pantry Blind opening."),
            ("stop", "Pantry Blind stopped."),
        ])
        .await;
}
