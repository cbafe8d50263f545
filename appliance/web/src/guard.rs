//! What every request must pass before it is routed, and the headers on every answer.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::access::bearer;
use crate::api::{Refusal, blocking};
use crate::connections::Peer;
use crate::{Gate, assets};

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("permissions-policy", "camera=(), microphone=(self), geolocation=(self)"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

/// Turns away DNS rebinding, other sites' requests, and plain HTTP from beyond loopback.
pub(crate) async fn guard(
    State(gate): State<Arc<Gate>>,
    Extension(peer): Extension<Peer>,
    request: Request,
    next: Next,
) -> Response {
    let refusal = match exposed_token(&gate, peer, request.headers()) {
        Some(id) => Some(revoke(gate, id).await.into_response()),
        None => turn_away(&gate, peer, &request),
    };
    let mut response = match refusal {
        Some(response) => response,
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}

/// The id of the request's token, if that has crossed the network unencrypted.
fn exposed_token(gate: &Gate, peer: Peer, headers: &HeaderMap) -> Option<String> {
    let token = bearer(headers).filter(|_| !peer.is_https && !peer.is_this_machine)?;
    gate.access.token(token).ok()?
}

async fn revoke(gate: Arc<Gate>, id: String) -> Refusal {
    let advice = "That token was sent unencrypted, so Niles has revoked it. Make another under \
                  Settings → Access, and use HTTPS.";
    let revoked = blocking(move || gate.access.revoke_token(&id)).await;
    revoked.map_or_else(Refusal::from, |()| Refusal::new(StatusCode::FORBIDDEN, advice))
}

fn turn_away(gate: &Gate, peer: Peer, request: &Request) -> Option<Response> {
    let (headers, path) = (request.headers(), request.uri().path());
    let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    if !is_own_host(host, &gate.host_names) {
        let advice = "Niles doesn't answer to this name. Open it by its IP address, or add the \
                      name to host_names under [web] in the config file.";
        return Some(Refusal::new(StatusCode::MISDIRECTED_REQUEST, advice).into_response());
    }
    let is_link_to_page = request.method() == Method::GET && path == "/";
    if !is_link_to_page && is_foreign(headers, host, peer.is_https) {
        let reason = "Niles takes no requests from other sites.";
        return Some(Refusal::new(StatusCode::FORBIDDEN, reason).into_response());
    }
    let is_own_command =
        || peer.is_this_machine && bearer(headers).is_some_and(|token| gate.local.accepts(token));
    let is_public =
        path == "/healthz" || path.starts_with("/assets/") || path.starts_with("/speech/");
    if peer.is_https || peer.address.is_loopback() || is_public || is_own_command() {
        return None;
    }
    Some(if is_link_to_page {
        assets::way_to_https(host, &gate.certificate.fingerprint).into_response()
    } else {
        let advice = format!("From another machine, use HTTPS: https://{host}");
        Refusal::new(StatusCode::FORBIDDEN, advice).into_response()
    })
}

/// Whether `host`, a Host header, is one that a stranger's DNS could not have pointed here.
/// One that passes holds nothing that HTML would read as markup.
fn is_own_host(host: &str, further: &[String]) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    if let Some(address) = name.strip_circumfix('[', ']') {
        return address.parse::<Ipv6Addr>().is_ok();
    }
    let name = name.to_ascii_lowercase();
    if name.is_empty() || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-._".contains(&b)) {
        return false;
    }
    let bare = name.trim_suffix('.');
    niles_core::is_private_host(&name)
        || bare.parse::<Ipv4Addr>().is_ok()
        || further.iter().any(|allowed| allowed.eq_ignore_ascii_case(bare))
}

/// Whether a browser says that another origin made this request, WebSocket handshakes included.
fn is_foreign(headers: &HeaderMap, host: &str, is_https: bool) -> bool {
    let is_own = |origin: &HeaderValue| match origin.to_str().ok().and_then(|o| o.split_once("://"))
    {
        // A proxy on this machine may have taken the TLS off.
        Some(("https", authority)) => authority.eq_ignore_ascii_case(host),
        Some(("http", authority)) => !is_https && authority.eq_ignore_ascii_case(host),
        _ => false,
    };
    headers.get(ORIGIN).is_some_and(|origin| !is_own(origin))
        || headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin" && site != "none")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(hosts: &[&str], expected: bool) {
        for host in hosts {
            assert_eq!(is_own_host(host, &["niles.example.org".to_owned()]), expected, "{host}");
        }
    }

    #[test]
    fn addresses_and_private_names_are_answered() {
        check(&["localhost:8080", "192.168.1.20", "[::1]:8080", "[fe80::1]", "niles"], true);
        check(&["Niles.local:80", "niles.local.", "pi.home.arpa", "NILES.example.org:443"], true);
    }

    #[test]
    fn names_that_a_stranger_could_hold_are_not() {
        check(&["example.org", "localhost.example.org", "127.0.0.1.example.org:8080"], false);
        check(&["niles.local.example.org", "xniles.example.org", "ai.", "evillocal.com"], false);
    }

    #[test]
    fn malformed_hosts_are_not() {
        check(&["", ":80", "a\"><b", "niles:x", "[niles]", "user@niles", "niles:80/\"x"], false);
    }
}
