//! A simulated room: a person, a satellite, and a speaker that the microphone may hear.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_core::Ending;
use niles_core::speech::{Audio, SAMPLE_RATE, WakeVerifier};
use niles_listening::{Clip, Ears, Input, Output, Purpose, Reply, Ringing, Satellite};

use crate::models::{self, Activity, Detector, FRAME, Verifier};

/// How the speaker reaches the microphone.
#[derive(Debug, Clone, Copy)]
pub struct Echo {
    pub gain: f32,
    pub delay_ms: usize,
}

/// None, a quiet one, one as loud as the person, and a Bluetooth speaker's.
pub const ECHOES: [Echo; 4] = [
    Echo { gain: 0.0, delay_ms: 0 },
    Echo { gain: 0.1, delay_ms: 30 },
    Echo { gain: 1.0, delay_ms: 20 },
    Echo { gain: 1.0, delay_ms: 280 },
];

const LOUDNESS: f32 = 0.3;

pub struct Room {
    pub satellite: Satellite,
    pub echo: Echo,
    pub noise: f32,
    /// Whether the microphone gives nothing.
    pub is_muted: bool,
    pub reply: Reply,
    /// A word, and what it is transcribed as.
    pub mishears: (&'static str, &'static str),
    pub verification_ms: usize,
    pub transcription_ms: usize,
    pub turn_ms: usize,
    /// How long a second preview takes to find a whole command, if it does.
    pub thought_ms: Option<usize>,
    is_previewed: bool,
    /// None if the voice is missing.
    pub synthesis_ms: Option<usize>,
    /// What the satellite did, with the millisecond.
    log: Vec<(usize, String)>,
    pub transcriptions: usize,
    pub prepared: Vec<String>,
    /// The highest sample of each clip.
    pub peaks: Vec<f32>,
    pub now_ms: usize,
    /// When the person last fell silent.
    pub spoke_ms: usize,
    start: Instant,
    due: BTreeMap<usize, Vec<Input>>,
    playing: Option<(u64, VecDeque<f32>)>,
    /// What has left the speaker, latest last.
    played: Vec<f32>,
    seed: u32,
}

impl Room {
    pub fn new(echo: Echo) -> Self {
        let start = Instant::now();
        let satellite = Satellite::new(start);
        let mut room = Self {
            satellite,
            echo,
            noise: 0.001,
            is_muted: false,
            reply: Reply { text: "Okay.".into(), ..Reply::default() },
            mishears: ("", ""),
            verification_ms: 100,
            transcription_ms: 100,
            turn_ms: 10,
            thought_ms: None,
            is_previewed: false,
            synthesis_ms: Some(10),
            log: Vec::new(),
            transcriptions: 0,
            prepared: Vec::new(),
            peaks: Vec::new(),
            now_ms: 0,
            spoke_ms: 0,
            start,
            due: BTreeMap::new(),
            playing: None,
            played: vec![0.0; SAMPLE_RATE as usize],
            seed: 1,
        };
        let ears = Ears {
            activity: Box::new(Activity::default()),
            wake_word: "niles".into(),
            detector: Some(Box::new(Detector::default())),
        };
        room.give(Input::Ears(ears)).wait(1000);
        room
    }

    pub fn quiet() -> Self {
        Self::new(ECHOES[0])
    }

    pub fn replying(mut self, text: &str) -> Self {
        self.reply = Reply { text: text.into(), is_question: text.ends_with('?'), as_tone: false };
        self
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.say_at(text, LOUDNESS)
    }

    pub fn say_at(&mut self, text: &str, loudness: f32) -> &mut Self {
        models::speak(text, loudness).chunks(FRAME).for_each(|frame| self.step(frame));
        self.spoke_ms = self.now_ms;
        self
    }

    pub fn wait(&mut self, ms: usize) -> &mut Self {
        (0..ms / 10).for_each(|_| self.step(&[0.0; FRAME]));
        self
    }

    /// Waits until something has been played, and has ended.
    pub fn hear_out(&mut self) -> &mut Self {
        for is_playing in [true, false] {
            let deadline = self.now_ms + 20_000;
            while self.playing.is_some() != is_playing {
                assert!(self.wait(10).now_ms < deadline, "{:?}", self.log);
            }
        }
        self
    }

    pub fn now(&self) -> Instant {
        self.start + Duration::from_millis(self.now_ms as u64)
    }

    pub fn ring(&mut self, timers: &str, alarm: Option<Instant>) -> &mut Self {
        self.give(Input::Ringing(Ringing { timers: timers.into(), alarm }))
    }

    pub fn give(&mut self, input: Input) -> &mut Self {
        self.satellite.handle(input, self.now());
        self.poll();
        self
    }

    /// Lets things settle, and compares all that the satellite did.
    #[track_caller]
    pub fn check(&mut self, expected: &[&str]) {
        self.wait(8000);
        assert_eq!(self.events(), expected, "{:?}: {:?}", self.echo, self.log);
        assert!(self.satellite.is_asleep());
    }

    pub fn events(&self) -> Vec<&str> {
        self.log.iter().map(|(_, event)| event.as_str()).collect()
    }

    /// The milliseconds from the person's last sound to the last event that begins with `prefix`.
    pub fn delay(&self, prefix: &str) -> isize {
        let (ms, _) = self.log.iter().rfind(|(_, event)| event.starts_with(prefix)).expect(prefix);
        *ms as isize - self.spoke_ms as isize
    }

    fn step(&mut self, person: &[f32]) {
        self.now_ms += 10;
        let mut next = || self.playing.as_mut().and_then(|(_, samples)| samples.pop_front());
        let frame: Vec<_> = (0..FRAME).map(|_| next().unwrap_or(0.0)).collect();
        self.played.extend(frame);
        let echo = &self.played[self.played.len() - FRAME - self.echo.delay_ms * 16..];
        let heard = person.iter().zip(echo).map(|(person, echo)| {
            self.seed = self.seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            person + echo * self.echo.gain + self.noise * (self.seed as i32 as f32 / 2e9)
        });
        let heard = heard.collect();
        if !self.is_muted {
            self.give(Input::Sound(heard));
        } else if self.satellite.deadline().is_some_and(|deadline| deadline <= self.now()) {
            self.poll();
        }
        if let Some((id, _)) = self.playing.take_if(|(_, samples)| samples.is_empty()) {
            self.give(Input::Played(id));
        }
        while let Some(entry) = self.due.first_entry().filter(|due| *due.key() <= self.now_ms) {
            for input in entry.remove() {
                self.give(input);
            }
        }
    }

    fn poll(&mut self) {
        while let Some(output) = self.satellite.poll(self.now()) {
            self.carry_out(output);
        }
    }

    fn carry_out(&mut self, output: Output) {
        match output {
            Output::Verify(candidate, samples) => {
                let is_name = Verifier.verify(&samples).unwrap();
                self.after(self.verification_ms, Input::Verified(candidate, is_name));
            }
            Output::Transcribe(samples) => {
                assert!(samples.len() <= 30 * SAMPLE_RATE as usize);
                self.transcriptions += 1;
                self.is_previewed = false;
                let transcript =
                    models::transcribe(&samples).replace(self.mishears.0, self.mishears.1);
                self.after(self.transcription_ms, Input::Transcribed(transcript));
            }
            Output::Preview(text) => {
                let is_again = std::mem::replace(&mut self.is_previewed, true);
                let (ms, ending) = match self.thought_ms {
                    Some(ms) if is_again => (ms, Ending::Whole),
                    _ => (0, models::ending(&text)),
                };
                self.after(ms, Input::Previewed(ending, Some("Okay.".to_owned())));
            }
            Output::Ask(ask) => {
                let verb = if ask.revises { "undo, ask" } else { "ask" };
                let note = if ask.interrupted { " (interrupted)" } else { "" };
                self.note(format!("{verb}: {}{note}", ask.text));
                self.after(self.turn_ms, Input::Answered(self.reply.clone()));
            }
            Output::Synthesize(sentence) => {
                let audio =
                    Audio { samples: models::speak(&sentence, LOUDNESS), rate: SAMPLE_RATE };
                let audio = self.synthesis_ms.map(|_| Arc::new(audio));
                self.after(self.synthesis_ms.unwrap_or(0), Input::Synthesized(sentence, audio));
            }
            Output::Play(clip) => self.play(&clip),
            Output::Stop => {
                self.playing = None;
                self.note("stop".into());
            }
            Output::Refused(_) => self.note("refuse".into()),
            Output::Prepare(sentence) => self.prepared.push(sentence),
            Output::Nothing | Output::WakeFailed(_) => {}
        }
    }

    fn play(&mut self, clip: &Clip) {
        assert!(self.playing.is_none(), "two clips at once");
        let Audio { samples, rate } = &*clip.audio;
        self.note(match clip.purpose {
            _ if *rate == SAMPLE_RATE => format!("say: {}", models::transcribe(samples)),
            Purpose::Chime => "chime".into(),
            Purpose::Timer => "ring".into(),
            Purpose::Alarm => "alarm".into(),
            Purpose::Reply | Purpose::Announcement => "tone".into(),
        });
        self.peaks.push(samples.iter().copied().fold(0.0, f32::max));
        let nearest = |index: usize| samples.get(index * *rate as usize / 16_000).copied();
        self.playing = Some((clip.id, (0..).map_while(nearest).collect()));
        self.after(0, Input::Playing(clip.id, 1.0));
    }

    fn after(&mut self, ms: usize, input: Input) {
        self.due.entry(self.now_ms + ms).or_default().push(input);
    }

    fn note(&mut self, event: String) {
        self.log.push((self.now_ms, event));
    }
}
