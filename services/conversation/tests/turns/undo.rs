//! Undo, and taking back a turn whose speaker went on.

use niles_core::Ending;

use crate::rig::{Rig, request};

#[tokio::test]
async fn undo_puts_back_exactly_what_was() {
    for text in [
        "lights off",
        "set the lights to 15 percent",
        "make the lights green",
        "make the lights warmer",
        "turn on the sconce and pause the music",
        "set the heating to 22",
        "volume up",
        "next song",
        "mute the music",
        "turn on the kettle",
    ] {
        let rig = Rig::new();
        let before = rig.states();
        rig.say(text).await;
        assert_ne!(rig.states(), before, "{text:?} did nothing");
        assert_eq!(rig.say("undo").await, "Undone.", "after {text:?}");
        assert_eq!(rig.states(), before, "after {text:?}");
    }
}

#[tokio::test]
async fn undo_works_once_and_only_where_the_change_was_asked() {
    let rig = Rig::new();
    rig.say("turn on the sconce").await;
    assert_eq!(rig.turn_in("Pantry", "undo").await.reply, "There's nothing that I can undo.");
    rig.check(&[("undo", "Undone."), ("undo", "There's nothing that I can undo.")]).await;
}

#[tokio::test]
async fn retracting_takes_back_the_last_turn_alone() {
    let rig = Rig::new();
    let origin = request("Snug", "").origin;
    rig.say("turn on the sconce").await;
    rig.say("what time is it").await;
    rig.conversation.retract(&origin).await;
    assert_eq!(rig.state("sconce").on, Some(true));

    rig.say("set a timer for 3 minutes").await;
    rig.conversation.retract(&origin).await;
    assert_eq!(rig.conversation.executor().timers(), []);
}

#[tokio::test]
async fn a_preview_changes_nothing_and_foretells_the_reply() {
    for (text, ending) in [
        ("turn off the globe lamp", Ending::Whole),
        ("set a timer for 4 minutes", Ending::Whole),
        ("is the kettle on", Ending::Whole),
        ("turn on the kettle", Ending::Open),
        ("lock the side door", Ending::Open),
    ] {
        let rig = Rig::new();
        let before = rig.states();
        let preview = rig.conversation.preview(&request("Snug", text));
        assert_eq!((preview.ending, rig.states()), (ending, before), "{text:?}");
        assert_eq!(rig.conversation.executor().timers(), []);
        assert_eq!(preview.reply, Some(rig.say(text).await));
    }
    let unfinished = Rig::new().conversation.preview(&request("Snug", "set a timer for"));
    assert_eq!(unfinished.ending, Ending::Unfinished);
}

#[tokio::test]
async fn a_correction_leaves_the_house_as_if_it_had_been_said_at_first() {
    for (slip, correction, meant) in [
        ("turn on the sconce", "no, the kettle", "turn on the kettle"),
        ("turn on the sconce", "Niles, I meant the kettle.", "turn on the kettle"),
        ("turn on the sconce", "the kettle instead", "turn on the kettle"),
        ("turn on the sconce", "wrong light", "never mind"),
    ] {
        let (corrected, direct) = (Rig::new(), Rig::new());
        corrected.say(slip).await;
        assert!(corrected.say(correction).await.starts_with("Undone."), "{correction}");
        direct.say(meant).await;
        assert_eq!(corrected.states(), direct.states(), "{correction}");
    }
}

#[tokio::test]
async fn a_corrected_timer_takes_the_place_of_the_first() {
    let rig = Rig::new();
    rig.check(&[
        ("set a timer for ten minutes", "Timer set for 10 minutes."),
        ("no, twelve", "Undone. Timer set for 12 minutes."),
        ("how long is left", "12 minutes left on the 12 minute timer."),
    ])
    .await;
}

#[tokio::test]
async fn only_the_turn_just_before_is_corrected_and_never_at_an_entrance() {
    for turns in [
        &["turn on the sconce", "what time is it", "that's not what I asked"][..],
        &["unlock the side door", "wrong door"],
    ] {
        let rig = Rig::new();
        rig.say(turns[0]).await;
        let states = rig.states();
        for text in &turns[1..] {
            assert!(!rig.say(text).await.contains("ndo"), "{text}");
        }
        assert_eq!(rig.states(), states, "{turns:?}");
    }
}
