//! The second stage: a network that reads Whisper's encoding of the last two seconds, and where
//! that leaves doubt, Whisper's own decoder.

use std::sync::Arc;

use niles_catalog::Store;
use niles_core::ModelError;
use niles_core::speech::SAMPLE_RATE;
use rten::{Model, RunOptions};
use rten_tensor::{NdTensorView, Tensor};

use super::detector::DELAY_STEPS;
use super::scorer::{Moment, Scorer};
use super::word::Word;
use super::{failure, unloadable};
use crate::idle::own_thread;
use crate::whisper::{Encoded, Whisper};

/// The samples that a check hears.
const WINDOW: usize = 2 * SAMPLE_RATE as usize;
/// The frames that they become, and the numbers in each.
const FRAMES: usize = 100;
const WIDTH: usize = 512;
/// The oldest frames may hold the end of other talk, so the decoder does without them.
const SKIPPED: usize = 30;

pub(super) struct Checker {
    pub scorer: Arc<Scorer>,
    whisper: Arc<Whisper>,
    network: Model,
    options: RunOptions,
}

/// What both stages make of the sound up to a firing.
pub(super) struct Heard {
    evidence: Evidence,
    sound: Encoded,
}

/// The networks' scores.
pub(super) struct Evidence {
    /// The first stage's, from its last rise on.
    pub moments: Vec<Moment>,
    /// For each word, the second stage's log-odds that it was called, and not only talked about.
    pub verdicts: Vec<f32>,
}

impl Checker {
    pub(super) fn load(store: &Store, whisper: Arc<Whisper>) -> Result<Self, ModelError> {
        let network = Model::load_static_slice(include_bytes!("trained/second.onnx"));
        let (scorer, network) = (Arc::new(Scorer::load(store)?), network.map_err(unloadable)?);
        Ok(Self { scorer, whisper, network, options: own_thread() })
    }

    /// Hears the last [`WINDOW`] of `samples`, after silence if they are fewer.
    ///
    /// The first stage may have run on a satellite, so it is run again.
    pub(super) fn check(&self, samples: &[f32]) -> Result<Heard, ModelError> {
        let mut window = vec![0.0; WINDOW];
        for (place, sample) in window.iter_mut().rev().zip(samples.iter().rev()) {
            *place = if sample.is_finite() { *sample } else { 0.0 };
        }
        let mut moments = self.scorer.steps(&window)?;
        moments.drain(..moments.len() - DELAY_STEPS - 1);
        let sound = self.whisper.encoding(&window);
        let frames = NdTensorView::from_data([FRAMES, WIDTH], &sound.frames[..FRAMES * WIDTH]);
        let verdicts = self.network.run_one(frames.into(), Some(self.options.clone()));
        let verdicts = Tensor::<f32>::try_from(verdicts.map_err(failure)?).map_err(failure)?;
        Ok(Heard { evidence: Evidence { moments, verdicts: verdicts.into_data() }, sound })
    }

    pub(super) fn confirms(&self, word: &Word, heard: &Heard) -> Result<bool, ModelError> {
        word.is_called(&heard.evidence, |spellings| {
            self.whisper.opens_with(heard.sound.after(SKIPPED), spellings)
        })
    }
}
