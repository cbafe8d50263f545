//! Listens for a bare "stop" while something rings.

use niles_core::english::is_among;
use niles_core::names::normalise;
use niles_core::wake_name::Name;

use crate::echo::Echo;
use crate::tape::{Speech, Tape, Tick, ms};

/// The pause that shows that nothing follows, as in "stop doing that".
const PAUSE: Tick = ms(250);
/// The length of what is transcribed. Anything longer is talk, and stays in the room.
const SHORTEST: Tick = ms(80);
const LONGEST: Tick = ms(1600);
/// The sound kept at each end. The first consonant may have been taken for the ring's echo.
const MARGIN: Tick = ms(300);
const STOP: &str = "stop";
/// What Whisper makes of the word alone, whose last sound people seldom release.
const MISHEARD: &str = "start starp stock stob stomp stopped stuff top";
/// The words that may come with it.
const BESIDE: &str = "it that the timer alarm ringing now please ok okay thanks thank you";

pub(super) struct StopWatch {
    /// Everything before this has been dealt with.
    from: Tick,
    /// Whether what is being said has gone on for too long.
    is_talk: bool,
    /// The speech that is out to be transcribed.
    sent: Option<Speech>,
}

impl StopWatch {
    pub fn new(now: Tick) -> Self {
        Self { from: now, is_talk: false, sent: None }
    }

    /// The next few words above `bar` that stand alone, once they have ended.
    pub fn take_sound(&mut self, tape: &Tape, echo: &Echo, bar: f32) -> Option<Vec<f32>> {
        // A ring is no voice, so it need not hide a word.
        let speech = tape.stretch(self.from, bar, |tick| echo.speaks_at(tick))?;
        self.is_talk |= speech.end - speech.start > LONGEST;
        if tape.now() < speech.end + PAUSE {
            return None;
        }
        self.from = speech.end;
        let is_word = speech.above >= SHORTEST && tape.sureness(speech) > 0;
        if std::mem::take(&mut self.is_talk) || !is_word {
            return None;
        }
        self.sent = Some(speech);
        Some(tape.samples(speech.start - MARGIN..speech.end + MARGIN))
    }

    /// Whether the `transcript` of the sound last taken says to stop, and no more.
    pub fn read(&mut self, transcript: &str, name: &Name, echo: &Echo) -> bool {
        let Some(sent) = self.sent.take() else { return false };
        // A timer may have the word in its name, or a piece that sounds like it.
        let is_named = normalise(&echo.words_since(sent.start)).contains(STOP);
        let is_clear = !echo.speaks_at(sent.start) || !echo.speaks_at(sent.end);
        let is_stop = |word| !is_named && (word == STOP || (is_clear && is_among(word, MISHEARD)));
        let text = normalise(name.strip(transcript).unwrap_or(transcript));
        let mut words = text.split_whitespace().filter(|word| !is_among(word, BESIDE)).peekable();
        words.peek().is_some() && words.all(is_stop)
    }
}
