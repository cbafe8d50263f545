//! Rules, reminders, alarms and announcements, from the sentence to the deed.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use niles_actions::Speakers;
use niles_conversation::Tier1;
use niles_core::{Context, ModelError, Permission};
use niles_local::Verdict;
use parking_lot::Mutex;

use crate::rig::Rig;

const RULE: &str = "when the kettle turns on, turn on the pantry bulb";

pub struct SeesRules;

impl Tier1 for SeesRules {
    fn understand(&self, _: &str, _: &Context, _: Instant) -> Result<Verdict, ModelError> {
        Ok(Verdict::Rule)
    }
}

/// One speaker, in the snug.
#[derive(Default)]
struct Said(Mutex<Vec<String>>);

#[async_trait]
impl Speakers for Said {
    async fn say(&self, room: Option<&str>, text: &str) -> bool {
        let is_here = room.is_none_or(|room| room == "Snug");
        self.0.lock().extend(is_here.then(|| text.to_owned()));
        is_here
    }
}

/// A rig at noon on Friday 7 May.
fn rig() -> (Rig, Arc<Said>) {
    let (rig, said) = (Rig::with(Some(Arc::new(SeesRules)), None), Arc::new(Said::default()));
    rig.set_clock("2027-05-07T11:00Z");
    rig.conversation.executor().set_speakers(said.clone());
    (rig, said)
}

/// Runs the rules while `meanwhile` happens, until they have nothing left to do.
pub async fn live(rig: &Rig, meanwhile: impl FnOnce()) {
    let executor = rig.conversation.executor();
    let test = async {
        meanwhile();
        for _ in 0..20 {
            tokio::task::yield_now().await;
        }
    };
    tokio::select! {
        biased;
        () = rig.conversation.keep_telling() => {}
        () = executor.keep_rules() => {}
        () = test => {}
    }
}

async fn boil(rig: &Rig) {
    let switch = |on| rig.house.update(&"kettle".into(), |state, _| state.on = Some(on));
    switch(false);
    rig.pass(10);
    live(rig, || switch(true)).await;
}

#[tokio::test]
async fn a_rule_is_read_back_saved_on_a_yes_run_and_explained() {
    let (mut rig, _) = rig();
    let sentence = "When Kettle turns on, I'll turn on Pantry Bulb.";
    rig.check(&[(RULE, &format!("{sentence} Shall I save that rule?")), ("yes", "Rule saved.")])
        .await;
    assert_eq!(rig.state("bulb").on, Some(false));
    rig.restart();
    boil(&rig).await;
    assert_eq!(rig.state("bulb").on, Some(true));
    rig.check(&[
        (
            "why did the pantry bulb come on",
            "At noon, I ran the rule to turn on Pantry Bulb when Kettle turns on.",
        ),
        ("why did the sconce come on", "None of my rules has touched Sconce lately."),
        ("list my rules", sentence),
    ])
    .await;
}

#[tokio::test]
async fn only_a_yes_from_the_same_room_within_three_minutes_saves() {
    for (room, seconds, saved) in [("Pantry", 0, 0), ("Snug", 181, 0), ("Snug", 170, 1)] {
        let (rig, _) = rig();
        rig.say(RULE).await;
        rig.pass(seconds);
        rig.turn_in(room, "yes").await;
        assert_eq!(rig.conversation.executor().rules().len(), saved, "{room} after {seconds} s");
    }
}

#[tokio::test]
async fn a_rule_is_paused_resumed_and_deleted_by_voice() {
    let (rig, _) = rig();
    for text in [RULE, "yes", "pause the kettle rule"] {
        rig.say(text).await;
    }
    boil(&rig).await;
    assert!(rig.say("why didn't the pantry bulb come on").await.ends_with("That's paused."));
    assert_eq!(rig.state("bulb").on, Some(false));
    rig.say("resume the rule about the kettle").await;
    boil(&rig).await;
    assert_eq!(rig.state("bulb").on, Some(true));
    assert!(rig.say("delete that rule").await.starts_with("Shall I delete the rule to turn on"));
    rig.say("yes").await;
    rig.check(&[("what rules do I have", "You have no rules."), ("undo", "Undone.")]).await;
    assert_eq!(rig.conversation.executor().rules().len(), 1);
}

#[tokio::test]
async fn a_rule_gets_no_permission_that_a_request_lacks() {
    let (rig, _) = rig();
    let unlock = "when the kettle turns on, unlock the side door";
    assert!(rig.say(unlock).await.starts_with("I'm not allowed"));
    rig.permit("latch", Permission::AfterYes);
    rig.check(&[(unlock, "A rule can't unlock Side Door, because that needs a yes each time.")])
        .await;
    assert!(rig.conversation.executor().rules().is_empty());

    rig.permit("latch", Permission::AtOnce);
    rig.say(unlock).await;
    rig.say("yes").await;
    rig.permit("latch", Permission::AfterYes);
    boil(&rig).await;
    assert_eq!(rig.state("latch").locked, Some(true));
    let why = rig.say("why didn't the side door unlock").await;
    assert!(why.contains("needs a yes each time"), "{why}");
}

#[tokio::test]
async fn what_cannot_be_a_rule_is_explained_and_not_saved() {
    let (rig, _) = rig();
    for (text, reason) in [
        ("when the timer ends, set a timer for 5 minutes", "keep setting itself off"),
        ("today at 9 am turn on the sconce", "already gone by"),
        ("at sunset turn on the sconce", "home's location"),
        ("at 8 pm set the heating to 44 degrees", "from 5 to 35"),
        ("when I say stop, turn on the sconce", "already means something"),
        ("whenever I feel blue, cheer me up", "couldn't make a rule"),
    ] {
        let reply = rig.say(text).await;
        assert!(reply.contains(reason), "{text:?}: {reply}");
    }
    assert!(rig.conversation.executor().rules().is_empty());
}

#[tokio::test]
async fn a_one_off_needs_no_yes_and_acts_only_when_due() {
    let (rig, _) = rig();
    rig.check(&[("in ten minutes turn on the sconce", "In 10 minutes, I'll turn on Sconce.")])
        .await;
    for (seconds, on) in [(599, false), (1, true)] {
        rig.pass(seconds);
        live(&rig, || ()).await;
        assert_eq!(rig.state("sconce").on, Some(on));
    }
    assert!(rig.conversation.executor().rules().is_empty());
}

#[tokio::test]
async fn a_reminder_is_completed_by_a_question_and_spoken_or_told_as_missed() {
    for (hours, words) in [
        (5, "Reminder: ring the vet."),
        (6, "I was off at 5 PM, so this reminder is late: ring the vet."),
    ] {
        let (rig, said) = rig();
        rig.check(&[
            ("remind me to ring the vet", "When?"),
            ("at five", "At 5 PM, I'll remind you: ring the vet."),
        ])
        .await;
        rig.pass(hours * 3600);
        live(&rig, || ()).await;
        live(&rig, || ()).await;
        assert_eq!(*said.0.lock(), [words]);
        assert_eq!(rig.conversation.recent().last().unwrap().reply, words);
    }
}

#[tokio::test]
async fn a_command_given_as_the_words_of_a_reminder_is_not_carried_out() {
    let (rig, _) = rig();
    rig.check(&[
        ("remind me at five", "What shall I remind you of?"),
        ("turn on the sconce", "At 5 PM, I'll remind you: turn on the sconce."),
    ])
    .await;
    assert_eq!(rig.state("sconce").on, Some(false));
}

#[tokio::test]
async fn a_phrase_runs_its_rule_and_reports_like_a_command() {
    let (rig, _) = rig();
    rig.say("when I say good night, turn off the lights").await;
    rig.say("yes").await;
    rig.say("don't say good night").await;
    assert_eq!(rig.state("globe").on, Some(true));
    rig.check(&[("Niles, good night!", "Snug lights off."), ("undo", "Undone.")]).await;
}

#[tokio::test]
async fn an_alarm_rings_snoozes_stops_and_skips() {
    let (rig, _) = rig();
    let alarm = rig.conversation.executor().alarms();
    rig.check(&[
        ("wake me at 6:30 every day", "Alarm set for every day at 6:30 AM."),
        ("when is my alarm?", "Your alarm rings tomorrow at 6:30 AM."),
        ("skip tomorrow", "No alarm on Saturday. The next is on Sunday at 6:30 AM."),
        ("snooze", "No alarm is ringing."),
        ("stop the alarm", "No alarm is ringing."),
    ])
    .await;
    for (minutes, room) in [(18 * 60 + 30, None), (24 * 60, Some("Snug"))] {
        rig.pass(minutes * 60);
        live(&rig, || ()).await;
        assert_eq!(alarm.borrow().last().and_then(|alarm| alarm.room.as_deref()), room);
    }
    rig.check(&[("snooze", "Snoozing for 9 minutes.")]).await;
    assert!(alarm.borrow().is_empty());
    rig.pass(9 * 60);
    live(&rig, || ()).await;
    rig.check(&[("turn off the alarm", "Alarm stopped.")]).await;
    assert_eq!(rig.state("radio").playing, Some(true));
    rig.check(&[("when is my alarm?", "Your alarm rings tomorrow at 6:30 AM.")]).await;
}

#[tokio::test]
async fn an_alarm_is_moved_cancelled_and_never_set_twice() {
    let (rig, _) = rig();
    rig.check(&[
        ("wake me at 7", "Alarm set for tomorrow at 7 AM."),
        ("wake me at 7", "You already have the alarm for tomorrow at 7 AM."),
        ("no, make it 7:30", "Shall I move the alarm to tomorrow at 7:30 AM?"),
        ("yes", "Alarm set for tomorrow at 7:30 AM."),
        ("cancel that", "I've deleted the alarm for tomorrow at 7:30 AM."),
        ("wake me at 7", "Alarm set for tomorrow at 7 AM."),
        ("wake me at 8", "Alarm set for tomorrow at 8 AM."),
        (
            "cancel my alarm",
            "The alarm for tomorrow at 7 AM or the alarm for tomorrow at 8 AM. Which one?",
        ),
        ("the 8 o'clock one", "I've deleted the alarm for tomorrow at 8 AM."),
        ("turn off my alarm", "I've paused the alarm for tomorrow at 7 AM."),
    ])
    .await;
    rig.pass(24 * 3600);
    assert!(rig.say("turn on my alarm").await.starts_with("That time has already gone by."));
}

#[tokio::test]
async fn turning_an_alarm_off_for_a_day_leaves_the_other_days() {
    for text in [
        "turn off my alarm for tomorrow",
        "cancel tomorrow's alarm",
        "don't wake me tomorrow",
        "no alarm tomorrow",
        "skip my alarm",
    ] {
        let (rig, _) = rig();
        rig.say("wake me at 7 every day").await;
        rig.check(&[(text, "No alarm on Saturday. The next is on Sunday at 7 AM.")]).await;
    }
}

#[tokio::test]
async fn stopping_a_snoozed_alarm_ends_the_snooze_alone() {
    let (rig, _) = rig();
    rig.say("wake me at 1 pm every day").await;
    rig.pass(3600);
    live(&rig, || ()).await;
    rig.check(&[
        ("five more minutes", "Snoozing for 5 minutes."),
        ("stop the alarm", "I've deleted the alarm for 1:05 PM."),
        ("when is my alarm", "Your alarm rings tomorrow at 1 PM."),
    ])
    .await;
}

#[tokio::test]
async fn alarms_for_one_moment_in_two_rooms_both_ring() {
    let (rig, _) = rig();
    let alarm = rig.conversation.executor().alarms();
    for room in ["Pantry", "Snug"] {
        rig.turn_in(room, "wake me at 1 pm").await;
    }
    rig.pass(3600);
    live(&rig, || ()).await;
    let ringing = || alarm.borrow().iter().flat_map(|a| a.room.clone()).collect::<Vec<_>>();
    assert_eq!(ringing(), ["Pantry", "Snug"]);
    rig.turn_in("Pantry", "stop").await;
    assert_eq!(ringing(), ["Snug"]);
    rig.turn_in("Pantry", "stop").await;
    assert!(ringing().is_empty());
}

#[tokio::test]
async fn undoing_a_pause_does_not_repeat_the_end_of_a_wait() {
    let (rig, _) = rig();
    for text in ["when the kettle turns on, turn on the pantry bulb for a minute", "yes"] {
        rig.say(text).await;
    }
    boil(&rig).await;
    rig.say("pause the kettle rule").await;
    rig.pass(60);
    live(&rig, || ()).await;
    rig.house.update(&"bulb".into(), |state, _| state.on = Some(true));
    rig.check(&[("undo", "Undone.")]).await;
    live(&rig, || ()).await;
    assert_eq!(rig.state("bulb").on, Some(true));
}

#[tokio::test]
async fn an_announcement_is_made_where_there_is_a_speaker() {
    let (rig, said) = rig();
    rig.check(&[
        ("tell the snug that Gran is here", "Announced."),
        ("tell everyone supper is at six", "Announced."),
        ("tell the pantry to hurry", "I have no speaker in the Pantry."),
    ])
    .await;
    for text in ["tell the snug lights to come on", "tell the snug temperature", "broadcast news"] {
        rig.say(text).await;
    }
    assert_eq!(*said.0.lock(), ["Gran is here", "supper is at six"]);
}

#[tokio::test]
async fn a_corrected_alarm_takes_the_place_of_the_first() {
    let (rig, _) = rig();
    rig.check(&[
        ("wake me at six, no, seven", "Alarm set for tomorrow at 7 AM."),
        ("No, eight.", "Undone. Alarm set for tomorrow at 8 AM."),
    ])
    .await;
    assert_eq!(rig.conversation.executor().rules().len(), 1);
}
