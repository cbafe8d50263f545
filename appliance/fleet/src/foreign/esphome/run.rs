//! Leads an ESPHome device through each run: one request, and its reply.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_esphome::{Command, Device, Event, Format, Report, SAMPLE_RATE};
use niles_listening::{Activity, Condition, Input, Purpose};

use super::playback::Playback;
use super::standing::Standing;
use crate::foreign::Speech;
use crate::foreign::driver::{Cue, Driver, Part, Step};
use crate::foreign::room::BEAT;

/// A device stops its microphone in the next round of its loop, unless a reply comes first.
const LOOP_ROUNDS: Duration = Duration::from_millis(50);
/// It misses the end of a run for as long as its microphone is stopping, and then hangs. And it
/// should be left as long after a run, to become idle.
const SETTLING: Duration = Duration::from_millis(500);
/// How long sounds go to other rooms after the device has failed to fetch one.
const DISTRUSTED: Duration = Duration::from_secs(60);
/// A device answers every beat, so a longer silence than this is a stall of the link.
const STALL: Duration = BEAT.saturating_add(Duration::from_secs(1));

pub(super) struct Run {
    standing: Standing,
    speech: Arc<Speech>,
    /// Where the device finds the files of `speech`.
    folder: String,
    phase: Phase,
    /// What the station last said that it is doing.
    activity: Activity,
    /// The clip that the device is not yet free for.
    waiting: Option<Part>,
    /// Whether the station listens already, because it has asked a question.
    awaits_answer: bool,
    /// When the device last failed to fetch a file.
    unfetched: Option<Instant>,
    /// When it last sent anything.
    heard: Instant,
    steps: Vec<Step<Command>>,
}

enum Phase {
    /// There is no run. Something may be announced from this time on.
    Idle(Instant),
    /// The device streams, and Niles listens for its own wake word.
    Watching,
    /// The device has been woken, and the station is being told.
    Calling,
    Listening,
    /// The microphone was stopped at this time, and the reply is awaited.
    Thinking(Instant),
    Playing(Playback),
}

impl Run {
    pub fn new(device: Device, speech: Arc<Speech>, host: IpAddr, now: Instant) -> Self {
        let (activity, waiting, awaits_answer, unfetched) = Default::default();
        let (standing, folder) = (Standing::new(device, now), speech.folder(host));
        let (phase, steps) = (Phase::Idle(now + SETTLING), vec![Step::Send(Command::FollowStates)]);
        Self {
            standing,
            speech,
            folder,
            phase,
            activity,
            waiting,
            awaits_answer,
            unfetched,
            heard: now,
            steps,
        }
    }

    fn start(&mut self, needs_wake_word: bool) {
        self.finish(if needs_wake_word { Phase::Watching } else { Phase::Calling });
        self.steps.push(Step::Send(Command::Accept));
        let first = if needs_wake_word { Event::WakeWordStart } else { Event::SttStart };
        self.send([Event::RunStart, first]);
        self.steps.push(Step::Equip { with_wake_word: needs_wake_word });
        if !std::mem::take(&mut self.awaits_answer) && !needs_wake_word {
            self.tell(Input::Called);
        }
    }

    fn cancel(&mut self, now: Instant) {
        match self.phase {
            Phase::Idle(_) | Phase::Playing(_) => return,
            Phase::Watching => self.tell(Input::Deaf),
            Phase::Calling | Phase::Listening | Phase::Thinking(_) => self.hush(),
        }
        self.end(now);
    }

    fn hush(&mut self) {
        // The station is about to say so, and a new run must not go by what it did before.
        (self.activity, self.waiting) = (Activity::Idle, None);
        self.tell(Input::Hush);
    }

    fn end(&mut self, now: Instant) {
        self.send([Event::RunEnd]);
        self.phase = Phase::Idle(now + SETTLING);
    }

    fn finished(&mut self, now: Instant) {
        // A run that had no reply can be reported as finished too, and late.
        let Phase::Playing(playback) = &mut self.phase else { return };
        if playback.is_unfetched() {
            return;
        }
        self.unfetched = None;
        if playback.is_hushed(now) {
            playback.held = None;
            self.hush();
        }
        self.finish(Phase::Idle(now));
    }

    /// Goes on to `next`, and tells the station of any clip that it was waiting for.
    fn finish(&mut self, next: Phase) {
        if let Phase::Playing(Playback { held: Some(id), is_question, .. }) =
            std::mem::replace(&mut self.phase, next)
        {
            self.awaits_answer = is_question;
            self.tell(Input::Played(id));
        }
    }

    fn cut(&mut self, now: Instant) {
        if let Phase::Playing(playback) = &mut self.phase
            && playback.cut(now)
            && let Some(player) = self.standing.device.player
        {
            self.steps.push(Step::Send(Command::StopPlayer(player.key)));
        }
    }

    /// Keeps the device's side of the run in step with the station's.
    fn follow_station(&mut self, now: Instant) {
        let is_over = matches!(self.activity, Activity::Idle | Activity::Ringing);
        match (&self.phase, self.activity) {
            (Phase::Watching, Activity::Listening) => {
                self.send([Event::WakeWordEnd, Event::SttStart]);
                self.phase = Phase::Listening;
            }
            (Phase::Calling, Activity::Listening) => self.phase = Phase::Listening,
            (Phase::Listening, Activity::Thinking | Activity::Speaking) => {
                self.send([Event::VadEnd]);
                self.phase = Phase::Thinking(now);
            }
            (Phase::Listening, _) if is_over => self.end(now),
            (Phase::Thinking(since), _) if is_over && now >= *since + SETTLING => self.end(now),
            (Phase::Playing(playback), _) if now >= playback.deadline() => {
                self.unfetched = playback.is_unfetched().then_some(now);
                self.finish(Phase::Idle(now));
            }
            _ => {}
        }
    }

    /// When the device can next be given something new to play.
    fn free_at(&self, now: Instant) -> Option<Instant> {
        match self.phase {
            Phase::Idle(from) => Some(from),
            Phase::Watching => Some(now),
            Phase::Thinking(since) => Some(since + LOOP_ROUNDS),
            Phase::Calling | Phase::Listening | Phase::Playing(_) => None,
        }
    }

    fn begin_playing(&mut self, Part { clip, .. }: &Part, now: Instant) {
        let features = self.standing.device.info.features;
        let offer = (!features.has_speaker()).then(|| self.speech.offer(self.format()));
        // A device that is sent its sound still waits for a URL.
        let url = format!("{}{}", self.folder, offer.as_ref().map_or("", |offer| offer.name()));
        let words = if clip.words.is_empty() { "..." } else { &clip.words }.to_owned();
        let is_question = clip.is_question;
        if let Phase::Thinking(_) = self.phase {
            self.send([
                Event::IntentEnd { is_question },
                Event::TtsStart(words),
                Event::TtsEnd(url),
            ]);
            self.send(offer.is_none().then_some(Event::StreamStart));
            self.send([Event::RunEnd]);
        } else {
            self.steps.push(Step::Send(Command::Announce { url, words, is_question }));
        }
        self.phase = Phase::Playing(Playback::new(clip, offer, self.rate(), now));
    }

    /// Gives `part` back if the device is not yet free for it.
    fn play(&mut self, part: Part, now: Instant) -> Option<Part> {
        let can_play = self.standing.device.info.features.can_announce()
            || !matches!(self.phase, Phase::Idle(_) | Phase::Watching);
        // The device has a chime of its own, and cannot play while it listens.
        if part.clip.purpose == Purpose::Chime || !can_play {
            self.tell(Input::Played(part.clip.id));
            return None;
        }
        if self.free_at(now).is_some_and(|free| free <= now) {
            self.begin_playing(&part, now);
        }
        let Phase::Playing(playback) = &mut self.phase else { return Some(part) };
        if !playback.takes(&part.clip) {
            playback.close();
            return Some(part);
        }
        let played = playback.append(part, now);
        self.steps.extend(played.map(Input::Played).map(Step::Tell));
        None
    }

    fn format(&self) -> Format {
        self.standing.device.player.and_then(|player| player.format).unwrap_or_default()
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        self.steps.extend(events.into_iter().map(Command::Event).map(Step::Send));
    }

    fn tell(&mut self, input: Input) {
        self.steps.push(Step::Tell(input));
    }
}

impl Driver for Run {
    type Command = Command;
    type Report = Report;

    fn rate(&self) -> u32 {
        let has_speaker = self.standing.device.info.features.has_speaker();
        if has_speaker { SAMPLE_RATE } else { self.format().rate() }
    }

    fn handle_report(&mut self, report: Report, now: Instant) {
        let silence = now - std::mem::replace(&mut self.heard, now);
        if let Phase::Playing(playback) = &mut self.phase {
            playback.has_stalled |= silence > STALL;
        }
        self.steps.extend(self.standing.handle(&report, now).map(Step::Send));
        let is_streaming =
            matches!(self.phase, Phase::Watching | Phase::Calling | Phase::Listening);
        match report {
            Report::Start { needs_wake_word } => self.start(needs_wake_word),
            Report::Cancel => self.cancel(now),
            Report::Sound(pcm) if is_streaming => self.steps.push(Step::Hear(pcm, SAMPLE_RATE)),
            Report::SoundEnded if is_streaming => self.tell(Input::Release),
            Report::Finished => self.finished(now),
            _ => {}
        }
    }

    fn handle_cue(&mut self, cue: Cue, now: Instant) {
        match cue {
            Cue::Play(part) => self.waiting = Some(part),
            // If the clip was waiting, what is playing is not the station's concern.
            Cue::Stop if self.waiting.take().is_some() => {}
            Cue::Stop => self.cut(now),
            Cue::Activity(activity) => {
                self.activity = activity;
                self.awaits_answer &= activity == Activity::Listening;
                let Phase::Playing(playback) = &mut self.phase else { return };
                match (playback.is_ring(), activity) {
                    (true, Activity::Ringing) | (false, Activity::Speaking) => {}
                    (true, _) => self.cut(now),
                    (false, _) => playback.close(),
                }
            }
            Cue::Asked(text) if matches!(self.phase, Phase::Listening) => {
                self.send([Event::VadEnd, Event::SttEnd(text), Event::IntentStart]);
                self.phase = Phase::Thinking(now);
            }
            Cue::Asked(_) => {}
            Cue::Timers(timers) => {
                self.steps.extend(self.standing.follow(timers, now).into_iter().map(Step::Send));
            }
        }
    }

    fn handle_beat(&mut self) {
        self.steps.extend(self.standing.beat().into_iter().map(Step::Send));
    }

    fn advance(&mut self, now: Instant) -> Vec<Step<Command>> {
        self.follow_station(now);
        self.waiting = self.waiting.take().and_then(|part| self.play(part, now));
        if let Phase::Playing(playback) = &mut self.phase {
            self.steps.extend(std::iter::from_fn(|| playback.poll(now)).map(Step::Send));
        }
        std::mem::take(&mut self.steps)
    }

    fn deadline(&self, now: Instant) -> Option<Instant> {
        let of_phase = match &self.phase {
            Phase::Thinking(since) => [Some(*since + SETTLING), None],
            Phase::Playing(playback) => [Some(playback.deadline()), playback.due()],
            _ => [None, None],
        };
        let of_clip = self.waiting.as_ref().and(self.free_at(now));
        of_phase.into_iter().chain([of_clip]).flatten().filter(|due| *due > now).min()
    }

    fn condition(&self, now: Instant) -> Condition {
        let mut condition = self.standing.condition(now);
        if self.unfetched.is_some_and(|failed| now < failed + DISTRUSTED) {
            let advice = "Niles must listen on that address, and no firewall may be in the way.";
            let problem = format!("It did not fetch its speech from {}. {advice}", self.folder);
            condition.speaker.get_or_insert(problem);
        }
        condition
    }
}
