//! Many choices of word over one recording, for little more than the cost of one.

use std::sync::Arc;

use niles_catalog::Store;
use niles_core::ModelError;
use niles_core::settings::WakeChoice;
use niles_core::speech::SAMPLE_RATE;
use serde::Serialize;

use super::check::Checker;
use super::detector::Trigger;
use super::embedding::STEP;
use super::word::Word;
use crate::whisper::Whisper;

/// Measures the wake word, with the networks and rules that listen in a room.
pub struct Survey(Checker);

/// The seconds of a recording at which things happened, for one choice.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Tally {
    /// The first stage began to suspect the word.
    pub hushes: Vec<f64>,
    /// It fired.
    pub checks: Vec<f64>,
    /// The second stage agreed.
    pub wakes: Vec<f64>,
}

impl Survey {
    /// Loads both stages.
    pub fn load(store: &Store, whisper: Arc<Whisper>) -> Result<Self, ModelError> {
        Checker::load(store, whisper).map(Self)
    }

    /// A tally for each of `choices`.
    pub fn hear(&self, choices: &[WakeChoice], samples: &[f32]) -> Result<Vec<Tally>, ModelError> {
        let words = choices.iter().map(Word::new).collect::<Result<Vec<_>, _>>()?;
        let mut triggers: Vec<_> = words.iter().map(Trigger::new).collect();
        let mut tallies = vec![Tally::default(); words.len()];
        let moments = self.0.scorer.recording(samples)?;
        let mut samples = samples.to_vec();
        samples.resize(moments.len() * STEP, 0.0);
        for (moment, end) in moments.iter().zip((STEP..).step_by(STEP)) {
            let (second, mut evidence) = (end as f64 / f64::from(SAMPLE_RATE), None);
            for ((word, trigger), tally) in words.iter().zip(&mut triggers).zip(&mut tallies) {
                let suspected = trigger.suspects();
                if trigger.fires(word.score(moment)) {
                    let found = evidence.map_or_else(|| self.0.check(&samples[..end]), Ok)?;
                    tally.checks.push(second);
                    tally.wakes.extend(self.0.confirms(word, &found)?.then_some(second));
                    evidence = Some(found);
                }
                tally.hushes.extend((trigger.suspects() && !suspected).then_some(second));
            }
        }
        Ok(tallies)
    }
}
