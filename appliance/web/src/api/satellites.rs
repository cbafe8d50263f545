//! The satellites. Their codes and keys go in and never come out.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use niles_fleet::{Edit, FleetError, Kind, Problem};
use serde::Deserialize;
use serde_json::{Value, json};

use super::input::{self, Body};
use super::{Answer, Refusal, Shared};
use crate::App;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/api/satellites", get(list).post(add))
        .route("/api/satellites/say-code", post(say_code))
        .route("/api/satellites/{id}", put(edit).delete(remove))
        .route("/api/satellites/{id}/sound", post(play_sound))
}

/// Those on the roster, and those that could be. Asking keeps the search going.
async fn list(State(app): Shared) -> Json<Value> {
    let fleet = &app.services.fleet;
    Json(json!({ "satellites": fleet.rows(), "found": fleet.found() }))
}

#[derive(Deserialize)]
struct Place {
    address: String,
}

async fn say_code(State(app): Shared, Body(place): Body<Place>) -> Answer<StatusCode> {
    app.services.fleet.ask_for_code(&place.address).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize)]
struct New {
    kind: Kind,
    address: String,
    #[serde(default)]
    secret: String,
    room: Option<String>,
}

async fn add(State(app): Shared, Body(new): Body<New>) -> Answer<Json<Value>> {
    let room = room_named(&app, new.room)?;
    let id = app.services.fleet.add(new.kind, &new.address, new.secret.trim(), room).await?;
    Ok(Json(json!({ "id": id })))
}

#[derive(Deserialize)]
struct Change {
    room: Option<String>,
    volume: u8,
    address: Option<String>,
}

async fn edit(
    State(app): Shared,
    Path(id): Path<String>,
    Body(Change { room, volume, address }): Body<Change>,
) -> Answer<StatusCode> {
    let room = room_named(&app, room)?;
    app.services.fleet.edit(&id, Edit { room, volume: input::volume(volume)?, address }).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn remove(State(app): Shared, Path(id): Path<String>) -> Answer<StatusCode> {
    app.services.fleet.remove(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn play_sound(State(app): Shared, Path(id): Path<String>) -> Answer<StatusCode> {
    app.services.fleet.play_sound(&id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The house's own name for the room that was typed. A room with no devices is taken as it is.
fn room_named(app: &App, typed: Option<String>) -> Answer<Option<String>> {
    let house = app.services.conversation.executor().house();
    let own_name = |typed: String| house.room_name(&typed).to_owned();
    Ok(input::optional_name("room", typed.as_deref())?.map(own_name))
}

impl From<FleetError> for Refusal {
    fn from(error: FleetError) -> Self {
        match error {
            FleetError::Unknown => Self::new(StatusCode::NOT_FOUND, error.to_string()),
            FleetError::Full => Self::new(StatusCode::CONFLICT, error.to_string()),
            FleetError::Problem(Problem::Address(why)) => Self::field("address", why),
            FleetError::Problem(Problem::Secret(why)) => Self::field("secret", why),
            FleetError::Voice(error) => error.into(),
            FleetError::Store(error) => error.into(),
        }
    }
}
