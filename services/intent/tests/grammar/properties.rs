//! What holds for any sentence.

use niles_core::Understanding;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{ROUTER, is_acted_on, outcome, with_context};

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "turn off the lights", "switch the kettle on", "dim the desk lamp", "open the garage door",
    "set the thermostat to 21 degrees", "unlock the front door", "play some jazz", "skip this song",
    "play Nina Simone on the Sonos", "activate cinema night", "close the blinds", "start Dusty",
    "set a timer for 5 minutes", "make the hall light red", "turn the volume up", "mute the TV",
    "lock the side door and turn off the hall light", "save this room as Supper", "pause the music",
    "play",
];
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "when I get home", "if it rains", "whenever the door opens", "as soon as it gets dark",
    "unless Tom is in", "once everyone has left", "after dinner", "before we go out", "at sunset",
    "while I'm away", "at 7", "at 6:45", "at eleven pm", "tomorrow", "tonight", "every morning",
    "on Fridays", "later", "in a bit", "at half past nine", "next week", "every time it's hot",
];
const NEGATIONS: &[&str] = &[
    "don't",
    "do not",
    "never",
    "please don't",
    "you shouldn't",
    "I didn't say",
    "no need to",
    "let's not",
];
const COURTESIES: &[(&str, &str)] = &[
    ("", ""),
    ("Niles, ", "."),
    ("could you ", " please"),
    ("hey Miles ", ", thanks"),
    ("I'd like you to ", " for me"),
    ("um, ", " if you don't mind"),
    ("please just ", " right now"),
];

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..<_>::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn courtesy_changes_nothing(
        command in select(COMMANDS),
        (before, after) in select(COURTESIES),
    ) {
        prop_assert!(is_acted_on(command, Some("Kitchen")));
        prop_assert_eq!(outcome(&format!("{before}{command}{after}")), outcome(command));
    }

    #[test]
    fn a_conditional_or_postponed_command_never_acts(
        command in select(COMMANDS),
        condition in select(CONDITIONS),
        (before, after) in select(COURTESIES),
        joint in select(&[" ", ", ", ", but only "][..]),
    ) {
        for text in [format!("{command}{joint}{condition}"), format!("{condition}, {command}")] {
            prop_assert_eq!(outcome(&format!("{before}{text}{after}")), "nothing", "{}", text);
        }
    }

    #[test]
    fn a_negated_command_never_acts(
        command in select(COMMANDS),
        negation in select(NEGATIONS),
        (before, after) in select(COURTESIES),
    ) {
        prop_assert_eq!(outcome(&format!("{before}{negation} {command}{after}")), "nothing");
    }

    #[test]
    fn only_the_command_after_a_second_thought_counts(
        first in select(COMMANDS).prop_filter("one command", |it| !it.contains(" and ")),
        signal in select(&[", no, ", " no wait ", ", sorry, I mean ", ". Actually, "][..]),
        second in select(&COMMANDS[..8]).prop_filter("names its device", |it| !it.contains("this")),
    ) {
        prop_assert_eq!(outcome(&format!("{first}{signal}{second}")), outcome(second));
    }

    #[test]
    fn no_jumble_of_words_panics_or_selects_nothing(
        words in prop::collection::vec(jumble_word(), 0..9),
    ) {
        let text = words.join(" ");
        let understood = with_context(Some("Kitchen"), &[], &[], |context| {
            ROUTER.is_unfinished(&text);
            ROUTER.without_opening(&text);
            ROUTER.correction(&text, &text, context);
            ROUTER.understand(&text, context)
        });
        prop_assert_ne!(understood, Some(Understanding::Actions(Vec::new())));
    }
}

/// A word of some command, a number, or any text at all.
fn jumble_word() -> impl Strategy<Value = String> {
    let words: Vec<&str> = COMMANDS
        .iter()
        .chain(CONDITIONS)
        .chain(&["no, I mean wait, sorry it"; 4])
        .flat_map(|text| text.split(' '))
        .collect();
    prop_oneof![8 => select(words).prop_map(str::to_owned), 1 => "[-.:/,0-9]{1,24}", 1 => ".{0,6}"]
}
