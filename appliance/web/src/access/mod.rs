//! Who may come in: the setup code, the password, sessions and tokens.
//!
//! All are one record, read afresh for each request, so that a reset by another process counts
//! at once. Only the setup code, which has to be printed and spoken, is kept readable.

mod caller;
mod local;
mod secret;
mod throttle;

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
pub(crate) use caller::{Caller, bearer, session_cookie};
use jiff::Timestamp;
pub use local::LocalAccess;
pub(crate) use local::{LocalFile, LocalToken};
use niles_household::{Household, StoreError};
use parking_lot::{Mutex, MutexGuard};
use secret::{digest, new_secret};
use serde::{Deserialize, Serialize};
use throttle::Throttle;
use tokio::sync::watch;

use crate::api::{Refusal, blocking};

const RECORD: &str = "access";
const SESSION_DAYS: i64 = 90;
const MAX_SESSIONS: usize = 50;
const MAX_TOKENS: usize = 50;
const SPOKEN_CODE_EVERY: Duration = Duration::from_secs(15);

/// Forgets the password and signs every browser out, also of a running server. All else is kept.
/// Gives the setup code with which a new password is chosen.
pub fn reset_password(household: &Household) -> Result<String, StoreError> {
    household.update_record(RECORD, |keys: &mut Keys| {
        keys.password = None;
        keys.sessions.clear();
        keys.setup_code.insert(secret::new_setup_code()).clone()
    })
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Keys {
    /// The password's hash. Without one, Niles is unclaimed.
    password: Option<String>,
    setup_code: Option<String>,
    sessions: Vec<Key>,
    tokens: Vec<Key>,
    /// The ids of the tokens that were revoked, which a backup may still hold.
    revoked: BTreeSet<String>,
}

/// What is kept of a session or a token.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Key {
    digest: String,
    pub(crate) name: String,
    pub(crate) created: Timestamp,
    /// Whether `created` is by a clock that had not been set.
    #[serde(default)]
    is_undated: bool,
}

impl Key {
    /// Adds a key to `keys`, and gives the secret that it stands for.
    fn issue(keys: &mut Vec<Self>, name: String, prefix: &str, knows_time: bool) -> String {
        let secret = format!("{prefix}{}", new_secret());
        let (digest, created) = (digest(&secret), Timestamp::now());
        keys.push(Self { digest, name, created, is_undated: !knows_time });
        secret
    }

    /// Tells it from the others, and gives nothing away.
    pub(crate) fn id(&self) -> &str {
        self.digest.get(..16).unwrap_or_default()
    }
}

impl Keys {
    fn open_session(&mut self, knows_time: bool) -> String {
        self.sessions.drain(..self.sessions.len().saturating_sub(MAX_SESSIONS - 1));
        Key::issue(&mut self.sessions, String::new(), "", knows_time)
    }
}

/// Checks and changes the keys. The methods that write wait for the disk.
pub(crate) struct Access {
    household: Arc<Household>,
    /// With `None`, the clock is always right.
    knows_time: Option<watch::Receiver<bool>>,
    /// The sessions for which the disk had no room, with the password that opened them.
    unsaved: Mutex<Keys>,
    throttle: Mutex<Throttle>,
    code_spoken: Mutex<Option<Instant>>,
}

impl Access {
    pub(crate) fn new(
        household: Arc<Household>,
        knows_time: Option<watch::Receiver<bool>>,
    ) -> Self {
        let (unsaved, throttle, code_spoken) = Default::default();
        Self { household, knows_time, unsaved, throttle, code_spoken }
    }

    /// Whether the wall clock is right.
    pub(crate) fn knows_time(&self) -> bool {
        self.knows_time.as_ref().is_none_or(|knows| *knows.borrow())
    }

    pub(crate) fn is_claimed(&self) -> Result<bool, StoreError> {
        Ok(self.keys()?.password.is_some())
    }

    /// The setup code while unclaimed. It is made when first needed, and lasts until it is used.
    pub(crate) fn setup_code(&self) -> Result<Option<String>, StoreError> {
        match self.keys()? {
            Keys { password: Some(_), .. } => Ok(None),
            Keys { setup_code: Some(code), .. } => Ok(Some(code)),
            _ => self.update(|keys| {
                let code = || keys.setup_code.get_or_insert_with(secret::new_setup_code).clone();
                keys.password.is_none().then(code)
            }),
        }
    }

    /// The setup code, for the speaker alone, unless it was asked for a moment ago.
    pub(crate) fn code_to_speak(&self) -> Result<String, Refusal> {
        let code = self.setup_code()?.ok_or_else(already_claimed)?;
        let mut spoken = self.code_spoken.lock();
        if let Some(wait) = spoken.and_then(|at| SPOKEN_CODE_EVERY.checked_sub(at.elapsed())) {
            return Err(Refusal::wait("Niles was asked a moment ago.", wait));
        }
        *spoken = Some(Instant::now());
        Ok(code)
    }

    /// Checks a guess at the setup code. Anything in it but digits is ignored.
    pub(crate) fn check_code(&self, from: IpAddr, guess: &str) -> Result<(), Refusal> {
        let code = self.setup_code()?.ok_or_else(already_claimed)?;
        self.admit(from, "code")?;
        let digits: String = guess.chars().filter(char::is_ascii_digit).collect();
        self.judge(from, digest(&digits) == digest(&code), "code", "That isn't the setup code.")
    }

    /// Checks a guess at the password, which was typed into `field`.
    pub(crate) async fn check_password(
        &self,
        from: IpAddr,
        field: &'static str,
        guess: String,
    ) -> Result<(), Refusal> {
        let unclaimed = "Niles has no password yet. Reload the page to set one.";
        let hash = self.keys()?.password.ok_or(Refusal::new(StatusCode::CONFLICT, unclaimed))?;
        self.admit(from, field)?;
        let right = blocking(move || secret::is_password(&guess, &hash)).await;
        self.judge(from, right, field, "That isn't the password.")
    }

    /// Sets the first password, unless someone else just has. Gives a session.
    pub(crate) fn claim(&self, password: &str) -> Result<String, Refusal> {
        let hash = secret::hash_password(password);
        let claim =
            |keys: &mut Keys| keys.password.is_none().then(|| self.set_password(keys, hash));
        self.update(claim)?.ok_or_else(already_claimed)
    }

    /// Replaces the password and ends every session. Gives a new one.
    pub(crate) fn change_password(&self, password: &str) -> Result<String, StoreError> {
        let hash = secret::hash_password(password);
        self.update(|keys| self.set_password(keys, hash))
    }

    /// On a full disk, which the owner must be able to sign in to mend, it lasts until a restart.
    pub(crate) fn open_session(&self) -> Result<String, StoreError> {
        self.update(|keys| keys.open_session(self.knows_time())).or_else(|_| {
            Ok(self.unsaved_for(self.keys()?.password).open_session(self.knows_time()))
        })
    }

    /// Runs `import`, which replaces the database, and shuts out whoever the backup would let in
    /// again: by an earlier password, a revoked token or a session. Gives a new session.
    pub(crate) fn restore(
        &self,
        import: impl FnOnce() -> Result<(), Refusal>,
    ) -> Result<String, Refusal> {
        let Keys { password, revoked, .. } = self.keys()?;
        import()?;
        self.unsaved.lock().sessions.clear();
        Ok(self.update(|keys| {
            keys.password = password.or(keys.password.take());
            keys.tokens.retain(|key| !revoked.contains(key.id()));
            keys.revoked.extend(revoked);
            keys.sessions.clear();
            keys.open_session(self.knows_time())
        })?)
    }

    pub(crate) fn end_session(&self, id: &str) -> Result<(), StoreError> {
        if self.unsaved.lock().sessions.extract_if(.., |key| key.id() == id).count() > 0 {
            return Ok(());
        }
        self.update(|keys| keys.sessions.retain(|key| key.id() != id))
    }

    /// The id of the session that `secret` stands for, if it still lasts.
    fn session(&self, secret: &str, now: Timestamp) -> Result<Option<String>, StoreError> {
        let Keys { password, mut sessions, .. } = self.keys()?;
        if self.knows_time() && sessions.iter().any(|key| key.is_undated) {
            self.date_sessions();
        }
        sessions.extend_from_slice(&self.unsaved_for(password).sessions);
        let lasts = |key: &Key| {
            key.is_undated || now.as_second() - key.created.as_second() < SESSION_DAYS * 86_400
        };
        Ok(find(sessions, secret).filter(lasts).map(|key| key.id().to_owned()))
    }

    /// The unsaved sessions, of which a change to `password` leaves none.
    fn unsaved_for(&self, password: Option<String>) -> MutexGuard<'_, Keys> {
        let mut unsaved = self.unsaved.lock();
        if unsaved.password != password {
            *unsaved = Keys { password, ..Keys::default() };
        }
        unsaved
    }

    /// Counts from now the sessions that began before the clock was set, or setting it would end
    /// them. With the disk full they wait for a later request.
    fn date_sessions(&self) {
        let _ = self.update(|keys| {
            for key in keys.sessions.iter_mut().filter(|key| key.is_undated) {
                (key.created, key.is_undated) = (Timestamp::now(), false);
            }
        });
    }

    /// The id of the token `secret`, if there is one.
    pub(crate) fn token(&self, secret: &str) -> Result<Option<String>, StoreError> {
        Ok(find(self.keys()?.tokens, secret).map(|key| key.id().to_owned()))
    }

    pub(crate) fn tokens(&self) -> Result<Vec<Key>, StoreError> {
        Ok(self.keys()?.tokens)
    }

    /// Gives a new token, this once.
    pub(crate) fn issue_token(&self, name: String) -> Result<String, Refusal> {
        let token = self.update(|keys| {
            (keys.tokens.len() < MAX_TOKENS)
                .then(|| Key::issue(&mut keys.tokens, name, "niles_", self.knows_time()))
        })?;
        let full = || format!("There can be {MAX_TOKENS} tokens. Revoke one first.");
        token.ok_or_else(|| Refusal::new(StatusCode::CONFLICT, full()))
    }

    pub(crate) fn revoke_token(&self, id: &str) -> Result<(), StoreError> {
        self.update(|keys| {
            let revoked = keys.tokens.extract_if(.., |key| key.id() == id);
            keys.revoked.extend(revoked.map(|key| key.id().to_owned()));
        })
    }

    fn admit(&self, from: IpAddr, field: &'static str) -> Result<(), Refusal> {
        let admitted = self.throttle.lock().admit(from, Instant::now());
        admitted.map_err(|wait| Refusal::wait("Too many wrong tries.", wait).beside(field))
    }

    fn judge(
        &self,
        from: IpAddr,
        right: bool,
        field: &'static str,
        no: &str,
    ) -> Result<(), Refusal> {
        if !right {
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, no).beside(field));
        }
        self.throttle.lock().forgive(from);
        Ok(())
    }

    fn set_password(&self, keys: &mut Keys, hash: String) -> String {
        keys.password = Some(hash);
        keys.setup_code = None;
        keys.sessions.clear();
        keys.open_session(self.knows_time())
    }

    fn keys(&self) -> Result<Keys, StoreError> {
        Ok(self.household.record(RECORD)?.unwrap_or_default())
    }

    fn update<R>(&self, edit: impl FnOnce(&mut Keys) -> R) -> Result<R, StoreError> {
        self.household.update_record(RECORD, edit)
    }
}

fn find(keys: Vec<Key>, secret: &str) -> Option<Key> {
    let digest = digest(secret);
    keys.into_iter().find(|key| key.digest == digest)
}

fn already_claimed() -> Refusal {
    Refusal::new(StatusCode::CONFLICT, "This Niles has been set up. Reload the page to sign in.")
}

#[cfg(test)]
mod tests {
    use jiff::ToSpan;

    use super::*;

    fn access() -> Access {
        Access::new(Arc::new(Household::in_memory().unwrap()), None)
    }

    #[test]
    fn a_session_from_before_the_clock_was_set_counts_from_then() {
        let (set, is_set) = watch::channel(false);
        let access = Access { knows_time: Some(is_set), ..access() };
        let secret = access.open_session().unwrap();
        access.update(|keys| keys.sessions[0].created = Timestamp::UNIX_EPOCH).unwrap();
        set.send_replace(true);
        let lasts = |days: i64| {
            let now = Timestamp::now().checked_add((days * 24).hours()).unwrap();
            access.session(&secret, now).unwrap().is_some()
        };
        assert!(lasts(0) && lasts(89) && !lasts(91));
    }

    #[test]
    fn a_session_ends_after_ninety_days() {
        let access = access();
        let secret = access.open_session().unwrap();
        let after = |days: i64| Timestamp::now().checked_add((days * 24).hours()).unwrap();
        assert!(access.session(&secret, after(89)).unwrap().is_some());
        assert!(access.session(&secret, after(91)).unwrap().is_none());
    }

    #[test]
    fn the_oldest_session_makes_way() {
        let access = access();
        let secrets: Vec<_> = (0..=MAX_SESSIONS).map(|_| access.open_session().unwrap()).collect();
        let lasts = |secret| access.session(secret, Timestamp::now()).unwrap().is_some();
        assert!(!lasts(&secrets[0]) && lasts(&secrets[1]) && lasts(&secrets[MAX_SESSIONS]));
    }

    #[test]
    fn only_the_first_of_two_claims_counts() {
        let access = access();
        assert!(access.claim("the first").is_ok());
        assert!(access.claim("the second").is_err());
        assert!(secret::is_password("the first", &access.keys().unwrap().password.unwrap()));
    }
}
