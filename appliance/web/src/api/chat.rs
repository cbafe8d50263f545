//! Typed requests, buttons and announcements.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use jiff::Timestamp;
use niles_actions::Consent;
use niles_agent::Prompt;
use niles_conversation::{Deed, Timings, Turn};
use niles_core::{Action, MAX_REQUEST_CHARS, Origin, Request, Topic};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::input::Body;
use super::{Answer, Refusal, Shared};
use crate::App;
use crate::access::Caller;

/// Keeps a script gone wrong from queueing work for the model without end.
const MOST_TURNS: usize = 64;

/// A turn, as the page and scripts see it.
#[derive(Serialize)]
pub(super) struct TurnView {
    id: u64,
    at: Timestamp,
    text: String,
    spoken: bool,
    room: Option<String>,
    reply: String,
    ok: bool,
    awaits_answer: bool,
    wants_yes: bool,
    tier: Option<u8>,
    model: Option<String>,
    troubles: Vec<String>,
    has_prompt: bool,
    topic: Option<Topic>,
    deeds: Vec<Deed>,
    ms: Timings,
}

impl From<Turn> for TurnView {
    fn from(turn: Turn) -> Self {
        Self {
            id: turn.id,
            at: turn.at,
            text: turn.text,
            spoken: turn.ms.hear > 0.0,
            room: turn.origin.room,
            reply: turn.reply,
            ok: turn.ok,
            awaits_answer: turn.awaits_answer,
            wants_yes: turn.wants_yes,
            tier: turn.tier,
            model: turn.model,
            troubles: turn.troubles,
            has_prompt: turn.prompt.is_some(),
            topic: turn.topic,
            deeds: turn.deeds,
            ms: turn.ms,
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Words {
    text: String,
    room: Option<String>,
}

pub(super) async fn ask(
    State(app): Shared,
    Extension(caller): Extension<Caller>,
    Body(Words { text, room }): Body<Words>,
) -> Answer<Json<TurnView>> {
    let request = Request::new(checked(&text)?, origin(&app, &caller, room)?);
    whole(async move { app.services.conversation.turn(request).await }).await
}

/// What a larger model was last sent in a recent turn.
pub(super) async fn prompt(State(app): Shared, Path(id): Path<u64>) -> Answer<Json<Prompt>> {
    let turn = app.services.conversation.recent().into_iter().find(|turn| turn.id == id);
    let gone = Refusal::new(StatusCode::NOT_FOUND, "That turn's prompt is no longer in memory.");
    Ok(Json(Prompt::clone(&*turn.and_then(|turn| turn.prompt).ok_or(gone)?)))
}

#[derive(Deserialize)]
pub(super) struct Press {
    action: Action,
    /// Whether the owner has been asked about this very action, and said yes.
    #[serde(default)]
    yes: bool,
}

pub(super) async fn perform(
    State(app): Shared,
    Extension(caller): Extension<Caller>,
    Body(Press { action, yes }): Body<Press>,
) -> Answer<Json<TurnView>> {
    // Apart from the chat's, so that a "yes" typed there can't answer a button's question.
    let origin = Origin::new(format!("buttons of {}", caller.channel()), None);
    let consent = if yes { Consent::Given } else { Consent::NotAsked };
    whole(async move { app.services.conversation.perform(vec![action], origin, consent).await })
        .await
}

pub(super) async fn announce(
    State(app): Shared,
    Extension(caller): Extension<Caller>,
    Body(Words { text, room }): Body<Words>,
) -> Answer<StatusCode> {
    let room = origin(&app, &caller, room)?.room;
    app.services.voice.announce_in(room.as_deref(), &text).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Where `caller` speaks from. A room is named as the house names it, in any case.
pub(super) fn origin(app: &App, caller: &Caller, room: Option<String>) -> Answer<Origin> {
    let Some(wanted) = room.as_deref().map(str::trim).filter(|room| !room.is_empty()) else {
        return Ok(Origin::new(caller.channel(), None));
    };
    let house = app.services.conversation.executor().house();
    let room = house.room(wanted);
    let room = room.ok_or(Refusal::field("room", "The house has no room by that name."))?;
    Ok(Origin::new(caller.channel(), Some(room.name.clone())))
}

fn checked(text: &str) -> Answer<&str> {
    match text.trim() {
        "" => Err(Refusal::field("text", "There is nothing in it.")),
        text if text.chars().count() > MAX_REQUEST_CHARS => {
            Err(Refusal::field("text", format!("Keep it to {MAX_REQUEST_CHARS} characters.")))
        }
        text => Ok(text),
    }
}

/// Runs a turn to its end even if the caller hangs up, so that none is left half done.
async fn whole(turn: impl Future<Output = Turn> + Send + 'static) -> Answer<Json<TurnView>> {
    static UNDER_WAY: Semaphore = Semaphore::const_new(MOST_TURNS);
    let busy = format!("Niles answers {MOST_TURNS} typed requests at once. Try again in a moment.");
    let place =
        UNDER_WAY.try_acquire().or(Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, busy)))?;
    let turn = async move { (turn.await, place).0 };
    let failed = |_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "Niles couldn't answer that.");
    Ok(Json(tokio::spawn(turn).await.map_err(failed)?.into()))
}
