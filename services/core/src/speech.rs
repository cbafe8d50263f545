//! Sound, and the seams between listening and the models that hear and speak.

use crate::ModelError;

/// The rate of all sound that Niles listens to: mono, from -1 to 1.
pub const SAMPLE_RATE: u32 = 16_000;

/// The longest spoken request, in seconds.
pub const MAX_REQUEST_SECONDS: u32 = 30;

/// The same, in samples.
pub const MAX_REQUEST_SAMPLES: usize = (MAX_REQUEST_SECONDS * SAMPLE_RATE) as usize;

/// Mono sound at any rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Audio {
    /// From -1 to 1.
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate: u32,
}

/// Turns one utterance into text.
pub trait Transcriber: Send + Sync {
    /// The words in `samples`, empty if there are none. `names` are likely words, likeliest first.
    fn transcribe(&self, samples: &[f32], names: &[String]) -> Result<String, ModelError>;
}

/// Turns one sentence into sound.
pub trait Synthesizer: Send + Sync {
    /// `sentence` spoken, with no silence before it. Signs and units must already be words.
    fn synthesize(&self, sentence: &str) -> Result<Audio, ModelError>;
}

/// Tells speech from other sound in one stream.
pub trait VoiceActivity: Send {
    /// Takes the next samples, and gives how likely the latest sound is speech, from 0 to 1.
    fn push(&mut self, samples: &[f32]) -> f32;
}

/// The cheap first stage of the wake word, which hears all of one stream.
pub trait WakeDetector: Send {
    /// Takes the next samples. True, once an utterance, when the word may have just ended.
    fn push(&mut self, samples: &[f32]) -> Result<bool, ModelError>;

    /// Whether the word may be ending now. It turns true before [`Self::push`] fires, and stays so
    /// until then.
    fn suspects(&self) -> bool {
        false
    }
}

/// The careful second stage of the wake word.
pub trait WakeVerifier: Send + Sync {
    /// Whether the word is in `samples`, the two seconds up to the moment the first stage fired.
    fn verify(&self, samples: &[f32]) -> Result<bool, ModelError>;
}
