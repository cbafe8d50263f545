//! The wake path: the first stage hears every frame, and the second checks what it fired on.

use std::collections::VecDeque;

use niles_core::ModelError;
use niles_core::speech::{SAMPLE_RATE, WakeDetector, WakeVerifier};

use crate::tape::{FRAME, Tick, ms};

/// The samples that the second stage is given.
const WINDOW: usize = 2 * SAMPLE_RATE as usize;
/// One word may fire the first stage twice, this far apart at most.
const ONE_CALL: Tick = ms(1000);

/// When the wake word ends in a recording, in seconds, by the same path as a live microphone.
///
/// `samples` are at [`SAMPLE_RATE`], and may be of any length.
pub fn wakes(
    samples: impl IntoIterator<Item = f32>,
    detector: Box<dyn WakeDetector>,
    verifier: &dyn WakeVerifier,
) -> Result<Vec<f64>, ModelError> {
    let mut watch = WakeWatch::new(detector);
    let mut framer = Framer::default();
    // The first stage fires a little after the word, which may be the last thing recorded.
    let silence = std::iter::repeat_n(0.0, SAMPLE_RATE as usize);
    let frames = samples.into_iter().chain(silence).filter_map(|sample| framer.push(sample));
    let (mut wakes, mut last_wake) = (Vec::new(), LastWake::default());
    for (at, frame) in (1..).zip(frames) {
        if let Some(window) = watch.push(&frame)?
            && !last_wake.is_repeated_at(at)
            && verifier.verify(&window)?
        {
            last_wake.set(at);
            wakes.push((at as usize * FRAME) as f64 / f64::from(SAMPLE_RATE));
        }
    }
    Ok(wakes)
}

/// The first stage, with the sound that the second will want.
pub(crate) struct WakeWatch {
    detector: Box<dyn WakeDetector>,
    window: VecDeque<f32>,
}

impl WakeWatch {
    pub fn new(detector: Box<dyn WakeDetector>) -> Self {
        Self { detector, window: vec![0.0; WINDOW].into() }
    }

    /// Takes a frame. When the word may have just ended, gives the sound to verify.
    pub fn push(&mut self, frame: &[f32; FRAME]) -> Result<Option<Vec<f32>>, ModelError> {
        self.window.drain(..FRAME);
        self.window.extend(frame);
        Ok(self.detector.push(frame)?.then(|| self.window.iter().copied().collect()))
    }

    /// Whether the word may be ending now.
    pub fn suspects(&self) -> bool {
        self.detector.suspects()
    }
}

/// When both stages last agreed on the word.
#[derive(Default)]
pub(crate) struct LastWake(Option<Tick>);

impl LastWake {
    pub fn set(&mut self, at: Tick) {
        self.0 = Some(at);
    }

    /// Whether the first stage, firing at `at`, has only found that same word again.
    pub fn is_repeated_at(&self, at: Tick) -> bool {
        self.0.is_some_and(|last| at <= last + ONE_CALL)
    }
}

/// Cuts a stream into frames.
#[derive(Default)]
pub(crate) struct Framer {
    partial: Vec<f32>,
}

impl Framer {
    /// Takes a sample, which may come from outside and be anything. Gives the frame it completes.
    pub fn push(&mut self, sample: f32) -> Option<[f32; FRAME]> {
        self.partial.push(if sample.is_finite() { sample.clamp(-1.0, 1.0) } else { 0.0 });
        let frame = self.partial.as_slice().try_into().ok()?;
        self.partial.clear();
        Some(frame)
    }
}
