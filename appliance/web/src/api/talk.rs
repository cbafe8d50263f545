//! A browser as a microphone and speaker, for one request at a time.
//!
//! One request streams what happens, as a JSON value a line, while others post the sound as
//! 16-bit little-endian samples. Like the events, this avoids a WebSocket.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use niles_core::speech::{Audio, MAX_REQUEST_SECONDS};
use niles_voice::{Talk, TalkEvent, pcm};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::chat::{self, TurnView};
use super::input::Body;
use super::{Answer, Refusal, Shared};
use crate::App;
use crate::access::Caller;

const MAX_TALKS: usize = 8;

/// The most sound in one post: the longest request, at the usual rate.
pub(super) const MAX_BYTES: usize = 2 * 48_000 * MAX_REQUEST_SECONDS as usize;

/// How long a talk may go with nothing happening, as when a phone sleeps in mid-sentence.
const PATIENCE: Duration = Duration::from_secs(90);

/// The talks under way, by id.
pub(crate) type Talks = Mutex<HashMap<u32, Talk>>;

#[derive(Deserialize)]
pub(super) struct Start {
    rate: u32,
    room: Option<String>,
}

pub(super) async fn start(
    State(app): Shared,
    Extension(caller): Extension<Caller>,
    Body(Start { rate, room }): Body<Start>,
) -> Answer<Response> {
    if app.talks.lock().len() >= MAX_TALKS {
        return Err(Refusal::wait("Too many browsers are speaking.", Duration::from_secs(5)));
    }
    let (talk, events) = app.services.voice.talk(chat::origin(&app, &caller, room)?, rate)?;
    let id = rand::random();
    app.talks.lock().insert(id, talk);
    let rest = stream::unfold((events, Open { app, id }), async |(mut events, open)| {
        let event = tokio::time::timeout(PATIENCE, events.recv()).await.ok()??;
        Some((line(event), (events, open)))
    });
    let lines = stream::iter([json!({ "started": id.to_string() })]).chain(rest);
    let body = axum::body::Body::from_stream(lines.map(|l| Ok::<_, !>(format!("{l}\n"))));
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}

#[derive(Deserialize)]
pub(super) struct Part {
    last: bool,
}

pub(super) async fn sound(
    State(app): Shared,
    Path(id): Path<u32>,
    Query(Part { last }): Query<Part>,
    bytes: Bytes,
) -> StatusCode {
    let samples = pcm::decode(&bytes);
    // Sound that was on its way when the talk ended is of no use, and no one's mistake.
    if let Some(talk) = app.talks.lock().get(&id) {
        talk.push(&samples);
        if last {
            talk.finish();
        }
    }
    StatusCode::NO_CONTENT
}

/// Abandons a talk when its stream ends, or the browser hangs up.
struct Open {
    app: Arc<App>,
    id: u32,
}

impl Drop for Open {
    fn drop(&mut self) {
        self.app.talks.lock().remove(&self.id);
    }
}

fn line(event: TalkEvent) -> Value {
    match event {
        TalkEvent::Heard(text) => json!({ "heard": text }),
        TalkEvent::Turn(turn) => json!({ "turn": TurnView::from(turn) }),
        TalkEvent::Sound(Audio { samples, rate }) => {
            let samples = data_encoding::BASE64.encode(&pcm::encode(&samples));
            json!({ "sound": { "rate": rate, "samples": samples } })
        }
        TalkEvent::Nothing => json!({ "silence": true }),
        TalkEvent::Failed(error) => json!({ "error": error }),
    }
}
