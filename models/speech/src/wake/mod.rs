//! The wake word, in two stages.
//!
//! A [`Detector`] hears all of a stream, cheaply, and fires whenever the word may have been said.
//! [`WakeWord`] then checks those two seconds with the help of Whisper. Both favour what sounds
//! like a household's own [`example`]s. The recipe in `models/training/wake` makes the networks
//! and thresholds, for all the words at once.

mod check;
mod detector;
mod embedding;
mod scorer;
mod survey;
mod word;

use std::error::Error;
use std::sync::Arc;

use niles_catalog::files::wake::{EMBEDDING, SPECTRUM};
use niles_catalog::{CatalogError, Report, Store};
use niles_core::ModelError;
use niles_core::settings::{WakeChoice, WakeExample};
use niles_core::speech::WakeVerifier;

use self::check::Checker;
pub use self::detector::Detector;
use self::scorer::Scorer;
pub use self::survey::{Survey, Tally};
use self::word::Word;
pub use self::word::{MAX_EXAMPLES, is_current, words};
use crate::whisper::Whisper;

/// Fetches the speech embedding that the first stage reads.
pub fn prepare(store: &Store, report: Report) -> Result<(), CatalogError> {
    store.fetch(&SPECTRUM, report)?;
    store.fetch(&EMBEDDING, report).map(drop)
}

/// Whether `word`, in any case, is one of [`words`]. The error lists them.
pub fn check_word(word: &str) -> Result<(), ModelError> {
    Word::new(&WakeChoice::new(word)).map(drop)
}

/// What to keep of a recording of someone saying the chosen word, to fit the detector to them.
///
/// None if nothing in it is like the word, since a fit to other sound would wake for that.
pub fn example(
    store: &Store,
    choice: &WakeChoice,
    samples: &[f32],
) -> Result<Option<WakeExample>, ModelError> {
    Ok(Word::new(choice)?.example(&Scorer::load(store)?.recording(samples)?))
}

/// Both stages, for one choice of word.
pub struct WakeWord {
    word: Word,
    checker: Checker,
}

impl WakeWord {
    /// Loads one of [`words`], with what [`prepare`] left in `store`.
    pub fn load(
        store: &Store,
        choice: &WakeChoice,
        whisper: Arc<Whisper>,
    ) -> Result<Self, ModelError> {
        Ok(Self { word: Word::new(choice)?, checker: Checker::load(store, whisper)? })
    }

    /// The first stage, for a new stream.
    pub fn detector(&self) -> Detector {
        Detector::new(self.checker.scorer.clone(), self.word.clone())
    }
}

impl WakeVerifier for WakeWord {
    fn verify(&self, samples: &[f32]) -> Result<bool, ModelError> {
        self.checker.confirms(&self.word, &self.checker.check(samples)?)
    }
}

fn unloadable(error: impl Into<Box<dyn Error>>) -> ModelError {
    ModelError(format!("cannot load the wake word: {}. Run `niles models fetch`", error.into()))
}

fn failure(error: impl Into<Box<dyn Error>>) -> ModelError {
    ModelError(format!("cannot listen for the wake word: {}", error.into()))
}
