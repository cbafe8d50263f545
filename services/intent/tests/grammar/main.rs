//! Sentences and what they mean, in the house of `house.rs`.
//!
//! In a file under `sentences/`, a line that starts with `=` is an outcome, and the lines below it
//! are sentences that must have it. A sentence is heard in the kitchen, unless it starts with
//! another `[Room]`, or with `[]` for typed text. Turns are separated by `>`.

mod house;
mod properties;

use std::path::Path;
use std::sync::LazyLock;

use niles_core::{
    Action, Context, House, Question, SceneAction, Selection, Timer, TimerAction, TimerStatus,
    Understanding, Wanted,
};
use niles_intent::{Router, examples};

static ROUTER: LazyLock<Router> = LazyLock::new(Router::new);
static HOUSE: LazyLock<House> = LazyLock::new(house::house);

macro_rules! sentence_tests {
    ($($test:ident: $file:literal,)*) => {
        $(#[test]
        fn $test() {
            check($file);
        })*
    };
}

sentence_tests! {
    names_match_however_written_and_are_never_guessed: "names",
    lights_switch_dim_and_change_colour: "lights",
    blinds_locks_fans_and_vacuums_obey: "devices",
    heating_is_set_stepped_and_read: "heating",
    players_play_pause_and_change_volume: "media",
    timers_are_set_changed_and_read: "timers",
    the_clock_and_the_weather_are_told: "clock_and_weather",
    scenes_and_lists_are_kept: "scenes_and_lists",
    questions_change_nothing: "questions",
    turns_build_on_each_other: "conversation",
    what_is_taken_back_is_not_done: "second_thoughts",
    what_is_not_a_command_for_now_is_left_alone: "left_alone",
}

fn check(file: &str) {
    let mut expected = "";
    let mut failures = Vec::new();
    let text = read(&format!("tests/grammar/sentences/{file}.txt"));
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(outcome) = line.strip_prefix("= ") {
            expected = outcome;
        } else if let found = outcome(line)
            && found != expected
        {
            failures.push(format!("{line}\n    expected {expected}\n    found    {found}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// What the last turn of `line` is understood as, in a few words.
fn outcome(line: &str) -> String {
    let placed = line.strip_prefix('[').and_then(|rest| rest.split_once("] "));
    let (room, turns) = placed.unwrap_or(("Kitchen", line));
    let room = Some(room).filter(|room| !room.is_empty());
    let (mut last, mut timers, mut understood) = (Vec::new(), Vec::<Timer>::new(), None);
    for text in turns.split(" > ") {
        let answer = with_context(room, &last, &timers, |context| match &understood {
            Some(Understanding::Question(question)) => ROUTER.answer(question, text, context),
            _ => None,
        });
        understood =
            answer.or_else(|| with_context(room, &last, &timers, |c| ROUTER.understand(text, c)));
        if let Some(Understanding::Actions(actions)) = &understood {
            last.clone_from(actions);
        }
        if let Some(Understanding::Actions(actions)) = &understood
            && let [Action::Timer(TimerAction::Start { seconds, name })] = &actions[..]
        {
            // A timer of one second stands for one that is ringing.
            let status = if *seconds == 1 { TimerStatus::Ringing } else { TimerStatus::Running };
            let (id, name, room) = (timers.len() as u64 + 1, name.clone(), room.map(str::to_owned));
            timers.push(Timer { id, name, room, length: *seconds, seconds: *seconds, status });
        }
    }
    match understood {
        None => "nothing".to_owned(),
        Some(Understanding::Question(question)) => format!("ask {}", question.text),
        Some(Understanding::Decline { .. }) => "decline".to_owned(),
        Some(Understanding::Actions(actions)) => {
            actions.iter().map(describe).collect::<Vec<_>>().join("; ")
        }
    }
}

fn with_context<T>(
    room: Option<&str>,
    last: &[Action],
    timers: &[Timer],
    run: impl Fn(&Context) -> T,
) -> T {
    let now = "2030-03-04T10:00:00+00:00[UTC]".parse().unwrap();
    run(&Context { house: &HOUSE, room, last, timers, now: &now })
}

fn describe(action: &Action) -> String {
    let ids = |selection: &Selection| {
        let mut ids: Vec<&str> = selection.devices.iter().map(|id| id.as_str()).collect();
        ids.sort_unstable();
        ids.join(" ")
    };
    match action {
        Action::Control { target, change } => format!("{}: {change:?}", ids(target)),
        Action::Inspect { target, inquiry } => format!("{}? {inquiry:?}", ids(target)),
        Action::Scene(SceneAction::Save { name, target }) => {
            format!("save {} as {name}", ids(target))
        }
        Action::Timer(timer) => format!("{timer:?}"),
        Action::Weather(query) => format!("{:?} {:?}", query.aspect, query.day),
        other => format!("{other:?}"),
    }
}

fn is_acted_on(text: &str, room: Option<&str>) -> bool {
    matches!(
        with_context(room, &[], &[], |c| ROUTER.understand(text, c)),
        Some(Understanding::Actions(_))
    )
}

#[test]
fn save_it_confirms_only_a_question_about_saving() {
    let confirms = |asked: &str, text: &str| {
        let question = Question { text: asked.to_owned(), topic: None, wants: Wanted::Yes(vec![]) };
        with_context(None, &[], &[], |context| ROUTER.answer(&question, text, context)).is_some()
    };
    assert!(confirms("Shall I save that rule?", "Yes, save it."));
    assert!(confirms("Shall I save that rule?", "save it"));
    assert!(!confirms("Shall I unlock the door?", "save it"));
}

#[test]
fn a_sentence_that_the_grammar_leaves_is_still_given_as_meant() {
    let meant = |text| with_context(None, &[], &[], |context| ROUTER.as_meant(text, context));
    assert_eq!(meant("Remind me at 5, no, 6 to ring Zoë").unwrap(), "Remind me at 6 to ring Zoë");
    assert_eq!(meant("wake me at 7 tomorrow, I mean Monday").unwrap(), "wake me at 7 Monday");
    assert_eq!(meant("remind me at 5 to take bus no 7"), None);
    assert_eq!(meant("when I say no, turn off the lights"), None);
}

#[test]
fn every_pattern_compiles() {
    Router::new().warm();
}

#[test]
fn every_example_is_understood_wherever_it_is_said() {
    let sentences: Vec<String> = examples(&HOUSE).into_iter().flat_map(|topic| topic.1).collect();
    assert!(sentences.len() > 25);
    for room in [None, Some("Kitchen"), Some("Landing")] {
        let missed: Vec<_> = sentences.iter().filter(|text| !is_acted_on(text, room)).collect();
        assert!(missed.is_empty(), "in {room:?}: {missed:?}");
    }
}

#[test]
fn every_sentence_in_the_manual_is_understood() {
    let manual = read("../../docs/what-you-can-say.md");
    let rows = manual.lines().filter(|line| line.starts_with('|'));
    let sentences: Vec<&str> = rows.flat_map(|row| row.split('"').skip(1).step_by(2)).collect();
    assert!(sentences.len() > 50);
    let is_missed = |text: &&&str| {
        matches!(outcome(text).split(' ').next(), Some("nothing" | "decline" | "ask"))
    };
    let missed: Vec<_> = sentences.iter().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn a_sentence_that_stops_in_mid_phrase_is_unfinished() {
    let check = |expected: bool, sentences: &str| {
        for text in sentences.split('|') {
            assert_eq!(ROUTER.is_unfinished(text), expected, "{text}");
        }
    };
    check(true, "Niles, set a timer for...|set a timer for ten|set a timer|turn on the|turn off");
    check(true, "lights off and|set the desk lamp to|all lights off except|lights off when");
    check(true, "could you|add milk to|when I leave|what is|lights off when I|Niles");
    check(true, "hall light on, no wait|set a timer for ten minutes, I mean");
    check(false, "Niles, turn on the desk lamp.|lights off|Stop.|set a timer for nine minutes|");
    check(false, "what is the heating set to|tell me what time it is|thank you|turn on lamp A");
    check(false, "lights off, would you|who am I|what's playing");
}

#[test]
fn the_opening_comes_off_and_the_rest_stays_as_written() {
    for (text, rest) in [
        ("Hey Niles, could you please remind me at 5:30?", "remind me at 5:30?"),
        ("Please wake Zoë, thanks", "wake Zoë, thanks"),
        ("It's too dark when I get home", "It's too dark when I get home"),
        ("", ""),
    ] {
        assert_eq!(ROUTER.without_opening(text), rest);
    }
}
