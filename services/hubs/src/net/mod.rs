//! Reaching other machines: typed addresses, TLS and HTTP.

mod address;
mod tls;

use std::error::Error;
use std::time::Duration;

pub(crate) use address::Address;
pub use address::same_address;
use serde::de::DeserializeOwned;
pub(crate) use tls::{tls_config, tls_problem};

use crate::health::{Field, Problem};

/// How long a peer on the home's network gets to accept a connection, and then to greet.
pub(crate) const CONNECT: Duration = Duration::from_secs(3);

const HTTP_TIMEOUT: Duration = Duration::from_secs(4);
const MAX_BODY: usize = 2 << 20;

/// The most that Home Assistant or a broker may send at once. Their lists of devices come whole,
/// at about 3.5 kB a device.
pub(crate) const MAX_MESSAGE: usize = 64 << 20;

/// The problem with a `peer` that has sent more than [`MAX_MESSAGE`].
pub(crate) fn too_large(peer: &str) -> Problem {
    let limit = MAX_MESSAGE >> 20;
    Field::Address.problem(format!("{peer} sent a message that is over the limit of {limit} MiB."))
}

/// An HTTP client that trusts the system's authorities and the PEM `certificate`, if there is one.
pub(crate) fn http_client(certificate: &str) -> Result<reqwest::Client, String> {
    reqwest::Client::builder()
        .tls_backend_preconfigured(tls_config(certificate).map_err(|problem| problem.message)?)
        .user_agent(concat!("Niles/", env!("CARGO_PKG_VERSION"), " (home voice assistant)"))
        .no_proxy()
        .timeout(HTTP_TIMEOUT)
        .build()
        .map_err(describe)
}

/// Sends `request` and reads its JSON. The error leaves out the URL, which holds what was asked.
pub(crate) async fn fetch_json<T: DeserializeOwned>(
    request: reqwest::RequestBuilder,
) -> Result<T, String> {
    let mut response = request.send().await.and_then(|r| r.error_for_status()).map_err(describe)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(describe)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_BODY {
            return Err("the answer is too long".to_owned());
        }
    }
    serde_json::from_slice(&body).map_err(|_| "the answer is not what was expected".to_owned())
}

fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |&error| error.source());
    causes.last().map(ToString::to_string).unwrap_or_default()
}
