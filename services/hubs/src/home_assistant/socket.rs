//! The WebSocket to Home Assistant: signing in, and matching results to calls.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::FuturesOrdered;
use futures_util::{SinkExt, StreamExt};
use niles_core::HubError;
use niles_core::settings::HomeAssistantSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{Connector, MaybeTlsStream, WebSocketStream};

use crate::health::{Field, Problem};
use crate::net::{Address, CONNECT, MAX_MESSAGE, http_client, tls_config, tls_problem, too_large};

const SCHEMES: [&str; 4] = ["http", "https", "ws", "wss"];

const ANSWER: Duration = Duration::from_secs(10);
const PING_EVERY: Duration = Duration::from_secs(10);
const PONG: Duration = Duration::from_secs(5);
/// A call that takes this long prompts a ping, so that a dead connection is closed, and the call
/// with it, before its caller is told that it failed.
const DOUBT: Duration = Duration::from_secs(4);

type Stream = WebSocketStream<MaybeTlsStream<TcpStream>>;
type Answer = oneshot::Sender<Result<Value, CallError>>;

/// A signed-in connection.
pub(super) struct Socket {
    stream: Stream,
    requests: mpsc::UnboundedReceiver<(Value, Answer)>,
}

/// Makes calls over one [`Socket`], and fails at once when that is gone.
pub(super) struct Caller {
    requests: mpsc::UnboundedSender<(Value, Answer)>,
    doubt: Notify,
    /// The HTTP origin that answered.
    pub origin: String,
}

#[derive(Debug)]
pub(super) enum CallError {
    /// The connection is gone.
    Lost,
    /// No result came in time.
    Late,
    /// Home Assistant's own `error` object.
    Refused(Value),
}

impl Socket {
    /// Connects and signs in. The token is sent only to something that greets as Home Assistant.
    pub async fn open(settings: &HomeAssistantSettings) -> Result<(Self, Caller), Problem> {
        let address = Address::parse(&settings.address, &SCHEMES)?;
        let token = &settings.token.0;
        if token.is_empty() {
            return Err(token_problem("Paste a token here."));
        }
        let (mut stream, origin) = reach(&address, &settings.certificate).await?;
        let sign_in = async {
            let auth = json!({"type": "auth", "access_token": token});
            stream.send(Message::text(auth.to_string())).await.ok()?;
            receive(&mut stream).await.ok()
        };
        let verdict = timeout(ANSWER, sign_in).await.ok().flatten().ok_or_else(lost)?;
        match verdict["type"].as_str() {
            Some("auth_ok") => {}
            Some("auth_invalid") => {
                return Err(token_problem("Home Assistant refused this token."));
            }
            _ => return Err(lost()),
        }
        let (sender, requests) = mpsc::unbounded_channel();
        Ok((Self { stream, requests }, Caller { requests: sender, doubt: Notify::new(), origin }))
    }

    /// Sends calls and reads until the connection ends. An event reaches `on_event` before any
    /// result that followed it reaches its caller.
    pub async fn run(mut self, mut on_event: impl FnMut(Value)) -> Result<!, Problem> {
        let mut waiting: HashMap<u64, Answer> = HashMap::new();
        let mut last_id = 0;
        loop {
            tokio::select! {
                message = receive(&mut self.stream) => {
                    let mut message = message?;
                    if let Some(event) = message.get_mut("event") {
                        on_event(event.take());
                    } else if let Some(id) = message["id"].as_u64()
                        && let Some(answer) = waiting.remove(&id)
                    {
                        answer.send(result_of(message)).ok();
                    }
                }
                Some((mut request, answer)) = self.requests.recv() => {
                    if answer.is_closed() {
                        continue;
                    }
                    last_id += 1;
                    request["id"] = last_id.into();
                    waiting.retain(|_, answer| !answer.is_closed());
                    waiting.insert(last_id, answer);
                    let request = Message::text(request.to_string());
                    self.stream.send(request).await.map_err(|_| lost())?;
                }
            }
        }
    }
}

impl Caller {
    /// Sends one request, an object with a `type`, and gives its result.
    pub async fn call(&self, request: Value) -> Result<Value, CallError> {
        let (answer, mut result) = oneshot::channel();
        self.requests.send((request, answer)).map_err(|_| CallError::Lost)?;
        let mut answered = timeout(DOUBT, &mut result).await;
        if answered.is_err() {
            self.doubt.notify_one();
            answered = timeout(ANSWER - DOUBT, result).await;
        }
        answered.map_err(|_| CallError::Late)?.map_err(|_| CallError::Lost)?
    }

    /// Reads something that the house cannot be described without.
    pub async fn read<T: DeserializeOwned>(&self, request: Value) -> Result<T, Problem> {
        let what = request["type"].clone();
        self.read_if_allowed(request).await?.ok_or_else(|| {
            Field::Address.problem(format!(
                "Home Assistant did not give a usable answer to {what}. It may need updating."
            ))
        })
    }

    /// Reads something that only some users, or some versions, can.
    pub async fn read_if_allowed<T: DeserializeOwned>(
        &self,
        request: Value,
    ) -> Result<Option<T>, Problem> {
        match self.call(request).await {
            Ok(result) => Ok(serde_json::from_value(result).ok()),
            Err(CallError::Refused(_)) => Ok(None),
            Err(CallError::Lost | CallError::Late) => Err(lost()),
        }
    }

    /// Pings until Home Assistant stops answering, as it does when its cable is pulled.
    pub async fn keep_alive(&self) -> Result<!, Problem> {
        loop {
            timeout(PING_EVERY, self.doubt.notified()).await.ok();
            let pong = timeout(PONG, self.call(json!({"type": "ping"}))).await;
            pong.ok().and_then(Result::ok).ok_or_else(lost)?;
        }
    }
}

impl From<CallError> for HubError {
    fn from(error: CallError) -> Self {
        let CallError::Refused(error) = error else { return Self::Away };
        let text = |key: &str| error[key].as_str().unwrap_or_default();
        match (text("code"), text("translation_key")) {
            ("not_found" | "not_supported", _) | (_, "service_not_supported") => Self::Unsupported,
            _ => {
                let message = text("message").trim_start_matches("Validation error: ");
                let message = if message.is_empty() { "Home Assistant refused" } else { message };
                Self::Failed(message.chars().take(200).collect())
            }
        }
    }
}

/// The time by Home Assistant's clock, to the second. No token is sent.
pub async fn home_assistant_time(settings: &HomeAssistantSettings) -> Option<jiff::Timestamp> {
    let address = Address::parse(&settings.address, &SCHEMES).ok()?;
    let (_, origin) = reach(&address, &settings.certificate).await.ok()?;
    let answer = http_client(&settings.certificate).ok()?.head(origin).send().await.ok()?;
    let date = answer.headers().get(reqwest::header::DATE)?;
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(date).ok()
}

/// Tries each scheme and port that `address` leaves open, and keeps the first that greets.
async fn reach(address: &Address, certificate: &str) -> Result<(Stream, String), Problem> {
    let connect = async |(secure, port)| (secure, port, address.connect(port).await);
    let candidates = candidates(address, certificate);
    let mut attempts: FuturesOrdered<_> = candidates.into_iter().map(connect).collect();
    let mut problems = Vec::new();
    while let Some((secure, port, tcp)) = attempts.next().await {
        let origin = format!("{}://{}:{port}", if secure { "https" } else { "http" }, address.host);
        let outcome = match tcp {
            Ok(tcp) => greet(tcp, &origin, certificate).await.map_err(|problem| (0, problem)),
            Err(problem) => Err((1, problem)),
        };
        match outcome {
            Ok(stream) => return Ok((stream, origin)),
            // A bad certificate is never a reason to go on without TLS.
            Err((_, problem)) if problem.field == Field::Certificate => return Err(problem),
            Err(ranked) => problems.push(ranked),
        }
    }
    // What answered wrongly says more than what did not answer.
    Err(problems
        .into_iter()
        .min_by_key(|(rank, _)| *rank)
        .map_or_else(lost, |(_, problem)| address.or_plain(problem, "http")))
}

/// Whether to use TLS, and the port, likeliest first.
fn candidates(address: &Address, certificate: &str) -> Vec<(bool, u16)> {
    let schemes: &[bool] = match address.scheme.as_deref() {
        Some("https" | "wss") => &[true],
        Some(_) => &[false],
        None if address.implies_tls() || !certificate.trim().is_empty() => &[true],
        None if address.port == Some(443) => &[true, false],
        None => &[false, true],
    };
    let ports = |secure| match address.port {
        Some(port) => vec![port],
        None if secure => vec![443, 8123],
        None => vec![8123, 80],
    };
    schemes.iter().flat_map(|&tls| ports(tls).into_iter().map(move |port| (tls, port))).collect()
}

async fn greet(tcp: TcpStream, origin: &str, certificate: &str) -> Result<Stream, Problem> {
    let foreign = || {
        let message = format!("What is at {origin} does not answer as Home Assistant.");
        Field::Address.problem(message)
    };
    let url = format!("{}/api/websocket", origin.replacen("http", "ws", 1));
    let connector = match origin.starts_with("https") {
        true => Connector::Rustls(Arc::new(tls_config(certificate)?)),
        false => Connector::Plain,
    };
    let limits = WebSocketConfig::default()
        .max_message_size(Some(MAX_MESSAGE))
        .max_frame_size(Some(MAX_MESSAGE));
    let handshake =
        tokio_tungstenite::client_async_tls_with_config(url, tcp, Some(limits), Some(connector));
    let (mut stream, _) = match timeout(CONNECT, handshake).await.map_err(|_| foreign())? {
        Ok(opened) => opened,
        Err(Error::Io(error)) => return Err(tls_problem(&error).unwrap_or_else(foreign)),
        Err(Error::Http(response)) if response.status() == 403 => {
            return Err(Field::Address.problem(format!(
                "{origin} forbids this machine. If that is Home Assistant, take this machine's \
                address out of its ip_bans.yaml."
            )));
        }
        Err(_) => return Err(foreign()),
    };
    match timeout(CONNECT, receive(&mut stream)).await {
        Ok(Ok(greeting)) if greeting["type"] == "auth_required" => Ok(stream),
        _ => Err(foreign()),
    }
}

/// The next JSON message. Reading answers pings.
async fn receive(stream: &mut Stream) -> Result<Value, Problem> {
    loop {
        let received = stream.next().await.ok_or_else(lost)?.map_err(|error| match error {
            Error::Capacity(_) => too_large("Home Assistant"),
            _ => lost(),
        });
        if let Message::Text(text) = received?
            && let Ok(message @ Value::Object(_)) = serde_json::from_str(&text)
        {
            return Ok(message);
        }
    }
}

fn result_of(mut message: Value) -> Result<Value, CallError> {
    if message["success"] == true || message["type"] == "pong" {
        Ok(message["result"].take())
    } else {
        Err(CallError::Refused(message["error"].take()))
    }
}

fn token_problem(what: &str) -> Problem {
    Field::Token.problem(format!(
        "{what} Make a long-lived access token in Home Assistant, under your profile, Security."
    ))
}

fn lost() -> Problem {
    Field::Address.problem("Home Assistant stopped answering. Check that it is running.")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(typed: &str, expected: &[(bool, u16)]) {
        assert_eq!(candidates(&Address::parse(typed, &SCHEMES).unwrap(), ""), expected);
    }

    #[test]
    fn what_an_address_leaves_out_is_tried_likeliest_first() {
        check("hub.local", &[(false, 8123), (false, 80), (true, 443), (true, 8123)]);
        check("http://hub.local", &[(false, 8123), (false, 80)]);
    }

    #[test]
    fn https_is_never_given_up() {
        check("https://10.0.0.2:8123", &[(true, 8123)]);
        check("home.example.org", &[(true, 443), (true, 8123)]);
        check("203.0.113.9:8123", &[(true, 8123)]);
        let local = Address::parse("hub.local:8123", &SCHEMES).unwrap();
        assert_eq!(candidates(&local, "a pasted certificate"), [(true, 8123)]);
    }
}
