//! A room's ear: from sound to the moment that a request is whole.

mod calling;
mod company;
mod speech_watch;
mod stop;
mod utterance;
mod words;

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Instant;

use niles_core::speech::{VoiceActivity, WakeDetector};
use niles_core::wake_name::Name;
use niles_core::{Ending, ModelError};

use self::company::{Company, Talk};
use self::speech_watch::SpeechWatch;
use self::stop::StopWatch;
use self::utterance::{Opening, Said, Step, Utterance};
use crate::echo::Echo;
use crate::tape::{Tape, Tick, ms};
use crate::wake::{Framer, LastWake, WakeWatch};

/// How much sound is kept while nobody is speaking to Niles.
const KEPT: Tick = ms(3000);
/// How long after the end of a request its speaker may go on with it.
const AFTERTHOUGHT: Tick = ms(1300);
/// The speech that shows that they have.
const GOING_ON: Tick = ms(80);
/// The longest that the first wake stage takes to fire, after the word.
const WAKE_LAG: Tick = ms(400);
/// How long before the first stage fires the name is looked for.
const NAME_SPAN: Tick = ms(1000);

/// The light models that hear every frame of one microphone.
pub struct Ears {
    /// Tells speech from other sound.
    pub activity: Box<dyn VoiceActivity>,
    /// The word that wakes Niles.
    pub wake_word: String,
    /// The first wake stage. Without one, only the button starts a turn.
    pub detector: Option<Box<dyn WakeDetector>>,
}

/// What the listener has found, or needs.
pub(crate) enum Event {
    Verify {
        at: Tick,
        samples: Vec<f32>,
    },
    Transcribe(Vec<f32>),
    Preview(String),
    WakeFailed(ModelError),
    Woke,
    NameAlone,
    /// Someone said "stop" to what is ringing.
    Stop,
    /// This will be the reply, unless the speaker goes on.
    Expecting(String),
    Request {
        text: String,
        revises: bool,
    },
    TooLong,
    Nothing,
}

#[expect(clippy::large_enum_variant, reason = "a room has only one")]
enum Phase {
    Asleep,
    Listening(Utterance),
    /// A request has just been passed on, and may yet turn out to be half of one.
    Acted(Said),
    /// The speaker seems to have gone on, but a louder echo than usual would sound the same. The
    /// reply plays again from this tick: if it does not come back, it was the speaker.
    Doubting(Said, Tick),
}

pub(crate) struct Listener {
    activity: Option<SpeechWatch>,
    watch: Option<WakeWatch>,
    name: Name,
    framer: Framer,
    tape: Tape,
    echo: Echo,
    talk: Talk,
    /// How loud the name was, when Niles was last called by it.
    caller: f32,
    /// Who else was talking during the last request.
    company: Company,
    /// Present while something rings.
    stop_watch: Option<StopWatch>,
    /// Whether a person may have just said the name over Niles.
    is_hushing: bool,
    /// Whether some echo could account for all the speech that matters now.
    may_be_echo: bool,
    /// When the last frame on the tape was heard.
    clock: Instant,
    phase: Phase,
    /// Where the first stage fired, for each check that is still out.
    verifying: Vec<Tick>,
    last_wake: LastWake,
    /// When the transcription that is out, or being previewed, was asked for.
    transcribing: Option<Tick>,
    /// How long the last transcription took.
    transcription_time: Tick,
    /// The end of the last request.
    heard_until: Tick,
    /// When Niles itself has said its name, or something like it.
    own_names: Vec<Range<Tick>>,
    events: VecDeque<Event>,
}

impl Listener {
    pub fn new(now: Instant) -> Self {
        Self {
            activity: None,
            watch: None,
            name: Name::default(),
            framer: Framer::default(),
            tape: Tape::default(),
            echo: Echo::default(),
            talk: Talk::default(),
            caller: 0.0,
            company: Company::Nobody,
            stop_watch: None,
            is_hushing: false,
            may_be_echo: false,
            clock: now,
            phase: Phase::Asleep,
            verifying: Vec::new(),
            last_wake: LastWake::default(),
            transcribing: None,
            transcription_time: 0,
            heard_until: -WAKE_LAG,
            own_names: Vec::new(),
            events: VecDeque::new(),
        }
    }

    pub fn poll(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    pub fn is_listening(&self) -> bool {
        matches!(self.phase, Phase::Listening(_))
    }

    /// Whether only more sound can end the listening. A button has its release.
    pub fn awaits_sound(&self) -> bool {
        let is_free = |utterance: &Utterance| !utterance.is_behind_button();
        self.transcribing.is_none() && matches!(&self.phase, Phase::Listening(it) if is_free(it))
    }

    /// Whether Niles should keep quiet. It does not wait for the second stage, which may be slow.
    pub fn wants_quiet(&self) -> bool {
        self.is_listening() || self.is_hushing
    }

    pub fn is_asleep(&self) -> bool {
        matches!(self.phase, Phase::Asleep) && self.verifying.is_empty()
    }

    pub fn equip(&mut self, ears: Ears) {
        self.activity = Some(SpeechWatch::new(ears.activity));
        self.name = Name::new(&ears.wake_word);
        self.watch = ears.detector.map(WakeWatch::new);
    }

    /// Notes whether something rings, which a bare "stop" then ends.
    pub fn set_ringing(&mut self, is_ringing: bool) {
        let stop_watch = self.stop_watch.take().unwrap_or(StopWatch::new(self.tape.now()));
        self.stop_watch = is_ringing.then_some(stop_watch);
    }

    /// Takes the next samples, of which the last was heard at `at`.
    pub fn hear(&mut self, samples: &[f32], at: Instant) {
        self.clock = at;
        let first = self.tape.now();
        for &sample in samples {
            if let Some(frame) = self.framer.push(sample) {
                let frame = self.echo.cancel(frame, self.tape.now());
                let likelihood = self.activity.as_mut().map(|watch| watch.push(&frame.samples));
                self.tape.record(&frame, likelihood.unwrap_or(0.0));
                self.watch_for_name(&frame.samples);
            }
        }
        let from = self.mark_echo();
        for (tick, frame) in self.tape.since(first).filter(|(_, frame)| frame.is_person()) {
            self.talk.note(tick, frame.swell);
        }
        self.heed_suspicion();
        self.advance();
        let oldest_check = self.verifying.iter().copied().fold(self.tape.now(), Tick::min);
        self.tape.forget_before(from.min(oldest_check - KEPT));
    }

    /// Takes the words of the sound last given to be transcribed.
    pub fn transcribed(&mut self, transcript: &str) {
        if let Some(asked) = self.transcribing {
            self.transcription_time = self.tape.now() - asked;
        }
        let is_stop = |watch: &mut StopWatch| watch.read(transcript, &self.name, &self.echo);
        if self.stop_watch.as_mut().is_some_and(is_stop) && self.is_asleep() {
            self.heard_until = self.tape.now();
            self.events.push_back(Event::Stop);
        }
        let text = match &mut self.phase {
            Phase::Listening(utterance) => utterance.read(transcript, &self.name, &self.echo),
            _ => None,
        };
        match text.filter(|text| !text.is_empty()) {
            Some(text) => self.events.push_back(Event::Preview(text)),
            None => self.previewed(Ending::Open, None),
        }
    }

    /// Takes how finished those words are, and their likely reply.
    pub fn previewed(&mut self, ending: Ending, reply: Option<String>) {
        if self.transcribing.take().is_none() {
            return;
        }
        if let Phase::Listening(utterance) = &mut self.phase {
            utterance.judge(ending, reply);
        }
        self.advance();
    }

    /// Listens, because Niles has been called in some way other than by its own wake word.
    pub fn called(&mut self) {
        self.caller = 0.0;
        self.open(Opening::Chime, self.talk.company(self.tape.now() - NAME_SPAN, self.caller));
    }

    /// Passes `text` on as though it had been said.
    pub fn request(&mut self, text: &str) {
        self.events.push_back(Event::Request { text: text.to_owned(), revises: false });
    }

    /// Stops listening to whoever is speaking.
    pub fn stand_down(&mut self) {
        if matches!(std::mem::replace(&mut self.phase, Phase::Asleep), Phase::Listening(_)) {
            self.events.push_back(Event::Nothing);
        }
    }

    /// Stops listening, and awaits no answer.
    pub fn reset(&mut self) {
        self.stand_down();
        self.verifying.clear();
        (self.transcribing, self.stop_watch, self.is_hushing) = Default::default();
    }

    /// Listens without the wake word, because a question has just finished playing.
    pub fn listen_for_answer(&mut self) {
        self.open(Opening::Answer, self.talk.company(self.tape.now(), self.caller).outdone());
    }

    /// Listens without the wake word, because a button was pressed.
    pub fn press(&mut self) {
        self.open(Opening::Button, Company::Nobody);
    }

    /// Takes what has been said so far as the whole request.
    pub fn release(&mut self) {
        if let Phase::Listening(utterance) = &mut self.phase {
            utterance.close();
        }
        self.advance();
    }

    /// Drops whatever was being said, since the rest of it is lost.
    pub fn abandon(&mut self) {
        self.phase = Phase::Asleep;
        self.verifying.clear();
        // The tape's clock stands still meanwhile, so what is played has no place on it.
        (self.echo, self.own_names, self.is_hushing) = Default::default();
        self.tape.forget_before(self.tape.now());
    }

    /// Tells Niles's own sound apart, in the part of the tape that matters. Gives its start.
    fn mark_echo(&mut self) -> Tick {
        // Just after a request, a person and Niles begin together, and only the usual gain tells
        // them apart in time. It misleads if the speaker has since been turned up.
        let (from, as_usual) = match &self.phase {
            Phase::Asleep => (self.tape.now() - NAME_SPAN, false),
            Phase::Listening(utterance) => (utterance.from(), utterance.is_afterthought()),
            Phase::Acted(said) => (said.speech.end, true),
            Phase::Doubting(_, since) => (*since, true),
        };
        if self.echo.is_sounding(self.tape.now()) {
            self.echo.mark(&mut self.tape, from);
            self.may_be_echo =
                self.tape.speech(from, 0.0).is_none_or(|speech| speech.length < GOING_ON);
            if as_usual {
                self.echo.mark_as_usual(&mut self.tape, from);
            }
        }
        from
    }

    fn watch_for_stop(&mut self) {
        let Some(watch) = self.stop_watch.as_mut().filter(|_| self.transcribing.is_none()) else {
            return;
        };
        let bar = self.talk.company(self.tape.now() - NAME_SPAN, 0.0).outdone().bar();
        if let Some(samples) = watch.take_sound(&self.tape, &self.echo, bar) {
            self.transcribing = Some(self.tape.now());
            self.events.push_back(Event::Transcribe(samples));
        }
    }

    fn open(&mut self, opening: Opening, company: Company) {
        self.phase = Phase::Listening(Utterance::new(opening, company, self.tape.now()));
        self.advance();
    }

    fn advance(&mut self) {
        if !matches!(self.phase, Phase::Asleep) {
            self.stop_watch = self.stop_watch.take().map(|_| StopWatch::new(self.tape.now()));
        }
        match std::mem::replace(&mut self.phase, Phase::Asleep) {
            Phase::Asleep => self.watch_for_stop(),
            Phase::Acted(said) => self.await_afterthought(said),
            Phase::Doubting(said, since) => self.settle_doubt(said, since),
            Phase::Listening(utterance) => self.listen(utterance),
        }
    }

    fn await_afterthought(&mut self, said: Said) {
        let deadline = said.speech.end + AFTERTHOUGHT;
        // A much softer voice is someone else's, or the television's.
        let more = self.tape.speech(said.speech.end, self.company.bar());
        let more = more.filter(|more| said.speech.is_matched_by(more.level));
        if more.is_some_and(|speech| speech.start <= deadline && speech.above >= GOING_ON) {
            let (opening, now) = (Opening::Afterthought(said), self.tape.now());
            self.phase = Phase::Listening(Utterance::new(opening, self.company, now));
        } else if self.tape.now() < deadline + ms(400) {
            self.phase = Phase::Acted(said);
        }
    }

    fn settle_doubt(&mut self, said: Said, since: Tick) {
        let now = self.tape.now();
        if self.tape.speech(since, self.company.bar()).is_some() || now > since + AFTERTHOUGHT {
            self.echo.forget_gain();
        } else if self.echo.has_come_back(since, now) {
            self.events.push_back(Event::Request { text: said.text, revises: true });
        } else {
            self.phase = Phase::Doubting(said, since);
        }
    }

    fn listen(&mut self, mut utterance: Utterance) {
        // On a slow board, a transcription begun at every gap between words would still be
        // running when the sentence really ends.
        let first_pause = (self.transcription_time / 3).clamp(ms(50), ms(200));
        match utterance.step(&self.tape, first_pause) {
            Step::Wait => {}
            Step::Transcribe | Step::Reconsider(_) if self.transcribing.is_some() => {}
            Step::Reconsider(text) => {
                self.transcribing = Some(self.tape.now());
                self.events.push_back(Event::Preview(text));
            }
            Step::Transcribe => {
                self.transcribing = Some(self.tape.now());
                self.events.push_back(Event::Transcribe(utterance.take_sound(&self.tape)));
            }
            Step::Expect(reply) => {
                self.events.push_back(Event::Expecting(reply));
                return self.listen(utterance);
            }
            Step::NameAlone => self.events.push_back(Event::NameAlone),
            Step::TooLong => return self.events.push_back(Event::TooLong),
            Step::Nothing => {
                if utterance.is_afterthought() {
                    self.echo.forget_gain();
                }
                return self.events.push_back(Event::Nothing);
            }
            Step::Ended(said) if utterance.is_afterthought() && self.may_be_echo => {
                self.phase = Phase::Doubting(said, self.tape.now());
                return;
            }
            Step::Ended(said) => {
                let (text, revises) = (said.text.clone(), utterance.is_afterthought());
                self.events.push_back(Event::Request { text, revises });
                self.heard_until = said.speech.end;
                self.talk.discount(said.speech.start..said.speech.end);
                self.company = utterance.company();
                if !utterance.is_behind_button() && !self.company.is_as_loud() {
                    self.phase = Phase::Acted(said);
                }
                return;
            }
        }
        self.phase = Phase::Listening(utterance);
    }
}
