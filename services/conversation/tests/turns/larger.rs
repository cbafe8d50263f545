//! Larger models: who answers, streaming, falling back, and the prompt.

use std::time::Duration;

use niles_core::settings::{AssistantChoice, CloudSettings, Secret, Tier1Choice};
use niles_core::{Origin, Request};
use niles_providers::mock::Step;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::minds::{Minded, offered, spoken, switch};
use crate::rig::request;

const LOOSE: &str = "lend the sconce some life";

#[tokio::test]
async fn tier_0_comes_first_and_by_default_no_model_is_reached() {
    let rig = Minded::new([]).await;
    rig.check(&[("turn on the sconce", "Sconce on.")]).await;
    rig.household.update_settings(|all| all.minds = Default::default()).unwrap();
    assert_eq!(rig.turn_in("Snug", "who wrote Emma").await.model, None);
    assert_eq!(rig.tier1.requests().len(), 0);
}

#[tokio::test]
async fn a_call_is_told_from_its_outcome_in_one_round() {
    let call = ("switch_device".to_owned(), json!({ "target": "sconce", "on": true }).to_string());
    let rig = Minded::new([Step::Reply("Sure. I've painted it gold. ".into(), vec![call])]).await;
    let turn = rig.turn_in("Snug", LOOSE).await;
    assert_eq!((&*turn.reply, turn.tier, turn.ok), ("Sconce on.", Some(1), true));
    assert_eq!((rig.state("sconce").on, rig.tier1.requests().len()), (Some(true), 1));
}

#[tokio::test]
async fn after_a_deed_the_model_adds_only_what_was_asked() {
    let rig = Minded::new([switch("sconce", true), Step::say("Glad to help.")]).await;
    rig.check(&[("rouse the sconce and be quick", "Sconce on.")]).await;
    rig.tier1.extend([switch("sconce", false), Step::say("The sconce is dark. Austen did.")]);
    rig.check(&[("banish the sconce and tell me who wrote Emma", "Sconce off. Austen did.")]).await;
}

#[tokio::test]
async fn an_answer_is_said_from_its_first_sentence() {
    let rig = Minded::new([Step::say("Jane Austen wrote it. It came out in 1815. More?")]).await;
    let (said, mut drafts) = (Mutex::new(Vec::new()), rig.conversation.drafts());
    let say = |words: &str| said.lock().push(words.to_owned());
    let turn = rig.conversation.turn_aloud(request("Snug", "who wrote Emma"), &say).await;
    assert_eq!(said.lock().concat() + turn.unsaid(), turn.reply);
    assert_eq!((turn.unsaid(), turn.awaits_answer, turn.wants_yes), ("More?", true, false));
    assert!(drafts.try_recv().unwrap().reply.starts_with("Jane Austen wrote it."));
}

#[tokio::test]
async fn a_failure_before_acting_falls_back_and_says_so() {
    let rig = Minded::new([Step::Status(401)]).await;
    let turn = rig.turn_in("Snug", "when the kettle turns on, turn on the sconce").await;
    let notice = "Your model server isn't answering, so I'm using my own model. When";
    assert!(turn.reply.starts_with(notice), "{}", turn.reply);
    assert_eq!((turn.troubles.len(), turn.wants_yes), (1, true));
}

#[tokio::test]
async fn a_model_that_failed_is_asked_again_after_the_clock_is_put_right() {
    let rig = Minded::new([Step::Status(401), Step::say("Jane Austen did.")]).await;
    rig.set_clock("2027-05-07T11:00Z");
    assert!(rig.say("who wrote Emma").await.contains("so I'm using my own model"));
    rig.set_clock("2027-06-16T15:00Z");
    rig.check(&[("who wrote Emma", "Jane Austen did.")]).await;
}

#[tokio::test]
async fn a_stall_falls_back_and_a_cut_answer_is_not_begun_again() {
    let rig = Minded::within(Duration::from_millis(50), [Step::Stall]).await;
    assert!(rig.say("who wrote Emma").await.contains("so I'm using my own model. Sorry"));
    let rig = Minded::new([Step::say("Jane Austen did. It came out in").cut()]).await;
    let cut = "Jane Austen did. Your model server stopped answering there.";
    rig.check(&[("who wrote Emma", cut)]).await;
}

#[tokio::test]
async fn a_skill_that_was_called_for_grounds_its_devices_and_no_other_does() {
    let skill = json!({ "name": "brew", "description": "Tea", "steps": "Turn on the kettle." });
    let view = || Step::call("view_skill", json!({ "name": "brew" }));
    let rig = Minded::new([Step::call("mint_skill", skill), view(), switch("kettle", true)]).await;
    rig.say("learn a skill for me").await;
    rig.check(&[("make it cosy", "Shall I turn on Kettle?"), ("no", "Okay.")]).await;
    rig.tier1.extend([view(), switch("kettle", true), Step::say("All done.")]);
    rig.check(&[("I fancy a brew", "Kettle on.")]).await;
}

#[tokio::test]
async fn no_retry_or_fallback_runs_an_action_twice() {
    let dim = |target| Step::call("set_light", json!({ "target": target, "step": -10 }));
    let rig = Minded::new([]).await;
    rig.choose_assistant();
    rig.others.extend([dim("globe lamp"), dim("the globe lamp in the snug"), Step::Status(401)]);
    let turn = rig.turn_in("Snug", "tame the globe lamp and sing me a shanty").await;
    assert!(turn.reply.ends_with("Claude stopped answering there.") && !turn.ok, "{}", turn.reply);
    assert_eq!((rig.state("globe").brightness, rig.tier1.requests().len()), (Some(30), 0));
}

#[tokio::test]
async fn a_model_that_never_ends_gets_five_rounds() {
    let look = || Step::call("look_up_capability", json!({ "topic": "timers" }));
    let rig = Minded::new((0..9).map(|_| look())).await;
    rig.check(&[("mind the eggs", "Sorry, I couldn't work that out, so I've changed nothing.")])
        .await;
    let requests = rig.tier1.requests();
    let has_timers = |request: &Value| offered(request).contains(&"use_timer");
    assert_eq!(
        requests.iter().map(has_timers).collect::<Vec<_>>(),
        [false, true, true, true, true]
    );
}

#[tokio::test]
async fn undo_takes_back_all_of_a_models_turn() {
    let rig =
        Minded::new([switch("sconce", true), switch("kettle", true), Step::say("Done.")]).await;
    let before = rig.states();
    rig.check(&[("rouse the sconce and coax the kettle", "Sconce on. Kettle on.")]).await;
    rig.say("undo").await;
    assert_eq!(rig.states(), before);
}

#[tokio::test]
async fn the_assistant_takes_typing_and_rules_and_tier_1_the_rest() {
    let rig = Minded::new([Step::say("Tier one."), Step::say("Tier one.")]).await;
    rig.choose_assistant();
    rig.others.extend([Step::say("Typed."), Step::say("Which one?"), Step::Status(401)]);
    let model = async |request| rig.conversation.turn(request).await.model.unwrap();
    assert_eq!(model(spoken("who wrote Emma")).await, "Your model server");
    assert_eq!(model(request("Snug", "who wrote Emma")).await, "Claude");
    assert_eq!(model(spoken("whenever the kettle boils, cheer the sconce")).await, "Claude");
    let fallen = "Claude isn't answering, so I'm using your model server. Tier one.";
    rig.pass(600);
    rig.check(&[("who wrote Emma", fallen)]).await;
}

#[tokio::test]
async fn tier_2_is_reached_only_by_escalation_and_only_if_configured() {
    let escalate = || Step::call("escalate_to_tier2", json!({}));
    let rig = Minded::new([escalate(), Step::say("I can't say.")]).await;
    rig.check(&[("why is the sky blue", "I can't say.")]).await;
    assert!(!offered(&rig.tier1.requests()[0]).contains(&"escalate_to_tier2"));

    let rig = Minded::with_tier2([Step::say("Scattering."), escalate()]).await;
    rig.others.extend([Step::say("Rayleigh."), Step::say("Austen.")]);
    assert_eq!(rig.turn_in("Snug", "why is the sky blue").await.tier, Some(1));
    let turn = rig.turn_in("Snug", "prove it").await;
    assert_eq!((turn.tier, &*turn.reply), (Some(2), "Rayleigh."));
    assert_eq!(rig.others.requests()[0]["model"], "gpt-5.5");
    assert!(!offered(&rig.others.requests()[0]).contains(&"escalate_to_tier2"));

    // The rig's own model finds everything beyond it.
    rig.household.update_settings(|all| all.minds.tier1 = Tier1Choice::Own).unwrap();
    let turn = rig.turn_in("Snug", "who wrote Emma").await;
    assert_eq!((turn.tier, &*turn.reply), (Some(2), "Austen."));
}

#[tokio::test]
async fn turns_share_the_first_six_sections_and_the_core_tools() {
    let rig = Minded::new([]).await;
    let skill = json!({ "name": "wind down", "description": "Evenings", "steps": "Kettle on." });
    let agent = json!({ "text": "Be brief", "about": "agent" });
    rig.tier1.extend([Step::call("mint_skill", skill), Step::call("remember", agent)]);
    for text in
        ["learn a skill for me", "jot a note to yourself", "remember that bins go on Friday"]
    {
        assert!(rig.turn_in("Snug", text).await.ok, "{text}");
    }
    let mut prompts = Vec::new();
    for (text, room, speaker) in [(LOOSE, "Snug", None), ("mind the timer", "Pantry", Some("Ada"))]
    {
        rig.pass(7200);
        rig.tier1.extend([Step::say("Which one?")]);
        let origin = Origin { speaker: speaker.map(String::from), ..request(room, "").origin };
        prompts.push(rig.conversation.turn(Request::new(text, origin)).await.prompt.unwrap());
    }
    let sections = |at: usize| prompts[at].system.split("\n\n").collect::<Vec<_>>();
    assert_eq!((sections(0).len(), sections(1).len()), (9, 10));
    assert_eq!(sections(0)[..6], sections(1)[..6]);
    assert!(sections(0)[6..].iter().all(|section| !sections(1).contains(section)));
    assert_eq!(prompts[0].tools[..4], prompts[1].tools[..4]);
    let sent = rig.tier1.requests().pop().unwrap();
    assert_eq!(sent["messages"][0]["content"], prompts[1].system);
}

#[tokio::test]
async fn a_gguf_choice_can_name_no_path() {
    let rig = Minded::new([]).await;
    let file = "../../Cargo.toml".to_owned();
    rig.household.update_settings(|all| all.minds.tier1 = Tier1Choice::Gguf { file }).unwrap();
    let turn = rig.turn_in("Snug", "who wrote Emma").await;
    assert!(turn.troubles[0].starts_with("Put a GGUF file in"), "{:?}", turn.troubles);
}

impl Minded {
    pub fn choose_assistant(&self) {
        let account = CloudSettings { key: Secret("key".into()), model: String::new() };
        let choice = AssistantChoice::Claude(account);
        self.household.update_settings(|all| all.minds.assistant = choice).unwrap();
    }
}
