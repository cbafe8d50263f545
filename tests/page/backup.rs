//! Backing up, restoring and erasing.

use serde_json::json;

use crate::browser::{Browser, ENTER};
use crate::network::in_own_network;
use crate::visitor::{PASSWORD, Visitor, send, server, setup_code};

const PASSPHRASE: &str = "crème & 100% brûlée";

#[test]
fn a_backup_restores_whole_at_first_run_and_a_damaged_one_is_refused() {
    in_own_network(|| {
        let (old, new) = (server(&[]), server(&[]));
        let owner = Visitor::owner(&old);
        owner.put("/api/settings/home", json!({ "name": "Rose Cottage" })).ok();
        owner.put("/api/device?id=light.arc_lamp", json!({ "name": "Big Curve" })).ok();
        owner.ask("set a bread timer for 3 hours");
        assert_eq!(owner.ask("save the living room as a scene called marzipan")["ok"], true);
        let token = owner.token();

        let browser =
            Browser::signed_in(&format!("{}/#/settings/system", old.url()), PASSWORD, &[]);
        browser.press("Back up");
        browser.fill("Passphrase", PASSPHRASE);
        browser.fill("Passphrase again", PASSPHRASE);
        browser.fill("Niles’s password", &format!("{PASSWORD}{ENTER}"));
        let backup = browser.download("backup");
        let mut bytes = std::fs::read(&backup).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("Rose Cottage"));
        let damaged = backup.with_extension("damaged");
        bytes[5000] ^= 1;
        std::fs::write(&damaged, bytes).unwrap();

        browser.go(&new.link());
        browser.press("Restore a backup instead");
        browser.fill("Backup file", damaged.to_str().unwrap());
        browser.fill("Its passphrase", &format!("{PASSPHRASE}{ENTER}"));
        assert!(browser.problem("Its passphrase").contains("damaged"));
        let stranger = Visitor::stranger(&new);
        assert_eq!(stranger.get("/api/session").ok()["claimed"], false);

        browser.fill("Backup file", backup.to_str().unwrap());
        browser.press("Restore");
        browser.see("How can I help?");
        let restored = stranger.with_cookie_of(&stranger.sign_in(PASSWORD));
        assert_eq!(restored.get("/api/settings").ok(), owner.get("/api/settings").ok());
        assert!(restored.device("Big Curve").is_object());
        assert!(restored.get("/api/house").text().to_lowercase().contains("marzipan"));
        let reply = stranger.with_token(&token).ask("how long is left on the bread timer");
        assert!(reply["reply"].as_str().unwrap().contains("hours"), "{reply}");
    });
}

#[test]
fn restoring_and_erasing_need_the_password_and_bring_no_old_session_back() {
    let server = server(&[]);
    let (owner, stranger) = (Visitor::owner(&server), Visitor::stranger(&server));
    let rename = |name: &str| owner.put("/api/settings/home", json!({ "name": name })).ok();
    let name = |visitor: &Visitor| visitor.get("/api/settings").ok()["home"]["name"].clone();
    let back_up = |current: &str| {
        owner.post("/api/backup", json!({ "current": current, "passphrase": "long-enough" }))
    };
    rename("Before");
    back_up("not the one").refused(401, "current");
    let file = back_up(PASSWORD).bytes;
    rename("After");

    let upload = |path: &str, secrets: String, file: &[u8]| {
        send(owner.request("POST", path).header("niles-secrets", secrets).body(file.to_vec()))
    };
    let restore = |current: &str, passphrase: &str, file: &[u8]| {
        upload("/api/restore", format!("current={current}&passphrase={passphrase}"), file)
    };
    restore("not the one", "long-enough", b"").refused(401, "current");
    restore(PASSWORD, "wrong", &file).refused(422, "passphrase");
    restore(PASSWORD, "long-enough", &file[..file.len() / 2]).refused(422, "passphrase");
    restore(PASSWORD, "long-enough", b"a holiday photo").refused(422, "file");
    upload("/api/setup/restore", format!("code={}", setup_code(&server)), b"").refused(409, "");
    assert_eq!(name(&owner), "After");

    let restored = stranger.with_cookie_of(&restore(PASSWORD, "long-enough", &file));
    assert_eq!(name(&restored), "Before");
    owner.get("/api/settings").refused(401, "");

    restored.post("/api/reset", json!({ "current": "not the one" })).refused(401, "current");
    let sign_in = server.data().join("programs/codex");
    std::fs::create_dir_all(&sign_in).unwrap();
    let code = restored.post("/api/reset", json!({ "current": PASSWORD })).ok()["code"].clone();
    assert!(!sign_in.exists());
    restored.get("/api/settings").refused(401, "");
    upload("/api/setup/restore", "code=1".to_owned(), b"").refused(401, "code");
    let claim = json!({ "code": code, "password": "a fresh start" });
    assert_eq!(name(&stranger.with_cookie_of(&stranger.post("/api/setup", claim))), "");
}

#[test]
fn a_backup_brings_back_neither_an_earlier_password_nor_a_revoked_token() {
    let server = server(&[]);
    let (owner, stranger) = (Visitor::owner(&server), Visitor::stranger(&server));
    let (revoked, kept) = (owner.token(), owner.token());
    let file =
        owner.post("/api/backup", json!({ "current": PASSWORD, "passphrase": "long-enough" }));
    let id = owner.get("/api/tokens").ok()[0]["id"].take();
    send(owner.request("DELETE", &format!("/api/tokens/{}", id.as_str().unwrap()))).ok();
    let change = json!({ "current": PASSWORD, "password": "second-thoughts" });
    let owner = stranger.with_cookie_of(&owner.put("/api/password", change));

    let owner = owner.with("niles-secrets", "current=second-thoughts&passphrase=long-enough");
    send(owner.request("POST", "/api/restore").body(file.bytes)).ok();
    stranger.sign_in(PASSWORD).refused(401, "password");
    stranger.sign_in("second-thoughts").ok();
    stranger.with_token(&revoked).get("/api/house").refused(401, "");
    stranger.with_token(&kept).get("/api/house").ok();
}
