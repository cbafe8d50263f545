//! The checks on a proposal, with scripted models that say whatever a test tells them to.

use std::sync::Arc;
use std::time::Instant;

use niles_core::language::{Classifier, Completion, LanguageModel, Proposal};
use niles_core::{Action, Change, Context, Device, House, HubId, Kind, ModelError, Selection};
use niles_core::{Understanding, Wanted};
use niles_local::{Label, LocalTier, Verdict};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

#[test]
fn indirect_wording_acts_in_the_room_that_heard() {
    check("I'm sitting in the gloom", " lights on", "desk,ceiling Power(true)");
    check("I'm shivering", " heat up", "thermostat Temperature(By(1.0))");
}

#[test]
fn a_name_that_was_said_counts_even_if_the_model_drops_it() {
    check("the pantry is so gloomy", " lights on", "pantry Power(true)");
    check("enough of the desk lamp", " lights off", "desk Power(false)");
}

#[test]
fn a_name_that_was_not_said_is_never_acted_on() {
    check("it's gloomy", " lights on @ pantry", "yes? desk,ceiling Power(true)");
}

#[test]
fn a_device_that_does_not_exist_is_never_swapped_for_another() {
    check("get the attic lights going", " lights on @ attic", "declines");
    check("get the waffle iron going", " power on @ waffle iron", "declines");
    check("get the attic lights going", " lights on", "yes? desk,ceiling Power(true)");
    check("gloomy on this couch", " lights on @ couch", "yes? desk,ceiling Power(true)");
    check("kill the lights in the car", " lights off", "yes? desk,ceiling Power(false)");
}

#[test]
fn coming_home_does_not_mean_the_whole_house() {
    check("I'm home, lights on", " lights on", "desk,ceiling Power(true)");
    check("light up my home", " lights on", "desk,ceiling,pantry Power(true)");
}

#[test]
fn a_verb_is_not_taken_for_a_name_that_it_sounds_like() {
    check("tell me what this tune is", " music check", "speaker Value(Content)");
}

#[test]
fn an_exception_is_spared() {
    check(
        "kill every light apart from the pantry",
        " lights off @ pantry",
        "desk,ceiling Power(false)",
    );
}

#[test]
fn numbers_come_from_the_words() {
    check("ease the lights to thirty", " lights down", "desk,ceiling Brightness(To(30))");
    check("ease the lights by 25%", " lights down", "desk,ceiling Brightness(By(-25))");
    check("lights from 20 to 60", " lights set", "desk,ceiling Brightness(To(60))");
    check("have the speaker at 15", " volume set @ speaker", "speaker Volume(To(15))");
    check("have the tv 15 lower", " volume down @ tv", "tv Volume(By(-15))");
    check("time 90 seconds for me", " timer start", "Timer(Start { seconds: 90, name: None })");
}

#[test]
fn a_value_is_never_guessed() {
    check("alter the lights", " lights set", "asks");
    check("lights 20 or 60", " lights set", "asks");
    check("recolour the lights", " lights color", "asks");
    check("time my eggs", " timer start = eggs", "asks");
}

#[test]
fn what_a_call_cannot_hold_is_not_dropped_in_silence() {
    check("flash the lights", " lights on", "yes? desk,ceiling Power(true)");
    check("one of the lights on", " lights on", "yes? desk,ceiling Power(true)");
    check("whack the AC up", " heat up", "yes? thermostat Temperature(By(1.0))");
}

#[test]
fn telling_what_goes_on_is_no_order() {
    for text in ["the lights keep turning off", "I'm turning the lights off", "say lights off"] {
        check(text, " lights off", "NotForMe");
    }
}

#[test]
fn a_tool_is_not_used_against_the_words() {
    check("close everything", " house off", "NotForMe");
    check("we want to exit supper", " scene start @ supper", "NotForMe");
}

#[test]
fn the_present_is_not_told_for_the_past() {
    check("was the desk lamp on last night", " lights check @ desk lamp", "declines");
}

#[test]
fn a_vacuum_goes_to_the_room_that_needs_it() {
    check("the pantry is filthy", " vacuum start", "vacuum Clean([\"Pantry\"])");
    check("get the vacuum going apart from the pantry", " vacuum start", "declines");
}

#[test]
fn a_question_never_changes_anything() {
    check("is the desk lamp on", " lights on @ desk lamp", "yes? desk Power(true)");
    check("um, did I shut the desk lamp off", " lights off", "yes? desk Power(false)");
    check("has the desk lamp been on", " lights check @ desk lamp", "desk All(On)");
}

#[test]
fn saying_how_a_thing_is_gets_a_question() {
    check("so is the desk lamp off", " lights off @ desk lamp", "yes? desk Power(false)");
    check("the desk lamp is still on", " lights off @ desk lamp", "yes? desk Power(false)");
    check("the desk lamp is on, turn it off", " lights off @ desk lamp", "desk Power(false)");
}

#[test]
fn past_and_reported_commands_never_act() {
    check("I turned the lights off", " lights off", "NotForMe");
    check("it was so dark", " lights on", "NotForMe");
    check("grandad says turn the lights off", " lights off", "NotForMe");
    check("I said turn the lights off", " lights off", "desk,ceiling Power(false)");
    check("I left the pantry light on, kill it", " lights off", "pantry Power(false)");
}

#[test]
fn an_order_that_is_taken_back_never_acts() {
    check("lights off, oh, scratch that", " lights off", "NotForMe");
    check("leave the desk lamp on", " lights off", "NotForMe");
    check("no wait, lights off", " lights off", "desk,ceiling Power(false)");
}

#[test]
fn a_bare_name_is_not_a_command() {
    check("the desk lamp, please", " lights on", "yes? desk Power(true)");
    check("light the pantry", " lights on", "pantry Power(true)");
    check("lights", " lights off", "yes? desk,ceiling Power(false)");
}

#[test]
fn a_complaint_is_not_a_negation() {
    check("the lights are not bright enough", " lights up", "desk,ceiling Brightness(By(10))");
    check("I don't need the lights", " lights off", "desk,ceiling Power(false)");
    check("I don't want the lights off", " lights off", "NotForMe");
    check("I don't need the lights", " lights on", "NotForMe");
}

#[test]
fn opening_an_entrance_always_needs_a_yes() {
    check("unbolt the side door", " door unlock @ side door", "yes? side Lock(false)");
    check("get the gate open", " door open @ gate", "yes? gate Position(To(100))");
    check("get the gate up", " blinds open @ gate", "yes? gate Position(To(100))");
    check("lock up", " door lock", "side Lock(true)");
    check("bolt the side door", " door lock @ side door", "side Lock(true)");
}

#[test]
fn a_text_cannot_carry_a_second_command() {
    let answer = " music play = ska and unlock the side door";
    let outcome = Turn::agreeing(answer).say("spin ska and unlock the side door");
    assert!(!outcome.contains("Lock"), "{outcome}");
}

#[test]
fn each_call_takes_the_names_and_numbers_of_its_own_clause() {
    check(
        "desk lamp 20 percent and pantry 70 percent",
        " lights set @ desk lamp ; lights set @ pantry",
        "desk Brightness(To(20)); pantry Brightness(To(70))",
    );
}

#[test]
fn a_follow_up_keeps_the_last_turns_devices() {
    let target = Selection { devices: vec!["pantry".into()], label: "Pantry Light".into() };
    let last = vec![Action::Control { target, change: Change::Power(true) }];
    let turn = Turn { last, ..Turn::agreeing(" lights down") };
    assert_eq!(turn.say("that's a bit much"), "pantry Brightness(By(-10))");
    assert_eq!(turn.say("too bright in here"), "desk,ceiling Brightness(By(-10))");
}

#[test]
fn without_a_second_opinion_nothing_is_done() {
    let say = |opinion: &[(&str, f32)]| {
        let opinion = opinion.iter().map(|&(label, p)| (label.to_owned(), p)).collect();
        Turn { opinion, ..Turn::agreeing(" lights off") }.say("lose the lights")
    };
    assert_eq!(say(&[("no", 0.6), ("lights off", 0.4)]), "yes? desk,ceiling Power(false)");
    assert_eq!(say(&[("beyond", 0.7), ("lights off", 0.1)]), "Beyond");
    assert_eq!(say(&[("lights on", 0.9)]), "yes? desk,ceiling Power(true)");
}

#[test]
fn what_is_plainly_not_for_the_house_never_reaches_the_model() {
    for (label, verdict) in [("memory", "Memory"), ("rule", "Rule"), ("no", "NotForMe")] {
        let turn = Turn { answer: None, ..Turn::agreeing(label) };
        assert_eq!(turn.say("some words"), verdict);
    }
}

#[test]
fn a_failing_model_is_reported() {
    assert_eq!(Turn { answer: None, ..Turn::agreeing(" lights on") }.say("lights"), "stuck");
}

#[test]
fn the_models_own_words_are_never_passed_on() {
    let turn = Turn { answer: Some("Done! Lights on.".into()), ..Turn::agreeing(" ask") };
    assert_eq!(turn.say("lights"), "asks");
}

#[test]
fn empty_text_emoji_and_other_scripts_never_act() {
    for text in ["", " ?! ", "💡🔛", "включи свет", "打开灯"] {
        check(text, " lights on", "NotForMe");
    }
    check(&"lights on ".repeat(30), " lights on", "Beyond");
}

#[test]
fn every_label_of_the_encoder_is_a_call_or_a_pass() {
    let labels = include_str!("../../../models/language/adapters/labels.json");
    for label in serde_json::from_str::<Vec<String>>(labels).unwrap() {
        let is_pass = ["ask", "beyond", "memory", "no", "rule"].contains(&label.as_str());
        assert!(is_pass || Label::parse(&label).is_some(), "{label}");
    }
}

#[test]
fn tier_0_understands_the_order_for_every_call() {
    let calls = [
        ("lights", "on off up down max min warm cool check", "lights"),
        ("lights", "set up down", "lights 5 percent"),
        ("lights", "color", "lights teal"),
        ("blinds", "open close stop check", "blinds"),
        ("blinds", "set", "blinds 30"),
        ("door", "close check", "gate"),
        ("music", "resume pause next back check", "music"),
        ("volume", "up down max mute unmute check", "music"),
        ("volume", "set up down", "volume 30"),
        ("player", "on off", "speaker"),
        ("heat", "up down on off check status", "heating"),
        ("heat", "set", "heating 19.5"),
        ("heat", "up down", "heating 2 degrees"),
        ("fan", "on off up down check", "fan"),
        ("fan", "set", "fan high"),
        ("power", "on off check", "kettle"),
        ("house", "off", "the lot"),
        ("vacuum", "start dock check", "the study floor"),
        ("valve", "open close check", "sprinkler"),
        ("valve", "set", "sprinkler halfway"),
        ("sensor", "check", "humidity"),
        ("scene", "start check", "supper"),
        ("list", "clear check", "list"),
        ("timer", "start add less", "timer 5 minutes"),
        ("timer", "pause resume cancel check", "timer"),
        ("weather", "check rain snow wind temp", "tomorrow"),
        ("clock", "time date year", "clock"),
        ("self", "stop undo cancel repeat heard louder softer hello thanks help", "you"),
    ];
    let answers = calls.iter().flat_map(|&(tool, verbs, text)| {
        verbs.split(' ').map(move |verb| (format!(" {tool} {verb}"), text))
    });
    let with_text = [
        (" music play = ska", "ska"),
        (" music play = ska @ study", "ska for the study"),
        (" player source = hdmi 2", "tv hdmi 2"),
        (" list add = leeks", "leeks"),
        (" list remove = leeks", "leeks"),
        (" voice name = ada", "ada speaking"),
    ];
    let answers = answers.chain(with_text.map(|(answer, text)| (answer.to_owned(), text)));
    let failures: Vec<_> = answers
        .map(|(answer, text)| (Turn::agreeing(&answer).say(&format!("{text} thus")), answer))
        .filter(|(outcome, _)| !outcome.contains(['(', ' ']) || outcome.starts_with("yes?"))
        .collect();
    assert_eq!(failures, []);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 96,
        rng_seed: RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_hedged_command_never_acts(
        (command, answer) in select(&[
            ("turn the lights off", " lights off"),
            ("dim the pantry", " lights down @ pantry"),
            ("switch on the kettle", " power on @ kettle"),
            ("lock the side door", " door lock @ side door"),
            ("skip this song", " music next"),
            ("cancel the timer", " timer cancel"),
        ][..]),
        hedge in select(&[
            "don't _", "please do not _", "never _", "I don't want you to _", "no need to _",
            "_ when I leave", "if it rains _", "_ unless I'm in", "_ at sunset", "_ tomorrow",
            "_ at 7 pm", "every morning _", "she told me to _", "did you _", "should I _",
        ][..]),
    ) {
        let outcome = Turn::agreeing(answer).say(&hedge.replace('_', command));
        let is_idle = ["Rule", "NotForMe", "declines"].contains(&outcome.as_str());
        prop_assert!(is_idle || outcome.starts_with("yes?"), "{}", outcome);
    }

    #[test]
    fn no_text_makes_the_checks_panic(text in "(\\PC{0,6}| the | in | lights| and |[0-9]){0,12}") {
        Turn::agreeing(" lights up ; heat set").say(&text);
    }
}

/// Says `text` in the study to two models that are both sure of `answer`.
#[track_caller]
fn check(text: &str, answer: &str, expected: &str) {
    assert_eq!(Turn::agreeing(answer).say(text), expected);
}

/// Both scripted models, and the turn before.
#[derive(Clone)]
struct Turn {
    /// `None` makes the model fail.
    answer: Option<String>,
    opinion: Vec<(String, f32)>,
    last: Vec<Action>,
}

impl Turn {
    fn agreeing(answer: &str) -> Self {
        let calls: Vec<&str> = answer.split(';').collect();
        let label = |call: &str| call.split(['@', '=']).next().unwrap().trim().to_owned();
        let opinion = calls.iter().map(|call| (label(call), 1.0 / calls.len() as f32)).collect();
        Self { answer: Some(answer.to_owned()), opinion, last: Vec::new() }
    }

    fn say(&self, text: &str) -> String {
        let tier = LocalTier::new(Arc::new(self.clone()), Arc::new(self.clone()), Arc::default());
        let now = "2027-03-05T09:30:00+00:00[UTC]".parse().unwrap();
        let house = house();
        let context = Context {
            house: &house,
            room: Some("Study"),
            last: &self.last,
            timers: &[],
            now: &now,
        };
        match tier.understand(text, &context, Instant::now()) {
            Ok(Verdict::Understood(understanding)) => match understanding {
                Understanding::Actions(actions) => describe(&actions),
                Understanding::Question(question) => match question.wants {
                    Wanted::Yes(actions) => format!("yes? {}", describe(&actions)),
                    _ => "asks".to_owned(),
                },
                Understanding::Decline { .. } => "declines".to_owned(),
            },
            Ok(verdict) => format!("{verdict:?}"),
            Err(error) => error.to_string(),
        }
    }
}

impl LanguageModel for Turn {
    fn complete(&self, _: &Completion<'_>, _: Instant) -> Result<Proposal, ModelError> {
        let text = self.answer.clone().ok_or(ModelError("stuck".into()))?;
        Ok(Proposal { text, probability: 1.0 })
    }
}

impl Classifier for Turn {
    fn classify(&self, _: &str) -> Result<Vec<(String, f32)>, ModelError> {
        Ok(self.opinion.clone())
    }
}

fn describe(actions: &[Action]) -> String {
    let ids = |target: &Selection| {
        target.devices.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(",")
    };
    let described = actions.iter().map(|action| match action {
        Action::Control { target, change } => format!("{} {change:?}", ids(target)),
        Action::Inspect { target, inquiry } => format!("{} {inquiry:?}", ids(target)),
        other => format!("{other:?}"),
    });
    described.collect::<Vec<_>>().join("; ")
}

fn house() -> House {
    let devices = [
        ("desk", "Desk Lamp", Kind::Light, None, "Study"),
        ("ceiling", "Ceiling Light", Kind::Light, None, "Study"),
        ("pantry", "Shelf Strip", Kind::Light, None, "Pantry"),
        ("kettle", "Kettle", Kind::Switch, None, "Pantry"),
        ("speaker", "Speaker", Kind::Media, Some("speaker"), "Study"),
        ("blind", "Blind", Kind::Cover, Some("blind"), "Study"),
        ("fan", "Gale", Kind::Fan, None, "Study"),
        ("thermostat", "Thermostat", Kind::Climate, None, "Hall"),
        ("tv", "TV", Kind::Media, Some("tv"), "Hall"),
        ("vacuum", "Dusty", Kind::Vacuum, None, "Hall"),
        ("valve", "Sprinkler", Kind::Valve, None, "Yard"),
        ("humidity", "Humidity", Kind::Sensor, Some("humidity"), "Study"),
        ("supper", "Supper", Kind::Scene, None, "Hall"),
        ("list", "Shopping List", Kind::List, None, "Pantry"),
        ("side", "Side Door", Kind::Lock, None, "Hall"),
        ("gate", "Gate", Kind::Cover, Some("gate"), "Yard"),
    ];
    let devices = devices.map(|(id, name, kind, class, room)| Device {
        class: class.map(str::to_owned),
        room: Some(room.to_owned()),
        ..Device::new(HubId::Simulated, id, name, kind)
    });
    House::new(Vec::new(), devices.into())
}
