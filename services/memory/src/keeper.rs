//! Writes the journal, and decides when the review and the tidy-up run.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use jiff::{SignedDuration, Timestamp};
use niles_actions::Executor;
use niles_core::Origin;
use niles_household::{Chore, ChoreKind, JournalEntry, StoreError};
use niles_providers::Toolbox;
use parking_lot::Mutex;

use crate::chore::Workbench;

const LOOK_EVERY: Duration = Duration::from_secs(30);
const REVIEW_AFTER: Duration = Duration::from_secs(5 * 60);
const TIDY_AFTER: Duration = Duration::from_secs(2 * 3600);
const TIDY_EVERY: SignedDuration = SignedDuration::from_hours(7 * 24);
/// Each pruning writes out the logs of the database and its spare, so it is not done turn by turn.
const PRUNE_EVERY: Duration = Duration::from_secs(6 * 3600);
const RETRY_AFTER: Duration = Duration::from_secs(3600);
/// The most turns in one review.
const BATCH: u32 = 50;
/// The record that holds when the last tidy-up ended.
const TIDIED: &str = "tidied";

/// The assistant, as the review and the tidy-up use it.
#[async_trait]
pub trait Reviewer: Send + Sync {
    /// Works on `task` to its end, with no tools but these. The error is for the owner to read.
    async fn work(&self, system: &str, task: &str, tools: &dyn Toolbox) -> Result<(), String>;
}

/// Looks after the journal and the memory, in the background.
pub struct Keeper {
    executor: Arc<Executor>,
    reviewer: Arc<dyn Reviewer>,
    times: Mutex<Times>,
}

struct Times {
    last_turn: Instant,
    next_prune: Instant,
    /// After a failure, nothing is tried before this.
    next_try: Instant,
}

impl Keeper {
    /// A keeper that takes the house to have fallen quiet just now.
    pub fn new(executor: Arc<Executor>, reviewer: Arc<dyn Reviewer>) -> Self {
        let now = executor.moment().instant;
        let times = Mutex::new(Times { last_turn: now, next_prune: now, next_try: now });
        Self { executor, reviewer, times }
    }

    /// Takes a turn that has ended. It reaches the disk only if the settings keep a journal.
    pub fn heard(&self, origin: &Origin, heard: &str, reply: &str) {
        if heard.is_empty() {
            return;
        }
        let now = self.executor.moment();
        self.times.lock().last_turn = now.instant;
        let Origin { room, speaker, .. } = origin.clone();
        let entry =
            JournalEntry { at: now.wall, room, speaker, heard: heard.into(), reply: reply.into() };
        if let Err(error) = self.executor.household().write_journal(&entry) {
            tracing::error!("{error}");
        }
    }

    /// Does what is due, for ever.
    pub async fn keep(&self) {
        loop {
            if let Err(error) = self.do_what_is_due().await {
                tracing::error!("{error}");
                self.rest();
            }
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// Prunes the journal, and runs one review or tidy-up if its time has come.
    pub async fn do_what_is_due(&self) -> Result<(), StoreError> {
        let (household, now) = (self.executor.household(), self.executor.moment());
        let (quiet, may_prune, may_try) = {
            let times = self.times.lock();
            (
                now.instant - times.last_turn,
                now.instant >= times.next_prune,
                now.instant >= times.next_try,
            )
        };
        if quiet >= REVIEW_AFTER && may_prune {
            self.times.lock().next_prune = now.instant + PRUNE_EVERY;
            household.prune_journal(now.wall)?;
        }
        if quiet < REVIEW_AFTER || !may_try || !household.settings().minds.reviews() {
            return Ok(());
        }
        let (ids, batch): (Vec<_>, Vec<_>) = household.unreviewed(BATCH)?.into_iter().unzip();
        if let Some(&last) = ids.last() {
            if self.run(ChoreKind::Review, &batch).await? {
                household.mark_reviewed(last)?;
            }
        } else if quiet >= TIDY_AFTER
            && self.is_tidy_up_due(now.wall)?
            && self.run(ChoreKind::TidyUp, &[]).await?
        {
            household.set_record(TIDIED, &now.wall)?;
        }
        Ok(())
    }

    /// The first is due a week after there was first something to tidy.
    fn is_tidy_up_due(&self, now: Timestamp) -> Result<bool, StoreError> {
        let household = self.executor.household();
        let tidied: Option<Timestamp> = household.record(TIDIED)?;
        let notes = household.notes()?;
        let first = notes.iter().find(|note| note.forgotten.is_none()).map(|note| note.written);
        Ok(first.is_some_and(|first| now.duration_since(tidied.unwrap_or(first)) >= TIDY_EVERY))
    }

    /// Runs one chore and records it. False if it failed.
    async fn run(&self, kind: ChoreKind, batch: &[JournalEntry]) -> Result<bool, StoreError> {
        let workbench = Workbench::new(&self.executor, kind, batch);
        let (system, task) = workbench.brief()?;
        let error = self.reviewer.work(system, &task, &workbench).await.err();
        let (kept, removed) = workbench.finish();
        let is_done = error.is_none();
        if !is_done {
            self.rest();
        }
        let chore = Chore { at: self.executor.moment().wall, kind, kept, removed, error };
        self.executor.household().add_chore(&chore)?;
        Ok(is_done)
    }

    fn rest(&self) {
        self.times.lock().next_try = self.executor.moment().instant + RETRY_AFTER;
    }
}
