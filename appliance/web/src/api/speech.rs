//! The speech that ESPHome devices fetch. They cannot sign in, so the file's name is the secret.

use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;
use futures_util::StreamExt;

use super::{Answer, Refusal, Shared};
use crate::App;

pub(super) fn routes() -> Router<Arc<App>> {
    Router::new().route("/speech/{name}", get(fetch))
}

async fn fetch(State(app): Shared, Path(name): Path<String>) -> Answer<impl IntoResponse> {
    let gone = Refusal::new(StatusCode::NOT_FOUND, "There is nothing at this address.");
    let file = app.services.fleet.speech().fetch(&name).ok_or(gone)?;
    let media_type = format!("audio/{}", name.rsplit('.').next().unwrap_or_default());
    Ok(([(CONTENT_TYPE, media_type)], Body::from_stream(file.map(Ok::<_, !>))))
}
