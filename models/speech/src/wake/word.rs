//! One household's word: what the networks' scores must be, and how its examples add to them.

use std::sync::LazyLock;

use niles_core::ModelError;
use niles_core::settings::{Sensitivity, WakeChoice, WakeExample};
use serde::Deserialize;

use super::check::Evidence;
use super::scorer::Moment;

/// The most examples of a word that count. Each is one more chance for other sound to be like one.
pub const MAX_EXAMPLES: usize = 12;

static CALIBRATION: LazyLock<Calibration> = LazyLock::new(|| {
    serde_json::from_str(include_str!("trained/calibration.json")).expect("the recipe wrote it")
});

/// The words that Niles can wake to, in lower case.
pub fn words() -> Vec<&'static str> {
    CALIBRATION.words.iter().map(|thresholds| thresholds.word.as_str()).collect()
}

/// What `calibrate.py` chose.
#[derive(Deserialize)]
struct Calibration {
    /// A checksum of the first stage's network.
    network: u32,
    /// How much the first stage's score counts beside the second's.
    first_weight: f32,
    /// What is added where Whisper is sure to write the word. It falls to nothing at the
    /// log-probability `unwritten`.
    written_bonus: f32,
    unwritten: f32,
    /// The most that examples add to the first stage's score, which bounds the harm they can do.
    boost: f32,
    /// In the order of the networks' outputs.
    words: Vec<Thresholds>,
}

#[derive(Deserialize)]
pub(super) struct Thresholds {
    word: String,
    /// How Whisper may write a call of it.
    spellings: Vec<String>,
    /// The first stage's scores that are worth a check, and worth breaking off a reply for.
    pub check: f32,
    pub hush: f32,
    /// The scores of both stages together that wake Niles.
    low: f32,
    normal: f32,
    high: f32,
    /// The likeness to an example that earns no boost, and that which earns all of it.
    unlike: f32,
    alike: f32,
}

#[derive(Clone)]
pub(super) struct Word {
    pub thresholds: &'static Thresholds,
    output: usize,
    least: f32,
    examples: Vec<Vec<f32>>,
}

impl Word {
    pub(super) fn new(choice: &WakeChoice) -> Result<Self, ModelError> {
        let word = &choice.word;
        let output = words().iter().position(|known| known.eq_ignore_ascii_case(word));
        let output = output.ok_or_else(|| {
            ModelError(format!(
                "there is no wake word {word:?}: choose from {}",
                words().join(", ")
            ))
        })?;
        let thresholds = &CALIBRATION.words[output];
        let least = match choice.sensitivity {
            Sensitivity::Low => thresholds.low,
            Sensitivity::Normal => thresholds.normal,
            Sensitivity::High => thresholds.high,
        };
        let usable = choice.fit.iter().filter(|example| is_current(example)).take(MAX_EXAMPLES);
        let examples = usable.map(|example| example.traits.iter().map(|&t| t.into()).collect());
        Ok(Self { thresholds, output, least, examples: examples.collect() })
    }

    /// The first stage's score, with the boost for sounding like an example.
    pub(super) fn score(&self, moment: &Moment) -> f32 {
        let Thresholds { unlike, alike, .. } = *self.thresholds;
        let cosines = self.examples.iter().map(|example| cosine(example, &moment.traits));
        let share = (cosines.fold(unlike, f32::max) - unlike) / (alike - unlike);
        self.plain_score(moment) + CALIBRATION.boost * share.min(1.0)
    }

    /// `written` gives the log-probability that Whisper writes one of some spellings. It is slow,
    /// and is asked only if the answer hangs on it.
    pub(super) fn is_called(
        &self,
        evidence: &Evidence,
        written: impl FnOnce(&[String]) -> Result<f32, ModelError>,
    ) -> Result<bool, ModelError> {
        let Calibration { first_weight, written_bonus, unwritten, .. } = *CALIBRATION;
        let scores = evidence.moments.iter().map(|moment| self.score(moment));
        let first = scores.fold(f32::NEG_INFINITY, f32::max);
        let lacking = self.least - evidence.verdicts[self.output] - first_weight * first;
        if lacking > 0.0 && lacking <= written_bonus {
            let share = 1.0 - written(&self.thresholds.spellings)? / unwritten;
            return Ok(share * written_bonus >= lacking);
        }
        Ok(lacking <= 0.0)
    }

    /// The example in a recording, if it holds something like this word. Much else is worth a
    /// check, and a voice that needs a fit seldom hushes a reply, so the bar lies between.
    pub(super) fn example(&self, moments: &[Moment]) -> Option<WakeExample> {
        let Thresholds { check, hush, .. } = *self.thresholds;
        let likely = moments.iter().filter(|m| self.plain_score(m) >= check + (hush - check) / 3.0);
        let best = likely.max_by(|a, b| self.plain_score(a).total_cmp(&self.plain_score(b)))?;
        let scale = f32::from(i8::MAX) / best.traits.iter().fold(0.0, |most, t| t.abs().max(most));
        let traits = best.traits.iter().map(|t| (t * scale).round() as i8).collect();
        let (word, network) = (self.thresholds.word.clone(), CALIBRATION.network);
        Some(WakeExample { word, network, traits })
    }

    fn plain_score(&self, moment: &Moment) -> f32 {
        moment.scores.get(self.output).copied().unwrap_or(f32::NEG_INFINITY)
    }
}

/// Whether `example` still counts, which it does not after an update that changes the network.
pub fn is_current(example: &WakeExample) -> bool {
    example.network == CALIBRATION.network
}

fn cosine(these: &[f32], those: &[f32]) -> f32 {
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    dot(these, those) / (dot(these, these) * dot(those, those)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the whole boost that `examples` give a moment whose traits are 1, 0.
    #[track_caller]
    fn check(network: u32, examples: &[&[i8]], share: f32) {
        let example = |t: &&[i8]| WakeExample { word: "niles".into(), network, traits: t.to_vec() };
        let fit = examples.iter().map(example).collect();
        let word = Word::new(&WakeChoice { fit, ..WakeChoice::new("niles") }).unwrap();
        let moment = Moment { scores: vec![0.0], traits: vec![1.0, 0.0] };
        assert_eq!(word.score(&moment), share * CALIBRATION.boost);
        assert_eq!(word.score(&Moment::default()), f32::NEG_INFINITY);
    }

    #[test]
    fn a_doubtful_call_wakes_at_high_sensitivity_or_with_a_fit_to_that_voice() {
        let niles = WakeChoice::new("niles");
        let plain = Word::new(&niles).unwrap();
        let moments = vec![Moment { scores: vec![0.0], traits: vec![0.3, -2.0] }];
        let fit = Vec::from_iter(plain.example(&moments));
        let mut evidence = Evidence { moments, verdicts: vec![plain.least - 0.1] };
        let at = |sensitivity| WakeChoice { sensitivity, ..niles.clone() };
        let fitted = WakeChoice { fit, ..niles.clone() };
        let choices = [at(Sensitivity::Low), niles.clone(), at(Sensitivity::High), fitted];
        let words = choices.map(|choice| Word::new(&choice).unwrap());
        let wakes = |evidence: &Evidence| {
            words.each_ref().map(|w| w.is_called(evidence, |_| Ok(f32::NEG_INFINITY)).unwrap())
        };
        assert_eq!(wakes(&evidence), [false, false, true, true]);
        evidence.verdicts[0] += 0.2;
        assert_eq!(wakes(&evidence), [false, true, true, true]);
    }

    #[test]
    fn whisper_is_asked_only_about_a_doubtful_call_and_decides_it() {
        let word = Word::new(&WakeChoice::new("niles")).unwrap();
        let Calibration { written_bonus, unwritten, .. } = *CALIBRATION;
        let wakes = |lacking: f32, written: Option<f32>| {
            let moments = vec![Moment { scores: vec![0.0], traits: Vec::new() }];
            let evidence = Evidence { moments, verdicts: vec![word.least - lacking] };
            word.is_called(&evidence, |_| Ok(written.expect("Whisper is not needed"))).unwrap()
        };
        assert!(wakes(-0.1, None));
        assert!(!wakes(written_bonus + 0.1, None));
        assert!(wakes(written_bonus / 2.0, Some(0.4 * unwritten)));
        assert!(!wakes(written_bonus / 2.0, Some(0.6 * unwritten)));
    }

    #[test]
    fn only_the_likest_example_counts_and_never_against() {
        check(CALIBRATION.network, &[], 0.0);
        check(CALIBRATION.network, &[&[0, 9], &[-9, 0]], 0.0);
        check(CALIBRATION.network, &[&[0, 9], &[9, 0], &[127, 0]], 1.0);
    }

    #[test]
    fn examples_that_are_damaged_outdated_or_too_many_add_nothing() {
        check(CALIBRATION.network, &[&[], &[0, 0]], 0.0);
        check(!CALIBRATION.network, &[&[9, 0]], 0.0);
        check(CALIBRATION.network, &[&[&[0, 9][..]; MAX_EXAMPLES][..], &[&[9, 0]]].concat(), 0.0);
    }
}
