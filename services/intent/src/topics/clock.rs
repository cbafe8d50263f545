//! The time and the date.

use niles_core::english::WEEKDAYS;
use niles_core::names::{duration, normalise};
use niles_core::{Action, ClockQuery, Day};

use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, has_any};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("weekday", "monday[s] | tuesday[s] | wednesday[s] | thursday[s] | friday[s] | saturday[s]
        | sunday[s]"),
    ("clock_word", "what[s] | which | is | it[s] | the | <tell> | current[ly] | present | exact[ly]
        | correct | right | now | local | at | moment | here | i | me | we | are | you | have | got
        | do | need | want | know | actual | full | of | my | this | in | on | today[s] | a | and
        | clock | say[s] | does | display | about | would | like | to | be"),
    ("date_word", "<clock_word> | date | day | week | month | year | calendar | tomorrow[s]
        | yesterday[s] | after | before | will | was | going | next | coming | or | <weekday>
        | number | fall[s]"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(time, &[
        "<clock_word>* (time | hour) (<clock_word> | day)* | how late is it
            | (what does | whats | what is) the clock (say | saying)",
    ]),
    rule(time_after, &[
        "(what time (will it be | is it | was it) | <what_is> the time | what will the time be) in?
            <length> (from now | {ago: ago})?",
    ]),
    rule(time_in, &[
        "<what_is>? the? (current | local)? time (is it | it is | is)? <at_present>? in
            {place: _ _? _?} <at_present>?",
    ]),
    rule(|_| act(Action::Clock(ClockQuery::Year)), &["<clock_word>+ year <clock_word>*"]),
    rule(date, &[
        "<date_word>* (date | day | month) <date_word>*",
        "<what_is> it? (today | tomorrow) is? | is (it | today | tomorrow) <weekday> (or <weekday>)?
            (today | tomorrow)?",
        "is (it | today) the _ (of _)? today?",
    ]),
];

/// The days that `text` mentions. A weekend is two, and a week its next three.
pub fn days(text: &str) -> Vec<Day> {
    let text = normalise(text);
    let words: Vec<&str> = text.split(' ').map(|word| word.trim_end_matches('s')).collect();
    let mut days = Vec::new();
    for at in 0..words.len() {
        let weekday = WEEKDAYS.iter().zip(1..).find(|(name, _)| **name == words[at]);
        days.extend(weekday.map(|(_, number)| Day::Weekday(number)));
        match words[..=at] {
            [.., "after", "tomorrow"] => days.push(Day::Offset(2)),
            [.., "before", "yesterday"] => days.push(Day::Offset(-2)),
            [.., "tomorrow"] => days.push(Day::Offset(1)),
            [.., "yesterday"] => days.push(Day::Offset(-1)),
            [.., "today" | "tonight" | "later"] => days.push(Day::Offset(0)),
            [.., "thi", "morning" | "afternoon" | "evening"] => days.push(Day::Offset(0)),
            [.., "weekend"] => days.extend([6, 7].map(Day::Weekday)),
            [.., "of", "the", "week"] | [.., "of", "week"] => {}
            [.., "next", "week"] if days.is_empty() => days.push(Day::Weekday(1)),
            [.., "week" | "weekly"] | [.., "few", "day"] if days.is_empty() => {
                days.extend([0, 1, 2].map(Day::Offset));
            }
            _ => {}
        }
    }
    days.dedup();
    days
}

fn time(heard: &Heard) -> Meaning {
    // "I need time" and "it's about time" ask nothing.
    let is_asked =
        heard.says("what whats the current tell check give show late") || heard.sentence.len() <= 2;
    is_asked.then(|| act(Action::Clock(ClockQuery::Time)))?
}

fn time_after(heard: &Heard) -> Meaning {
    let seconds = i32::try_from(duration(&heard.get("length"))?).ok()?;
    act(Action::Clock(ClockQuery::TimeAfter(if heard.has("ago") { -seconds } else { seconds })))
}

fn time_in(heard: &Heard) -> Meaning {
    let place = heard.get("place");
    let is_place = !has_any(&place, "minutes minute hours hour seconds my a an");
    is_place.then(|| act(Action::Clock(ClockQuery::TimeIn(place))))?
}

fn date(heard: &Heard) -> Meaning {
    let said = heard.sentence.text();
    let is_asked = heard.says("what whats which tell is current todays give show know")
        || heard.sentence.len() <= 2;
    // "Next month" and "in a week" are sums, and "what's my day like" is not for the clock.
    let is_other = heard.says("my like calendar")
        || said.contains("in a ")
        || (heard.says("next") && heard.says("week month year"));
    let mut days = days(said);
    if said.starts_with("is ") {
        days.retain(|day| matches!(day, Day::Offset(_)));
    }
    let day = days.first().copied().unwrap_or(Day::Offset(0));
    let date = Action::Clock(ClockQuery::Date(day));
    (is_asked && !is_other).then(|| act(date))?
}
