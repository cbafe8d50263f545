//! Replies name their scope and say what is so.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use niles_conversation::Confirmation;
use niles_core::Scale;
use niles_core::settings::Location;
use niles_core::weather::{DayForecast, Forecast, Sky, WeatherService};

use crate::rig::Rig;

#[tokio::test]
async fn changes_are_confirmed_with_their_scope() {
    Rig::new()
        .check(&[
            ("dim the lights", "Snug lights at 30%."),
            ("lights off", "Snug lights off."),
            ("set the snug radiator to 70 degrees", "Snug Radiator set to 21 degrees."),
            ("say that again", "Snug Radiator set to 21 degrees."),
            ("speak quieter", "My volume is 60%."),
            ("what did you hear", "I heard: speak quieter"),
        ])
        .await;
}

#[tokio::test]
async fn the_chosen_wake_word_may_be_typed_first() {
    for (word, text, is_understood) in [
        ("jarvis", "Jarvis, lights off", true),
        ("jarvis", "hey jarvis lights off", true),
        ("jarvis", "Niles, lights off", true),
        ("computer", "Computer, lights off", true),
        ("computer", "computer lights off", false),
        ("niles", "Jarvis, lights off", false),
    ] {
        let rig = Rig::new();
        rig.household.update_settings(|all| all.voice.wake_word = word.into()).unwrap();
        let turn = rig.turn_in("Snug", text).await;
        assert_eq!((turn.reply == "Snug lights off.", &*turn.text), (is_understood, text));
    }
}

#[tokio::test]
async fn dimming_a_room_leaves_its_dark_lamps_dark() {
    let rig = Rig::new();
    rig.say("dim the lights").await;
    assert_eq!((rig.state("globe").brightness, rig.state("sconce").on), (Some(30), Some(false)));
}

#[tokio::test]
async fn a_question_is_answered_and_changes_nothing() {
    let rig = Rig::new();
    let before = rig.states();
    rig.check(&[
        ("is the sconce on?", "No, Sconce is off."),
        ("which lights are on?", "Globe Lamp is on."),
        ("are all the lights off?", "No, Globe Lamp is on."),
        ("how many lights are off?", "2: Sconce and Pantry Bulb are off."),
        ("how warm is it in here?", "It's 0 degrees in the Snug."),
    ])
    .await;
    assert_eq!(rig.states(), before);
}

#[tokio::test]
async fn a_tone_may_stand_in_only_for_a_change_that_went_well() {
    let rig = Rig::new();
    for (text, confirmation) in [
        ("turn on the sconce", Some(Confirmation::InRoom)),
        ("turn on the pantry bulb", Some(Confirmation::Elsewhere)),
        ("is the sconce on", None),
        ("unlock the side door", None),
    ] {
        assert_eq!(rig.turn_in("Snug", text).await.confirmation, confirmation, "{text:?}");
    }
}

#[tokio::test]
async fn a_scene_and_a_list_are_kept_over_a_restart() {
    let mut rig = Rig::new();
    rig.say("save this room as a scene called knitting").await;
    rig.say("add lentils to the shopping list").await;
    let saved = (rig.state("globe"), rig.state("sconce").on);
    rig.say("set the lights to 90 percent").await;
    rig.restart();
    rig.check(&[("activate knitting", "Knitting on.")]).await;
    assert_eq!((rig.state("globe"), rig.state("sconce").on), saved);
    assert!(rig.say("what's on the shopping list").await.ends_with("has lentils."));
}

#[derive(Default)]
struct Drizzle(AtomicUsize);

#[async_trait]
impl WeatherService for Drizzle {
    async fn forecast(&self, _: &Location, zone: &str) -> Result<Forecast, String> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let today = jiff::Timestamp::now().in_tz(zone).unwrap().date();
        let day = |date| DayForecast {
            date,
            sky: Sky::Drizzle,
            low: 0.0,
            high: 10.0,
            chance: Some(70),
            wind: None,
        };
        let days = vec![day(today), day(today.tomorrow().unwrap())];
        Ok(Forecast { sky: Sky::Fog, temperature: 5.0, wind: None, days })
    }
}

#[tokio::test]
async fn the_weather_is_fetched_only_once_it_is_switched_on() {
    let service = Arc::new(Drizzle::default());
    let rig = Rig::with(None, Some(service.clone()));
    let settings = |edit: fn(&mut niles_core::settings::HomeSettings)| {
        rig.household.update_settings(|settings| edit(&mut settings.home)).unwrap();
    };
    settings(|home| {
        home.location = Some(Location { latitude: 52.0, longitude: 0.0 });
        home.time_zone = Some("Europe/London".into());
    });
    assert!(rig.say("what's the weather").await.starts_with("The weather is switched off"));
    assert_eq!(service.0.load(Ordering::Relaxed), 0);

    settings(|home| (home.weather, home.units) = (true, Scale::Fahrenheit));
    rig.check(&[
        ("what's the weather", "It's 41 degrees and foggy. Today's high is 50 degrees."),
        ("will it rain tomorrow", "Yes, there's a 70% chance of rain tomorrow."),
    ])
    .await;
}

#[tokio::test]
async fn a_vacuum_is_sent_only_to_rooms_on_its_map_and_the_reply_names_them() {
    let rig = Rig::new();
    let house = rig.house.snapshot();
    let mut devices: Vec<_> = house.devices().map(|device| (**device).clone()).collect();
    devices.iter_mut().for_each(|device| device.limits.rooms = Some(vec!["Pantry".into()]));
    rig.house.replace(niles_core::HubId::Simulated, house.rooms().to_vec(), devices);
    let refusal = "Dusty can't be sent there, but I can start its whole round if you ask.";
    rig.check(&[
        ("vacuum the snug", refusal),
        ("vacuum the snug and the pantry", "Dusty cleaning Pantry."),
    ])
    .await;
}

#[tokio::test]
async fn a_greeting_is_returned_in_kind() {
    let turns = [("hi", "Hello."), ("good night", "Good night."), ("see you", "Goodbye.")];
    Rig::new().check(&turns).await;
}
