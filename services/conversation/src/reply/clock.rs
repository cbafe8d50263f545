//! Words for the time and the date.

use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};
use niles_core::names::normalise;
use niles_core::{ClockQuery, Day};

/// Places that people ask about and the time zone database does not name, by zone.
const PLACES: &[(&str, &str)] = &[
    ("America/New_York", "eastern,east coast,boston,washington,washington dc,miami,atlanta,nyc"),
    ("America/Chicago", "central,texas,dallas,houston,new orleans"),
    ("America/Denver", "mountain,colorado,utah"),
    ("America/Los_Angeles", "pacific,west coast,california,la,san francisco,seattle,las vegas"),
    ("Europe/London", "uk,england,britain,united kingdom,scotland,wales,edinburgh,manchester"),
    ("Europe/Dublin", "ireland"),
    ("Europe/Paris", "france"),
    ("Europe/Berlin", "germany,munich"),
    ("Europe/Madrid", "spain,barcelona"),
    ("Europe/Rome", "italy,milan"),
    ("Europe/Amsterdam", "netherlands,holland"),
    ("Europe/Athens", "greece"),
    ("Africa/Johannesburg", "south africa,cape town"),
    ("Asia/Kolkata", "india,delhi,new delhi,mumbai"),
    ("Asia/Shanghai", "china,beijing"),
    ("Asia/Seoul", "korea,south korea"),
    ("Pacific/Auckland", "new zealand,wellington"),
];

/// The answer to any question for a clock that has not been set.
pub const UNKNOWN: &str = "I don't know the time or the date yet. \
                           Open my web page, and I'll take them from there.";

/// The answer to a question for the clock.
pub fn tell(query: &ClockQuery, now: &ZonedDateTime) -> String {
    match query {
        ClockQuery::Time => format!("It's {}.", time_of_day(now)),
        ClockQuery::Year => format!("It's {}.", now.year()),
        ClockQuery::TimeAfter(seconds) => {
            let then = now.saturating_add(SignedDuration::from_secs((*seconds).into()));
            let day = if then.date() == now.date() { "" } else { " on %A" };
            let verb = if *seconds < 0 { "was" } else { "will be" };
            format!("It {verb} {}{}.", time_of_day(&then), then.strftime(day))
        }
        ClockQuery::TimeIn(place) => match zone_of(place) {
            Some(zone) => {
                let there = now.with_time_zone(zone);
                let day = if there.date() == now.date() { "" } else { " on %A" };
                format!("It's {}{} there.", time_of_day(&there), there.strftime(day))
            }
            None => format!("I don't know which time zone {place} is in. Try a large city."),
        },
        ClockQuery::Date(day) => {
            let Some(date) = day.date(now.date()) else {
                return "That's beyond my calendar.".to_owned();
            };
            let opening = match day {
                Day::Offset(0) => "It's",
                Day::Offset(1) => "Tomorrow is",
                Day::Offset(-1) => "Yesterday was",
                Day::Offset(..0) => "That was",
                _ => "That's",
            };
            format!("{opening} {}.", date.strftime("%A, %B %-d, %Y"))
        }
    }
}

/// "3:05 PM".
pub fn time_of_day(time: &ZonedDateTime) -> String {
    time.strftime("%-I:%M %p").to_string()
}

fn zone_of(place: &str) -> Option<TimeZone> {
    let place = normalise(place);
    let place = place.trim_start_matches("the ");
    if let Some((zone, _)) = PLACES.iter().find(|(_, names)| names.split(',').any(|n| n == place)) {
        return TimeZone::get(zone).ok();
    }
    let city = place.replace(' ', "_");
    let is_named =
        |zone: &str| zone.rsplit('/').next().is_some_and(|c| c.eq_ignore_ascii_case(&city));
    let zone = jiff::tz::db().available().find(|zone| is_named(zone.as_str()))?;
    TimeZone::get(zone.as_str()).ok()
}
