//! What a rule is to do: "turn on the fan for ten minutes, then tell me".

use std::ops::Range;

use niles_core::english::is_among;
use niles_core::names::leading_duration;
use niles_core::{Action, Amount, Change, Context, Playback, Step, Understanding, Wanted};

use super::errand::ASKING;
use super::{Reader, Trouble};

/// The most commands that one sentence is split into.
const MOST_JOINTS: usize = 4;
/// The most ways of cutting one sentence that a tier is asked about. They grow as a power of its
/// "and"s.
const MOST_TRIES: usize = 100;

impl Reader<'_> {
    /// The steps that the words in `span` ask for. "It" means what `last` was about.
    pub(super) fn steps(&self, span: Range<usize>, last: &[Action]) -> Result<Vec<Step>, Trouble> {
        self.joined(span, last, MOST_JOINTS)
    }

    /// The words in `span` as they were written, less a leading "to" or "that".
    pub(super) fn message(&self, span: Range<usize>) -> String {
        let lead = matches!(self.words[span.clone()], ["to" | "that" | "about" | "of", ..]);
        self.written(span.start + usize::from(lead)..span.end).to_owned()
    }

    fn joined(
        &self,
        span: Range<usize>,
        last: &[Action],
        joints: usize,
    ) -> Result<Vec<Step>, Trouble> {
        let is_joint =
            |word: &&&str| matches!(**word, "and" | "then" | "also" | "please" | "automatically");
        let span =
            span.start + self.words[span.clone()].iter().take_while(is_joint).count()..span.end;
        let doubts = self.doubts();
        let whole = self.single(span.clone(), last);
        if whole.is_ok() || joints == 0 {
            return whole;
        }
        for at in span.start + 1..span.end {
            if !matches!(self.words[at], "and" | "then") && !self.breaks_before(at) {
                continue;
            }
            self.forget_doubts_since(doubts);
            let Ok(mut steps) = self.single(span.start..at, last) else { continue };
            let acted: Vec<_> = steps.iter().filter_map(as_action).cloned().collect();
            let last = if acted.is_empty() { last } else { &acted };
            // "Set the lamp to 30 and the heating to 22" says its verb once.
            let rest = self.joined(at..span.end, last, joints - 1).or_else(|trouble| {
                let elided =
                    format!("{} {}", self.words[span.start], self.written(at + 1..span.end));
                self.command(&elided, last).map_err(|_| trouble)
            });
            if let Ok(rest) = rest {
                steps.extend(rest);
                return Ok(steps);
            }
        }
        whole
    }

    fn single(&self, span: Range<usize>, last: &[Action]) -> Result<Vec<Step>, Trouble> {
        let words = &self.words[span.clone()];
        if let Some(action) = self.announcement(span.clone()) {
            return Ok(vec![Step::Act(action)]);
        }
        if let ["in" | "after", rest @ ..] = words
            && let Some((seconds, count)) = leading_duration(rest)
            && count < rest.len()
        {
            let steps = self.for_a_while(span.start + 1 + count..span.end, last)?;
            return Ok([vec![Step::Wait(seconds)], steps].concat());
        }
        let lead = match words {
            ["wait", rest @ ..] => {
                let rest = rest.trim_prefix(&["for"]);
                let whole = leading_duration(rest).filter(|(_, count)| *count == rest.len());
                return whole.map(|(seconds, _)| vec![Step::Wait(seconds)]).ok_or(Trouble::Unclear);
            }
            ["remind" | "tell" | "warn" | "alert" | "notify", "me" | "us", ..] => 2,
            ["let", "me" | "us", "know", ..] => 3,
            // Its "let us" was taken for courtesy.
            ["know"] => 1,
            ["give", "me" | "us", "a", "heads", "up", ..] => 5,
            ["give" | "send", "me" | "us", "a" | "an", "shout" | "warning" | "alert", ..] => 4,
            ["say", _, ..] => 1,
            _ => return self.for_a_while(span, last),
        };
        // "Tell me the weather" and "tell me a joke" ask for an answer, not for those words.
        if let ["tell", _, first, ..] = words
            && !matches!(*first, "to" | "that")
        {
            let answer = self.command(self.written(span.clone()), last);
            if answer.is_ok() || is_among(first, ASKING) || is_among(first, "a an about") {
                return answer;
            }
        }
        Ok(vec![Step::Remind(self.message(span.start + lead..span.end))])
    }

    /// A command, and if it ends "for ten minutes", a wait and its opposite.
    fn for_a_while(&self, span: Range<usize>, last: &[Action]) -> Result<Vec<Step>, Trouble> {
        let plain = self.rephrased(span.clone(), last);
        let Some(at) = span.clone().rfind(|&at| self.words[at] == "for").filter(|_| plain.is_err())
        else {
            return plain;
        };
        let Some((seconds, count)) = leading_duration(&self.words[at + 1..span.end]) else {
            return plain;
        };
        if at + 1 + count != span.end {
            return plain;
        }
        let steps = self.rephrased(span.start..at, last)?;
        let back: Option<Vec<_>> = steps.iter().map(|step| opposite(as_action(step)?)).collect();
        let back = back.ok_or(Trouble::Unclear)?.into_iter().map(Step::Act);
        Ok(steps.iter().cloned().chain([Step::Wait(seconds)]).chain(back).collect())
    }

    /// A command, also as it is put of the future: "make the lamp come on", "it should close".
    fn rephrased(&self, span: Range<usize>, last: &[Action]) -> Result<Vec<Step>, Trouble> {
        let words = &self.words[span.clone()];
        let lead = match words {
            ["make" | "have" | "schedule" | "get" | "set" | "program", ..] => 1,
            ["i", "want" | "need", ..] | ["id", "like", ..] => 2,
            _ => 0,
        };
        let plain = self.command(self.written(span.clone()), last);
        let (subject, verb) = match &words[lead.min(words.len())..] {
            _ if plain.is_ok() => return plain,
            [subject @ .., "come" | "go" | "turn" | "switch" | "be", way @ ("on" | "off")] => {
                (subject, format!("turn {way}"))
            }
            [subject @ .., verb @ ("open" | "close" | "start" | "stop" | "lock" | "run")] => {
                (subject, (*verb).to_owned())
            }
            _ => return plain,
        };
        let (subject, is_marked) = match subject {
            [subject @ .., "to" | "should"] => (subject, true),
            subject => (subject, lead > 0),
        };
        if !is_marked {
            return plain;
        }
        self.command(&format!("{verb} {}", subject.join(" ")), last).or(plain)
    }

    /// The steps for what a tier makes of `text`.
    fn command(&self, text: &str, last: &[Action]) -> Result<Vec<Step>, Trouble> {
        if self.effort.replace(self.effort.get() + 1) >= MOST_TRIES {
            return Err(Trouble::Unclear);
        }
        let actions = match (self.understand)(text, &Context { last, ..*self.context }) {
            None => return Err(Trouble::Unclear),
            Some(Understanding::Actions(actions)) => actions,
            Some(Understanding::Decline { reply, .. }) => return Err(Trouble::Declined(reply)),
            Some(Understanding::Question(question)) => match question.wants {
                Wanted::Yes(actions) => {
                    self.choose(question.text, vec![Vec::new()])?;
                    actions
                }
                Wanted::Choice(mut choices) => {
                    let names = choices.iter().map(|choice| choice.names.clone()).collect();
                    choices.swap_remove(self.choose(question.text, names)?).actions
                }
                Wanted::Blank { .. } => return Err(Trouble::Vague(question.text)),
            },
        };
        let is_chatter =
            |action: &Action| matches!(action, Action::Own(_) | Action::Voice(_) | Action::Tell(_));
        if actions.iter().all(is_chatter) {
            return Err(Trouble::Unclear);
        }
        Ok(actions.into_iter().map(Step::Act).collect())
    }
}

pub fn as_action(step: &Step) -> Option<&Action> {
    match step {
        Step::Act(action) => Some(action),
        _ => None,
    }
}

/// What ends `action` after a while.
pub fn opposite(action: &Action) -> Option<Action> {
    let Action::Control { target, change } = action else { return None };
    let change = match change {
        Change::Power(on) => Change::Power(!on),
        Change::Mute(muted) => Change::Mute(!muted),
        Change::Lock(false) => Change::Lock(true),
        Change::Position(Amount::To(0)) => Change::Position(Amount::To(100)),
        Change::Position(Amount::To(_)) => Change::Position(Amount::To(0)),
        Change::Playback(Playback::Pause) => Change::Playback(Playback::Resume),
        Change::Playback(Playback::Resume) | Change::Play(_) => Change::Playback(Playback::Pause),
        Change::Vacuum(niles_core::Activity::Cleaning) | Change::Clean(_) => Change::Power(false),
        _ => return None,
    };
    Some(Action::Control { target: target.clone(), change })
}
