//! Who is let in, and from where.

use std::io::Read;
use std::os::unix::fs::PermissionsExt;

use niles_tests::{Server, niles};
use serde_json::{Value, json};

use crate::network::{PHONE, in_own_network};
use crate::visitor::{PASSWORD, Visitor, send, server, setup_code};

const FOR_SCRIPTS: &[&str] = &[
    "POST /api/ask",
    "POST /api/announce",
    "GET /api/health",
    "GET /api/house",
    "POST /api/timings",
];

const FOR_THE_OWNER: &[&str] = &[
    "GET /api/events",
    "POST /api/actions",
    "POST /api/talk",
    "POST /api/talk/1",
    "GET /api/device",
    "PUT /api/device",
    "GET /api/phrases",
    "GET /api/rules",
    "GET /api/rules/1",
    "GET /api/settings",
    "PUT /api/settings/home",
    "PUT /api/settings/voice",
    "GET /api/zones",
    "GET /api/hubs",
    "PUT /api/hubs",
    "POST /api/hubs/discover",
    "PUT /api/hubs/home_assistant",
    "PUT /api/hubs/zigbee2mqtt",
    "DELETE /api/hubs/mpd",
    "GET /api/minds",
    "PUT /api/minds/tier1",
    "POST /api/minds/assistant",
    "GET /api/tool-servers",
    "PUT /api/tool-servers/mail",
    "GET /api/turns/1/prompt",
    "GET /api/notes",
    "POST /api/notes",
    "DELETE /api/notes/1",
    "GET /api/journal",
    "POST /api/journal/erase",
    "GET /api/microphone",
    "GET /api/certificate",
    "POST /api/first-run/finish",
    "PUT /api/password",
    "GET /api/tokens",
    "POST /api/tokens",
    "DELETE /api/tokens/1",
    "POST /api/backup",
    "POST /api/restore",
    "POST /api/reset",
    "GET /api/wake/examples",
    "POST /api/wake/examples",
    "DELETE /api/wake/examples",
    "GET /api/people",
    "PUT /api/people/1",
    "DELETE /api/people/1",
    "GET /api/satellites",
    "POST /api/satellites",
    "POST /api/satellites/say-code",
    "PUT /api/satellites/1",
    "DELETE /api/satellites/1",
    "POST /api/satellites/1/sound",
    "PUT /api/join",
    "GET /api/box",
    "GET /api/network",
    "POST /api/network/scan",
    "PUT /api/network/wifi",
    "DELETE /api/network/wifi",
    "GET /api/clock",
    "PUT /api/clock",
    "GET /api/update",
    "POST /api/update",
    "POST /api/power/restart",
    "POST /api/power/shut-down",
];

#[track_caller]
fn check(visitor: &Visitor, routes: &[&str], status: u16) {
    for route in routes {
        let (method, path) = route.split_once(' ').unwrap();
        let response = visitor.request(method, path).json(&json!({})).send().unwrap();
        assert_eq!(response.status().as_u16(), status, "{route}");
    }
}

fn local_token(server: &Server) -> String {
    let file = server.data().join("local-access.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let access: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    access["token"].as_str().unwrap().to_owned()
}

#[test]
fn a_stranger_gets_nothing_even_on_loopback_and_a_token_no_settings() {
    in_own_network(|| {
        let server = server(&[]);
        let stranger = Visitor::stranger(&server);
        let all = [FOR_SCRIPTS, FOR_THE_OWNER].concat();
        check(&stranger, &all, 401);
        let token = Visitor::owner(&server).token();
        check(&stranger, &all, 401);
        check(&stranger.with_token("niles_wrong"), &all, 401);
        check(&stranger.with("cookie", format!("niles-{}={token}", server.port())), &all, 401);
        check(&stranger, &["GET /healthz", "GET /"], 200);
        check(&stranger.with_token(&token), FOR_THE_OWNER, 403);
        check(&stranger.with_token(&local_token(&server)), FOR_THE_OWNER, 403);
    });
}

#[test]
fn claiming_takes_the_code_and_happens_once() {
    let server = server(&[]);
    let (stranger, code) = (Visitor::stranger(&server), setup_code(&server));
    let claim = |code: &str, password: &str| {
        stranger.post("/api/setup", json!({ "code": code, "password": password }))
    };
    assert!(!stranger.get("/api/session").text().contains(&code));
    claim("", PASSWORD).refused(401, "code");
    claim(&code, "short").refused(422, "password");
    stranger.sign_in("").refused(409, "");

    let answer = claim(&format!(" {} {} ", &code[..4], &code[4..]), PASSWORD);
    assert!(answer.header("set-cookie").contains("HttpOnly; SameSite=Strict"));
    stranger.with_cookie_of(&answer).get("/api/settings").ok();
    claim(&code, "another password").refused(409, "");
    stranger.post("/api/setup/speak", json!({})).refused(409, "");
}

#[test]
fn guessing_the_code_or_the_password_is_slowed() {
    let (unclaimed, claimed) = (server(&[]), server(&[]));
    Visitor::owner(&claimed);
    for (server, path, field) in
        [(&unclaimed, "/api/setup", "code"), (&claimed, "/api/session", "password")]
    {
        let stranger = Visitor::stranger(server);
        let guess = || stranger.post(path, json!({ "code": "1", "password": "not the one" }));
        let answers = std::thread::scope(|scope| {
            [(); 8].map(|()| scope.spawn(guess)).map(|guess| guess.join().unwrap())
        });
        let (wrong, slowed): (Vec<_>, Vec<_>) = answers.iter().partition(|a| a.status == 401);
        assert_eq!((wrong.len(), slowed.len()), (5, 3), "{path}");
        slowed[0].refused(429, field);
        assert!(slowed[0].header("retry-after").parse::<u32>().unwrap() > 0);
    }
}

#[test]
fn other_sites_and_rebound_names_are_turned_away() {
    let server = server(&[]);
    let owner = Visitor::owner(&server);
    let routes = ["POST /api/ask", "GET /api/events", "POST /api/session"];
    for origin in ["https://example.org", "null", "http://127.0.0.1:1"] {
        check(&owner.with("origin", origin), &routes, 403);
    }
    check(&owner.with("sec-fetch-site", "same-site"), &routes, 403);
    let websocket = owner.with("upgrade", "websocket").with("connection", "upgrade");
    check(&websocket.with("origin", "https://example.org"), &["GET /api/events"], 403);
    check(&owner.with("host", "example.org"), &["GET /", "GET /api/house", "GET /healthz"], 421);

    owner.with("origin", server.url()).ask("what time is it");
    owner.with("sec-fetch-site", "cross-site").get("/").ok();
    let form = owner.request("POST", "/api/ask").header("content-type", "text/plain");
    send(form.body(r#"{"text": "hello"}"#)).refused(415, "");
}

#[test]
fn the_owner_can_allow_a_further_name() {
    let config = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&config, "[web]\nhost_names = [\"niles.example.org\"]").unwrap();
    let server = server(&["--config", config.path().to_str().unwrap()]);
    Visitor::stranger(&server).with("host", "niles.example.org").get("/").ok();
}

#[test]
fn every_answer_carries_the_content_security_policy() {
    let server = server(&[]);
    for path in ["/", "/api/house", "/nothing", "/assets/0/main.js"] {
        let answer = Visitor::stranger(&server).get(path);
        let policy = answer.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{path}");
        assert!(!policy.contains("unsafe"), "{path}");
    }
}

#[test]
fn beyond_loopback_plain_http_only_leads_to_https() {
    in_own_network(|| {
        let server = server(&[]);
        let owner = Visitor::owner(&server);
        let (token, exposed) = (owner.token(), owner.token());
        let plain = Visitor::at(server.url(), Some(PHONE.into()));
        let https = server.url().replace("http:", "https:");
        let page = plain.get("/").text();
        assert!(page.contains("will warn you") && page.contains(&format!("href=\"{https}/\"")));
        plain.sign_in(PASSWORD).refused(403, "");
        assert!(plain.with_token(&exposed).get("/api/house").text().contains("revoked"));
        check(&plain.with_token(&exposed), FOR_SCRIPTS, 403);
        plain.get("/healthz").ok();

        let secure = Visitor::at(https, Some(PHONE.into()));
        let answer = secure.sign_in(PASSWORD);
        let cookie = answer.header("set-cookie");
        assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
        secure.with_cookie_of(&answer).get("/api/settings").ok();
        secure.with_token(&token).ask("what time is it");
        check(&secure.with_token(&exposed), FOR_SCRIPTS, 401);
        check(&secure.with_token(&token).with("origin", server.url()), FOR_SCRIPTS, 403);
        check(&secure.with_token(&local_token(&server)), FOR_SCRIPTS, 401);
    });
}

#[test]
fn the_certificate_and_tokens_outlast_a_restart() {
    let mut server = server(&[]);
    let owner = Visitor::owner(&server);
    let (token, before) = (owner.token(), owner.get("/api/health").ok());
    server.restart();
    let after = Visitor::stranger(&server).with_token(&token).get("/api/health").ok();
    assert_eq!(after["fingerprint"], before["fingerprint"]);
    assert!(!server.link().contains("code"));
}

#[test]
fn signing_out_and_changing_the_password_end_sessions_and_their_streams() {
    let server = server(&[]);
    let (first, stranger) = (Visitor::owner(&server), Visitor::stranger(&server));
    let second = stranger.with_cookie_of(&stranger.sign_in(PASSWORD));
    let mut events = second.request("GET", "/api/events").send().unwrap();
    let change = |current: &str| {
        first.put("/api/password", json!({ "current": current, "password": "a newer password" }))
    };
    change("not the one").refused(401, "current");
    let renewed = stranger.with_cookie_of(&change(PASSWORD));
    events.read_to_end(&mut Vec::new()).expect("the stream ends");
    second.get("/api/settings").refused(401, "");
    stranger.sign_in(PASSWORD).refused(401, "password");

    renewed.get("/api/settings").ok();
    send(renewed.request("DELETE", "/api/session")).ok();
    renewed.get("/api/settings").refused(401, "");
}

#[test]
fn a_forgotten_password_is_reset_on_a_running_server_and_the_data_stays() {
    let server = server(&[]);
    let (owner, stranger) = (Visitor::owner(&server), Visitor::stranger(&server));
    owner.put("/api/settings/home", json!({ "name": "Rose Cottage" })).ok();

    let output = niles().args(["reset-password", "--data"]).arg(server.data()).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    let code = printed.split(|c: char| !c.is_ascii_digit()).find(|word| word.len() == 8).unwrap();
    owner.get("/api/settings").refused(401, "");
    let claim = json!({ "code": code, "password": "one to remember" });
    let owner = stranger.with_cookie_of(&stranger.post("/api/setup", claim));
    assert_eq!(owner.get("/api/settings").ok()["home"]["name"], "Rose Cottage");
    assert_eq!(owner.get("/api/session").ok()["first_run"], false);
}

#[test]
fn neither_secrets_nor_requests_reach_the_disk_or_the_log() {
    let server = server(&[]);
    let owner = Visitor::owner(&server);
    let token = owner.token();
    owner.ask("is the marmalade lamp on");
    let mut written = server.output();
    for file in std::fs::read_dir(server.data()).unwrap() {
        written += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    assert!(written.contains("$argon2id$"));
    for secret in [PASSWORD, &token, "marmalade"] {
        assert!(!written.contains(secret), "{secret}");
    }
}
