//! The first stage's network, which scores the latest embeddings for every word each 80 ms.

use std::error::Error;
use std::path::Path;

use niles_catalog::Store;
use niles_catalog::files::wake::{EMBEDDING, SPECTRUM};
use niles_core::ModelError;
use rten::{Model, RunOptions};
use rten_tensor::{NdTensorView, Tensor};

use super::embedding::{Embedding, MEMORY_STEPS, SIZE, STEP, Stream};
use super::{failure, unloadable};
use crate::idle::{is_silent, own_thread};

/// The embeddings that the network reads.
const CONTEXT: usize = 14;
/// The steps after which a score no longer depends on a sound.
const SETTLED_STEPS: usize = MEMORY_STEPS + CONTEXT;
/// Steps of silence after a recording, by the end of which a word at its very end has fired.
const TAIL_STEPS: usize = 8;

/// The networks, which all streams share.
pub(super) struct Scorer {
    embedding: Embedding,
    network: Model,
    options: RunOptions,
    silence: History,
}

/// One stream's past.
#[derive(Clone)]
pub(super) struct History {
    stream: Stream,
    /// The latest [`CONTEXT`] embeddings, oldest first.
    embeddings: Vec<f32>,
    silent_steps: usize,
}

/// What the network makes of the sound up to one step. Empty in lasting silence, which is skipped.
#[derive(Default)]
pub(super) struct Moment {
    /// For each word, the log-odds that it ends here.
    pub scores: Vec<f32>,
    /// These point the same way when the same person says the same thing, in whatever room.
    pub traits: Vec<f32>,
}

impl Scorer {
    pub(super) fn load(store: &Store) -> Result<Self, ModelError> {
        let path = |file| store.path(file).map_err(|error| ModelError(error.to_string()));
        Self::read(&path(&SPECTRUM)?, &path(&EMBEDDING)?).map_err(unloadable)
    }

    /// The history of a stream that has only heard silence.
    pub(super) fn silence(&self) -> History {
        self.silence.clone()
    }

    /// Takes the next [`STEP`] samples of a stream.
    pub(super) fn step(&self, history: &mut History, step: &[f32]) -> Result<Moment, ModelError> {
        if !is_silent(step) {
            history.silent_steps = 0;
        } else if history.silent_steps < SETTLED_STEPS {
            history.silent_steps += 1;
        } else {
            return Ok(Moment::default());
        }
        self.run(history, step).map_err(failure)
    }

    /// A moment for each step of `samples`, which follow silence.
    pub(super) fn steps(&self, samples: &[f32]) -> Result<Vec<Moment>, ModelError> {
        let mut history = self.silence();
        samples.as_chunks::<STEP>().0.iter().map(|step| self.step(&mut history, step)).collect()
    }

    /// The same, and for a little silence after them.
    pub(super) fn recording(&self, samples: &[f32]) -> Result<Vec<Moment>, ModelError> {
        self.steps(&[samples, &[0.0; TAIL_STEPS * STEP]].concat())
    }

    fn read(spectrum: &Path, embedding: &Path) -> Result<Self, Box<dyn Error>> {
        let embedding = Embedding::load(spectrum, embedding)?;
        let network = Model::load_static_slice(include_bytes!("trained/first.onnx"))?;
        let (stream, embeddings) = (embedding.stream(), vec![0.0; CONTEXT * SIZE]);
        let mut silence = History { stream, embeddings, silent_steps: SETTLED_STEPS };
        let scorer = Self { embedding, network, options: own_thread(), silence: silence.clone() };
        for _ in 0..SETTLED_STEPS {
            scorer.run(&mut silence, &[0.0; STEP])?;
        }
        Ok(Self { silence, ..scorer })
    }

    fn run(&self, history: &mut History, step: &[f32]) -> Result<Moment, Box<dyn Error>> {
        let newest = self.embedding.step(&mut history.stream, step, &self.options)?;
        history.embeddings.drain(..SIZE);
        history.embeddings.extend(newest);
        let context = NdTensorView::from_data([CONTEXT, SIZE], &history.embeddings[..]);
        let inputs = vec![(self.network.input_ids()[0], context.into())];
        let outputs = self.network.output_ids().try_into()?;
        let [scores, traits] = self.network.run_n(inputs, outputs, Some(self.options.clone()))?;
        let numbers = |output| Tensor::<f32>::try_from(output).map(Tensor::into_data);
        Ok(Moment { scores: numbers(scores)?, traits: numbers(traits)? })
    }
}
