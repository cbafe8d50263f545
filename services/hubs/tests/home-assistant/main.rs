//! A real Home Assistant with its demo devices. Start it with the script `run` beside this file.

#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use niles_core::settings::{HomeAssistantSettings, HubSettings, Secret};
use niles_core::{Ability, Activity, Command, Hub, HubError, HubId, Kind, Playback};
use niles_hubs::{Field, check_home_assistant, discover_home_assistant};
use serde_json::{Value, json};
use support::{Home, Server, assert_state, until};
use tokio_tungstenite::tungstenite::Message;

const HUB: HubId = HubId::HomeAssistant;
const ORIGIN: &str = "http://127.0.0.1:8123";
const CLIENT: &str = "http://127.0.0.1/";
/// What Home Assistant does not expose unless it is told to.
const ALSO_EXPOSED: [&str; 14] = [
    "lock.kitchen_door",
    "lock.poorly_installed_door",
    "valve.back_garden",
    "valve.orchard",
    "button.push",
    "group.downstairs_lamps",
    "input_boolean.connected",
    "script.lock_up",
    "script.welcome",
    "script.any_lock",
    "script.air_the_porch",
    "script.slow",
    "script.broken",
    "script.edited",
];

/// One Home Assistant takes a while to start, so the parts share it, in order.
#[tokio::test]
async fn niles_works_a_real_home_assistant() {
    let hass = std::env::var("HASS").expect("run services/hubs/tests/home-assistant/run");
    let folder = tempfile::tempdir().unwrap();
    for file in ["configuration.yaml", "scenes.yaml", "scripts.yaml"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/home-assistant").join(file);
        std::fs::copy(source, folder.path().join(file)).unwrap();
    }
    let arguments = ["--skip-pip".as_ref(), "--config".as_ref(), folder.path().as_os_str()];
    let mut server = Server::start(&hass, &arguments, 8123).await;
    let owner = User::onboard().await;
    let home = Home::start(&owner.settings()).await;
    home.until_answering(HUB, true).await;
    assert!(home.find("Kitchen Door").is_none(), "a lock is not exposed at first");
    owner.furnish().await;
    until("the furnishing is seen", || {
        home.find("Errands").is_some() && home.find("Slow").is_some()
    })
    .await;

    it_is_found_and_a_wrong_token_is_named(&owner).await;
    rooms_aliases_and_limits_are_read(&home);
    whatever_may_open_a_door_lists_it(&home, &owner).await;
    each_kind_is_worked(&home).await;
    a_failure_is_never_done(&home).await;
    a_rename_keeps_the_id(&home, &owner).await;
    a_plain_user_sees_the_same_lights_and_trusts_no_script(&owner).await;
    a_command_sent_as_the_network_fails_is_not_delivered_later(&owner).await;
    it_is_stopped_and_brought_back(&home, &owner, &mut server).await;
}

async fn it_is_found_and_a_wrong_token_is_named(owner: &User) {
    let found = discover_home_assistant().await;
    assert_eq!(found.iter().map(|one| one.name.as_str()).collect::<Vec<_>>(), ["Test home"]);
    let mut settings = owner.settings().home_assistant.unwrap();
    for address in [&found[0].address, " 127.0.0.1 ", "localhost:8123/"] {
        settings.address = address.to_owned();
        assert!(check_home_assistant(&settings).await.unwrap() > 50, "{address}");
    }
    settings.token.0.pop();
    settings.token.0.pop();
    assert_eq!(check_home_assistant(&settings).await.unwrap_err().field, Field::Token);
}

fn rooms_aliases_and_limits_are_read(home: &Home) {
    let (house, light) = (home.live.snapshot(), home.device("Bed Light"));
    let porch = house.rooms().iter().find(|room| room.name == "Porch").unwrap();
    assert_eq!((porch.floor.as_deref(), porch.aliases.concat()), (Some("Outside"), "Stoop".into()));
    assert_eq!((light.room.as_deref(), light.aliases.concat()), (Some("Porch"), "Glow".into()));
    assert_eq!(light.limits.kelvin, Some(2000..=6535));
    assert_eq!(home.device("Garage Door").limits.lacks, [Ability::Position]);
    assert!(home.device("Garage Door").is_entrance() && !home.device("Office Blind").is_entrance());
    let tv = home.device("Lounge room");
    assert_eq!(
        (tv.class.as_deref(), tv.limits.sources.join(",")),
        (Some("tv"), "dvd,youtube".into())
    );
    assert_eq!(home.device("Demo Water Heater").kind, Kind::Switch);
    assert_eq!(home.device("Demo vacuum 0 ground floor").limits.rooms, Some(vec!["Porch".into()]));
    assert_eq!(home.device("Demo vacuum 1 first floor").limits.rooms, Some(vec![]));
    let reading = json!({"value": 15.6, "unit": "°C"});
    assert_state(&home.device("Outside Temperature").state, &reading, "the sensor");
    assert!(home.find("Power consumption").is_none() && home.find("Front Door").is_none());
}

async fn whatever_may_open_a_door_lists_it(home: &Home, owner: &User) {
    assert_eq!(home.members("Party"), ["Front Door", "Kitchen Lights"]);
    assert_eq!(home.members("Bedtime"), ["Kitchen Lights"]);
    assert_eq!(home.members("Lock up"), ["Bed Light"]);
    assert_eq!(home.members("Welcome"), ["Front Door"]);
    assert_eq!(home.members("Any lock").len(), 4);
    assert_eq!(home.members("Air the porch"), ["Front Gate"]);
    assert_eq!(home.members("Everything that opens"), ["Garage Door", "Hall Window"]);
    assert!(home.device("Everything that opens").is_entrance());
    let door = home.live.snapshot().device(&home.device("Welcome").members[0]).cloned().unwrap();
    assert!(home.hubs.apply(&door, &Command::Lock(false)).await.is_err(), "it is not exposed");

    assert!(home.members("Edited").is_empty());
    let unlock = json!({"action": "lock.unlock", "target": {"entity_id": "lock.front_door"}});
    owner
        .post("/api/config/script/config/edited", json!({"alias": "Edited", "sequence": [unlock]}))
        .await;
    let is_seen = || home.find("Edited").is_some() && home.members("Edited") == ["Front Door"];
    until("the edit is seen", is_seen).await;
}

async fn each_kind_is_worked(home: &Home) {
    home.check("Bed Light", Command::Brightness(30), json!({"on": true, "brightness": 30})).await;
    home.check("Bed Light", Command::Color("orange".into()), json!({"color": "orange"})).await;
    home.check("Bed Light", Command::White(2700), json!({"kelvin": 2700, "color": null})).await;
    home.check("Downstairs lamps", Command::Power(false), json!({})).await;
    assert_eq!(home.device("Ceiling Lights").state.on, Some(false));
    home.check("AC", Command::Power(true), json!({"on": true})).await;
    home.check("Demo Water Heater", Command::Power(false), json!({"on": false})).await;
    home.check("Percentage Full Fan", Command::Speed(66), json!({"on": true, "speed": 66})).await;
    home.check("Garage Door", Command::Position(100), json!({"position": 100})).await;
    for (name, command) in [
        ("Hall Window", Command::Position(40)),
        ("Hall Window", Command::Halt),
        ("Pergola Roof", Command::Position(0)),
        ("Orchard", Command::Position(100)),
        ("Back Garden", Command::Position(30)),
        ("Push", Command::Activate),
        ("Slow", Command::Activate),
        ("Bedtime", Command::Activate),
    ] {
        home.check(name, command, json!({})).await;
    }
    assert_eq!(home.device("Kitchen Lights").state.on, Some(false));
    home.check("Kitchen Door", Command::Lock(true), json!({"locked": true})).await;
    home.check("Hvac", Command::Target(22.5), json!({"target": 22.5, "unit": "°C"})).await;
    home.check("Ecobee", Command::Target(20.5), json!({"target": 20.5})).await;
    home.check("Hvac", Command::Power(false), json!({"on": false})).await;
    home.check("Hvac", Command::Power(true), json!({"on": true})).await;
    home.check("Walkman", Command::Playback(Playback::Pause), json!({"playing": false})).await;
    home.check("Walkman", Command::Playback(Playback::Resume), json!({"playing": true})).await;
    home.check("Walkman", Command::Playback(Playback::Next), json!({"track": 2})).await;
    home.check("Walkman", Command::Volume(35), json!({"volume": 35})).await;
    home.check("Walkman", Command::VolumeStep(true), json!({"volume": 45})).await;
    home.check("Walkman", Command::Mute(true), json!({"muted": true})).await;
    home.check("Lounge room", Command::Source("youtube".into()), json!({"source": "youtube"}))
        .await;
    home.check("Lounge room", Command::Power(false), json!({"on": false})).await;
    for (command, reads) in [
        (Command::Vacuum(Activity::Cleaning), "cleaning"),
        (Command::Vacuum(Activity::Returning), "returning"),
        (Command::Clean(vec!["Porch".into()]), "cleaning"),
    ] {
        home.check("Demo vacuum 0 ground floor", command, json!({"activity": reads})).await;
    }
    home.check("Errands", Command::AddItem("Stamps".into()), json!({"items": ["Stamps"]})).await;
    home.check("Errands", Command::RemoveItem("Stamps".into()), json!({"items": []})).await;
}

async fn a_failure_is_never_done(home: &Home) {
    let jammed = HubError::Failed("it is jammed".into());
    assert_eq!(home.apply("Poorly Installed Door", Command::Lock(true)).await, Err(jammed));
    assert!(matches!(home.apply("Broken", Command::Activate).await, Err(HubError::Failed(_))));
    assert!(matches!(home.apply("Hvac", Command::Target(90.0)).await, Err(HubError::Failed(_))));
    assert_eq!(home.apply("Garage Door", Command::Halt).await, Err(HubError::Unsupported));
    let unsearched = vec!["its own library".to_owned(), "internet radio".to_owned()];
    let missed = home.apply("Living Room", Command::Play("sea shanties".into())).await;
    assert_eq!(missed, Err(HubError::NotFound { unsearched }));
    home.apply("connected", Command::Power(false)).await.unwrap();
    until("the plug is offline", || !home.device("Flaky plug").available).await;
    assert_eq!(home.apply("Flaky plug", Command::Power(true)).await, Err(HubError::Offline));
}

async fn a_rename_keeps_the_id(home: &Home, owner: &User) {
    let id = home.device("AC").id.clone();
    let rename =
        json!({"entity_id": "switch.ac", "new_entity_id": "switch.cooler", "name": "Cooler"});
    owner.call("config/entity_registry/update", rename).await;
    let renamed =
        || home.live.snapshot().device(&id).cloned().filter(|d| d.name.ends_with("Cooler"));
    until("the new name is known", || renamed().is_some()).await;
    home.check(&renamed().unwrap().name, Command::Power(false), json!({"on": false})).await;
}

async fn a_plain_user_sees_the_same_lights_and_trusts_no_script(owner: &User) {
    let home = Home::start(&owner.add_plain_user().await.settings()).await;
    home.check("Bed Light", Command::Power(true), json!({"on": true})).await;
    assert_eq!(home.device("Bed Light").room.as_deref(), Some("Porch"));
    for name in ["Lock up", "Bedtime"] {
        assert!(home.members(name).contains(&"Front Door".to_owned()), "{name}");
    }
}

/// The script gave the namespace's link `lan` this address. Without it, packets go nowhere.
async fn a_command_sent_as_the_network_fails_is_not_delivered_later(owner: &User) {
    let cable = |verb| {
        let mut ip = std::process::Command::new("ip");
        assert!(
            ip.args(["address", verb, "10.77.0.1/24", "dev", "lan"]).status().unwrap().success()
        );
    };
    let mut settings = owner.settings();
    settings.home_assistant.as_mut().unwrap().address = "10.77.0.1:8123".into();
    let home = Home::start(&settings).await;
    home.check("Kitchen Lights", Command::Power(false), json!({"on": false})).await;
    cable("delete");
    assert_eq!(home.apply("Kitchen Lights", Command::Power(true)).await, Err(HubError::Away));
    cable("add");
    assert!(!home.hubs.is_answering(HUB), "the connection that holds the command is still open");
    home.until_answering(HUB, true).await;
    // TCP would have sent it again by now.
    tokio::time::sleep(Duration::from_secs(8)).await;
    assert_eq!(home.device("Kitchen Lights").state.on, Some(false));
}

async fn it_is_stopped_and_brought_back(home: &Home, owner: &User, server: &mut Server) {
    server.stop();
    home.until_answering(HUB, false).await;
    assert_eq!(home.apply("Bed Light", Command::Power(true)).await, Err(HubError::Away));
    let restarted = Home::new(home.store.clone(), "");
    restarted.hubs.configure(&owner.settings());
    assert_eq!(restarted.device("Bed Light").aliases, ["Glow"]);
    server.bring_back().await;
    for home in [home, &restarted] {
        home.until_answering(HUB, true).await;
        assert_eq!(home.device("Bed Light").state.on, Some(false), "the demo starts with it off");
    }
    home.check("Bed Light", Command::Power(true), json!({"on": true})).await;
}

/// Someone signed in to Home Assistant, doing what its own pages do.
struct User {
    token: String,
}

impl User {
    async fn onboard() -> Self {
        let owner = json!({
            "name": "Owner", "username": "owner", "password": "demo", "language": "en",
            "client_id": CLIENT,
        });
        let onboard = || http().post(format!("{ORIGIN}/api/onboarding/users")).json(&owner).send();
        for _ in 0..600 {
            if let Ok(answer) = onboard().await.and_then(|answer| answer.error_for_status()) {
                let owner =
                    Self::with_code(&answer.json::<Value>().await.unwrap()["auth_code"]).await;
                let lasting = json!({"client_name": "Niles", "lifespan": 1});
                let token = owner.call("auth/long_lived_access_token", lasting).await;
                return Self { token: token.as_str().unwrap().to_owned() };
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        panic!("Home Assistant never offered to make its first user");
    }

    async fn with_code(code: &Value) -> Self {
        let form = format!(
            "grant_type=authorization_code&client_id={CLIENT}&code={}",
            code.as_str().unwrap()
        );
        let request = http().post(format!("{ORIGIN}/auth/token")).body(form);
        let request = request.header("content-type", "application/x-www-form-urlencoded");
        let tokens: Value = request.send().await.unwrap().json().await.unwrap();
        Self { token: tokens["access_token"].as_str().unwrap().to_owned() }
    }

    async fn add_plain_user(&self) -> Self {
        let user = json!({"name": "Guest", "group_ids": ["system-users"]});
        let id = self.call("config/auth/create", user).await["user"]["id"].take();
        let login = json!({"user_id": id, "username": "guest", "password": "demo"});
        self.call("config/auth_provider/homeassistant/create", login).await;
        let handler = json!(["homeassistant", null]);
        let flow = json!({"client_id": CLIENT, "redirect_uri": CLIENT, "handler": handler});
        let flow = self.post("/auth/login_flow", flow).await;
        let path = format!("/auth/login_flow/{}", flow["flow_id"].as_str().unwrap());
        let login = json!({"client_id": CLIENT, "username": "guest", "password": "demo"});
        Self::with_code(&self.post(&path, login).await["result"]).await
    }

    async fn furnish(&self) {
        self.call("config/floor_registry/create", json!({"name": "Outside"})).await;
        let porch = json!({"name": "Porch", "floor_id": "outside", "aliases": ["Stoop"]});
        self.call("config/area_registry/create", porch).await;
        let light = json!({"entity_id": "light.bed_light", "aliases": [null, "Glow"]});
        self.call("config/entity_registry/update", light).await;
        for entity in ["light.bed_light", "cover.front_gate"] {
            let entry = self.call("config/entity_registry/get", json!({"entity_id": entity})).await;
            let device = json!({"device_id": entry["device_id"], "area_id": "porch"});
            self.call("config/device_registry/update", device).await;
        }
        let map = json!({
            "entity_id": "vacuum.demo_vacuum_0_ground_floor", "options_domain": "vacuum",
            "options": {"area_mapping": {"porch": ["kitchen"]}},
        });
        self.call("config/entity_registry/update", map).await;
        let exposure = json!({
            "assistants": ["conversation"], "entity_ids": ALSO_EXPOSED, "should_expose": true,
        });
        self.call("homeassistant/expose_entity", exposure).await;
        let flows = "/api/config/config_entries/flow";
        let flow = self.post(flows, json!({"handler": "local_todo"})).await;
        let path = format!("{flows}/{}", flow["flow_id"].as_str().unwrap());
        self.post(&path, json!({"todo_list_name": "Errands"})).await;
    }

    fn settings(&self) -> HubSettings {
        let (address, token) = (ORIGIN.to_owned(), Secret(self.token.clone()));
        let settings = HomeAssistantSettings { address, token, ..Default::default() };
        HubSettings { home_assistant: Some(settings), ..HubSettings::default() }
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        let request = http().post(format!("{ORIGIN}{path}")).bearer_auth(&self.token).json(&body);
        request.send().await.unwrap().error_for_status().unwrap().json().await.unwrap()
    }

    async fn call(&self, kind: &str, mut request: Value) -> Value {
        let url = format!("{}/api/websocket", ORIGIN.replace("http", "ws"));
        let (mut socket, _) = tokio_tungstenite::connect_async(url).await.unwrap();
        (request["id"], request["type"]) = (1.into(), kind.into());
        socket.next().await;
        let mut answer = Value::Null;
        for message in [json!({"type": "auth", "access_token": self.token}), request] {
            socket.send(Message::text(message.to_string())).await.unwrap();
            answer =
                serde_json::from_slice(&socket.next().await.unwrap().unwrap().into_data()).unwrap();
        }
        assert_eq!(answer["success"], true, "{kind}: {answer}");
        answer["result"].take()
    }
}

fn http() -> reqwest::Client {
    #[expect(deprecated, reason = "ring is the one provider that the workspace builds")]
    rustls::crypto::ring::default_provider().install_default().ok();
    reqwest::Client::builder().no_proxy().build().unwrap()
}
