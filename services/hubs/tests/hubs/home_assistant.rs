//! Home Assistant's protocol against a stand-in, for what its demo devices cannot show.

use std::sync::Arc;

use niles_core::settings::{HomeAssistantSettings, HubSettings, Secret};
use niles_core::{Command, Hub, HubError, HubId, Permission};
use niles_hubs::{Field, Status, check_home_assistant};
use serde_json::{Value, json};

use crate::fake_home_assistant::{Fake, TOKEN};
use crate::loopback::{Port, Site};
use crate::support::{Home, until};

const HUB: HubId = HubId::HomeAssistant;

fn entity(state: &str, name: &str, mut attributes: Value) -> Value {
    attributes["friendly_name"] = name.into();
    json!({"s": state, "a": attributes})
}

async fn with_a_lamp() -> Fake {
    let lamp = entity("off", "Lamp", json!({"supported_color_modes": ["brightness"]}));
    Fake::start(json!({"light.lamp": lamp, "light.secret": entity("on", "Secret", json!({}))}))
        .await
}

#[tokio::test]
async fn a_plain_users_house_comes_from_the_registries() {
    let fake = with_a_lamp().await;
    let exposed = json!({"conversation": {"should_expose": true}});
    fake.contents.lock().entries = json!({
        "light.lamp": {
            "id": "1", "device_id": "bulb", "aliases": [null, "Glow"], "options": exposed,
        },
        "light.secret": {"id": "2", "options": {"cloud.alexa": {"should_expose": true}}},
    });
    let devices = json!([{"id": "bulb", "parent_device_id": "fan"}, {"id": "fan", "area_id": "a"}]);
    fake.answer("config/device_registry/list", devices);
    fake.answer("config/area_registry/list", json!([{"area_id": "a", "name": "Loft"}]));
    let home = Home::start(&fake.settings()).await;
    let lamp = home.device("Lamp");
    assert_eq!((lamp.room.as_deref(), &lamp.aliases[..]), (Some("Loft"), &["Glow".to_owned()][..]));
    assert_eq!(home.live.snapshot().all_devices().len(), 1);
}

#[tokio::test]
async fn a_change_of_state_is_neither_indexed_nor_saved_but_a_new_name_is() {
    let fake = with_a_lamp().await;
    let home = Home::start(&fake.settings()).await;
    let before = home.live.snapshot();
    fake.send_event(json!({"c": {"light.lamp": {"+": {"s": "on", "a": {"brightness": 1}}}}}));
    until("the lamp is on", || home.device("Lamp").state.brightness == Some(1)).await;
    fake.send_event(json!({"c": {"light.lamp": {"+": {"s": "off"}, "-": {"a": ["brightness"]}}}}));
    until("the lamp is off", || home.device("Lamp").state.brightness.is_none()).await;
    assert!(home.live.snapshot().has_layout_of(&before));
    fake.send_event(json!({"c": {"light.lamp": {"+": {"a": {"friendly_name": "<b>Lantern"}}}}}));
    let is_saved = |names: &Vec<String>| names.last().unwrap().contains("<b>Lantern");
    until("it is saved", || home.store.0.lock().get(&HUB).is_some_and(is_saved)).await;
    assert_eq!(home.store.0.lock()[&HUB].len(), 2);
}

#[tokio::test]
async fn an_unavailable_entity_or_a_failed_call_is_never_done() {
    let fake = with_a_lamp().await;
    let home = Home::start(&fake.settings()).await;
    fake.answer("call_service", json!({"code": "home_assistant_error", "message": "No route"}));
    let failed = HubError::Failed("No route".into());
    assert_eq!(home.apply("Lamp", Command::Brightness(30)).await, Err(failed));
    assert_eq!(fake.last_call(), json!(["light.turn_on", "light.lamp", {"brightness_pct": 30}]));
    fake.send_event(json!({"c": {"light.lamp": {"+": {"s": "unavailable"}}}}));
    until("the lamp is offline", || !home.device("Lamp").available).await;
    assert_eq!(home.apply("Lamp", Command::Power(true)).await, Err(HubError::Offline));
    assert_eq!(fake.contents.lock().calls.len(), 1);
}

#[tokio::test]
async fn a_lock_is_done_only_once_its_bolt_has_moved() {
    let fake = Fake::start(json!({"lock.door": entity("unlocked", "Door", json!({}))})).await;
    let home = Home::start(&fake.settings()).await;
    for (calls, ending, expected) in
        [(1, "jammed", Err(HubError::Failed("it is jammed".into()))), (2, "locked", Ok(()))]
    {
        let bolt = async {
            until("the call arrives", || fake.contents.lock().calls.len() == calls).await;
            for state in ["locking", ending] {
                fake.send_event(json!({"c": {"lock.door": {"+": {"s": state}}}}));
            }
        };
        assert_eq!(tokio::join!(home.apply("Door", Command::Lock(true)), bolt).0, expected);
    }
}

#[tokio::test]
async fn names_outlast_an_outage_and_a_start_that_is_not_finished() {
    let fake = with_a_lamp().await;
    let home = Home::start(&fake.settings()).await;
    let states = std::mem::replace(&mut fake.contents.lock().states, json!({}));
    fake.answer("get_config", json!({"state": "NOT_RUNNING"}));
    fake.hang_up();
    let is_starting =
        || home.hubs.health()[0].problem.as_ref().is_some_and(|p| p.message.contains("starting"));
    until("it is found starting", is_starting).await;
    assert_eq!(home.apply("Lamp", Command::Power(true)).await, Err(HubError::Away));
    assert!(!home.device("Lamp").available);
    fake.contents.lock().states = states;
    fake.answer("get_config", json!({"state": "RUNNING"}));
    home.until_answering(HUB, true).await;
    assert!(home.device("Lamp").available);
    assert!(fake.contents.lock().calls.is_empty(), "a command was replayed");
    home.hubs.configure(&HubSettings::default());
    assert!(home.find("Lamp").is_none());
    let is_forgotten = |names: &Vec<String>| !names.last().unwrap().contains("Lamp");
    until("its names are forgotten", || home.store.0.lock().get(&HUB).is_some_and(is_forgotten))
        .await;
}

#[tokio::test]
async fn a_silent_hub_holds_up_nothing_and_another_hubs_change_leaves_it_connected() {
    let fake = with_a_lamp().await;
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let home = Home::start(&fake.settings()).await;
    let mut settings = HubSettings { demo: true, ..fake.settings() };
    settings.mpd.get_or_insert_default().address = silent.local_addr().unwrap().to_string();
    home.hubs.configure(&settings);
    home.check("Desk Lamp", Command::Power(true), json!({"on": true})).await;
    home.apply("Lamp", Command::Power(true)).await.unwrap();
    let statuses: Vec<_> = home.hubs.health().iter().map(|health| health.status).collect();
    assert_eq!(statuses, [Status::Connected, Status::Connected, Status::Connecting]);
    assert_eq!(fake.contents.lock().sign_ins, 1);
}

#[tokio::test]
async fn a_refused_token_is_not_offered_again() {
    let fake = with_a_lamp().await;
    let mut settings = fake.settings();
    settings.home_assistant.as_mut().unwrap().token = Secret("stale-secret".into());
    let home = Home::start(&settings).await;
    // Meanwhile another home is hung up on twice, which outlasts any first retry.
    let other = Home::start(&fake.settings()).await;
    for sign_ins in [3, 4] {
        fake.hang_up();
        let is_back = || fake.contents.lock().sign_ins >= sign_ins && other.hubs.is_answering(HUB);
        until("the other home is back", is_back).await;
    }
    assert_eq!(fake.contents.lock().sign_ins, 4);
    let health = home.hubs.health().remove(0);
    assert!(!format!("{health:?}{settings:?}").contains("stale-secret"));
    assert_eq!(health.problem.unwrap().field, Field::Token);
}

#[tokio::test]
async fn a_wrong_setting_is_named() {
    let (fake, nobody) = (with_a_lamp().await, Port::reserve());
    let other = Site::serve(|_| axum::Router::new()).await;
    let check = async |address: &str, token: &str| {
        let (address, token) = (address.to_owned(), Secret(token.to_owned()));
        let settings = HomeAssistantSettings { address, token, ..Default::default() };
        check_home_assistant(&settings).await.map_err(|problem| problem.field)
    };
    let (url, bare) = (&fake.site.url, fake.site.url.trim_start_matches("http://"));
    for address in [url, bare, &format!("  {bare}/ "), &format!("{url}/lovelace/home")] {
        assert_eq!(check(address, &format!(" {TOKEN}\n")).await, Ok(2), "{address}");
    }
    for token in ["", "guess"] {
        assert_eq!(check(url, token).await, Err(Field::Token));
    }
    for address in ["", "mqtt://hub", &nobody.address(), &other.url, &format!("https://{bare}")] {
        assert_eq!(check(address, TOKEN).await, Err(Field::Address), "{address}");
    }
}

#[tokio::test]
async fn https_needs_a_certificate_that_is_trusted() {
    let fake = with_a_lamp().await;
    let (address, certificate) = fake.site.behind_tls().await;
    let check = async |address: &str, certificate: &str| {
        let (address, certificate) = (address.to_owned(), certificate.to_owned());
        let settings = HomeAssistantSettings { address, token: Secret(TOKEN.into()), certificate };
        check_home_assistant(&settings).await.map_err(|problem| problem.field)
    };
    let (_, another) = fake.site.behind_tls().await;
    for address in [&address, &format!("https://{address}/")] {
        assert_eq!(check(address, "").await, Err(Field::Certificate));
        assert_eq!(check(address, &another).await, Err(Field::Certificate));
    }
    assert_eq!(fake.contents.lock().sign_ins, 0, "the token went to an untrusted server");
    assert_eq!(check(&address, &certificate).await, Ok(2));
}

/// A script with this `sequence`, or one that may not be read, must affect `expected`.
async fn check_script(sequence: Option<Value>, expected: &[&str]) {
    let fake = Fake::start(json!({
        "script.it": entity("off", "Script", json!({})),
        "light.lamp": entity("off", "Lamp", json!({})),
        "lock.door": entity("locked", "Door", json!({})),
        "button.latch": entity("unknown", "Latch", json!({})),
        "cover.gate": entity("closed", "Gate", json!({})),
        "cover.all": entity("closed", "All", json!({"group_entities": ["cover.gate"]})),
    }))
    .await;
    fake.contents.lock().entries = json!({
        "lock.door": {"id": "0f3a", "device_id": "smart-lock"},
        "button.latch": {"id": "77b1", "device_id": "smart-lock"},
    });
    if let Some(sequence) = &sequence {
        fake.answer("script/config", json!({"config": {"sequence": sequence}}));
    }
    assert_eq!(Home::start(&fake.settings()).await.members("Script"), expected, "{sequence:?}");
}

#[tokio::test]
async fn a_script_lists_each_entrance_that_it_may_open() {
    let on =
        |action: &str, entity: &str| json!({"action": action, "target": {"entity_id": entity}});
    let check = async |sequence, expected| check_script(Some(sequence), expected).await;
    check(json!([on("lock.lock", "lock.door"), on("light.turn_on", "all")]), &["Lamp"]).await;
    check(on("cover.close_cover", "cover.all"), &[]).await;
    check(json!({"action": "notify.phone", "data": {"message": "{{ lock.door }}"}}), &[]).await;
    check(on("cover.toggle", "cover.all"), &["All", "Gate"]).await;
    check(on("button.press", "button.latch"), &["Door"]).await;
    check(on("lock.{{ verb }}", "lock.door"), &["Door"]).await;
    check(json!({"action": "lock.open", "target": "{{ which }}"}), &["Door"]).await;
    check(json!({"action": "lock.open", "target": {"label_id": "outside"}}), &["Door"]).await;
    check(json!({"service": "lock.unlock", "data": {"entity_id": "lock.a, Lock.Door"}}), &["Door"])
        .await;
    let nested = json!({"repeat": {"sequence": {"parallel": [on("lock.open", "lock.door")]}}});
    check(json!({"choose": [{"conditions": [], "sequence": nested}]}), &["Door"]).await;
    let by_device =
        json!({"device_id": "x", "domain": "lock", "entity_id": "0f3a", "type": "unlock"});
    check(by_device, &["Door"]).await;
    check(
        json!({"action": "scene.apply", "data": {"entities": {"cover.gate": "open"}}}),
        &["Gate"],
    )
    .await;
    check(on("automation.trigger", "automation.any"), &["Door", "Gate"]).await;
    check_script(None, &["Door", "Gate"]).await;
}

#[tokio::test]
async fn a_script_whose_effect_cannot_be_seen_starts_at_after_a_yes() {
    let check = async |name, step: Value, expected| {
        let fake = Fake::start(json!({"script.it": entity("off", name, json!({}))})).await;
        fake.answer("script/config", json!({"config": {"sequence": [step]}}));
        let script = Home::start(&fake.settings()).await.device(name);
        assert_eq!(script.effective_permission(), expected, "{step}");
    };
    check("Courier", json!({"action": "rest_command.relay"}), Permission::AfterYes).await;
    check("Courier", json!({"event": "parcel"}), Permission::AfterYes).await;
    check("Courier", json!({"action": "notify.phone"}), Permission::AtOnce).await;
    check("Open the gate", json!({"action": "shell_command.relay"}), Permission::Never).await;
}

#[tokio::test]
async fn a_message_past_the_limit_is_named() {
    let fake = with_a_lamp().await;
    fake.answer("get_config", " ".repeat(64 << 20).into());
    let problem = check_home_assistant(&fake.settings().home_assistant.unwrap()).await.unwrap_err();
    assert!(problem.message.contains("64 MiB"), "{problem}");
}

#[tokio::test]
async fn play_tries_favourites_search_music_assistant_and_radio_and_admits_the_rest() {
    let browsing = json!({"supported_features": 512 | 131_072});
    let searching = json!({"supported_features": 512 | 4_194_304, "mass_player_type": "player"});
    let (radio, fake) = tokio::join!(
        Site::radio(),
        Fake::start(json!({
            "media_player.den": entity("idle", "Den", browsing),
            "media_player.den_2": entity("idle", "den", searching),
            "media_player.shed": entity("idle", "Shed", json!({"supported_features": 512})),
        }))
    );
    let item = |title: &str, can_play: bool| {
        let id = title.to_lowercase();
        json!({"title": title, "media_content_type": "x", "media_content_id": id,
            "can_play": can_play, "can_expand": !can_play})
    };
    let folder = |id: &str, child| {
        fake.answer(&format!("media_player/browse_media {id}"), json!({"children": [child]}));
    };
    folder("media_player.den", item("Favorites", false));
    folder("favorites", item("Stations", false));
    folder("stations", item("Night Owl", true));
    let hits = [item("Tides Remixed", true), item("Tides", true)];
    fake.answer("media_player/search_media", json!({"result": hits}));
    let home = Home::new(Arc::default(), &radio.url);
    home.hubs.configure(&fake.settings());
    home.hubs.settled().await;
    let check = async |player, words: &str, entity: &str, kind: &str, id: &str| {
        home.apply(player, Command::Play(words.into())).await.unwrap();
        let data = json!({"media_content_type": kind, "media_content_id": id});
        assert_eq!(fake.last_call(), json!(["media_player.play_media", entity, data]));
    };
    check("Den", "night owl", "media_player.den", "x", "night owl").await;
    check("Den", "some tides", "media_player.den_2", "x", "tides").await;
    check("den", "tides", "media_player.den_2", "x", "tides").await;
    let unsearched =
        ["its own library", "Music Assistant", "internet radio"].map(String::from).into();
    let missed = home.apply("Shed", Command::Play("harbour fm".into())).await;
    assert_eq!(missed, Err(HubError::NotFound { unsearched }));
    home.hubs.configure(&HubSettings { internet_radio: true, ..fake.settings() });
    let stream = format!("{}/stream.wav?au", radio.url);
    check("Shed", "harbour fm", "media_player.shed", "music", &stream).await;
}
