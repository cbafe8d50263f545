//! Calls that only tell something.

use niles_core::names::{resolve, survey};
use niles_core::{
    Action, Attribute, ClockQuery, Condition, Context, Day, Inquiry, Kind, OwnAction, SceneAction,
    Understanding, VoiceAction, WeatherAspect, WeatherQuery,
};
use niles_intent::{Router, days};

use crate::call::Call;
use crate::said::Said;
use crate::tools::Tool;

/// Words that ask how a device was, to which its present state is no answer.
const PAST: &str = "yesterday|last night|last week|ago|when did|when was|how long has|how long was";

/// What a reading `call` about the devices `it` comes to.
pub(crate) fn inquiry(
    call: &Call,
    it: &str,
    said: &Said,
    router: &Router,
    context: &Context,
) -> Option<Understanding> {
    let day = || days(&said.words.join(" ")).into_iter().next();
    let ask = |sentence: &str| router.understand(sentence, context);
    let action = match (call.label.spec.tool, call.label.verb) {
        (Tool::Weather, verb) => Action::Weather(WeatherQuery { day: day(), aspect: aspect(verb) }),
        (Tool::Clock, "time") if !said.mentions.durations.is_empty() => return None,
        (Tool::Clock, "time") => {
            Action::Clock(call.text.clone().map_or(ClockQuery::Time, ClockQuery::TimeIn))
        }
        (Tool::Clock, "date") => {
            let ahead = said.mentions.durations.first().map(|seconds| seconds / 86_400);
            let ahead = ahead.and_then(|days| days.try_into().ok()).map(Day::Offset);
            // "Is it Friday?" is about today.
            let named = day().filter(|day| said.has("date") || matches!(day, Day::Offset(_)));
            Action::Clock(ClockQuery::Date(ahead.or(named).unwrap_or(Day::Offset(0))))
        }
        (Tool::Clock, _) => Action::Clock(ClockQuery::Year),
        (Tool::Voice, _) => Action::Voice(VoiceAction::Identify),
        (Tool::Scene, _) => Action::Scene(SceneAction::List),
        (Tool::Own, "repeat") => Action::Own(OwnAction::Repeat),
        (Tool::Own, "heard") => Action::Own(OwnAction::Heard),
        (Tool::Own, "hello") => Action::Own(OwnAction::Greet),
        (Tool::Own, "thanks") => Action::Own(OwnAction::Thank),
        (Tool::Own, _) => Action::Own(OwnAction::Help),
        (Tool::Timer, _) => {
            let name = call.text.as_deref().unwrap_or_default();
            return ask(&format!("how long is left on the {name} timer"));
        }
        _ if said.has(PAST) => {
            let reply = "I only know how things are now.".to_owned();
            return Some(Understanding::Decline {
                topic: call.label.spec.topics.first().copied(),
                reply,
            });
        }
        (Tool::Heat, "check") => {
            let place = it.find(" in ").map_or(" inside", |at| &it[at..]);
            return ask(&format!("what is the temperature{place}"));
        }
        _ => return inspect(call, it, said, context),
    };
    Some(Understanding::Actions(vec![action]))
}

fn aspect(verb: &str) -> WeatherAspect {
    match verb {
        "rain" => WeatherAspect::Rain,
        "snow" => WeatherAspect::Snow,
        "wind" => WeatherAspect::Wind,
        "temp" => WeatherAspect::Temperature,
        _ => WeatherAspect::Summary,
    }
}

fn inspect(call: &Call, it: &str, said: &Said, context: &Context) -> Option<Understanding> {
    let spec = call.label.spec;
    let inquiry = match (attribute(spec.tool, said), condition(spec.tool, said)) {
        (Some(attribute), _) => Inquiry::Value(attribute),
        (None, None) => Inquiry::Status,
        (None, Some(condition)) if said.has("how many") => Inquiry::Count(condition),
        (None, Some(condition)) if said.has("which|what") => Inquiry::Which(condition),
        (None, Some(condition)) if said.has("any|anything|is there|leave|left") => {
            Inquiry::Any(condition)
        }
        (None, Some(condition)) => Inquiry::All(condition),
    };
    let kinds: &[Kind] = match spec.tool {
        Tool::Door if said.has("lock|locked|unlocked|secure") => &[Kind::Lock],
        Tool::Door if said.has("open|close|closed|shut") => {
            &[Kind::Cover, Kind::Sensor, Kind::Lock]
        }
        _ => spec.kinds,
    };
    let find = if said.has("which|any|how many") { survey } else { resolve };
    let topic = spec.topics.first().copied();
    find(it, kinds, context).understand(topic, |target| {
        Some(Action::Inspect { target: target.clone(), inquiry: inquiry.clone() })
    })
}

fn attribute(tool: Tool, said: &Said) -> Option<Attribute> {
    Some(match tool {
        Tool::Lights if said.has("bright|brightness|level|dimmed") => Attribute::Brightness,
        Tool::Lights if said.has("color|colour") => Attribute::Color,
        Tool::Fan if said.has("fast|speed") => Attribute::Speed,
        Tool::Blinds if said.has("how far|how much|position") => Attribute::Position,
        Tool::Heat if said.has("set|temperature|high|aiming") => Attribute::Target,
        Tool::Volume if !said.has("mute|muted") => Attribute::Volume,
        Tool::Music if !said.has("tv on|tv off|still on|paused|leave") => Attribute::Content,
        _ => return None,
    })
}

fn condition(tool: Tool, said: &Said) -> Option<Condition> {
    let conditions = match tool {
        Tool::List | Tool::Sensor | Tool::Vacuum => return None,
        Tool::Volume => return Some(Condition::Muted),
        _ if said.has("or|status|state|check on") => return None,
        Tool::Blinds | Tool::Door | Tool::Valve => vec![
            ("unlocked", Condition::Unlocked),
            ("lock|locked|secure", Condition::Locked),
            ("open|up|running", Condition::Open),
            ("close|closed|shut|down|drawn", Condition::Closed),
        ],
        _ => vec![
            ("paused", Condition::Paused),
            ("off|out", Condition::Off),
            ("on|lit|running|going|burning", Condition::On),
        ],
    };
    conditions.into_iter().find(|(words, _)| said.has(words)).map(|(_, condition)| condition)
}
