//! Timers. A new one's name is in the slot `kind` ("a pasta timer") or `name` ("for the pasta").

use niles_core::english::is_among;
use niles_core::names::{Named, best_matches, duration, leading_duration, listed, mentions};
use niles_core::{
    Action, Choice, Context, OwnAction, Question, Timer, TimerAction, TimerRef, TimerStatus, Topic,
    Understanding, Wanted,
};

use crate::courtesy::COMMAND_VERBS;
use crate::grammar::{Rule, rule};
use crate::heard::{Heard, Meaning, act, ask, has_any, without};
use crate::pattern::Part;

#[rustfmt::skip]
pub const PARTS: &[Part] = &[
    ("time_unit", "second[s] | sec[s] | minute[s] | min[s] | hour[s] | hr[s] | day[s] | h | m | s"),
    ("count", "# (and a? (half | quarter) | half)? | an | a | another
        | (a | 1)? (half | quarter) (of? (an | a))? | 3 quarters of an | a? couple of?"),
    ("length", "(about | exactly | an (extra | additional) | another)?
        {length: (<count> (more | extra)? <time_unit> and?)+ (a (half | quarter) | #)?}
        (more | long)?"),
    ("timer", "timer | countdown | count down"),
    ("begin", "(set | start | create | make | put | begin | add | run | do | activate | initiate
        | said | sit | sat | turn | need | use | <want>) (up | on)? (for? (me | us))?"),
    ("a_timer", "(a | an | the | my | another | 1)? (new | second | quick)?"),
    ("named", "(for | called | named | labeled | labelled | titled | with the name
        | and (call | name) it | to) {name}"),
    ("which", "{which: _* (timer[s] | countdown[s] | alarm[s]) _*}"),
    ("left", "left | remaining | remains | remain | to go"),
];

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(start, &[
        "<begin>? <a_timer> <length> <timer> (on | going)? (for me)? <named>?",
        "<begin>? <a_timer> (<timer> | time) (on | going | set | for me | that is | thats)*
            (for | of | to | at | in | with | lasting
            | (to | that will | should | that)? (go off | goes off | ring[s] | end[s])
            (in | after))? <length> (from now)? <named>?",
        "<begin>? <a_timer> <timer> <named> (for | of | to | in | lasting)? <length>",
        "<begin>? <a_timer> {kind} <timer> (for | of | to | at)? <length>",
        "<begin>? <a_timer> <length> {kind} <timer>",
        "(set | put) <length> on (a | the) <timer>
            | (time | count down | countdown) (me | us)? (for | from)? <length>",
        "time {name} for <length>",
        "((tell | remind | alert | notify | ping | wake | warn | call | buzz) (me | us) up?
            | let (me | us) know) (in | after | when | once) (its been | it has been)? <length>
            ((is | are) (up | over) | (has | have) (passed | gone by | elapsed))?",
        "<begin> an alarm (for | in) <length> (from now)?",
    ]),
    rule(start_another, &["(set | start) another 1 for <length> <named>?"]),
    rule(start_two, &[
        "<begin>? 2? timers 1? (for | of)? ({length: # <time_unit>} | {count: #}) and
            (1 | another | the other)? (for | of)? {second: # <time_unit>?}",
    ]),
    rule(start_by_stopwatch, &[
        "<begin>? <a_timer> {kind}? <timer> (for | of)? {length: _ <time_unit>?}",
    ]),
    rule(ask_unit, &[
        "<begin>? <a_timer> {kind}? <timer> (for | of | to)? {count: #}",
    ]),
    rule(|heard| adjust(heard, 1), &[
        "(add | put | tack) on? <length> ((to | on | onto | for) {which})?",
        "(extend | increase | lengthen | prolong | snooze) {which} (by | for | with)? <length>",
        "<want>? {length: # more <time_unit> | another #? <time_unit>}",
        "give (<which> | it) <length> | make <which> <length> longer",
    ]),
    rule(|heard| adjust(heard, -1), &[
        "(remove | subtract | take | knock | cut | deduct | shave) (off | away)? <length>
            (off | away | out)? ((from | of | on)? {which})?",
        "(reduce | decrease | shorten | cut | lower) {which} by <length>",
        "make <which> <length> shorter",
    ]),
    rule(reset, &[
        "(change | reset | update | adjust) {which: _* timer | it | that} to <length>
            | make {which: it | that} <length>",
        "(restart | reset) {which: _* timer}",
    ]),
    rule(|heard| work(heard, TimerAction::Status), &[
        "<tell>? how (long | much (time | longer) | many <time_unit>)
            (is | are | do (i | we) have | have (i | we) got | there)* (<left>)?
            ((on | for | in | of | until | till | before) {which} | <which>)? (is | has)?
            (<left> | done | up | ready | goes off | ends | rings | finishes)?",
        "<tell>? how (long | much (time | longer)) (does | has | do) {which} (have | got)?
            (<left>)?",
        "<what_is>? the? (time (<left>) | remaining time | status | state | progress) is?
            ((on | for | of | in) {which})?",
        "(<what_is> | list) (left on)? <which>",
        "<tell>? when (will | does | is)
            (<which> | {which: it | that} (go off | going off | ring | end | finish | be? (up | done)))",
        "<tell>? (which | how many | (are | is) (there)? | do (i | we) have | have i got | any)
            <which>",
        "{which: _* timer[s]} (status | time? <left>)",
    ]),
    rule(|heard| work(heard, TimerAction::Cancel), &[
        "(cancel | stop | delete | remove | clear | end | kill | dismiss | silence | abort | scrap
            | disable | forget | (turn | switch | shut) off | get rid of) {which}",
        "(turn | switch | shut)? {which} off | <which> (cancel | stop)",
    ]),
    rule(|heard| work(heard, TimerAction::Pause), &[
        "pause | (pause | hold | freeze | suspend) {which} | put <which> on (hold | pause)
            | <which> pause",
    ]),
    rule(|heard| work(heard, TimerAction::Resume), &[
        "(resume | unpause | un pause | continue | unfreeze) {which}? | start <which> again
            | <which> resume",
    ]),
    rule(ask_length, &[
        "<begin> <a_timer> {kind}? <timer> for? | <begin> <a_timer> <timer> <named> | new? <timer>",
    ]),
];

/// Words around a timer's name that do not help to pick it.
const AROUND_NAME: &str = "timer timers countdown countdowns alarm alarms the my our a an for on of
    in all every both each any called named set that this is are do i we have running active current
    currently going there status left off go done finish end ring be up at doing still me it";

pub fn is_ringing(context: &Context) -> bool {
    context.timers.iter().any(|timer| timer.status == TimerStatus::Ringing)
}

fn length(heard: &Heard) -> Option<u64> {
    let said = heard.get("length");
    // In "another 5 minutes" the first word adds nothing, but in "another minute" it counts.
    let said = said.trim_end_matches(" and");
    duration(said).or_else(|| duration(said.strip_prefix("another ")?))
}

/// The name for a new timer. The outer `None` means that the words are no name.
fn name(heard: &Heard) -> Option<Option<String>> {
    let is_leading = heard.has("kind");
    let part = heard.part(if is_leading { "kind" } else { "name" });
    let words: Vec<&str> = part.words().collect();
    let start =
        words.iter().take_while(|word| is_among(word, "the my a an our some me us")).count();
    let name = &words[start..];
    let Some(first) = name.first() else { return Some(None) };
    let has = |listed: &str| name.iter().any(|word| is_among(word, listed));
    // A number here is a part of the length that was not understood: "for 5 or 6 minutes".
    let is_length = name.iter().any(|word| word.starts_with(|c: char| c.is_ascii_digit()))
        || has("or point half quarter few minus minute minutes hour hours second seconds");
    // "A timer to turn off the lamp" is a rule, and "he set a timer" or "no timer" starts nothing.
    let is_sentence = is_among(first, COMMAND_VERBS)
        || is_among(first, "delete clear end kill extend what whats how is why when do does sleep")
        || has("timer to from off on by i you")
        || (is_leading && has("the a an my your that this no he she they we snooze check"));
    let is_name = heard.says("called named") || !(is_length || is_sentence);
    (is_name && name.len() <= 5).then(|| Some(part.written(start..words.len())))
}

fn start(heard: &Heard) -> Meaning {
    // "My 5 minute timer" only mentions one.
    if heard.sentence.text().starts_with("my ") {
        return None;
    }
    act(Action::Timer(TimerAction::Start { seconds: length(heard)?, name: name(heard)? }))
}

/// "Another one" is a timer after a turn about one.
fn start_another(heard: &Heard) -> Meaning {
    matches!(heard.context.last, [.., Action::Timer(_)]).then(|| start(heard))?
}

/// Two lengths may share one unit: "for five and ten minutes".
fn start_two(heard: &Heard) -> Meaning {
    let lengths = [heard.get("length") + &heard.get("count"), heard.get("second")];
    let (_, unit) = lengths.iter().find_map(|length| length.split_once(' '))?;
    let start = |length: &String| {
        let seconds = duration(length).or_else(|| duration(&format!("{length} {unit}")))?;
        Some(Action::Timer(TimerAction::Start { seconds, name: None }))
    };
    lengths.iter().map(start).collect::<Option<_>>().map(Understanding::Actions)
}

/// "1:30:00" is a length, but "5:30" may be minutes, hours or a time of day.
fn start_by_stopwatch(heard: &Heard) -> Meaning {
    let name = heard.get("length").contains(':').then(|| name(heard))??;
    start(heard).or_else(|| how_long(name))
}

fn ask_unit(heard: &Heard) -> Meaning {
    let (count, name) = (heard.get("count"), name(heard)?);
    let choice = |unit: &str| {
        let start = TimerAction::Start {
            seconds: duration(&format!("{count} {unit}"))?,
            name: name.clone(),
        };
        Some(Choice { names: vec![format!("{count} {unit}")], actions: vec![Action::Timer(start)] })
    };
    let choices = ["seconds", "minutes", "hours"].into_iter().map(choice).collect::<Option<_>>()?;
    question(format!("{count} seconds, minutes or hours?"), choices)
}

fn ask_length(heard: &Heard) -> Meaning {
    let is_paused = heard.context.timers.iter().any(|timer| timer.status == TimerStatus::Paused);
    if is_paused && heard.sentence.text() == "start the timer " {
        return act(Action::Timer(TimerAction::Resume(
            heard.context.timers.iter().map(|t| t.id).collect(),
        )));
    }
    how_long(name(heard)?)
}

fn how_long(name: Option<String>) -> Meaning {
    let after = name.map(|name| format!("called {name}")).unwrap_or_default();
    ask(Topic::Timers, "For how long?", "set a timer for", &after)
}

fn adjust(heard: &Heard, sign: i64) -> Meaning {
    let seconds = sign * i64::try_from(length(heard)?).ok()?;
    work(heard, |timers| TimerAction::Adjust { timers, seconds })
}

/// Makes a timer's time left the length that was heard, or else its first length.
fn reset(heard: &Heard) -> Meaning {
    work(heard, |timers| {
        let timer = heard.context.timers.iter().find(|timer| timers.first() == Some(&timer.id));
        let gap = |timer: &Timer| {
            length(heard).unwrap_or(timer.length).checked_signed_diff(timer.seconds)
        };
        TimerAction::Adjust {
            seconds: timer.and_then(gap).unwrap_or_default(),
            timers: timers.into_iter().take(1).collect(),
        }
    })
}

/// Applies `action` to the timers that the `which` slot names, or asks which.
fn work(heard: &Heard, action: impl Fn(TimerRef) -> TimerAction) -> Meaning {
    let (which, context) = (heard.get("which"), heard.context);
    let sort = action(Vec::new());
    let is_status = matches!(sort, TimerAction::Status(_));
    let says_timer = has_any(&which, "timer timers countdown countdowns");
    let follows_timer = matches!(context.last, [.., Action::Timer(_)]);
    let clue = without(&which, AROUND_NAME);
    let mut timers = matching(&clue, context);
    if !says_timer {
        // Without the word, only a timer's own name or the turn before makes it about timers.
        let is_meant = match (which.as_str(), &sort) {
            ("", TimerAction::Status(_)) => heard.says("left remaining longer") || follows_timer,
            ("", TimerAction::Resume(_)) => {
                matches!(context.last, [.., Action::Timer(TimerAction::Pause(_))])
            }
            ("", TimerAction::Pause(_)) => {
                follows_timer
                    && context.house.devices().all(|device| device.state.playing != Some(true))
            }
            ("", _) => {
                !context.timers.is_empty()
                    && (!heard.says("take cut knock") || heard.says("off away"))
            }
            ("it" | "that", TimerAction::Adjust { .. } | TimerAction::Status(_)) => {
                follows_timer || heard.has("length") || heard.says("left")
            }
            ("it" | "that", _) => follows_timer && !heard.says("stop silence off"),
            _ if has_any(&which, "alarm alarms") => is_ringing(context),
            _ => !clue.is_empty() && !named(&clue, context.timers).is_empty(),
        };
        if !is_meant {
            return None;
        }
    } else if timers.is_empty()
        && (clue.split(' ').count() > 4 || has_any(&clue, "should to you can how"))
    {
        return None;
    }
    let is_every = has_any(&which, "all every both timers countdowns");
    let suited = match sort {
        TimerAction::Cancel(_) => TimerStatus::Ringing,
        TimerAction::Resume(_) => TimerStatus::Paused,
        _ => TimerStatus::Running,
    };
    if !is_every && !is_status && timers.iter().any(|timer| timer.status == suited) {
        timers.retain(|timer| timer.status == suited);
        if suited == TimerStatus::Ringing && !says_timer {
            return act(Action::Own(OwnAction::Stop));
        }
    }
    let are_ringing = timers.iter().all(|timer| timer.status == TimerStatus::Ringing);
    if timers.len() < 2 || is_every || is_status || are_ringing {
        return act(Action::Timer(action(timers.iter().map(|timer| timer.id).collect())));
    }
    let choice = |timer: &&Timer| {
        let names =
            timer.name.iter().cloned().chain([spoken(timer.length)]).chain(timer.room.clone());
        Choice { names: names.collect(), actions: vec![Action::Timer(action(vec![timer.id]))] }
    };
    let choices: Vec<Choice> = timers.iter().map(choice).collect();
    let labels: Vec<&str> = choices.iter().map(|choice| choice.names[0].as_str()).collect();
    question(format!("Which timer: {}?", listed(&labels, "or")), choices)
}

/// The timers that `clue` fits, by name, length, room or order.
fn matching<'a>(clue: &str, context: &Context<'a>) -> Vec<&'a Timer> {
    let all = context.timers;
    if let Some(spared) = ["except ", "but "].iter().find_map(|word| clue.strip_prefix(word)) {
        let spared = matching(spared.strip_suffix(" 1").unwrap_or(spared), context);
        return all.iter().filter(|timer| !spared.is_empty() && !spared.contains(timer)).collect();
    }
    let by_name = named(clue, all);
    if clue.is_empty() || !by_name.is_empty() {
        return if clue.is_empty() { all.iter().collect() } else { by_name };
    }
    let words: Vec<&str> = clue.split(' ').collect();
    // Articles are gone from the clue, so "half an hour" reads "half hour".
    let length = leading_duration(&words).or(match words[..] {
        ["hour", "and", "half", ..] => Some((5400, 3)),
        ["hour", ..] => Some((3600, 1)),
        _ => None,
    });
    if let Some((seconds, count)) = length {
        let rest = matching(&words[count..].join(" "), context);
        return rest.into_iter().filter(|timer| timer.length == seconds).collect();
    }
    let place =
        mentions(clue, context.house).names.into_iter().find(|m| m.words.len() == words.len());
    let is_in = |timer: &&Timer, room: &str| timer.room.as_deref() == Some(room);
    match (clue, place.map(|mention| mention.named)) {
        (_, Some(Named::Rooms(rooms))) => {
            all.iter().filter(|t| rooms.iter().any(|r| is_in(t, r))).collect()
        }
        (_, Some(Named::Here)) => {
            all.iter().filter(|t| t.room.as_deref() == context.room).collect()
        }
        (_, Some(Named::House)) => all.iter().collect(),
        ("first" | "oldest", _) => all.first().into_iter().collect(),
        ("second", _) => all.get(1).into_iter().collect(),
        ("last" | "latest" | "newest", _) => all.last().into_iter().collect(),
        ("paused", _) => all.iter().filter(|timer| timer.status == TimerStatus::Paused).collect(),
        _ => Vec::new(),
    }
}

fn named<'a>(clue: &str, timers: &'a [Timer]) -> Vec<&'a Timer> {
    let names = timers.iter().map(|timer| timer.name.as_deref().unwrap_or_default());
    best_matches(clue, names).into_iter().map(|at| &timers[at]).collect()
}

/// A length as an answer would say it: "1 hour 30 minutes".
fn spoken(seconds: u64) -> String {
    let parts = [(seconds / 3600, "hour"), (seconds / 60 % 60, "minute"), (seconds % 60, "second")];
    let said = parts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, unit)| format!("{count} {unit}{}", if *count == 1 { "" } else { "s" }));
    said.collect::<Vec<_>>().join(" ")
}

fn question(text: String, choices: Vec<Choice>) -> Meaning {
    let wants = Wanted::Choice(choices);
    Some(Understanding::Question(Question { text, topic: Some(Topic::Timers), wants }))
}
