//! House files, and the house that plays them.

use std::sync::Arc;

use niles_core::settings::HubSettings;
use niles_core::{Activity, Command, Hub, HubId, Kind, LiveHouse, Permission, Playback};
use niles_hubs::{FileError, HouseFile, Hubs, Simulated};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Home, Store};

const HOUSE: &str = r#"name = "Flat"

[[rooms]]
name = "Café"

[[devices]]
id = "lamp"
name = "Lamp"
kind = "light"
room = "Café"
state = { on = true, brightness = 40 }

[[devices]]
id = "plug"
name = "Plug"
kind = "switch"
"#;

fn load(bytes: &[u8]) -> Result<HouseFile, FileError> {
    let file = tempfile::Builder::new().suffix("flat.toml").tempfile().unwrap();
    std::fs::write(&file, bytes).unwrap();
    HouseFile::load(&file)
}

#[track_caller]
fn check_broken(good: &str, bad: &str, line: usize, naming: &str) {
    let error = load(HOUSE.replacen(good, bad, 1).as_bytes()).unwrap_err().to_string();
    assert!(error.contains(&format!("flat.toml, line {line}: ")), "{error}");
    assert!(error.contains(naming), "{error}");
}

#[test]
fn a_broken_file_is_refused_by_name_and_line() {
    check_broken("\"Lamp\"", "\"Lamp", 8, "string");
    check_broken("\"light\"", "\"laser\"", 9, "laser");
    check_broken("room =", "rom =", 10, "rom");
    check_broken("brightness", "brightnes", 11, "brightnes");
    check_broken("brightness", "position", 11, "position");
    check_broken("\"plug\"", "\"lamp\"", 14, "`lamp` is used twice");
    check_broken("room = \"Café\"", "room = \"Attic\"", 10, "Attic");
    check_broken("40", "140", 11, "0 to 100");
    check_broken("40", "-1", 11, "0 to 100");
    check_broken("\"Plug\"", "\" \"", 15, "empty");
    check_broken("\"switch\"", "\"cover\"\nclass = \"garge\"", 17, "garge");
}

#[test]
fn what_came_with_copied_text_is_named() {
    check_broken("kind =", "kind\u{a0}=", 9, "no-break space");
    check_broken("\"Lamp\"", "“Lamp”", 8, "curly quotes");
    check_broken("name", "```toml\nname", 1, "backticks");
}

#[test]
fn a_file_that_is_missing_huge_or_not_text_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let error = HouseFile::load(folder.path().join("none.toml")).unwrap_err();
    assert!(error.to_string().contains("none.toml: cannot read"), "{error}");
    assert!(load(&vec![b'#'; 9 << 20]).unwrap_err().message.contains("8 MiB"));
    let error = load(b"name = \"a\"\n# caf\xe9\n").unwrap_err();
    assert_eq!((error.line, error.message.contains("UTF-8")), (Some(2), true));
}

#[test]
fn a_file_as_windows_saves_it_is_the_same_house() {
    let text = format!("\u{feff}{}", HOUSE.replace('\n', "\r\n"));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        assert_eq!(load(bytes).unwrap().devices, load(HOUSE.as_bytes()).unwrap().devices);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_damage_gives_a_house_or_a_line_of_the_file(at in 0..HOUSE.len(), byte: u8) {
        let mut bytes = HOUSE.as_bytes().to_vec();
        bytes[at] = byte;
        if let Err(error) = load(&bytes) {
            prop_assert!((1..=HOUSE.lines().count() + 2).contains(&error.line.unwrap()));
        }
    }
}

#[test]
fn the_demo_house_has_thirteen_kinds_all_allowed_at_once() {
    let demo = HouseFile::demo();
    let kinds: std::collections::BTreeSet<Kind> = demo.devices.iter().map(|d| d.kind).collect();
    assert_eq!(kinds.len(), 13);
    assert!(demo.devices.iter().all(|device| device.permission == Some(Permission::AtOnce)));
}

/// Applies `command` in a fresh demo house, where `expected` must be all that changes.
async fn check(name: &str, command: Command, expected: Value) {
    let home = Home::start(&HubSettings { demo: true, ..HubSettings::default() }).await;
    let mut state = serde_json::to_value(&home.device(name).state).unwrap();
    state.as_object_mut().unwrap().extend(expected.as_object().unwrap().clone());
    home.apply(name, command.clone()).await.unwrap();
    assert_eq!(home.device(name).state, serde_json::from_value(state).unwrap(), "{command:?}");
}

#[tokio::test]
async fn a_command_changes_what_a_household_expects_and_no_more() {
    check("Desk Lamp", Command::Power(true), json!({"on": true})).await;
    check("Desk Lamp", Command::Brightness(20), json!({"on": true, "brightness": 20})).await;
    let white = json!({"on": true, "kelvin": 3000, "color": null});
    check("Worktop Strip", Command::White(3000), white).await;
    check("Ceiling Fan", Command::Speed(30), json!({"on": true, "speed": 30})).await;
    check("Bedroom Blind", Command::Halt, json!({})).await;
    check("Front Door", Command::Lock(false), json!({"locked": false})).await;
    check("Thermostat", Command::Target(21.5), json!({"target": 21.5})).await;
    let playing = json!({"playing": true, "content": "jazz"});
    check("Kitchen Speaker", Command::Play("jazz".into()), playing).await;
    check("Kitchen Speaker", Command::Playback(Playback::Next), json!({"track": 2})).await;
    check("Kitchen Speaker", Command::Playback(Playback::Previous), json!({})).await;
    check("Kitchen Speaker", Command::Mute(true), json!({"muted": true})).await;
    check("Robot Vacuum", Command::Vacuum(Activity::Returning), json!({})).await;
    check("Film Night", Command::Activate, json!({"activated": 1})).await;
    let items = json!({"items": ["oat milk"]});
    check("Shopping List", Command::RemoveItem("lemons".into()), items).await;
}

#[tokio::test]
async fn a_reset_restores_the_states_without_indexing_again() {
    let live = Arc::new(LiveHouse::default());
    let simulated = Simulated::new(&HouseFile::demo(), live.clone());
    let before = live.snapshot();
    simulated.apply(&before.all_devices()[0], &Command::Brightness(3)).await.unwrap();
    assert_ne!(live.snapshot().all_devices(), before.all_devices());
    simulated.reset();
    assert_eq!(live.snapshot().all_devices(), before.all_devices());
    assert!(live.snapshot().has_layout_of(&before));
}

#[tokio::test]
async fn the_demo_house_is_there_only_while_it_is_chosen() {
    let home = Home::start(&HubSettings::default()).await;
    assert!(home.find("Desk Lamp").is_none() && home.hubs.health().is_empty());
    home.hubs.configure(&HubSettings { demo: true, ..HubSettings::default() });
    home.apply("Desk Lamp", Command::Power(true)).await.unwrap();
    home.hubs.configure(&HubSettings { demo: true, internet_radio: true, ..Default::default() });
    assert_eq!(home.device("Desk Lamp").state.on, Some(true), "another setting reset it");
    home.hubs.configure(&HubSettings::default());
    assert!(home.find("Desk Lamp").is_none() && !home.hubs.is_answering(HubId::Simulated));
}

#[tokio::test]
async fn a_house_file_takes_the_place_of_the_demo_house() {
    let (live, file) = (Arc::new(LiveHouse::default()), load(HOUSE.as_bytes()).unwrap());
    let hubs = Hubs::new(live.clone(), Some(&file), Arc::new(Store::default()));
    for demo in [true, false] {
        hubs.configure(&HubSettings { demo, ..HubSettings::default() });
        assert_eq!(live.snapshot().devices().count(), 2);
    }
}
