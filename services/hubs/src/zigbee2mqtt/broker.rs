//! One connection to the MQTT broker, and naming the setting at fault when it fails.
//!
//! The packets are rumqttc's, but its client is not used. That keeps its socket to itself and
//! closes it gracefully, so a command that had failed would still arrive when the network returned.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use niles_core::settings::Zigbee2mqttSettings;
use rumqttc::tokio_rustls::TlsConnector;
use rumqttc::{Codec, Connect, ConnectReturnCode, Error, Packet, Publish, QoS, Subscribe};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout, timeout_at};
use tokio_util::codec::Framed;

use crate::health::{Field, Problem};
use crate::net::{Address, CONNECT, MAX_MESSAGE, tls_config, tls_problem, too_large};

const PLAIN_PORT: u16 = 1883;
const TLS_PORT: u16 = 8883;
const PING_EVERY: Duration = Duration::from_secs(3);
/// With no answer to a ping for this long, the connection ends, and all that is unsent with it.
pub(super) const SILENCE: Duration = Duration::from_secs(9);

pub(super) struct Broker {
    packets: Framed<Box<dyn Stream>, Codec>,
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

impl Broker {
    /// Connects and signs in, with a clean session.
    pub async fn connect(settings: &Zigbee2mqttSettings) -> Result<Self, Problem> {
        let address = Address::parse(&settings.address, &["mqtt", "mqtts", "tcp", "ssl", "tls"])?;
        let (secure, port) = transport(&address, &settings.certificate);
        let tls = secure.then(|| tls_config(&settings.certificate)).transpose()?;
        let foreign = || {
            let other = if secure {
                "without TLS, start with mqtt://"
            } else {
                "with TLS, start with mqtts://"
            };
            Field::Address.problem(format!(
                "What is at {}:{port} does not answer as an MQTT broker. Give the broker's \
                address, not that of Zigbee2MQTT's page. For a broker {other}",
                address.host
            ))
        };
        let tcp =
            address.connect(port).await.map_err(|problem| address.or_plain(problem, "mqtt"))?;
        let stream: Box<dyn Stream> = match tls {
            Some(config) => {
                let name = ServerName::try_from(address.bare_host()).map_err(|_| foreign())?;
                let handshake = TlsConnector::from(Arc::new(config)).connect(name, tcp);
                let shaken = timeout(CONNECT, handshake).await.map_err(|_| foreign())?;
                Box::new(shaken.map_err(|error| tls_problem(&error).unwrap_or_else(foreign))?)
            }
            None => Box::new(tcp),
        };
        let codec = Codec { max_incoming_size: MAX_MESSAGE, max_outgoing_size: MAX_MESSAGE };
        let mut broker = Self { packets: Framed::new(stream, codec) };
        let verdict = broker.sign_in(settings).await;
        match verdict.ok_or_else(foreign)? {
            ConnectReturnCode::Success => Ok(broker),
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized => {
                Err(Field::Password.problem(match settings.username.trim() {
                    "" => "The broker wants a user name and a password.",
                    _ => "The broker refused this user name and password.",
                }))
            }
            _ => Err(foreign()),
        }
    }

    /// Passes on the messages that match `filter`, and sends `outbox`, until the connection ends.
    pub async fn run(
        mut self,
        filter: String,
        mut outbox: mpsc::Receiver<Publish>,
        mut on_message: impl FnMut(Publish),
    ) -> Result<!, Problem> {
        let mut deadline = Instant::now() + SILENCE;
        let mut pings = interval(PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let subscribe = Subscribe { pkid: 1, ..Subscribe::new(filter, QoS::AtMostOnce) };
        self.send(Packet::Subscribe(subscribe), deadline).await?;
        loop {
            tokio::select! {
                packet = self.packets.next() => match packet.ok_or_else(lost)? {
                    Ok(Packet::Publish(message)) => on_message(message),
                    Ok(Packet::PingResp) => deadline = Instant::now() + SILENCE,
                    Ok(_) => {}
                    Err(Error::PayloadSizeLimitExceeded(_)) => return Err(too_large("The broker")),
                    Err(_) => return Err(lost()),
                },
                Some(message) = outbox.recv() => {
                    self.send(Packet::Publish(message), deadline).await?;
                }
                _ = pings.tick() => self.send(Packet::PingReq, deadline).await?,
                () = sleep_until(deadline) => return Err(lost()),
            }
        }
    }

    async fn sign_in(&mut self, settings: &Zigbee2mqttSettings) -> Option<ConnectReturnCode> {
        // A broker drops the older of two clients with one id, as a check from the page would be.
        let mut connect = Connect::new(format!("niles-{:016x}", RandomState::new().hash_one(0)));
        let username = settings.username.trim();
        if !username.is_empty() {
            connect.set_login(username, &settings.password.0);
        }
        let deadline = Instant::now() + CONNECT;
        self.send(Packet::Connect(connect), deadline).await.ok()?;
        match timeout_at(deadline, self.packets.next()).await {
            Ok(Some(Ok(Packet::ConnAck(answer)))) => Some(answer.code),
            _ => None,
        }
    }

    async fn send(&mut self, packet: Packet, deadline: Instant) -> Result<(), Problem> {
        let sent = timeout_at(deadline, self.packets.send(packet)).await;
        sent.ok().and_then(Result::ok).ok_or_else(lost)
    }
}

/// Whether to use TLS, and the port.
fn transport(address: &Address, certificate: &str) -> (bool, u16) {
    let secure = match address.scheme.as_deref() {
        Some(scheme) => !["mqtt", "tcp"].contains(&scheme),
        None => {
            address.implies_tls()
                || address.port == Some(TLS_PORT)
                || !certificate.trim().is_empty()
        }
    };
    (secure, address.port.unwrap_or(if secure { TLS_PORT } else { PLAIN_PORT }))
}

fn lost() -> Problem {
    Field::Address.problem("The MQTT broker stopped answering. Check that it is running.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_host_is_reached_encrypted_unless_mqtt_is_typed() {
        let check = |typed, expected| {
            assert_eq!(transport(&Address::parse(typed, &["mqtt"]).unwrap(), ""), expected);
        };
        check("broker.local", (false, 1883));
        check("broker.example.org", (true, 8883));
        check("203.0.113.9:1883", (true, 1883));
        check("mqtt://broker.example.org", (false, 1883));
    }
}
