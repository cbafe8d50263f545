//! The words for a day, and for the days on which something repeats.

use jiff::Span;
use jiff::civil::Date;
use niles_core::english::WEEKDAYS;

use super::{Day, Part, When};

impl When {
    /// "Every day", "on weekday mornings", "Friday nights".
    pub(super) fn take_days(&mut self, words: &[&str]) -> Option<usize> {
        let is_lead =
            |word: &&&str| matches!(**word, "on" | "every" | "each" | "at" | "the" | "a" | "from");
        let lead = words.iter().take(2).take_while(is_lead).count();
        let is_every = words[..lead].iter().any(|word| matches!(*word, "every" | "each"));
        let is_plural = |word: &&str| {
            word.ends_with('s') && (weekday(word).is_some() || Part::named(word).is_some())
        };
        let (days, count) = match words[lead..] {
            ["daily" | "everyday", ..] => (Vec::new(), 1),
            ["day", ..] if is_every => (Vec::new(), 1),
            ["nightly", ..] => (Vec::new(), self.set_part(Part::Night, 1)?),
            ["weeknight" | "weeknights", ..] => {
                (vec![1, 2, 3, 4, 5], self.set_part(Part::Night, 1)?)
            }
            ["week", "on", ref rest @ ..] if is_every => {
                day_set(rest).map(|(days, count)| (days, 2 + count))?
            }
            [part, ..] if Part::named(part).is_some() && (is_every || part.ends_with('s')) => {
                (self.days.clone().unwrap_or_default(), self.set_part(Part::named(part)?, 1)?)
            }
            ref rest => day_set(rest).filter(|(days, _)| {
                is_every || days.len() > 1 || rest.iter().take(2).any(is_plural)
            })?,
        };
        self.days = Some(days);
        let count = lead + count + self.take_part(&words[lead + count..]);
        Some(match words[count..] {
            ["but", ref rest @ ..] => count + self.leave_out(rest).map_or(0, |length| 1 + length),
            _ => count,
        })
    }

    /// "Except on Sundays", "not at weekends".
    pub(super) fn take_exception(&mut self, words: &[&str]) -> Option<usize> {
        let lead = match words {
            ["apart", "from", ..] | ["other", "than", ..] | ["except", "for", ..] => 2,
            ["except" | "not", ..] => 1,
            _ => return None,
        };
        let is_lead = |word: &&&str| matches!(**word, "on" | "at" | "the");
        let lead = lead + words[lead..].iter().take_while(is_lead).count();
        Some(lead + self.leave_out(&words[lead..])?)
    }

    fn leave_out(&mut self, words: &[&str]) -> Option<usize> {
        let (out, count) = day_set(words)?;
        let all = self.days.clone().filter(|days| !days.is_empty());
        let mut days = all.unwrap_or_else(|| (1..=7).collect());
        days.retain(|day| !out.contains(day));
        self.days = Some(Some(days).filter(|days| !days.is_empty())?);
        Some(count)
    }

    pub(super) fn take_date(&mut self, words: &[&str]) -> Option<usize> {
        let lead =
            words.iter().take(2).take_while(|w| matches!(**w, "on" | "next" | "the")).count();
        let (date, count) = match words[lead..] {
            ["today", ..] => (Day::In(0), 1),
            ["tonight", ..] => (Day::In(0), self.set_part(Part::Night, 1)?),
            ["tomorrow", ..] => (Day::In(1), 1),
            ["day", "after", "tomorrow", ..] => (Day::In(2), 3),
            ["this", part, ..] if Part::named(part).is_some() => (Day::In(0), 1),
            ["this", day, ..] => (Day::Weekday(weekday(day)?), 2),
            ["in" | "during", "the", "day" | "daytime", ..] => {
                return self.set_part(Part::Daylight, 3);
            }
            ["in" | "during", "the", part, ..] => return self.set_part(Part::named(part)?, 3),
            ["in", "a", "week", ..] => (Day::In(7), 3),
            ["in", count, "week" | "weeks", ..] => {
                (Day::In(7 * i64::from(count.parse::<u8>().ok()?)), 3)
            }
            ["at", "night", ..] => return self.set_part(Part::Night, 2),
            [day, ..] if weekday(day).is_some() => (Day::Weekday(weekday(day)?), 1),
            ref rest => {
                let (date, count) = niles_reckoning::leading_date(rest, self.today)
                    .or_else(|| Some((day_of_month(&words[..lead], rest, self.today)?, 1)))?;
                (Day::On(date), count)
            }
        };
        let count = lead + count;
        self.date.replace(date).is_none().then(|| count + self.take_part(&words[count..]))
    }

    /// Takes the "morning" of "tomorrow morning".
    fn take_part(&mut self, words: &[&str]) -> usize {
        let part = words.first().and_then(|word| Part::named(word));
        // "Every day night light on" names a lamp.
        let is_lamp = matches!(words.get(1), Some(&("light" | "lights" | "lamp")));
        part.filter(|_| !is_lamp).and_then(|part| self.set_part(part, 1)).unwrap_or(0)
    }
}

impl Part {
    fn named(word: &str) -> Option<Self> {
        Some(match word.trim_end_matches('s') {
            "morning" => Self::Morning,
            "afternoon" => Self::Afternoon,
            "evening" => Self::Evening,
            "night" => Self::Night,
            _ => return None,
        })
    }
}

/// The next 15th, for "on the 15th", but not for "on the 15th floor".
fn day_of_month(lead: &[&str], words: &[&str], today: Date) -> Option<Date> {
    let (["on", "the"], [word] | [word, "at" | "to" | "that" | "about", ..]) = (lead, words) else {
        return None;
    };
    let digits = ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending))?;
    let day: i8 = digits.parse().ok()?;
    today.series(Span::new().days(1)).take(62).find(|date| date.day() == day)
}

/// "Weekdays", "weekends", or days by name.
fn day_set(words: &[&str]) -> Option<(Vec<u8>, usize)> {
    let count = match words {
        ["weekday" | "weekdays" | "workday" | "workdays", ..] => 1,
        ["week" | "work" | "working" | "school", "day" | "days", ..] => 2,
        ["during", "the", "week", ..] => 3,
        ["weekend" | "weekends", ..] => return Some((vec![6, 7], 1)),
        _ => return weekdays(words),
    };
    Some((vec![1, 2, 3, 4, 5], count))
}

/// "Mondays and Thursdays", "Monday to Friday".
fn weekdays(words: &[&str]) -> Option<(Vec<u8>, usize)> {
    let (mut days, mut count) = (vec![weekday(words.first()?)?], 1);
    loop {
        let is_range = matches!(words.get(count), Some(&("to" | "through" | "thru" | "till")));
        let joint = usize::from(is_range || words.get(count) == Some(&"and"));
        let Some(next) = words.get(count + joint).and_then(|word| weekday(word)) else { break };
        while is_range && days[days.len() - 1] != next {
            days.push(days[days.len() - 1] % 7 + 1);
        }
        days.push(next);
        count += joint + 1;
    }
    days.sort_unstable();
    days.dedup();
    Some((days, count))
}

/// A weekday's number, where 1 is Monday.
pub fn weekday(word: &str) -> Option<u8> {
    WEEKDAYS.iter().position(|day| *day == word.trim_end_matches('s')).map(|i| i as u8 + 1)
}
