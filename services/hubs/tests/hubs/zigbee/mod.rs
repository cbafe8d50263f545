//! Zigbee2MQTT through a real mosquitto, over TLS and with a password.

mod stand_in;

use niles_core::settings::{Secret, Zigbee2mqttSettings};
use niles_core::{Ability, Command, Hub, HubError, HubId, Kind, Permission, Reading};
use niles_hubs::{Field, Status, check_zigbee2mqtt};
use serde_json::json;
use stand_in::{Bridge, Broker};
use tokio::io::AsyncWriteExt;

use crate::loopback::Port;
use crate::support::{Home, assert_state, until};

const HUB: HubId = HubId::Zigbee2mqtt;
const LAMP: &str = "Living Room Floor Lamp";

async fn start() -> (Broker, Bridge, Home) {
    let broker = Broker::start().await;
    let bridge = Bridge::start(&broker).await;
    let home = Home::start(&broker.settings()).await;
    (broker, bridge, home)
}

#[tokio::test]
async fn real_definitions_become_devices_in_proposed_rooms() {
    let (_broker, _bridge, home) = start().await;
    let check = |name, kind, class, room| {
        let device = home.device(name);
        assert_eq!(
            (device.kind, device.class.as_deref(), device.room.as_deref()),
            (kind, class, room)
        );
    };
    check(LAMP, Kind::Light, None, Some("Living Room"));
    check("Coffee plug", Kind::Switch, None, None);
    check("Hall switch right", Kind::Switch, None, Some("Hall"));
    check("Bedroom blind", Kind::Cover, Some("blind"), Some("Bedroom"));
    check("Study radiator", Kind::Climate, None, Some("Study"));
    check("Front door lock", Kind::Lock, None, None);
    check("Bathroom window", Kind::Sensor, Some("window"), Some("Bathroom"));
    check("Nursery sensor Humidity", Kind::Sensor, Some("humidity"), Some("Nursery"));
    check("Garden tap", Kind::Valve, None, Some("Garden"));
    check("Porch fan Light", Kind::Light, None, Some("Porch"));
    check("Kitchen lights", Kind::Light, None, Some("Kitchen"));
    check("Cooking", Kind::Scene, None, Some("Kitchen"));
    assert_eq!(home.device(LAMP).limits.kelvin, Some(2000..=6550));
    assert_eq!(home.device("Kitchen Ceiling 1").limits.lacks, [Ability::White, Ability::Color]);
    assert_eq!(home.device("Study radiator").limits.target, Some(4.0..=35.0));
    assert_eq!(home.device("Garage door").permission, Some(Permission::Never));
    for name in ["Kitchen lights", "Cooking"] {
        assert_eq!(home.members(name), ["Kitchen Ceiling 1", "Kitchen Ceiling 2"]);
    }
}

#[tokio::test]
async fn states_are_asked_for_and_followed() {
    let (_broker, bridge, home) = start().await;
    until("the radiator answers", || home.device("Study radiator").state.on.is_some()).await;
    let heating = json!({"on": true, "target": 19.0, "current": 18.5, "unit": "°C"});
    assert_state(&home.device("Study radiator").state, &heating, "the radiator");
    assert_state(&home.device(LAMP).state, &json!({"on": false, "brightness": 50}), LAMP);
    for (contact, reads) in [(false, "on"), (true, "off")] {
        bridge.retain("Bathroom window", &json!({"contact": contact}).to_string());
        let value = Some(Reading::Text(reads.into()));
        until("the window reports", || home.device("Bathroom window").state.value == value).await;
    }
    assert_eq!(home.store.0.lock()[&HUB].len(), 1, "a change of state was saved");
}

#[tokio::test]
async fn each_kind_is_worked_and_current_when_the_command_returns() {
    let (_broker, _bridge, home) = start().await;
    home.check(LAMP, Command::Power(true), json!({"on": true})).await;
    home.check(LAMP, Command::Brightness(30), json!({"brightness": 30})).await;
    home.check(LAMP, Command::Color("orange".into()), json!({"color": "orange"})).await;
    home.check(LAMP, Command::White(2700), json!({"kelvin": 2700, "color": null})).await;
    home.check(LAMP, Command::Power(false), json!({"on": false})).await;
    home.check("Hall switch right", Command::Power(true), json!({"on": true})).await;
    assert_eq!(home.device("Hall switch left").state.on, None);
    home.check("Bedroom blind", Command::Position(60), json!({"position": 60})).await;
    home.check("Bedroom blind", Command::Halt, json!({"position": 60})).await;
    home.check("Study radiator", Command::Target(21.4), json!({"target": 21.5})).await;
    home.check("Study radiator", Command::Power(false), json!({"on": false})).await;
    home.check("Study radiator", Command::Power(true), json!({"on": true})).await;
    home.check("Front door lock", Command::Lock(false), json!({"locked": false})).await;
    home.check("Front door lock", Command::Lock(true), json!({"locked": true})).await;
    home.check("Garden tap", Command::Position(100), json!({"position": 100})).await;
    home.check("Porch fan", Command::Speed(60), json!({"on": true, "speed": 67})).await;
    home.check("Porch fan", Command::Power(false), json!({"on": false})).await;
    home.check("Kitchen lights", Command::Brightness(20), json!({"brightness": 20})).await;
    home.check("Kitchen lights", Command::Power(false), json!({"on": false})).await;
    home.check("Cooking", Command::Activate, json!({})).await;
    assert_eq!(home.device("Kitchen Ceiling 2").state.brightness, Some(100));
    assert_eq!(
        home.apply("Kitchen lights", Command::White(3000)).await,
        Err(HubError::Unsupported)
    );
}

#[tokio::test]
async fn a_device_that_fails_or_is_offline_is_never_done() {
    let (_broker, bridge, home) = start().await;
    assert_eq!(home.apply("Dead plug", Command::Power(true)).await, Err(HubError::Offline));
    for name in ["kitchen_ceiling_2", "living room/floor lamp"] {
        bridge.retain(&format!("{name}/availability"), r#"{"state":"offline"}"#);
    }
    until("the lamp is offline", || !home.device(LAMP).available).await;
    assert_eq!(home.apply(LAMP, Command::Power(true)).await, Err(HubError::Offline));
    assert_eq!(bridge.sets.lock().len(), 1, "an offline lamp was sent a command");
    let partly = HubError::Failed("Kitchen Ceiling 2 isn't responding".into());
    assert_eq!(home.apply("Kitchen lights", Command::Power(false)).await, Err(partly));
}

#[tokio::test]
async fn a_renamed_device_keeps_its_id_and_rubbish_changes_nothing() {
    let (_broker, bridge, home) = start().await;
    let id = home.device("Coffee plug").id.clone();
    for topic in ["bridge/devices", "bridge/groups", "bridge/logging", "Coffee plug"] {
        for rubbish in ["", "[", "7", r#"{"state": {}, "message": 1}"#] {
            bridge.retain(topic, rubbish);
        }
    }
    let devices = bridge.recording["devices"].to_string().replace("Coffee plug", "Office heater");
    bridge.retain("bridge/devices", &devices);
    until("the new name is known", || home.find("Office heater").is_some()).await;
    let device = home.device("Office heater");
    assert_eq!((&device.id, device.room.as_deref()), (&id, Some("Office")));
    assert!(home.find("Coffee plug").is_none() && home.find("Kitchen lights").is_some());
}

#[tokio::test]
async fn the_broker_is_stopped_and_brought_back_and_nothing_is_replayed() {
    let (mut broker, bridge, home) = start().await;
    drop(bridge);
    broker.server.stop();
    assert_eq!(home.apply("Coffee plug", Command::Power(true)).await, Err(HubError::Away));
    home.until_answering(HUB, false).await;
    assert_eq!(home.apply("Coffee plug", Command::Power(true)).await, Err(HubError::Away));

    let restarted = Home::new(home.store.clone(), "");
    until("the names are saved", || home.store.0.lock().contains_key(&HUB)).await;
    restarted.hubs.configure(&broker.settings());
    assert_eq!(restarted.device("Bedroom blind").room.as_deref(), Some("Bedroom"));
    assert!(!restarted.hubs.is_answering(HUB) && !restarted.device(LAMP).available);

    broker.server.bring_back().await;
    let bridge = Bridge::start(&broker).await;
    home.until_answering(HUB, true).await;
    restarted.until_answering(HUB, true).await;
    home.check("Coffee plug", Command::Power(false), json!({"on": false})).await;
    assert_eq!(*bridge.sets.lock(), [json!({"state": "OFF"})]);
    assert_eq!(home.store.0.lock()[&HUB].len(), 1, "the same names were saved again");
}

#[tokio::test]
async fn zigbee2mqtt_is_away_while_only_its_broker_runs() {
    let (broker, bridge, home) = start().await;
    drop(bridge);
    home.until_answering(HUB, false).await;
    let health = home.hubs.health().remove(0);
    assert_eq!(health.status, Status::Away);
    assert!(health.problem.unwrap().message.contains("Zigbee2MQTT is not running"));
    assert!(!home.device(LAMP).available);
    let _bridge = Bridge::start(&broker).await;
    home.until_answering(HUB, true).await;
    assert!(home.device(LAMP).available);
    home.check("Coffee plug", Command::Power(true), json!({"on": true})).await;
}

#[tokio::test]
async fn a_wrong_setting_is_named() {
    let ((broker, _bridge, _home), nobody) = (start().await, Port::reserve());
    let check = async |edit: &dyn Fn(&mut Zigbee2mqttSettings), expected: Option<Field>| {
        let mut settings = broker.over_tls();
        edit(&mut settings);
        let problem = check_zigbee2mqtt(&settings).await.err();
        assert_eq!(problem.as_ref().map(|p| p.field), expected, "{problem:?} for {settings:?}");
    };
    let by_name = format!("mqtts://localhost:{}", broker.secure.number);
    let in_clear = |port: &Port| (format!(" {} ", port.address()), String::new());
    let (address, password) = (Some(Field::Address), Some(Field::Password));
    check(&|s| (s.address, s.certificate) = in_clear(&broker.plain), None).await;
    check(&|s| s.address = broker.secure.address(), None).await;
    check(&|s| s.base_topic = " zigbee2mqtt/ ".into(), None).await;
    check(&|s| (s.address, s.certificate) = (by_name.clone(), broker.certificate.clone()), None)
        .await;
    check(&|s| s.address.clone_from(&by_name), Some(Field::Certificate)).await;
    check(&|s| s.certificate.clear(), Some(Field::Certificate)).await;
    check(&|s| s.certificate = "not one".into(), Some(Field::Certificate)).await;
    check(&|s| s.password = Secret("guess".into()), password).await;
    check(&|s| s.username.clear(), password).await;
    check(&|s| s.address = nobody.address(), address).await;
    check(&|s| (s.address, s.certificate) = in_clear(&broker.secure), address).await;
    check(&|s| s.address = format!("mqtts://{}", broker.plain.address()), address).await;
    check(&|s| s.base_topic = "z2m".into(), Some(Field::BaseTopic)).await;
}

#[tokio::test]
async fn a_message_past_the_limit_is_refused_from_its_first_bytes() {
    const WELCOME: [u8; 4] = [0x20, 2, 0, 0];
    const START_OF_66_MIB: [u8; 5] = [0x30, 0x80, 0x80, 0x80, 33];
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let settings = Zigbee2mqttSettings { address, ..Default::default() };
    let (checked, _open) = tokio::join!(check_zigbee2mqtt(&settings), async {
        let (mut stream, _) = listener.accept().await.unwrap();
        stream.write_all(&[&WELCOME[..], &START_OF_66_MIB].concat()).await.unwrap();
        stream
    });
    let problem = checked.unwrap_err();
    assert!(problem.message.contains("64 MiB"), "{problem}");
}
