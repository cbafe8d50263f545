//! Backing up, restoring and erasing.
//!
//! Each asks for the password again: a backup holds the hubs' secrets, and the others can't be
//! undone.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use axum::{Extension, Json};
use futures_util::StreamExt;
use niles_household::StoreError;
use serde::Deserialize;
use serde_json::{Value, json};

use super::input::{self, Body};
use super::{Answer, Refusal, Shared, blocking, session};
use crate::App;
use crate::connections::Peer;
use crate::seal::{self, Unopened};

const MAX_BACKUP_MEBIBYTES: usize = 64;

#[derive(Deserialize)]
pub(super) struct NewBackup {
    current: String,
    passphrase: String,
    again: Option<String>,
}

pub(super) async fn download(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    Body(new): Body<NewBackup>,
) -> Answer<Vec<u8>> {
    input::new_password("passphrase", &new.passphrase, new.again.as_deref())?;
    app.access.check_password(peer.address, "current", new.current).await?;
    blocking(move || Ok(seal::seal(app.services.household.export()?, &new.passphrase))).await
}

/// What goes with an upload. It is in a header, so that a stranger's body is never kept.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Secrets {
    code: String,
    current: String,
    passphrase: String,
}

impl Secrets {
    fn of(headers: &HeaderMap) -> Self {
        let header = headers.get("niles-secrets");
        header
            .and_then(|text| serde_urlencoded::from_bytes(text.as_bytes()).ok())
            .unwrap_or_default()
    }
}

pub(super) async fn restore_at_first_run(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
    file: axum::body::Body,
) -> Answer<Response> {
    let Secrets { code, passphrase, .. } = Secrets::of(&headers);
    let file = receive(file, app.access.check_code(peer.address, &code)).await?;
    // Someone may have claimed it while the file was on its way.
    app.access.check_code(peer.address, &code)?;
    Ok(session::signed_in(peer, &headers, &import(app, file, passphrase).await?))
}

pub(super) async fn restore(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
    file: axum::body::Body,
) -> Answer<Response> {
    let Secrets { current, passphrase, .. } = Secrets::of(&headers);
    let file =
        receive(file, app.access.check_password(peer.address, "current", current).await).await?;
    Ok(session::signed_in(peer, &headers, &import(app, file, passphrase).await?))
}

/// Reads an upload, and keeps it only if it is `allowed`. A refusal that came while a browser was
/// still sending would reach it as a broken connection.
async fn receive(file: axum::body::Body, allowed: Answer<()>) -> Answer<Vec<u8>> {
    let (mut chunks, mut length, mut kept) = (file.into_data_stream(), 0, Vec::new());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| Refusal::field("file", "The upload broke off."))?;
        length += chunk.len();
        if length > MAX_BACKUP_MEBIBYTES << 20 {
            let limit = format!("A backup is {MAX_BACKUP_MEBIBYTES} MiB at most.");
            return allowed.and(Err(Refusal::field("file", limit)));
        }
        if allowed.is_ok() {
            kept.extend_from_slice(&chunk);
        }
    }
    allowed.map(|()| kept)
}

/// Replaces everything, or nothing. Gives the one session that is then open.
async fn import(app: Arc<App>, file: Vec<u8>, passphrase: String) -> Answer<String> {
    blocking(move || {
        let contents = seal::open(&file, &passphrase).map_err(|why| match why {
            Unopened::NotABackup => Refusal::field("file", "That file isn't a Niles backup."),
            Unopened::WrongPassphraseOrDamaged => Refusal::field(
                "passphrase",
                "The passphrase is wrong, or the file is damaged. Nothing was changed.",
            ),
        })?;
        app.access.restore(|| {
            app.services.household.import(&contents).map_err(|error| match error {
                StoreError::Damaged | StoreError::TooNew(_) | StoreError::Value(_) => {
                    Refusal::field("file", format!("Nothing was changed: {error}."))
                }
                _ => error.into(),
            })?;
            app.services.conversation.forget();
            Ok(())
        })
    })
    .await
}

#[derive(Deserialize)]
pub(super) struct Reset {
    current: String,
}

/// Erases everything, and gives the setup code with which to start again.
pub(super) async fn reset(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    Body(Reset { current }): Body<Reset>,
) -> Answer<Json<Value>> {
    app.access.check_password(peer.address, "current", current).await?;
    blocking(move || {
        app.services.minds.sign_out_programs().map_err(StoreError::from)?;
        app.services.household.reset()?;
        app.services.conversation.forget();
        Ok(Json(json!({ "code": app.access.setup_code()? })))
    })
    .await
}
