//! Does one room's slow work: the second wake stage, transcription, turns and speech.

mod ringing;
mod saying;
mod seat;
mod seats;
mod turns;

use std::sync::Arc;
use std::time::Instant;

use niles_conversation::Turn;
use niles_core::speech::MAX_REQUEST_SAMPLES;
use niles_core::{Origin, Request};
use niles_listening::{Activity, Condition, Job, Notice};
use seat::{MOST_JOBS, Seat, is_short};
pub(crate) use seats::Seats;
use tokio::sync::mpsc;
use turns::Asked;

use crate::{Core, VoiceError};

/// Niles's side of one room, for as long as it is held.
pub struct Desk {
    seat: Arc<Seat>,
    turns: mpsc::Sender<Asked>,
}

/// What kind of room a desk serves.
pub(crate) enum Kind {
    /// This box's own cards. Its room is in the settings.
    Own,
    Satellite,
    /// A browser, for one request. It is shown its turn, and is never spoken to unasked.
    Visitor(Box<dyn Fn(Turn) + Send + Sync>),
}

impl Desk {
    pub(crate) fn open(
        core: Arc<Core>,
        kind: Kind,
        origin: Origin,
        notify: impl Fn(Notice) + Send + Sync + 'static,
    ) -> Self {
        let seat = Arc::new(Seat::new(core, kind, origin, Box::new(notify)));
        let (turns, asked) = mpsc::channel(MOST_JOBS);
        seat.core.runtime.spawn(turns::take(seat.clone(), asked));
        seat.core.seats.join(&seat);
        Self { seat, turns }
    }

    /// Takes a job from the room. It never waits. A job past a limit is answered as a failure.
    pub fn take(&self, job: Job) {
        let seat = &self.seat;
        match job {
            Job::Verify(candidate, samples) => {
                let (failed, at) = (Notice::Verified(candidate, false), Instant::now());
                seat.work(samples.len() <= MAX_REQUEST_SAMPLES, Some(failed), move |seat| {
                    seat.verify(candidate, &samples, at);
                });
            }
            Job::Transcribe(samples) => {
                let (failed, at) = (Notice::Transcribed(String::new()), Instant::now());
                seat.work(samples.len() <= MAX_REQUEST_SAMPLES, Some(failed), move |seat| {
                    seat.transcribe(samples, at);
                });
            }
            Job::Preview(text) => {
                let failed = Notice::Previewed(niles_core::Ending::Open, None);
                seat.work(is_short(&text), Some(failed), |seat| seat.preview(text));
            }
            Job::Prepare(sentence) => {
                seat.work(is_short(&sentence), None, move |seat| {
                    drop(seat.core.speech.speak(&sentence))
                });
            }
            Job::Synthesize(sentence) => seat.synthesize(sentence),
            Job::Ask(ask) => {
                seat.core.seats.arbitrate(|arbiter| arbiter.asked(seat.number, Instant::now()));
                let request =
                    Request { interrupted: ask.interrupted, ..seat.take_request(ask.text) };
                let ends_ringing = self.activity() == Activity::Ringing;
                if self
                    .turns
                    .try_send(Asked { request, revises: ask.revises, ends_ringing })
                    .is_err()
                {
                    (seat.notify)(Notice::Answered(Default::default()));
                }
            }
            Job::Queued(was_queued) => seat.queued(was_queued),
            Job::Activity(activity) => seat.set_activity(activity),
            Job::Condition(condition) => seat.set_condition(condition),
        }
    }

    /// Moves it to `room`.
    pub fn set_room(&self, room: Option<String>) {
        self.seat.set_room(room);
    }

    /// Where its requests come from.
    pub fn origin(&self) -> Origin {
        self.seat.origin()
    }

    /// What the room is doing.
    pub fn activity(&self) -> Activity {
        self.seat.activity()
    }

    /// How its microphone and speaker are.
    pub fn condition(&self) -> Condition {
        self.seat.condition()
    }

    /// Queues `text` in this room alone. It is said once no turn is under way there.
    pub async fn announce(&self, text: &str) -> Result<(), VoiceError> {
        self.seat.core.check_announcement(text).await?;
        self.seat.announce(text).await
    }
}

impl Drop for Desk {
    fn drop(&mut self) {
        self.seat.set_activity(Activity::Idle);
        self.seat.core.seats.leave(self.seat.number);
    }
}
