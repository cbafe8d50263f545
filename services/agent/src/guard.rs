//! Code's decision on a change that a larger model proposes.

use niles_core::names::{Hedge, Named, default_scope, hedge, mentions, normalise};
use niles_core::{Action, Context, Device, Kind, RuleAction, SceneAction, TimerAction, Topic};
use niles_local::{is_question, opens_entrance};

/// The words of a target that name nothing.
const GLUE: &str = "the a my our in on of and";

/// What may be done with a proposal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Ruling {
    Allow,
    /// Ask first.
    Confirm,
    /// Tell the model this.
    Refuse(&'static str),
}

/// What a proposal has to rest on.
pub(crate) struct Grounds<'a> {
    /// The request.
    pub request: &'a str,
    /// The request, with the question that it answers and any skill that it names.
    pub said: &'a str,
    /// The topics of `said`.
    pub topics: &'a [Topic],
    /// Whether it may well be a question, though it does not open as one.
    pub may_ask: bool,
    /// Whether the model has read text from outside the house, which may have steered it.
    pub is_tainted: bool,
}

impl Grounds<'_> {
    /// The ruling on `actions`, whose devices the model called `target`.
    pub fn rule(&self, actions: &[Action], target: &str, context: &Context) -> Ruling {
        let changes = actions.iter().filter(|action| !action.only_reads());
        changes.map(|action| self.rule_on(action, target, context)).max().unwrap_or(Ruling::Allow)
    }

    /// Whether every telling word of `target` was said.
    pub fn has_said(&self, target: &str) -> bool {
        let (said, target) = (normalise(self.said), normalise(target));
        let singular = |word: &str| word.trim_suffix('s').to_owned();
        let said: Vec<_> = said.split(' ').map(singular).collect();
        let is_telling = |word: &&str| !GLUE.split(' ').any(|glue| glue == *word);
        let mut words = target.split_whitespace().filter(is_telling).peekable();
        words.peek().is_some() && words.all(|word| said.contains(&singular(word)))
    }

    /// Whether the request or the last turn was about such things as `action` works.
    fn is_about(&self, action: &Action, target: &str, context: &Context) -> bool {
        let topic = action.topic(context.house);
        self.topics.iter().any(|&spoken| Some(spoken) == topic)
            || self.has_said(target)
            || context.last.iter().any(|last| last.topic(context.house) == topic)
    }

    /// Whether `count` was said as minutes, and not as seconds.
    fn has_said_minutes(&self, count: u64, context: &Context) -> bool {
        let said = mentions(self.request, context.house).durations;
        said.contains(&count.saturating_mul(60)) && !said.contains(&count)
    }

    fn rule_on(&self, action: &Action, target: &str, context: &Context) -> Ruling {
        let is_asked = is_question(self.request);
        if is_asked && !is_compound(self.request) {
            return Ruling::Refuse("That was a question, so nothing may change. Answer it.");
        }
        let is_doubtful = is_asked || self.is_tainted;
        let needs_yes = match action {
            Action::Control { target: selection, change } => {
                let is_item = niles_core::names::kinds_for(change) == [Kind::List];
                let hedge = hedge(self.request, context.house).filter(|_| !is_item);
                if hedge == Some(Hedge::Conditional) {
                    return Ruling::Refuse("That is not for now. Use make_rule.");
                }
                let mut devices =
                    selection.devices.iter().filter_map(|id| context.house.device(id));
                let is_grounded = self.has_said(target) || {
                    let reach = Reach::of(self, context);
                    devices.all(|device| reach.covers(device, context))
                };
                let opens = opens_entrance(std::slice::from_ref(action), context);
                hedge.is_some() || !is_grounded || opens || self.may_ask
            }
            // Reminders and alarms work no device, and the reply reads them back.
            Action::Rule(RuleAction::Create(rule)) => rule.actions().next().is_some(),
            Action::Memory(_) if !self.topics.contains(&Topic::Memory) => {
                return Ruling::Refuse("Nobody asked for a note or skill to be changed.");
            }
            Action::Timer(TimerAction::Start { seconds, .. })
                if self.has_said_minutes(*seconds, context) =>
            {
                return Ruling::Refuse("The speaker said minutes. Multiply by 60.");
            }
            Action::Timer(TimerAction::Start { .. }) | Action::Scene(SceneAction::Save { .. })
                if !is_doubtful =>
            {
                false
            }
            Action::Timer(_) | Action::Scene(_) | Action::Rule(_)
                if !is_doubtful && !self.is_about(action, target, context) =>
            {
                return Ruling::Refuse("Nobody spoke of that. Ask what is meant.");
            }
            _ if is_doubtful => {
                return Ruling::Refuse("That must be asked for by itself. Say so.");
            }
            _ => false,
        };
        if needs_yes || is_doubtful { Ruling::Confirm } else { Ruling::Allow }
    }
}

/// Whether `text`, courtesy and all, has a question in it that is no polite order.
pub(crate) fn has_question(text: &str) -> bool {
    let is_polite = |word: &str| matches!(word, "you" | "we" | "please" | "about" | "possible");
    let has_mark = text.contains('?') && !normalise(text).split(' ').any(is_polite);
    has_mark || text.split([',', '.', ';', '!']).any(is_question)
}

/// Whether `text` may ask for more than one thing.
pub(crate) fn is_compound(text: &str) -> bool {
    let inner = text.trim_end_matches(|c: char| !c.is_alphanumeric());
    let joins = |word: &str| matches!(word, "and" | "then" | "also" | "plus");
    [". ", "? ", "! ", "; "].iter().any(|stop| inner.contains(stop))
        || normalise(text).split(' ').any(joins)
}

/// The devices that a request can be about, whatever a model calls them.
struct Reach<'a> {
    names: Vec<Named>,
    kinds: Vec<Kind>,
    topics: &'a [Topic],
}

impl<'a> Reach<'a> {
    fn of(grounds: &Grounds<'a>, context: &Context) -> Self {
        let mentioned = mentions(grounds.said, context.house);
        let names = mentioned.names.into_iter().map(|mention| mention.named).collect();
        Self { names, kinds: mentioned.kinds, topics: grounds.topics }
    }

    fn covers(&self, device: &Device, context: &Context) -> bool {
        let is_named =
            |named: &Named| matches!(named, Named::Devices(ids) if ids.contains(&device.id));
        if self.names.iter().any(is_named) {
            return true;
        }
        let is_of_topic = self.topics.contains(&Topic::of_kind(device.kind));
        // "Make it cosy" may mean the lights, but never a plug, valve, lock or script.
        let is_ambient = matches!(
            device.kind,
            Kind::Light | Kind::Fan | Kind::Media | Kind::Climate | Kind::Cover
        );
        let room = device.room.as_deref();
        let floor = room.and_then(|room| context.house.room(room)?.floor.as_ref());
        let is_here = room.is_some() && room == context.room;
        let holds_it = |named: &Named| match named {
            Named::Devices(_) => false,
            Named::Rooms(rooms) => rooms.iter().any(|name| Some(name.as_str()) == room),
            Named::Floor(name) => Some(name) == floor,
            Named::Here => is_here,
            Named::House => self.kinds.contains(&device.kind),
        };
        let is_usual = || {
            let usual = default_scope(device.kind, context).found();
            usual.is_some_and(|usual| usual.devices.contains(&device.id))
        };
        let was_last = context.last.iter().any(|action| match action {
            Action::Control { target, .. } | Action::Inspect { target, .. } => {
                target.devices.contains(&device.id)
            }
            _ => false,
        });
        if self.names.is_empty() {
            was_last || (is_ambient && is_here) || (is_of_topic && is_usual())
        } else {
            is_ambient && self.names.iter().any(holds_it)
        }
    }
}
