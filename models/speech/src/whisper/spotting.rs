//! What the wake word's second stage asks of Whisper.

use std::collections::HashMap;

use niles_core::ModelError;

use super::encoder::Encoded;
use super::vocabulary::{NO_TIMESTAMPS, START};
use super::{Whisper, failure, levelled};

impl Whisper {
    /// The encoder's frames for a short sound, fifty a second, and then some for the padding.
    pub(crate) fn encoding(&self, samples: &[f32]) -> Encoded {
        let spectrogram = self.mel.spectrogram(&levelled(samples));
        self.threads.install(|| self.encoder.encode(&spectrogram))
    }

    /// The log-probability that the text of `sound` begins with one of `spellings`, none of which
    /// may begin another. There is no prompt, since one makes any sound seem to be its words.
    pub(crate) fn opens_with(
        &self,
        sound: Encoded,
        spellings: &[String],
    ) -> Result<f32, ModelError> {
        let sum = || {
            let mut tree = self.decoder.start(sound);
            let start = tree.push(None, START);
            let mut nodes = vec![tree.push(Some(start), NO_TIMESTAMPS)];
            // Spellings share the nodes of their beginnings. A step is a node's index and a token.
            let (mut children, mut paths) = (HashMap::new(), Vec::new());
            for spelling in spellings {
                let mut steps = Vec::new();
                for token in self.vocabulary.encode(spelling)? {
                    let parent = steps.last().map_or(0, |&step @ (parent, before)| {
                        *children.entry(step).or_insert_with(|| {
                            nodes.push(tree.push(Some(nodes[parent]), before));
                            nodes.len() - 1
                        })
                    });
                    steps.push((parent, token));
                }
                paths.push(steps);
            }
            let next = tree.predict(&nodes)?;
            let scores = paths.iter().map(|steps| steps.iter().map(|&(n, t)| next.score(n, t)));
            Ok(scores.map(|scores| scores.sum::<f32>().exp()).sum::<f32>().ln())
        };
        self.threads.install(sum).map_err(failure)
    }
}

#[cfg(test)]
mod tests {
    use niles_catalog::Store;
    use niles_core::speech::{SAMPLE_RATE, Synthesizer};

    use super::*;
    use crate::piper::Piper;
    use crate::resample::resample;

    #[test]
    fn spellings_add_up_and_the_one_that_was_said_leads() {
        let store = Store::locate().unwrap();
        let audio = Piper::load(&store, None).unwrap().synthesize("Good morning, all.").unwrap();
        let samples = resample(&audio.samples, audio.rate, SAMPLE_RATE).unwrap();
        let whisper = Whisper::load(&store).unwrap();
        let score = |spellings: &[&str]| {
            let spellings: Vec<String> = spellings.iter().map(|&text| text.into()).collect();
            whisper.opens_with(whisper.encoding(&samples), &spellings).unwrap()
        };
        let spellings = [" Good evening", " Good morning", " good morning"];
        let each = spellings.map(|spelling| score(&[spelling]));
        assert!(each[1] > each[0] + 3.0, "{each:?}");
        let sum = each.iter().map(|score| score.exp()).sum::<f32>().ln();
        assert!((score(&spellings) - sum).abs() < 0.01, "{each:?}");
    }
}
