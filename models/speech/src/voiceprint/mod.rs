//! Telling voices apart, with Resemblyzer's speaker encoder.
//!
//! The speech is cut out of the sound and brought to one level. The `network` describes a few
//! windows of it, and the [`Voiceprint`] is the mean of those descriptions.

mod network;

use std::io;

use niles_catalog::files::voiceprint::CHECKPOINT;
use niles_catalog::{CatalogError, Recipe, Report, Store};
use niles_core::speech::SAMPLE_RATE;
use niles_core::{ModelError, Voiceprint};
use rayon::{ThreadPool, ThreadPoolBuilder};

use self::network::{BANDS, Network};
use crate::vad::Silero;
use crate::whisper::mel::{HOP, Mel};

const RECIPE: Recipe =
    Recipe { name: "voiceprint", version: 1, sources: &[CHECKPOINT], extra: &[] };

const FRAMES_PER_SECOND: usize = SAMPLE_RATE as usize / HOP;

/// The frames that the network was trained to hear at once.
const WINDOW: usize = 160;

/// Windows begin at most this many frames apart, until there are [`MOST_WINDOWS`].
const STRIDE: usize = 40;

/// The rows of one kernel, so that a long request costs little more than a short one.
const MOST_WINDOWS: usize = 6;

/// Fewer frames of speech than this say more of the word than of the voice.
const FEWEST_FRAMES: usize = 60;

/// The mean square that speech is brought to: 23 dB under full scale.
const LEVEL: f32 = 0.005;

/// A frame is a pause unless one within [`PAUSE_REACH`] has this share of the loudest one's power.
const PAUSE_POWER: f32 = 0.0016;
const PAUSE_REACH: usize = 4;

/// The samples on either side of the speech that are kept, for its soft consonants.
const MARGIN: usize = SAMPLE_RATE as usize / 10;

/// Fetches and converts the weights.
pub fn prepare(store: &Store, report: Report) -> Result<(), CatalogError> {
    store.convert(&RECIPE, report, |sources, output| network::convert(&sources[0], output))?;
    Ok(())
}

/// The loaded encoder. It works on one thread of its own, and so never slows more than one core.
pub struct SpeakerEncoder {
    thread: ThreadPool,
    mel: Mel,
    network: Network,
    silero: Silero,
}

impl SpeakerEncoder {
    /// Loads the models that [`crate::prepare`] left in `store`.
    pub fn load(store: &Store) -> Result<Self, ModelError> {
        let weights = store.converted(&RECIPE).map_err(|error| ModelError(error.to_string()))?;
        let thread = ThreadPoolBuilder::new().num_threads(1).thread_name(|_| "voiceprint".into());
        Ok(Self {
            thread: thread.build().map_err(|error| failure(io::Error::other(error)))?,
            mel: Mel::new(BANDS),
            network: Network::load(&weights).map_err(failure)?,
            silero: Silero::load(store)?,
        })
    }

    /// The print of the voice in `samples`, unless they hold too little speech.
    pub fn voiceprint(&self, samples: &[f32]) -> Option<Voiceprint> {
        let samples = crate::whisper::levelled(samples);
        // Silero has run once while loading, and no sound can make it fail after that.
        let speech = self.silero.speech_span(&samples).ok()??;
        let speech = speech.start.saturating_sub(MARGIN)..samples.len().min(speech.end + MARGIN);
        let frames = self.spoken_frames(&samples[speech]);
        let count = frames.len() / BANDS;
        if count < FEWEST_FRAMES {
            return None;
        }
        let length = count.min(WINDOW);
        let windows: Vec<_> =
            starts(count - length).map(|at| &frames[at * BANDS..][..length * BANDS]).collect();
        let embeddings = self.thread.install(|| self.network.embed(&windows));
        let share = count as f32 / (FRAMES_PER_SECOND * windows.len()) as f32;
        let prints: Vec<_> = embeddings.into_iter().map(|e| Voiceprint::new(e, share)).collect();
        Some(Voiceprint::blend(&prints))
    }

    /// The power in each band of each frame that is no pause, at [`LEVEL`].
    fn spoken_frames(&self, samples: &[f32]) -> Vec<f32> {
        let mean_square = |hop: &[f32]| hop.iter().map(|x| x * x).sum::<f32>() / HOP as f32;
        let powers: Vec<f32> = samples.chunks(HOP).map(mean_square).collect();
        let floor = powers.iter().copied().fold(0.0, f32::max) * PAUSE_POWER;
        let (mut frames, mut total) = (Vec::new(), 0.0);
        let bands = self.mel.powers(samples);
        for (index, (frame, power)) in bands.as_chunks::<BANDS>().0.iter().zip(&powers).enumerate()
        {
            let around = powers.iter().take(index + PAUSE_REACH + 1);
            if around.skip(index.saturating_sub(PAUSE_REACH)).any(|&power| power > floor) {
                frames.extend_from_slice(frame);
                total += power;
            }
        }
        let gain = LEVEL * (frames.len() / BANDS) as f32 / total;
        frames.iter_mut().for_each(|power| *power *= gain);
        frames
    }
}

/// Where the windows begin, spread evenly from 0 to `last`.
fn starts(last: usize) -> impl Iterator<Item = usize> {
    let gaps = last.div_ceil(STRIDE).min(MOST_WINDOWS - 1);
    (0..=gaps).map(move |index| index * last / gaps.max(1))
}

fn failure(error: io::Error) -> ModelError {
    ModelError(format!("cannot run the speaker encoder: {error}. Run `niles models fetch`"))
}
