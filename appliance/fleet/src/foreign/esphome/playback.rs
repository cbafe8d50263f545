//! One reply, announcement or stretch of ringing, until the device has played it.
//!
//! Niles rings with its own sound, as an announcement. The device's own ringing could not be
//! stopped from another room, nor say which timer it is.

use std::sync::Arc;
use std::time::{Duration, Instant};

use niles_esphome::{Command, Event, SAMPLE_RATE};
use niles_listening::{Clip, Purpose};

use crate::foreign::driver::{Part, length};
use crate::foreign::pacer::Pacer;
use crate::foreign::speech::Offer;

/// How far ahead sound is sent to a device, which has room for half a second.
const LEAD: Duration = Duration::from_millis(384);
/// A longer message is split, which bounds the memory that it takes.
const LONGEST: Duration = Duration::from_secs(120);
/// Rings are joined up to this length, since a device listens for "stop" only while it plays.
const LONGEST_RINGING: Duration = Duration::from_secs(20);
/// The seconds of quiet after each ring.
const RING_GAP: usize = 2;
/// How long a device may take to ask for a file, or to report its end.
const PATIENCE: Duration = Duration::from_secs(5);
/// How long it may take to report that it has been stopped, or to empty its speaker.
const STOPPING: Duration = Duration::from_millis(700);
/// A file that ends sooner than this could not be played.
const FAILED: Duration = Duration::from_millis(700);
/// A device may report the end of a file by this much before it has been heard.
const BUFFERED: Duration = Duration::from_secs(1);

pub(super) struct Playback {
    sink: Sink,
    rate: u32,
    purpose: Purpose,
    words: Arc<str>,
    pub is_question: bool,
    began: Instant,
    /// When the sound so far will have been heard, at the earliest.
    ends: Instant,
    /// Whether more sound may follow.
    is_open: bool,
    /// When Niles stopped it.
    cut: Option<Instant>,
    /// Whether the link has stalled since it began.
    pub has_stalled: bool,
    /// The last clip, which the station is told of only once the device has played it.
    pub held: Option<u64>,
}

enum Sink {
    File(Box<Offer>),
    /// Until its end has been sent.
    Stream(Option<Pacer>),
}

impl Playback {
    /// Begins with `clip`, which is still to be appended. With no `offer` it goes over the link.
    pub fn new(clip: &Clip, offer: Option<Offer>, rate: u32, now: Instant) -> Self {
        let stream = || Sink::Stream(Some(Pacer::new(SAMPLE_RATE, LEAD, now)));
        Self {
            sink: offer.map_or_else(stream, |offer| Sink::File(Box::new(offer))),
            rate,
            purpose: clip.purpose,
            words: clip.words.clone(),
            is_question: clip.is_question,
            began: now,
            ends: now,
            is_open: true,
            cut: None,
            has_stalled: false,
            held: None,
        }
    }

    pub fn is_ring(&self) -> bool {
        self.purpose >= Purpose::Timer
    }

    /// Whether `clip` is the next piece of this.
    pub fn takes(&self, clip: &Clip) -> bool {
        let is_same = (clip.purpose, &clip.words) == (self.purpose, &self.words);
        self.is_open && (is_same || self.is_ring() && clip.purpose >= Purpose::Timer)
    }

    /// Gives the clip's id if the station may go on to the next at once.
    pub fn append(&mut self, Part { clip, mut pcm, .. }: Part, now: Instant) -> Option<u64> {
        if self.is_ring() && clip.is_last {
            pcm.resize(pcm.len() + 2 * RING_GAP * self.rate as usize, 0);
        }
        self.ends = self.ends.max(now) + length(pcm.len(), self.rate);
        match &mut self.sink {
            Sink::File(offer) => offer.append(&pcm),
            Sink::Stream(pacer) => pacer.iter_mut().for_each(|pacer| _ = pacer.push(&pcm, now)),
        }
        let so_far = self.ends - self.began;
        let is_done = clip.is_last && (!self.is_ring() || so_far >= LONGEST_RINGING);
        if is_done || so_far >= LONGEST {
            self.close();
        }
        self.held = (clip.is_last && !self.is_ring()).then_some(clip.id);
        self.held.is_none().then_some(clip.id)
    }

    /// Lets it end after the sound that it has.
    pub fn close(&mut self) {
        self.is_open = false;
        if let Sink::File(offer) = &self.sink {
            offer.close();
        }
    }

    /// Ends it early. True if the device's media player must be stopped.
    pub fn cut(&mut self, now: Instant) -> bool {
        self.close();
        self.held = None;
        if let Sink::Stream(Some(pacer)) = &mut self.sink {
            pacer.clear();
        }
        self.cut.replace(now).is_none() && matches!(self.sink, Sink::File(_))
    }

    /// The next thing to send over the link by `now`.
    pub fn poll(&mut self, now: Instant) -> Option<Command> {
        let Sink::Stream(slot) = &mut self.sink else { return None };
        if let Some(pcm) = slot.as_mut()?.poll(now) {
            return Some(Command::Sound(pcm));
        }
        let pacer = slot.take_if(|pacer| !self.is_open && pacer.due().is_none())?;
        self.ends = pacer.end();
        Some(Command::Event(Event::StreamEnd))
    }

    /// When [`Playback::poll`] has more.
    pub fn due(&self) -> Option<Instant> {
        if let Sink::Stream(Some(pacer)) = &self.sink { pacer.due() } else { None }
    }

    /// When it is over, even if the device says nothing.
    pub fn deadline(&self) -> Instant {
        match (&self.sink, self.cut) {
            (_, Some(cut)) => cut + STOPPING,
            (Sink::Stream(None), _) => self.ends + STOPPING,
            _ if self.is_unfetched() => self.began + PATIENCE,
            _ => self.ends + PATIENCE,
        }
    }

    /// Whether the device has yet to ask for a file that it should play.
    pub fn is_unfetched(&self) -> bool {
        self.cut.is_none() && matches!(&self.sink, Sink::File(offer) if !offer.was_fetched())
    }

    /// Whether an end at `now` means that someone pressed the device's button, or said its stop
    /// word or wake word. The protocol has no other way to tell. A player that has run dry ends in
    /// the same way, and that must not silence an alarm.
    pub fn is_hushed(&self, now: Instant) -> bool {
        let is_early = now >= self.began + FAILED && now + BUFFERED < self.ends;
        is_early && self.cut.is_none() && !(self.has_stalled && self.is_ring())
    }
}
