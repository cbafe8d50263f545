//! Speech to text with Whisper base.en or small.en, in eight-bit integers on rten's kernels.
//!
//! Sound becomes a spectrogram (`mel`), which the `encoder` turns into frames for the `decoder`.
//! On top of those, `search` finds the likeliest text, leaning towards what is `expected` in a
//! house.

mod convert;
mod decoder;
mod encoder;
mod expected;
pub(crate) mod layers;
mod linear;
pub(crate) mod mel;
mod search;
mod spotting;
mod tensors;
mod vector;
mod vocabulary;

use std::io;
use std::path::Path;
use std::time::Duration;

use niles_catalog::files::whisper::{LARGER_WEIGHTS, TOKENIZER, WEIGHTS};
use niles_catalog::{CatalogError, Recipe, Report, Store};
use niles_core::ModelError;
use niles_core::speech::{MAX_REQUEST_SAMPLES, MAX_REQUEST_SECONDS, SAMPLE_RATE, Transcriber};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::time::{ClockId, clock_gettime};

use self::decoder::{Decoder, Tree};
pub(crate) use self::encoder::Encoded;
use self::encoder::Encoder;
use self::expected::Expected;
use self::mel::Mel;
use self::search::{Heard, Search};
use self::tensors::Tensors;
use self::vocabulary::Vocabulary;
use crate::vad::Silero;

const RECIPE: Recipe =
    Recipe { name: "whisper-base.en.int8", version: 1, sources: &[WEIGHTS], extra: &[] };

const LARGER_RECIPE: Recipe =
    Recipe { name: "whisper-small.en.int8", version: 1, sources: &[LARGER_WEIGHTS], extra: &[] };

/// The layers are too small to share among more.
const MAX_THREADS: usize = 4;

/// Sound is scaled to this peak, so that a microphone's gain does not matter.
const PEAK: f32 = 0.5;

/// Sound that would need more is silence.
const MAX_GAIN: f32 = 5000.0;

/// The quiet that Whisper needs before the first word, or it takes that for the end of another.
const LEAD_IN: usize = SAMPLE_RATE as usize / 8;

/// Twice what a quick talker says, and with the prompt still within the decoder's 448 tokens.
const TOKENS_PER_SECOND: usize = 9;
const SPARE_TOKENS: usize = 12;

/// Below this confidence the prompt may be to blame: it can make Whisper stop after one word.
const LOST: f32 = -1.0;

/// Fetches and converts the weights and the tokenizer.
pub fn prepare(store: &Store, report: Report) -> Result<(), CatalogError> {
    store.fetch(&TOKENIZER, report)?;
    store.convert(&RECIPE, report, |sources, output| convert::convert(&sources[0], output))?;
    Ok(())
}

/// Fetches and converts small.en.
pub fn prepare_larger(store: &Store, report: Report) -> Result<(), CatalogError> {
    store
        .convert(&LARGER_RECIPE, report, |sources, output| convert::convert(&sources[0], output))?;
    Ok(())
}

/// The words in a sound, and how sure Whisper is of them.
#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    /// What may have been said, likeliest first, with how many nats each trails the first by.
    /// Empty if nobody spoke.
    pub readings: Vec<(String, f32)>,
    /// How many nats the least likely word cost. With no words, it is infinite if the sound is
    /// like speech nonetheless, and otherwise zero.
    pub doubt: f32,
    /// Whether no part of the first reading could have been "no" or its like.
    pub rules_out_no: bool,
}

impl Transcript {
    /// The likeliest reading, which is empty if nobody spoke.
    pub fn text(&self) -> &str {
        self.readings.first().map_or("", |(text, _)| text)
    }
}

/// A loaded Whisper. Any number of threads may use it at once; its own sleep between calls.
pub struct Whisper {
    threads: ThreadPool,
    mel: Mel,
    encoder: Encoder,
    decoder: Decoder,
    vocabulary: Vocabulary,
    silero: Silero,
}

impl Transcriber for Whisper {
    fn transcribe(&self, samples: &[f32], names: &[String]) -> Result<String, ModelError> {
        Ok(self.hear(samples, names)?.text().to_owned())
    }
}

impl Whisper {
    /// Loads the models that [`crate::prepare`] left in `store`.
    pub fn load(store: &Store) -> Result<Self, ModelError> {
        Self::load_converted(store, &RECIPE)
    }

    /// Loads what [`prepare_larger`] left in `store`. It takes 250 MB, and four times the time.
    pub fn load_larger(store: &Store) -> Result<Self, ModelError> {
        Self::load_converted(store, &LARGER_RECIPE)
    }

    /// The words in `samples`. `names` are likely words, likeliest first.
    pub fn hear(&self, samples: &[f32], names: &[String]) -> Result<Transcript, ModelError> {
        let samples = with_lead_in(levelled(within_limit(samples)?));
        let heard = self.threads.install(|| self.search(&samples, names)).map_err(failure)?;
        let text = spoken_part(&heard.text);
        let has_words = !heard.is_noise() && !text.is_empty();
        // Whisper finds words in any noise, and Silero finds speech in some. Silero would add a
        // fifth to the time of a request, so it is asked only where Whisper is in doubt.
        let is_voiced =
            (has_words && heard.is_clear()) || self.silero.speech_span(&samples)?.is_some();
        if !has_words || !is_voiced {
            let doubt = if is_voiced { f32::INFINITY } else { 0.0 };
            return Ok(Transcript { readings: Vec::new(), doubt, rules_out_no: false });
        }
        let rivals = heard.rivals.iter().map(|(text, trail)| (spoken_part(text), *trail));
        let readings = [(text, 0.0)].into_iter().chain(rivals.filter(|(text, _)| !text.is_empty()));
        let (doubt, rules_out_no) = (heard.doubt, heard.rules_out_no());
        Ok(Transcript { readings: readings.collect(), doubt, rules_out_no })
    }

    /// How long this box takes to encode a second of sound when it has nothing else to do. It is
    /// measured now, in one thread's processor time, so that a busy moment does not count.
    pub fn pace(&self) -> Result<Duration, ModelError> {
        let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
        let thread = ThreadPoolBuilder::new().num_threads(1).build().map_err(io::Error::other);
        let time = thread.map_err(failure)?.install(|| {
            let began = now();
            self.encode(&[0.0; SAMPLE_RATE as usize]);
            now() - began
        });
        Ok(time / self.threads.current_num_threads() as u32)
    }

    fn load_converted(store: &Store, recipe: &Recipe) -> Result<Self, ModelError> {
        let unprepared = |error: CatalogError| ModelError(error.to_string());
        let weights = store.converted(recipe).map_err(unprepared)?;
        let tokenizer = store.path(&TOKENIZER).map_err(unprepared)?;
        Self::read(&weights, &tokenizer, Silero::load(store)?).map_err(failure)
    }

    fn read(weights: &Path, tokenizer: &Path, silero: Silero) -> io::Result<Self> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = ThreadPoolBuilder::new()
            .num_threads(cores.min(MAX_THREADS))
            .thread_name(|index| format!("whisper-{index}"))
            .build()
            .map_err(io::Error::other)?;
        let networks = || -> io::Result<_> {
            let tensors = Tensors::open(weights)?;
            Ok((Encoder::load(&tensors)?, Decoder::load(tensors)?))
        };
        let (vocabulary, networks) = threads.join(|| Vocabulary::load(tokenizer), networks);
        let (encoder, decoder) = networks?;
        Ok(Self {
            threads,
            mel: Mel::new(mel::BANDS),
            encoder,
            decoder,
            vocabulary: vocabulary?,
            silero,
        })
    }

    fn encode(&self, samples: &[f32]) -> Tree<'_> {
        self.decoder.start(self.encoder.encode(&self.mel.spectrogram(samples)))
    }

    fn search(&self, samples: &[f32], names: &[String]) -> io::Result<Heard> {
        let search = Search {
            vocabulary: &self.vocabulary,
            prompt: &self.vocabulary.prompt(names)?,
            expected: &Expected::new(names),
            max_tokens: SPARE_TOKENS + samples.len() * TOKENS_PER_SECOND / SAMPLE_RATE as usize,
        };
        let mut tree = self.encode(samples);
        let prompted = search.run(&mut tree)?;
        let is_recited = recites(&prompted.text, names);
        if prompted.is_noise() || (prompted.confidence > LOST && !is_recited) {
            return Ok(prompted);
        }
        let unprompted = Search { prompt: &[], ..search }.run(&mut tree)?;
        let is_better = is_recited || unprompted.confidence > prompted.confidence;
        Ok(if is_better { unprompted } else { prompted })
    }
}

fn within_limit(samples: &[f32]) -> Result<&[f32], ModelError> {
    if samples.len() > MAX_REQUEST_SAMPLES {
        let limit = MAX_REQUEST_SECONDS;
        return Err(ModelError(format!("the request is longer than {limit} seconds: shorten it")));
    }
    Ok(samples)
}

/// `samples` at the level that the model hears.
pub(crate) fn levelled(samples: &[f32]) -> Vec<f32> {
    let finite = samples.iter().map(|&sample| if sample.is_finite() { sample } else { 0.0 });
    let gain = MAX_GAIN.min(PEAK / finite.clone().map(f32::abs).fold(0.0, f32::max));
    finite.map(|sample| sample * gain).collect()
}

/// Puts silence before levelled `samples` that begin loudly.
fn with_lead_in(mut samples: Vec<f32>) -> Vec<f32> {
    if samples.iter().take(LEAD_IN).any(|sample| sample.abs() > PEAK / 3.0) {
        samples.splice(..0, vec![0.0; LEAD_IN.min(MAX_REQUEST_SAMPLES - samples.len())]);
    }
    samples
}

/// Whether `text` is mostly a list of `names`, as when Whisper carries on with its prompt.
fn recites(text: &str, names: &[String]) -> bool {
    let items = text.split([',', '.']).map(str::trim).filter(|item| !item.is_empty());
    let items: Vec<_> = items.skip_while(|item| *item == "Niles").collect();
    let is_name = |item: &str| item == "Niles" || names.iter().any(|name| name == item);
    let named = items.iter().filter(|item| is_name(item)).count();
    named >= 2 && 3 * named >= 2 * items.len()
}

/// `text` without Whisper's captions for other sounds, and empty if no word is left.
fn spoken_part(text: &str) -> String {
    let (mut spoken, mut closer) = (String::new(), None);
    for character in text.chars() {
        match (closer, character) {
            (Some(end), _) if character == end => closer = None,
            (Some(_), _) | (None, '>') => {}
            (None, '(') => closer = Some(')'),
            (None, '[') => closer = Some(']'),
            (None, '*' | '♪') => closer = Some(character),
            (None, _) => spoken.push(character),
        }
    }
    if !spoken.contains(char::is_alphanumeric) {
        return String::new();
    }
    spoken.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn failure(error: io::Error) -> ModelError {
    ModelError(format!("cannot run Whisper: {error}. Run `niles models fetch`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recited_prompt_is_told_from_a_request_with_names_in_it() {
        let names = ["Hall".to_owned(), "Desk Lamp".to_owned()];
        for (text, is_recited) in [
            (" Switch, Desk Lamp, Hall, Desk Lamp,", true),
            (" Desk Lamp, Niles.", true),
            (" Niles, Hall, lights off.", false),
            (" Niles, Desk Lamp.", false),
        ] {
            assert_eq!(recites(text, &names), is_recited, "{text}");
        }
    }

    #[test]
    fn captions_are_not_speech() {
        for (text, spoken) in [
            (" (dog barking)", ""),
            (" [BLANK_AUDIO].", ""),
            (" ♪ Turn it up ♪", ""),
            (" (music", ""),
            (" >> Lights *coughs* off.", "Lights off."),
        ] {
            assert_eq!(spoken_part(text), spoken);
        }
    }
}
