//! One microphone and one speaker, and the turns taken through them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_core::speech::Audio;
use niles_core::{Ending, ModelError};
use serde::{Deserialize, Serialize};

use crate::bell::{Bell, Ringing};
use crate::cue::Cue;
use crate::listener::{Ears, Event, Listener};
use crate::message::Activity;
use crate::mouth::{Clip, Message, Mouth, Order, Purpose};
use crate::speakable::sentences;
use crate::tape::Tick;

/// What Niles says to a request that goes past the limit.
const TOO_LONG: &str = "That was too long for me. Please keep it under 30 seconds.";
/// How long Niles listens to a microphone that gives no sound at all, such as a muted one.
const NO_SOUND: Duration = Duration::from_secs(6);
/// How many announcements may wait.
const MOST_ANNOUNCEMENTS: usize = 8;

/// What can happen to a [`Satellite`].
pub enum Input {
    /// The next samples from the microphone. The time given is when the last was heard.
    Sound(Vec<f32>),
    /// The microphone failed.
    Deaf,
    /// The microphone was switched off. A falling tone says so.
    Muted,
    /// Hear with these from now on.
    Ears(Ears),
    /// Everything has started. Niles chimes, and so learns how well its microphone hears it.
    Ready,
    /// The talk button was pressed.
    Press,
    /// The one button of a box was pressed. It stops what Niles is saying or ringing, or else talks.
    Tap,
    /// Like [`Input::Tap`], but it never listens.
    Hush,
    /// A device with a wake word of its own has heard it.
    Called,
    /// The talk button was released.
    Release,
    /// The answer to [`Output::Verify`].
    Verified(Candidate, bool),
    /// The answer to [`Output::Transcribe`]: empty if there were no words.
    Transcribed(String),
    /// The answer to [`Output::Preview`].
    Previewed(Ending, Option<String>),
    /// Another room heard the same person better.
    Yield,
    /// Nothing that was asked for will be answered, and nothing rings any more.
    Reset,
    /// The next sentences of the reply to the oldest [`Output::Ask`] that is not yet answered.
    Answering(String),
    /// The answer to the oldest [`Output::Ask`] that has had none.
    Answered(Reply),
    /// The answer to [`Output::Synthesize`], unless that failed.
    Synthesized(String, Option<Arc<Audio>>),
    /// The clip with this id began to leave the speaker at the time given, scaled by this gain.
    Playing(u64, f32),
    /// The clip with this id has left the speaker, or never will.
    Played(u64),
    /// This, and nothing else, is ringing here now.
    Ringing(Ringing),
}

/// What a [`Satellite`] needs done.
#[derive(Debug)]
pub enum Output {
    /// Run the second wake stage on these samples.
    Verify(Candidate, Vec<f32>),
    /// Transcribe these samples. Only one is out at a time.
    Transcribe(Vec<f32>),
    /// Tell how finished this sentence is, and what its reply would be. It changes nothing.
    /// Words that are left open are asked about once more, after a longer pause.
    Preview(String),
    /// This sentence will probably be wanted in a moment.
    Prepare(String),
    /// Take a turn. Turns must be taken in order.
    Ask(Ask),
    /// Speak this sentence.
    Synthesize(String),
    /// Play this. Only one clip plays at a time.
    Play(Clip),
    /// Silence the speaker now.
    Stop,
    /// Niles listened, and there was no request.
    Nothing,
    /// The request was not taken, for this reason, which Niles now says.
    Refused(&'static str),
    /// The first wake stage broke, and has been set aside.
    WakeFailed(ModelError),
}

/// A moment at which the wake word may have been said.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Candidate(Tick);

/// A spoken request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ask {
    /// Its words, without the wake word.
    pub text: String,
    /// Whether the last request was only the start of this one, and must first be undone.
    pub revises: bool,
    /// Whether it cut Niles's own speech short.
    pub interrupted: bool,
}

/// What to say to a request.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Reply {
    /// The words.
    pub text: String,
    /// Whether Niles listens for an answer afterwards.
    pub is_question: bool,
    /// Whether a tone is played in their place.
    pub as_tone: bool,
}

/// A room's ear and mouth. Give it each [`Input`], and then [`poll`](Self::poll) until it is done.
pub struct Satellite {
    listener: Listener,
    mouth: Mouth,
    bell: Bell,
    /// For each turn that is out, whether its reply is still wanted.
    turns: VecDeque<bool>,
    /// Whether a part of the oldest one's reply has come.
    is_answering: bool,
    /// When to stop listening, unless sound comes first.
    sound_due: Option<Instant>,
    interrupted: bool,
}

impl Satellite {
    /// A satellite that can speak, and will hear once it is given [`Ears`].
    pub fn new(now: Instant) -> Self {
        Self {
            listener: Listener::new(now),
            mouth: Mouth::default(),
            bell: Bell::default(),
            turns: VecDeque::new(),
            is_answering: false,
            sound_due: None,
            interrupted: false,
        }
    }

    /// Takes something that happened at `at`.
    pub fn handle(&mut self, input: Input, at: Instant) {
        match input {
            Input::Sound(samples) => {
                self.sound_due = None;
                self.listener.hear(&samples, at);
            }
            Input::Deaf => self.listener.abandon(),
            Input::Muted => {
                self.listener.abandon();
                self.mouth.say(Message::new(Purpose::Chime, Some(Cue::Done), ""));
            }
            Input::Ears(ears) => self.listener.equip(ears),
            Input::Ready => self.mouth.say(Message::new(Purpose::Chime, Some(Cue::Chime), "")),
            Input::Press => self.listener.press(),
            Input::Tap if self.activity() == Activity::Idle => {
                self.mouth.say(Message::new(Purpose::Chime, Some(Cue::Chime), ""));
                self.listener.called();
            }
            Input::Tap | Input::Hush => self.hush(at),
            Input::Called => {
                self.interrupt(at);
                self.listener.called();
            }
            Input::Release => self.listener.release(),
            Input::Verified(Candidate(tick), is_name) => self.listener.verified(tick, is_name),
            Input::Transcribed(transcript) => self.listener.transcribed(&transcript),
            Input::Previewed(ending, reply) => self.listener.previewed(ending, reply),
            Input::Yield => self.listener.stand_down(),
            Input::Reset => {
                self.listener.reset();
                self.mouth.clear();
                (self.bell, self.turns, self.is_answering, self.interrupted) = Default::default();
            }
            Input::Answering(words) if self.turns.front() == Some(&true) => {
                self.is_answering = true;
                self.mouth.say(Message::new(Purpose::Reply, None, &words));
            }
            Input::Answering(_) => {}
            Input::Answered(reply) => self.answer(&reply),
            Input::Synthesized(sentence, audio) => self.mouth.synthesized(&sentence, audio),
            Input::Playing(id, gain) => {
                if let Some((audio, sentence)) = self.mouth.sounding(id) {
                    self.listener.playing(audio, sentence, gain, at);
                }
            }
            Input::Played(id) => match self.mouth.played(id) {
                Some(message) if message.is_question => self.listener.listen_for_answer(),
                Some(message) if message.purpose >= Purpose::Timer => self.bell.rest(at),
                _ => {}
            },
            Input::Ringing(ringing) => {
                if self.bell.set(ringing, at) {
                    self.discard_rings();
                }
                self.listener.set_ringing(self.bell.is_ringing());
            }
        }
    }

    /// Queues `text` for when no turn is under way. False if too much is waiting already.
    pub fn announce(&mut self, text: &str) -> bool {
        let has_room = self.mouth.count(Purpose::Announcement) < MOST_ANNOUNCEMENTS;
        if has_room {
            self.mouth.say(Message::new(Purpose::Announcement, None, text));
        }
        has_room
    }

    /// The next thing to do at `now`.
    pub fn poll(&mut self, now: Instant) -> Option<Output> {
        let due = self.sound_due.unwrap_or(now + NO_SOUND);
        self.sound_due = self.listener.awaits_sound().then_some(due);
        if self.sound_due.take_if(|due| *due <= now).is_some() {
            self.listener.stand_down();
        }
        while let Some(event) = self.listener.poll() {
            if let Some(output) = self.react(event, now) {
                return Some(output);
            }
        }
        if let Some(ring) = self.bell.poll(now) {
            self.mouth.say(ring);
        }
        let allowed = if self.listener.wants_quiet() {
            Purpose::Chime
        } else if self.turns.is_empty() {
            Purpose::Alarm
        } else {
            Purpose::Reply
        };
        Some(match self.mouth.poll(allowed)? {
            Order::Synthesize(sentence) => Output::Synthesize(sentence),
            Order::Play(clip) => Output::Play(clip),
            Order::Stop => {
                self.listener.stopped(now);
                Output::Stop
            }
        })
    }

    /// When to poll again if nothing happens first.
    pub fn deadline(&self) -> Option<Instant> {
        self.bell.due().into_iter().chain(self.sound_due).min()
    }

    /// What it is doing.
    pub fn activity(&self) -> Activity {
        match self.mouth.current() {
            _ if self.listener.is_listening() => Activity::Listening,
            Some(Purpose::Reply) => Activity::Speaking,
            _ if !self.turns.is_empty() => Activity::Thinking,
            Some(Purpose::Chime | Purpose::Announcement) => Activity::Speaking,
            _ if self.bell.is_ringing() => Activity::Ringing,
            _ => Activity::Idle,
        }
    }

    /// Whether it is only waiting for its name, so that sound may come in larger pieces.
    pub fn is_asleep(&self) -> bool {
        self.listener.is_asleep() && self.activity() == Activity::Idle
    }

    fn react(&mut self, event: Event, now: Instant) -> Option<Output> {
        match event {
            Event::Verify { at, samples } => return Some(Output::Verify(Candidate(at), samples)),
            Event::Transcribe(samples) => return Some(Output::Transcribe(samples)),
            Event::Preview(text) => return Some(Output::Preview(text)),
            Event::WakeFailed(error) => return Some(Output::WakeFailed(error)),
            Event::Nothing => {
                self.interrupted = false;
                return Some(Output::Nothing);
            }
            Event::Expecting(reply) => {
                return sentences(&reply).into_iter().next().map(Output::Prepare);
            }
            Event::Request { text, revises } => {
                if revises {
                    self.mouth.discard(Purpose::Reply);
                    self.turns.back_mut().into_iter().for_each(|wanted| *wanted = false);
                }
                self.turns.push_back(true);
                let interrupted = std::mem::take(&mut self.interrupted);
                return Some(Output::Ask(Ask { text, revises, interrupted }));
            }
            Event::Woke => self.interrupt(now),
            Event::Stop => self.stop_ringing(now),
            Event::NameAlone => self.mouth.say(Message::new(Purpose::Chime, Some(Cue::Chime), "")),
            Event::TooLong => {
                self.mouth.say(Message::new(Purpose::Reply, None, TOO_LONG));
                return Some(Output::Refused(TOO_LONG));
            }
        }
        None
    }

    /// Falls silent, because someone wants to speak.
    fn interrupt(&mut self, now: Instant) {
        let cut = self.mouth.skip();
        self.interrupted = matches!(cut, Some(Purpose::Reply | Purpose::Announcement));
        // A reply that comes in parts is cut short as a whole.
        if cut == Some(Purpose::Reply) {
            self.mouth.discard(Purpose::Reply);
        }
        if let Some(wanted) = self.turns.front_mut().filter(|_| self.is_answering) {
            (*wanted, self.interrupted) = (false, true);
        }
        self.discard_rings();
        self.bell.rest(now);
    }

    fn hush(&mut self, now: Instant) {
        match self.activity() {
            Activity::Idle => {}
            Activity::Listening => self.listener.stand_down(),
            Activity::Ringing => self.stop_ringing(now),
            activity @ (Activity::Thinking | Activity::Speaking) => {
                if activity == Activity::Speaking {
                    self.mouth.skip();
                }
                self.mouth.discard(Purpose::Reply);
                self.turns.iter_mut().for_each(|wanted| *wanted = false);
            }
        }
    }

    /// Only the executor can end a timer, in every room.
    fn stop_ringing(&mut self, now: Instant) {
        self.discard_rings();
        self.bell.rest(now);
        self.listener.request("stop");
    }

    fn discard_rings(&mut self) {
        self.mouth.discard(Purpose::Timer);
        self.mouth.discard(Purpose::Alarm);
    }

    fn answer(&mut self, reply: &Reply) {
        self.is_answering = false;
        if self.turns.pop_front() != Some(true) {
            return;
        }
        let mut message = if reply.as_tone {
            Message::new(Purpose::Reply, Some(Cue::Done), "")
        } else {
            Message::new(Purpose::Reply, None, &reply.text)
        };
        message.is_question = reply.is_question && self.turns.is_empty();
        self.mouth.say(message);
    }
}
