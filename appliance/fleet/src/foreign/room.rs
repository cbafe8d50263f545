//! Runs a station for a device, and joins it to the desk, the driver and the socket.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use niles_core::Ending;
use niles_core::speech::SAMPLE_RATE;
use niles_listening::{Activity, Clip, Condition, Input, Job, Notice, pcm};
use niles_speech::resample::{Resampler, resample};
use niles_voice::{Desk, Inbox, Link, Station, Voice};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{MissedTickBehavior, interval, sleep_until, timeout};

use super::driver::{Cue, Driver, Part, Step, length};
use crate::Problem;
use crate::kind::{Seat, Session};

/// How often a device is asked for a sign of life.
pub(super) const BEAT: Duration = Duration::from_secs(2);
/// How many of those it may leave unanswered.
const MOST_UNANSWERED: u32 = 2;
/// How long the station listens to a device that sends no sound.
const STARVED: Duration = Duration::from_secs(5);
/// How much sound may come at once, after the network has stalled.
const MOST_BACKLOG: Duration = Duration::from_secs(6);
/// A burst is passed on in pieces of 50 ms, so that no pause within it is missed.
const PIECE: usize = SAMPLE_RATE as usize / 20;

/// A protocol's connection.
pub(super) trait Wire<D: Driver>: Send {
    /// The next message. Cancelling this loses nothing.
    fn next(&mut self) -> impl Future<Output = Result<D::Report, Problem>> + Send;

    fn send(&mut self, commands: &[D::Command])
    -> impl Future<Output = Result<(), Problem>> + Send;
}

/// A device that has been greeted.
pub(super) struct Opened<D, W> {
    pub wire: W,
    pub driver: D,
    pub voice: Arc<Voice>,
}

#[async_trait]
impl<D: Driver, W: Wire<D>> Session for Opened<D, W> {
    async fn run(self: Box<Self>, seat: Seat) -> Problem {
        let Err(problem) = serve(self.wire, self.driver, seat, self.voice).await;
        problem
    }
}

async fn serve<D: Driver>(
    mut wire: impl Wire<D>,
    mut driver: D,
    Seat { desk, mut notices }: Seat,
    voice: Arc<Voice>,
) -> Result<!, Problem> {
    let silent = || Problem::Address("It has stopped answering.".to_owned());
    let ((inbox, mail), (sender, mut cues)) = (Inbox::new(), unbounded_channel());
    let relay = Relay { desk: desk.clone(), cues: sender, rate: driver.rate() };
    Station::start(relay, inbox.clone(), mail);
    let mut room = Room::new(inbox, desk, voice, Instant::now());
    let (mut beats, mut unanswered) = (interval(BEAT), 0);
    beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let (now, mut commands) = (Instant::now(), Vec::new());
        for step in driver.advance(now) {
            match step {
                Step::Send(command) => commands.push(command),
                Step::Tell(input) => room.inbox.send(input),
                Step::Equip { with_wake_word } => room.equip(with_wake_word),
                Step::Hear(pcm, rate) => room.hear(&pcm, rate, now)?,
            }
        }
        room.report(driver.condition(now));
        if !commands.is_empty() {
            timeout(BEAT * MOST_UNANSWERED, wire.send(&commands)).await.map_err(|_| silent())??;
        }

        let deadline = driver.deadline(now);
        tokio::select! {
            report = wire.next() => {
                unanswered = 0;
                driver.handle_report(report?, Instant::now());
            }
            Some(cue) = cues.recv() => {
                if let Cue::Activity(activity) = cue {
                    room.hungry = (activity == Activity::Listening).then(Instant::now);
                }
                driver.handle_cue(cue, Instant::now());
            }
            Some(notice) = notices.recv() => match notice {
                Notice::Timers(timers) => driver.handle_cue(Cue::Timers(timers), Instant::now()),
                notice => room.notify(notice),
            },
            _ = beats.tick() => {
                if unanswered == MOST_UNANSWERED {
                    return Err(silent());
                }
                unanswered += 1;
                room.beat(Instant::now());
                driver.handle_beat();
            }
            () = sleep_until(deadline.unwrap_or(now).into()), if deadline.is_some() => {}
        }
    }
}

/// The station's surroundings. Dropping it ends the station.
struct Room {
    inbox: Inbox,
    desk: Arc<Desk>,
    voice: Arc<Voice>,
    with_wake_word: bool,
    /// Why the station has no ears, if it was to have them.
    deafness: Option<String>,
    /// With the rate that it takes.
    resampler: Option<(Resampler, u32)>,
    /// Since when the station has listened and had no sound.
    hungry: Option<Instant>,
    /// When the sound so far could have been spoken by, at twice the speed.
    owed_until: Instant,
    /// What the desk was last told.
    condition: Condition,
}

impl Room {
    fn new(inbox: Inbox, desk: Arc<Desk>, voice: Arc<Voice>, now: Instant) -> Self {
        Self {
            inbox,
            desk,
            voice,
            with_wake_word: false,
            deafness: None,
            resampler: None,
            hungry: None,
            owed_until: now,
            condition: Condition::default(),
        }
    }

    fn notify(&mut self, notice: Notice) {
        match notice {
            Notice::Wake(_) if self.with_wake_word => self.equip(true),
            // A device stops its microphone once the request is taken, so whoever was only
            // drawing breath would get no second chance.
            Notice::Previewed(Ending::Whole, reply) => {
                self.inbox.notify(Notice::Previewed(Ending::Open, reply));
            }
            notice => self.inbox.notify(notice),
        }
    }

    fn equip(&mut self, with_wake_word: bool) {
        self.with_wake_word = with_wake_word;
        let equipped = self.voice.ears(with_wake_word).map(|it| self.inbox.send(Input::Ears(it)));
        self.deafness = equipped.err().map(|error| error.to_string());
    }

    fn hear(&mut self, pcm: &[u8], rate: u32, now: Instant) -> Result<(), Problem> {
        let refuse = |reason: &str| Problem::Address(reason.to_owned());
        let (resampler, _) = match &mut self.resampler {
            Some((_, known)) if *known != rate => Err(refuse("Its microphone changed its rate."))?,
            Some(known) => known,
            none => {
                let made = Resampler::new(rate, SAMPLE_RATE);
                none.insert((made.map_err(|error| refuse(&format!("Its sound: {error}.")))?, rate))
            }
        };
        // The station's inbox has no limit of its own.
        self.owed_until = self.owed_until.max(now) + length(pcm.len(), rate) / 2;
        if self.owed_until > now + MOST_BACKLOG / 2 {
            return Err(refuse("It sends sound faster than anyone speaks."));
        }
        let mut samples = Vec::new();
        resampler.push(&pcm::decode(pcm), &mut samples);
        for piece in samples.chunks(PIECE) {
            self.inbox.send(Input::Sound(piece.to_vec()));
            self.hungry = self.hungry.and(Some(now));
        }
        Ok(())
    }

    fn beat(&mut self, now: Instant) {
        // The models may have been loading.
        if self.deafness.is_some() {
            self.equip(self.with_wake_word);
        }
        // The station's clock is its sound, so it would wait for ever.
        if self.hungry.is_some_and(|since| now > since + STARVED) {
            self.inbox.send(Input::Deaf);
        }
    }

    fn report(&mut self, mut condition: Condition) {
        condition.microphone = condition.microphone.or_else(|| self.deafness.clone());
        if condition != self.condition {
            self.condition = condition.clone();
            self.desk.take(Job::Condition(condition));
        }
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        self.inbox.close();
    }
}

/// Takes the station's jobs to the desk, and tells the driver what the device must follow.
struct Relay {
    desk: Arc<Desk>,
    cues: UnboundedSender<Cue>,
    rate: u32,
}

impl Relay {
    fn cue(&self, cue: Cue) {
        // The station outlives the link by a moment.
        let _ = self.cues.send(cue);
    }
}

impl Link for Relay {
    fn job(&self, job: Job) {
        match &job {
            Job::Ask(ask) => self.cue(Cue::Asked(ask.text.clone())),
            Job::Activity(activity) => self.cue(Cue::Activity(*activity)),
            _ => {}
        }
        self.desk.take(job);
    }

    fn play(&self, clip: Clip, gain: f32) {
        // Both rates have been checked before.
        let mut samples =
            resample(&clip.audio.samples, clip.audio.rate, self.rate).unwrap_or_default();
        samples.iter_mut().for_each(|sample| *sample *= gain);
        self.cue(Cue::Play(Part { clip, gain, pcm: pcm::encode(&samples) }));
    }

    fn stop(&self) {
        self.cue(Cue::Stop);
    }
}
