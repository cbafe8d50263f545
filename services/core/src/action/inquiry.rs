//! Questions about devices, the clock and the weather.

use jiff::Span;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::{best_match, normalise};
use crate::{Reading, State};

/// A question about some devices.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Inquiry {
    /// "How is the vacuum?", "what is the humidity?", "what's on the shopping list?"
    Status,
    /// "Is the lamp on?", "are all the doors locked?"
    All(Condition),
    /// "Are any lights on?"
    Any(Condition),
    /// "Which windows are open?"
    Which(Condition),
    /// "How many lights are on?"
    Count(Condition),
    /// "How bright is the lamp?"
    Value(Attribute),
}

/// Something that is true or false of a device.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    /// On, running or, of a sensor, triggered.
    On,
    /// The opposite of `On`.
    Off,
    /// Open by any amount.
    Open,
    /// Fully closed.
    Closed,
    /// Locked.
    Locked,
    /// Unlocked.
    Unlocked,
    /// Playing.
    Playing,
    /// Not playing.
    Paused,
    /// Muted.
    Muted,
    /// In the state of this name ("docked", "wet"), or, of a list, holding this item.
    Is(String),
}

impl Condition {
    /// Whether it is true of `state`. `None` if that cannot be told.
    pub fn holds(&self, state: &State) -> Option<bool> {
        let is_open = || state.is_on().or(state.locked.map(|locked| !locked));
        match self {
            Self::On => state.is_on(),
            Self::Off => state.is_on().map(|on| !on),
            Self::Open => is_open(),
            Self::Closed => is_open().map(|open| !open),
            Self::Locked => state.locked,
            Self::Unlocked => state.locked.map(|locked| !locked),
            Self::Playing => state.playing,
            Self::Paused => state.playing.map(|playing| !playing),
            Self::Muted => state.muted,
            Self::Is(wanted) => match (&state.items, &state.value) {
                (Some(items), _) => {
                    Some(best_match(wanted, items.iter().map(String::as_str)).is_some())
                }
                (_, Some(Reading::Text(text))) if state.is_on().is_none() => {
                    Some(normalise(text) == normalise(wanted))
                }
                _ => None,
            },
        }
    }

    /// Its word, and its opposite's.
    pub fn words(&self) -> (String, String) {
        let (word, opposite) = match self {
            Self::On => ("on", "off"),
            Self::Off => ("off", "on"),
            Self::Open => ("open", "closed"),
            Self::Closed => ("closed", "open"),
            Self::Locked => ("locked", "unlocked"),
            Self::Unlocked => ("unlocked", "locked"),
            Self::Playing => ("playing", "not playing"),
            Self::Paused => ("paused", "playing"),
            Self::Muted => ("muted", "not muted"),
            Self::Is(word) => return (word.clone(), format!("not {word}")),
        };
        (word.to_owned(), opposite.to_owned())
    }
}

/// One value of a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Attribute {
    /// A light's level.
    Brightness,
    /// A light's colour or white.
    Color,
    /// A fan's speed.
    Speed,
    /// How far open a cover or valve is.
    Position,
    /// How warm a thermostat or sensor finds it.
    Temperature,
    /// What heating is set to.
    Target,
    /// A player's volume.
    Volume,
    /// What is playing.
    Content,
}

/// A question for the clock.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClockQuery {
    /// The time here.
    Time,
    /// The time in another place, by the name said: "tokyo".
    TimeIn(String),
    /// The time this many seconds from now, or ago if negative.
    TimeAfter(i32),
    /// The weekday and date of a day.
    Date(Day),
    /// The year.
    Year,
}

/// A day, counted from today.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Day {
    /// This many days from today: 0 is today and -1 yesterday.
    Offset(i32),
    /// The next such weekday, today included: 1 is Monday and 7 Sunday.
    Weekday(u8),
}

impl Day {
    /// The date that it stands for.
    pub fn date(self, today: Date) -> Option<Date> {
        let offset = match self {
            Self::Offset(offset) => offset,
            Self::Weekday(weekday) => (i32::from(weekday)
                - i32::from(today.weekday().to_monday_one_offset()))
            .rem_euclid(7),
        };
        today.checked_add(Span::new().try_days(offset).ok()?).ok()
    }
}

/// A question about the weather at home.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct WeatherQuery {
    /// The day, or `None` for now.
    pub day: Option<Day>,
    /// What was asked about.
    pub aspect: WeatherAspect,
}

/// A part of the weather.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WeatherAspect {
    /// The sky and the temperature.
    Summary,
    /// The temperature.
    Temperature,
    /// Whether it rains.
    Rain,
    /// Whether it snows.
    Snow,
    /// The wind.
    Wind,
}
