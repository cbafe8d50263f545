//! Niles's own model is asked while the room still waits for the end of a request.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use niles_conversation::Tier1;
use niles_core::settings::{ServerSettings, Tier1Choice};
use niles_core::{Context, Ending, ModelError};
use niles_local::Verdict;

use crate::rig::{ROUTER, Rig, request};

/// Takes "rouse X" for "turn on X", and counts how often it is asked.
#[derive(Default)]
struct Counted(AtomicUsize);

impl Tier1 for Counted {
    fn understand(&self, text: &str, context: &Context, _: Instant) -> Result<Verdict, ModelError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        let meaning = ROUTER.understand(&text.replace("rouse", "turn on"), context);
        Ok(meaning.map_or(Verdict::NotForMe, Verdict::Understood))
    }
}

fn rig() -> (Rig, impl Fn() -> usize) {
    let model = Arc::new(Counted::default());
    (Rig::with(Some(model.clone()), None), move || model.0.load(Ordering::Relaxed))
}

#[tokio::test]
async fn it_changes_nothing_and_the_turn_does_not_ask_again() {
    let (rig, asked) = rig();
    let before = rig.states();
    let preview = rig.conversation.consider(&request("Snug", "rouse the sconce")).await;
    assert_eq!((preview.ending, preview.reply.as_deref()), (Ending::Whole, Some("Sconce on.")));
    assert_eq!(rig.states(), before);
    rig.check(&[("rouse the sconce", "Sconce on.")]).await;
    assert_eq!(asked(), 1);
}

#[tokio::test]
async fn its_verdict_is_not_taken_for_other_words() {
    let (rig, _) = rig();
    rig.conversation.consider(&request("Snug", "rouse the sconce")).await;
    rig.check(&[("rouse the kettle", "Kettle on.")]).await;
}

#[tokio::test]
async fn a_plug_is_not_hurried() {
    let preview = rig().0.conversation.consider(&request("Snug", "rouse the kettle")).await;
    assert_eq!(preview.ending, Ending::Open);
}

#[tokio::test]
async fn it_is_not_asked_where_another_model_is_chosen() {
    let (rig, asked) = rig();
    let choice = Tier1Choice::Server(ServerSettings::default());
    rig.household.update_settings(|all| all.minds.tier1 = choice).unwrap();
    assert_eq!(
        rig.conversation.consider(&request("Snug", "rouse the sconce")).await.ending,
        Ending::Open
    );
    assert_eq!(asked(), 0);
}
