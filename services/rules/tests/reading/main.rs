//! Sentences and the rules that they are read as, with Tier 0 reading their commands.

mod notation;
mod salad;

use std::path::Path;
use std::sync::LazyLock;

use niles_core::settings::Location;
use niles_core::{Action, Context, House, RuleAction, TimerAction, Understanding};
use niles_hubs::HouseFile;
use niles_intent::Router;
use niles_rules::{Almanac, Wording, read};

static ROUTER: LazyLock<Router> = LazyLock::new(Router::new);
static HOUSE: LazyLock<House> = LazyLock::new(|| {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reading/house.toml");
    let file = HouseFile::load(&path).unwrap();
    House::new(file.rooms, file.devices)
});

const AFTERNOON: &str = "2027-03-10T14:00";

/// Calls `read` with the Lounge at `time`.
fn in_the_lounge<T>(time: &str, read: impl FnOnce(&Context, &Almanac) -> T) -> T {
    let now = &format!("{time}[Europe/London]").parse::<jiff::ZonedDateTime>().unwrap();
    let context = &Context { house: &HOUSE, room: Some("Lounge"), last: &[], timers: &[], now };
    let location = Some(Location { latitude: 53.8, longitude: -1.5 });
    read(context, &Almanac { zone: now.time_zone().clone(), location })
}

fn as_rule(sentence: &str, context: &Context, almanac: &Almanac) -> Option<Understanding> {
    let understand = |text: &str, context: &Context| ROUTER.understand(text, context);
    read::rule(ROUTER.without_opening(sentence), context, almanac, &understand)
}

fn reading(dialogue: &str) -> String {
    reading_at(AFTERNOON, dialogue)
}

/// The rule in short notation, or "? question", "! refusal", "now" if Tier 0 acts, or "-".
/// Answers to questions follow the sentence, each after a bar.
fn reading_at(time: &str, dialogue: &str) -> String {
    in_the_lounge(time, |context, almanac| {
        let understanding = dialogue.split(" | ").fold(None, |last, text| {
            let completed = match &last {
                Some(Understanding::Question(question)) => read::completed(question, text, context),
                _ => None,
            };
            let answered = completed.and_then(|whole| as_rule(&whole, context, almanac));
            answered
                .or_else(|| ROUTER.understand(text, context))
                .or_else(|| as_rule(text, context, almanac))
        });
        match understanding {
            None => "-".to_owned(),
            Some(Understanding::Question(question)) => format!("? {}", question.text),
            Some(Understanding::Decline { reply, .. }) => format!("! {reply}"),
            Some(Understanding::Actions(actions)) => match &actions[..] {
                [Action::Rule(RuleAction::Create(rule))] => {
                    let news = Wording { house: &HOUSE, now: context.now }.news(rule);
                    notation::of(rule, &almanac.zone, &news.unwrap_or_default())
                }
                [Action::Timer(TimerAction::Start { .. })] => "- but a timer".to_owned(),
                _ => "now".to_owned(),
            },
        }
    })
}

fn check(cases: &[(&str, &str)]) {
    let readings = cases.iter().map(|(sentence, expected)| (sentence, reading(sentence), expected));
    let wrong: Vec<_> = readings.filter(|(_, got, expected)| got != *expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Prints the score of a set, which `--nocapture` shows. None of it may be misread.
fn check_set(set: &str) {
    let lines = set.lines().filter(|line| !line.starts_with('#'));
    let cases: Vec<_> = lines.map(|line| line.split_once(" => ").unwrap()).collect();
    let readings =
        cases.iter().map(|&(sentence, expected)| (sentence, reading(sentence), expected));
    let misses: Vec<_> = readings.filter(|(_, got, expected)| got != expected).collect();
    println!("{} of {} right. The rest: {misses:#?}", cases.len() - misses.len(), cases.len());
    assert!(misses.iter().all(|(_, got, _)| got.starts_with(['?', '!', '-'])), "some are misread");
    assert!(misses.len() * 100 <= cases.len() * 15);
}

#[test]
fn the_first_sentence_set_is_read_rightly_or_else_not_at_all() {
    check_set(include_str!("sentences.txt"));
}

#[test]
fn the_second_sentence_set_is_read_rightly_or_else_not_at_all() {
    check_set(include_str!("overheard.txt"));
}

#[test]
fn morning_or_evening_comes_from_the_words_the_hour_or_a_question() {
    check(&[
        ("turn on the iron at 9", "once 10 21:00 ; ; iron on"),
        ("turn on the iron at 1:15", "once 11 01:15 ; ; iron on"),
        ("tonight at 1 turn off the iron", "once 11 01:00 ; ; iron off"),
        ("turn on the iron at 12 am", "once 11 00:00 ; ; iron on"),
        ("turn on the iron at quarter to twelve pm", "once 11 11:45 ; ; iron on"),
        ("wake me at 6.05", "once 11 06:05 ; ; ring"),
        ("wake me at six oh five", "once 11 06:05 ; ; ring"),
        ("set an alarm for 0630", "once 11 06:30 ; ; ring"),
        ("set a 7 pm alarm", "once 10 19:00 ; ; ring"),
        ("set an alarm for 7", "? In the morning or the evening?"),
        ("set an alarm for 7 in the morning", "once 11 07:00 ; ; ring"),
        ("remind me on the 3rd of April at 9 am to sow peas", "once 03 09:00 ; ; say sow peas"),
    ]);
}

#[test]
fn what_is_missing_or_impossible_is_said() {
    check(&[
        ("remind me to descale the kettle", "? When?"),
        ("remind me tomorrow to descale the kettle", "? At what time?"),
        ("set an alarm", "? At what time?"),
        ("turn on the iron at 25:00", "! There's no such time. I've saved nothing."),
        ("wake me at 7:80", "! There's no such time. I've saved nothing."),
    ]);
    for sentence in
        ["when the attic window opens turn on the iron", "at sunset turn on the lava lamp"]
    {
        assert!(reading(sentence).starts_with('!'), "{sentence:?}: {}", reading(sentence));
    }
}

#[test]
fn questions_reports_and_refusals_make_no_rule() {
    check(&[
        ("when does the garage door open", "-"),
        ("did you turn on the iron at 5 pm", "-"),
        ("I turned on the iron at 5 pm", "-"),
        ("don't turn on the iron when the front door opens", "-"),
        ("remind me who wrote Middlemarch", "-"),
        ("book a table at 7 pm", "-"),
        ("toggle the iron every 5 seconds", "-"),
        ("when the front door opens turn on the iron unless I am out", "-"),
    ]);
}

#[test]
fn talk_that_mentions_a_time_saves_nothing() {
    let talk = [
        "tell me about the meeting at 5",
        "tell me what's on tonight at 8",
        "tell me a joke tomorrow",
        "say hello in the morning",
        "remind me who is coming at 5",
        "remind me what happened on Monday",
        "I set an alarm for 7 am",
        "I wake up at 6 every day",
        "the alarm at 7 am",
        "set the arc lamp at 10",
        "play after midnight",
        "turn on the iron unless the TV is on",
    ];
    check(&talk.map(|sentence| (sentence, "-")));
}

#[test]
fn a_time_that_belongs_to_the_message_stays_in_it() {
    check(&[
        ("remind me at 4 about the vet tomorrow", "once 10 16:00 ; ; say the vet tomorrow"),
        ("remind me at 5 to book for Friday", "once 10 17:00 ; ; say book for Friday"),
        ("remind me tomorrow that tea is at 5 | 9", "once 11 09:00 ; ; say tea is at 5"),
        ("remind me at 9 about the bins every Monday", "09:00 days 1 ; ; say the bins"),
        ("tell the kitchen at six that tea is ready", "once 10 18:00 ; ; say tea is ready"),
        ("tell me in an hour to move the car", "in 3600 ; ; say move the car"),
    ]);
}

#[test]
fn a_time_that_cannot_be_kept_is_refused_and_not_dropped() {
    for (sentence, reason) in [
        ("remind me to take my pills at 8 am and 8 pm", "two times"),
        ("wake me at 6 and 7", "two times"),
        ("remind me at 8 and at 2 to take my pills", "two times"),
        ("remind me at 5 pm to call Mum and at 6 to cook", "two times"),
        ("turn on the iron and turn it off at 6", "two times"),
        ("remind me at 9 to pay the rent every month", "only repeat"),
        ("remind me every other Tuesday at 7 to put the bins out", "only repeat"),
        ("wake me at 6 every other day", "only repeat"),
        ("remind me to ring Jo next week at 5", "which day"),
        ("remind me to pay on the 31st of February at 9", "which day"),
    ] {
        assert!(reading(sentence).contains(reason), "{sentence:?}: {}", reading(sentence));
    }
}

#[test]
fn a_delay_goes_with_the_command_that_it_is_meant_for() {
    check(&[
        ("turn on the iron and turn it off in ten minutes", "in 0 ; ; iron on, wait 600, iron off"),
        ("turn off the TV and in a minute stop the iron", "in 0 ; ; tv off, wait 60, iron off"),
        (
            "turn off the TV and close the blinds in a minute",
            "in 60 ; ; tv off, lounge_blinds close",
        ),
        (
            "when the front door opens turn on the iron and turn it off after a minute",
            "door open ; ; iron on, wait 60, iron off",
        ),
    ]);
}

#[test]
fn days_and_stretches_are_taken_as_people_mean_them() {
    check(&[
        ("wake me at 6 every day but Sunday", "06:00 days 123456 ; ; ring"),
        ("wake me at 6 except at weekends", "06:00 days 12345 ; ; ring"),
        ("wake me at 6 on weekdays but not on Fridays", "06:00 days 1234 ; ; ring"),
        ("set a weekday alarm for 6:15", "06:15 days 12345 ; ; ring"),
        ("set a daily reminder at 9 to stretch", "09:00 ; ; say stretch"),
        ("turn off the iron at 11 on weeknights", "23:00 days 12345 ; ; iron off"),
        ("remind me on the 15th at 9 to pay", "once 15 09:00 ; ; say pay"),
        ("wake me tomorrow at 12", "once 11 12:00 ; ; ring"),
        ("turn off the iron on Friday at midnight", "once 13 00:00 ; ; iron off"),
        ("remind me in two days at 5 to ring Jo", "once 12 17:00 ; ; say ring Jo"),
        ("set an alarm for 5 pm to fetch Jo", "once 10 17:00 ; ; ring, say fetch Jo"),
        ("if the front door opens between 9 and 5 tell me", "door open ; 09:00..17:00 ; say"),
        ("if the front door opens after 11 pm tell me", "door open ; 23:00..06:00 ; say"),
        ("if the front door opens after midnight tell me", "door open ; ..06:00 ; say"),
    ]);
}

#[test]
fn an_event_need_not_name_its_sensor() {
    check(&[
        ("let us know if there's a leak", "leak on ; ; say"),
        ("when somebody's in the hall turn on the iron", "motion on ; ; iron on"),
        ("start the dehumidifier when the humidity hits 80", "humidity > 80 ; ; dehumidifier on"),
    ]);
}

#[test]
fn in_the_small_hours_an_alarm_for_tomorrow_is_for_the_coming_morning() {
    assert_eq!(reading_at("2027-03-10T00:30", "wake me tomorrow at 7"), "once 10 07:00 ; ; ring");
}

#[test]
fn an_answer_completes_a_sentence_and_a_new_request_does_not() {
    check(&[
        ("remind me to buy milk | five", "once 10 17:00 ; ; say buy milk"),
        ("remind me to buy milk | ten minutes", "in 600 ; ; say buy milk"),
        ("remind me to buy milk | tomorrow | 9", "once 11 09:00 ; ; say buy milk"),
        ("remind me to buy milk | when the front door opens", "door open ; ; say buy milk"),
        ("remind me to buy milk | wake me at 7", "once 11 07:00 ; ; ring"),
        ("remind me at 5 | turn off the iron", "once 10 17:00 ; ; say turn off the iron"),
        ("set an alarm | 7 | morning", "once 11 07:00 ; ; ring"),
        ("set an alarm for 7 | the evening", "once 10 19:00 ; ; ring"),
    ]);
}
