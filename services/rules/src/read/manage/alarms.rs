//! What is said to an alarm: "snooze", "skip tomorrow", "make it half past seven".

use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use niles_core::english::is_among;
use niles_core::names::{leading_duration, normalise};
use niles_core::{
    Context, Day, Rule, RuleAction, SavedRule, TimeOfDay, TimerStatus, Trigger, Understanding,
};

use super::{Shelf, Sort, act, decline, is_filler};
use crate::Fault;
use crate::read::when::{NIGHT_ENDS, Purpose, When, weekday};

const SNOOZE_SECONDS: u64 = 9 * 60;

impl Shelf<'_> {
    /// "Snooze for five minutes", or while an alarm rings, "five more minutes".
    pub(super) fn snooze(&self, words: &[&str], context: &Context) -> Option<Understanding> {
        let is_timer = context.timers.iter().any(|timer| timer.status == TimerStatus::Ringing);
        let rest = match words {
            ["snooze", rest @ ..] => rest,
            _ if self.is_ringing && !is_timer => words,
            _ => return None,
        };
        let lead = rest.iter().take_while(|w| is_among(w, "the my alarm it for give me")).count();
        let seconds = match &rest[lead..] {
            [] if words[0] == "snooze" => SNOOZE_SECONDS,
            rest => {
                let rest = rest.trim_prefix(&["another"]);
                let rest = rest.trim_suffix(&["more"]);
                leading_duration(rest).filter(|(_, count)| *count == rest.len())?.0
            }
        };
        Some(act(RuleAction::Snooze(seconds)))
    }

    /// "Skip tomorrow", "no alarm on Friday", "don't wake me tomorrow", "skip my next alarm".
    pub(super) fn skip(
        &self,
        whole: &str,
        words: &[&str],
        context: &Context,
    ) -> Option<Understanding> {
        let rest = match words {
            ["skip", rest @ ..] | ["no", "alarm", rest @ ..] => rest,
            ["dont", "wake", "me" | "us", rest @ ..] => rest.trim_prefix(&["up"]),
            // Its "no" was taken for courtesy.
            ["alarm", rest @ ..] if normalise(whole).contains("no alarm") => rest,
            _ => return None,
        };
        let alarms = || self.rules.iter().filter(|saved| !saved.paused && saved.rule.is_alarm());
        let said: Vec<_> = rest.iter().filter(|w| !is_filler(w) && **w != "morning").collect();
        let date = match said[..] {
            [word] => Some(day(word, context)?),
            [] if words[0] == "skip" && words.ends_with(&["alarm"]) => {
                let next = alarms().filter_map(|saved| self.almanac.next_run(saved)).min();
                next.map(|at| self.almanac.date(at))
            }
            _ => return None,
        };
        let Some(date) = date else { return Some(decline("You have no alarms.")) };
        let due = alarms().filter(|saved| self.is_due_on(saved, date, context));
        let ids: Vec<_> = due.map(|saved| saved.id).collect();
        Some(if ids.is_empty() {
            decline("No alarm is set for that day.")
        } else {
            act(RuleAction::Skip(ids, date))
        })
    }

    /// "Change my alarm to 7:30", and after setting an alarm or reminder, "make it six".
    pub(super) fn retime(&self, words: &[&str], context: &Context) -> Option<Understanding> {
        let (mut found, rest): (Vec<_>, _) = match words.trim_prefix(&["no"]) {
            ["change" | "move" | "make", "it" | "that", rest @ ..] => {
                (vec![self.last_named(context)?], rest)
            }
            ["change" | "move", "my" | "the" | "our", sort, rest @ ..] => {
                let sort = Sort::named(sort).filter(|sort| *sort != Sort::Rule)?;
                (self.rules.iter().filter(|saved| sort.covers(saved)).collect(), rest)
            }
            _ => return None,
        };
        found.retain(|saved| !saved.paused && (saved.rule.is_alarm() || saved.rule.is_reminder()));
        let rest = rest.trim_prefix(&["to"]);
        let mut when = When::new(context.now.date());
        if when.take_all(rest) < rest.len() || !when.has_moment() || when.delay.is_some() {
            return None;
        }
        let moved = |saved: &SavedRule| {
            let mut when = when.clone();
            let [old @ (Trigger::Once(_) | Trigger::Daily { .. } | Trigger::After { .. })] =
                &saved.rule.triggers[..]
            else {
                return None;
            };
            when.fill_from(old, self.almanac);
            let trigger = when.trigger(Purpose::Other, self.almanac, context.now).ok()?;
            let rule = Rule { triggers: vec![trigger], ..saved.rule.clone() };
            Some(RuleAction::Replace(saved.id, rule))
        };
        Some(match found[..] {
            [] if words.contains(&"alarm") => decline("You have no alarm that is on."),
            [] => return None,
            [saved] => moved(saved).map_or_else(|| decline(Fault::ImpossibleTime.to_string()), act),
            _ => self.ask_which(&found, context, moved),
        })
    }

    /// The alarm that will ring again when its snooze is over.
    pub(super) fn snoozed(&self) -> Option<&Arc<SavedRule>> {
        self.rules.iter().rfind(|saved| {
            saved.rule.is_alarm() && matches!(saved.rule.triggers[..], [Trigger::After { .. }])
        })
    }

    /// Whether `saved` is still to run by the clock on `date`.
    pub(super) fn is_due_on(&self, saved: &SavedRule, date: Date, context: &Context) -> bool {
        let midnight = self.almanac.moment(TimeOfDay::MIDNIGHT, date);
        let from = midnight.map(|at| (at - Duration::from_secs(1)).max(context.now.timestamp()));
        let due = from.and_then(|from| self.almanac.due_after(saved, from));
        due.or_else(|| self.almanac.next_run(saved)).is_some_and(|at| self.almanac.date(at) == date)
    }
}

/// The date that `word` names. A weekday is the next one, not today.
pub fn day(word: &str, context: &Context) -> Option<Date> {
    let today = context.now.date();
    let ahead = if context.now.hour() < NIGHT_ENDS { today } else { today.tomorrow().ok()? };
    match word {
        "today" | "todays" | "tonight" => Some(today),
        "tomorrow" | "tomorrows" => Some(ahead),
        _ => Day::Weekday(weekday(word)?).date(ahead),
    }
}
