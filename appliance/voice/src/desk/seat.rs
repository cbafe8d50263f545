//! One room's state, and the work that is done for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_actions::Ducked;
use niles_conversation::Preview;
use niles_core::speech::{Audio, SAMPLE_RATE};
use niles_core::wake_name::Name;
use niles_core::{MAX_REQUEST_CHARS, Origin, Request};
use niles_listening::{Activity, Candidate, Condition, Notice, Sample};
use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

use super::Kind;
use super::saying::Saying;
use crate::{Core, VoiceError};

/// The most jobs that one room may have waiting. A sound station has five at most.
pub(super) const MOST_JOBS: usize = 16;
/// How long a room is given to say whether it took an announcement.
const QUEUEING: Duration = Duration::from_secs(3);
/// The end of the second stage's sound, which holds the name.
const NAME_SAMPLES: usize = SAMPLE_RATE as usize;

/// The part of a desk that its jobs, its turns and the other rooms share.
pub(super) struct Seat {
    pub number: u64,
    pub kind: Kind,
    pub core: Arc<Core>,
    pub notify: Box<dyn Fn(Notice) + Send + Sync>,
    jobs: Arc<Semaphore>,
    state: Mutex<State>,
}

struct State {
    origin: Origin,
    activity: Activity,
    condition: Condition,
    /// What the last transcription made of the request.
    heard: Option<Request>,
    /// Whether that has been previewed.
    is_previewed: bool,
    /// Who waits to learn whether an announcement was queued, oldest first.
    announcers: VecDeque<oneshot::Sender<bool>>,
    /// Held while the room is not idle: music is down, and background work waits.
    engaged: Option<(Ducked, Arc<()>)>,
    saying: Saying,
}

impl Seat {
    pub fn new(
        core: Arc<Core>,
        kind: Kind,
        origin: Origin,
        notify: Box<dyn Fn(Notice) + Send + Sync>,
    ) -> Self {
        let (activity, condition, heard, is_previewed, announcers, engaged, saying) =
            Default::default();
        let state =
            State { origin, activity, condition, heard, is_previewed, announcers, engaged, saying };
        let (number, jobs) = (core.seats.next_number(), Arc::new(Semaphore::new(MOST_JOBS)));
        Self { number, kind, core, notify, jobs, state: Mutex::new(state) }
    }

    /// Its room is spelled as the house spells it, whichever of its names the owner typed.
    pub fn origin(&self) -> Origin {
        let mut origin = self.state.lock().origin.clone();
        if matches!(self.kind, Kind::Own) {
            origin.room.clone_from(&self.core.settings().voice.room);
        }
        let house = self.core.conversation.executor().house();
        origin.room = origin.room.map(|typed| house.room_name(&typed).to_owned());
        origin
    }

    pub fn set_room(&self, room: Option<String>) {
        self.state.lock().origin.room = room;
        self.core.seats.changed();
    }

    pub fn condition(&self) -> Condition {
        self.state.lock().condition.clone()
    }

    pub fn set_condition(&self, condition: Condition) {
        self.state.lock().condition = condition;
        self.core.seats.changed();
    }

    /// `text` as a request, with how it was heard.
    pub fn request(&self, text: String) -> Request {
        let (origin, heard) = (self.origin(), self.state.lock().heard.clone());
        match heard {
            Some(heard) => Request { text, origin, ..heard },
            None => Request::new(text, origin),
        }
    }

    /// The same, once the request has ended.
    pub fn take_request(&self, text: String) -> Request {
        let request = self.request(text);
        self.state.lock().heard = None;
        request
    }

    /// Runs `work` where it may block. If it is not `allowed`, or panics, the room is told `failed`.
    pub fn work(
        self: &Arc<Self>,
        is_allowed: bool,
        failed: Option<Notice>,
        work: impl FnOnce(&Self) + Send + 'static,
    ) {
        let Some(place) = self.jobs.clone().try_acquire_owned().ok().filter(|_| is_allowed) else {
            return failed.into_iter().for_each(&self.notify);
        };
        let (seat, worker) = (self.clone(), self.clone());
        let working = self.core.runtime.spawn_blocking(move || work(&worker));
        self.core.runtime.spawn(async move {
            if let (Err(_), Some(failed)) = (working.await, failed) {
                (seat.notify)(failed);
            }
            drop(place);
        });
    }

    pub fn verify(&self, candidate: Candidate, samples: &[f32], at: Instant) {
        let seats = &self.core.seats;
        let mut is_name = !seats.is_name_said_beside(self, at) && self.core.hearing.verify(samples);
        if is_name && seats.has_rivals() {
            let name = Sample::new(&samples[samples.len().saturating_sub(NAME_SAMPLES)..], at);
            for fainter in seats.arbitrate(|arbiter| arbiter.called(self.number, name)) {
                is_name &= fainter != self.number;
                seats.tell(fainter, Notice::Yield);
            }
        }
        (self.notify)(Notice::Verified(candidate, is_name));
    }

    pub fn transcribe(&self, samples: Vec<f32>, at: Instant) {
        let seats = &self.core.seats;
        if seats.has_rivals() {
            let sound = Sample::new(&samples, at);
            seats.arbitrate(|arbiter| arbiter.heard(self.number, sound));
        }
        let heard = self.core.hearing.hear(&self.core.conversation, self.origin(), samples);
        let transcript = heard.text.clone();
        seats.arbitrate(|arbiter| arbiter.read(self.number, &transcript));
        {
            let mut state = self.state.lock();
            (state.heard, state.is_previewed) = (Some(heard), false);
        }
        (self.notify)(Notice::Transcribed(transcript));
    }

    /// The grammar reads each draft. The model reads one only when the room asks again.
    pub fn preview(&self, text: String) {
        let (conversation, request) = (&self.core.conversation, self.request(text));
        let is_again = std::mem::replace(&mut self.state.lock().is_previewed, true);
        let Preview { ending, reply } = if is_again {
            self.core.runtime.block_on(conversation.consider(&request))
        } else {
            conversation.preview(&request)
        };
        (self.notify)(Notice::Previewed(ending, reply));
    }

    pub fn synthesize(self: &Arc<Self>, sentence: String) {
        if let Some(audio) = self.core.speech.cached(&sentence) {
            return self.hand_over(sentence, Some(audio));
        }
        let failed = Notice::Synthesized(sentence.clone(), None);
        self.work(is_short(&sentence), Some(failed), |seat| {
            let audio = seat.core.speech.speak(&sentence);
            seat.hand_over(sentence, audio);
        });
    }

    /// Gives the room the sound of `sentence`, and notes when that will have the wake word in it.
    fn hand_over(&self, sentence: String, audio: Option<Arc<Audio>>) {
        if let Some(Audio { samples, rate }) = audio.as_deref() {
            let name = Name::new(&self.core.settings().voice.wake_word);
            let length = Duration::from_secs(samples.len() as u64) / *rate;
            self.state.lock().saying.queue(&sentence, length, &name, Instant::now());
        }
        (self.notify)(Notice::Synthesized(sentence, audio));
    }

    pub fn activity(&self) -> Activity {
        self.state.lock().activity
    }

    pub fn set_activity(&self, activity: Activity) {
        let (core, room, now) = (&self.core, self.origin().room, Instant::now());
        if activity == Activity::Listening {
            core.seats.arbitrate(|arbiter| arbiter.listening(self.number, now));
            let conversation = core.conversation.clone();
            core.runtime.spawn(async move { conversation.warm().await });
        } else {
            core.seats.arbitrate(|arbiter| arbiter.rested(self.number));
        }
        let mut state = self.state.lock();
        if std::mem::replace(&mut state.activity, activity) == Activity::Speaking {
            state.saying.stop(now);
        }
        if activity == Activity::Idle {
            (state.engaged, state.heard) = (None, None);
        } else {
            let engage = || (core.conversation.executor().duck(room.as_deref()), core.engage());
            state.engaged.get_or_insert_with(engage);
        }
    }

    /// Whether another room could have heard the wake word from this one at `at`.
    pub fn has_said_name(&self, at: Instant) -> bool {
        self.state.lock().saying.has_said_name(at)
    }

    pub async fn announce(&self, text: &str) -> Result<(), VoiceError> {
        let (announcer, queued) = oneshot::channel();
        {
            let mut state = self.state.lock();
            if let Some(problem) = &state.condition.speaker {
                return Err(VoiceError::Unavailable(problem.clone()));
            }
            if state.announcers.len() >= 4 * MOST_JOBS {
                return Err(VoiceError::Busy);
            }
            state.announcers.push_back(announcer);
        }
        (self.notify)(Notice::Announce(text.to_owned()));
        match tokio::time::timeout(QUEUEING, queued).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(VoiceError::Busy),
            _ => Err(VoiceError::Unavailable("The satellite doesn't answer.".to_owned())),
        }
    }

    /// Takes the room's word on the oldest announcement.
    pub fn queued(&self, was_queued: bool) {
        let announcer = self.state.lock().announcers.pop_front();
        // It may have stopped waiting.
        let _ = announcer.map(|announcer| announcer.send(was_queued));
    }
}

pub(super) fn is_short(text: &str) -> bool {
    text.chars().count() <= MAX_REQUEST_CHARS
}
