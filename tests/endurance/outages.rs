//! A hub and the network, taken away and given back. `tests/voice` does so with the microphone.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use niles_tests::network::{PHONE, in_own_network};
use niles_tests::visitor::{self, Visitor};
use niles_tests::{Server, wait_for};
use rumqttc::{Client, Event, MqttOptions, Packet, QoS};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

const PORT: u16 = 1883;

#[test]
fn niles_starts_and_works_without_its_hub_which_then_joins_by_itself() {
    in_own_network(|| {
        let hub = Hub::start();
        let (mut server, owner) = connected();
        drop(hub);
        until_hub_is(&owner, "failing");
        assert_eq!(owner.ask("turn on the toaster")["ok"], false);

        let silent = TcpListener::bind((PHONE, PORT)).unwrap();
        server.restart();
        let owner = Visitor::signed_in(&server);
        assert_eq!(owner.ask("turn on the toaster")["reply"], "Zigbee2MQTT isn't answering.");
        check_timers_and_rules(&owner);

        drop(silent);
        check_recovery(&owner, &Hub::start());
    });
}

#[test]
fn a_command_that_failed_with_the_network_is_not_delivered_when_that_returns() {
    in_own_network(|| {
        let hub = Hub::start();
        let (_server, owner) = connected();
        shell(&format!("ip address del {PHONE}/32 dev lo"));
        assert_eq!(owner.ask("turn on the toaster")["ok"], false);
        // The kernel goes on sending for a socket that was closed gracefully.
        assert_eq!(shell(&format!("ss -Htn dst {PHONE}:{PORT}")), "");
        until_hub_is(&owner, "failing");
        check_timers_and_rules(&owner);

        shell(&format!("ip address add {PHONE} dev lo"));
        check_recovery(&owner, &hub);
    });
}

fn connected() -> (Server, Visitor) {
    let server = visitor::server(&[]);
    let owner = Visitor::owner(&server);
    owner.put("/api/hubs/zigbee2mqtt", json!({ "address": format!("mqtt://{PHONE}") })).ok();
    until_hub_is(&owner, "ok");
    (server, owner)
}

fn until_hub_is(owner: &Visitor, status: &str) {
    wait_for(status, || (super::part(owner, "Zigbee2MQTT")["status"] == status).then_some(()));
}

fn check_timers_and_rules(owner: &Visitor) {
    owner.ask("when I say tea time, set a timer for four minutes");
    owner.ask("yes");
    assert_eq!(owner.ask("tea time")["reply"], "Timer set for 4 minutes.");
    let left = owner.ask("how long is left on the timer");
    assert!(left["reply"].as_str().unwrap().contains("minutes"), "{left}");
}

/// The next command works, and is the only one that the hub has had.
fn check_recovery(owner: &Visitor, hub: &Hub) {
    until_hub_is(owner, "ok");
    assert_eq!(owner.ask("turn off the toaster")["reply"], "Toaster off.");
    assert_eq!(hub.commands.try_iter().collect::<Vec<_>>(), [json!({ "state": "OFF" })]);
}

fn shell(script: &str) -> String {
    let output = Command::new("sh").args(["-c", script]).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// A real mosquitto, and behind it a Zigbee2MQTT with one plug. Dropping it kills both.
struct Hub {
    broker: Child,
    commands: Receiver<Value>,
}

impl Hub {
    fn start() -> Self {
        let config = NamedTempFile::new().unwrap();
        let text = format!("user root\nallow_anonymous true\nlistener {PORT} 0.0.0.0\n");
        std::fs::write(&config, text).unwrap();
        let mut mosquitto = Command::new("mosquitto");
        mosquitto.arg("-c").arg(config.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let (sender, commands) = channel();
        let hub = Self { broker: mosquitto.spawn().expect("install mosquitto"), commands };
        wait_for("the broker", || TcpStream::connect(("127.0.0.1", PORT)).ok());

        let (client, mut link) = Client::new(MqttOptions::new("bridge", "127.0.0.1", PORT), 8);
        client.subscribe("zigbee2mqtt/Toaster/set", QoS::AtMostOnce).unwrap();
        let publish = move |topic: &str, value: &Value| {
            let topic = format!("zigbee2mqtt/{topic}");
            client.try_publish(topic, QoS::AtMostOnce, true, value.to_string()).unwrap();
        };
        let state = json!({ "type": "binary", "name": "state", "property": "state", "access": 3,
            "value_on": "ON", "value_off": "OFF" });
        let plug = json!({ "ieee_address": "0x01", "friendly_name": "Toaster",
            "definition": { "exposes": [{ "type": "switch", "features": [state] }] } });
        publish("bridge/devices", &json!([plug]));
        publish("bridge/groups", &json!([]));
        publish("bridge/state", &json!({ "state": "online" }));
        std::thread::spawn(move || {
            for event in link.iter().map_while(Result::ok) {
                if let Event::Incoming(Packet::Publish(message)) = event {
                    let command: Value = serde_json::from_slice(&message.payload).unwrap();
                    sender.send(command.clone()).unwrap();
                    publish("Toaster", &command);
                }
            }
        });
        hub
    }
}

impl Drop for Hub {
    fn drop(&mut self) {
        self.broker.kill().unwrap();
        self.broker.wait().unwrap();
    }
}
