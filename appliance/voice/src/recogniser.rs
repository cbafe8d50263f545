//! From the sound of a request to a [`Request`], for a live turn and for `niles try` alike.
//!
//! The small Whisper hears everything. Where it is unsure, the larger gives a second opinion, and
//! the grammar chooses among their readings.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use niles_catalog::Store;
use niles_conversation::{Conversation, Fit};
use niles_core::english::capitalised;
use niles_core::names::normalise;
use niles_core::wake_name::Name;
use niles_core::{ModelError, Origin, Request, Utterance};
use niles_speech::voiceprint::SpeakerEncoder;
use niles_speech::whisper::{Transcript, Whisper};
use parking_lot::Mutex;

use crate::second_opinion::{SecondOpinion, joined};

/// So few words, in which the larger Whisper hears no speech at all, were a bark or a cry.
const STRAY_WORDS: usize = 3;

/// With this much doubt they are heard again even if they make sense, as "thank you" does.
const STRAY_DOUBT: f32 = 2.5;

/// The models that hear a request. Any number of threads may use them at once.
pub struct Recogniser {
    store: Store,
    whisper: Arc<Whisper>,
    second_opinion: SecondOpinion,
    speaker_encoder: Mutex<Option<Arc<SpeakerEncoder>>>,
    is_printing: AtomicBool,
}

impl Recogniser {
    /// Loads the small Whisper, which is all that is needed to be heard. The other models are
    /// loaded when they are first wanted, and done without if they are missing.
    pub fn load(store: &Store) -> Result<Self, ModelError> {
        let (second_opinion, speaker_encoder, is_printing) = Default::default();
        let whisper = Arc::new(Whisper::load(store)?);
        Ok(Self { store: store.clone(), whisper, second_opinion, speaker_encoder, is_printing })
    }

    /// The request in `samples`, with no text if nobody spoke. It blocks.
    pub fn hear(
        self: &Arc<Self>,
        conversation: &Conversation,
        origin: Origin,
        samples: Vec<f32>,
    ) -> Result<Request, ModelError> {
        let began = Instant::now();
        let household = conversation.executor().household();
        let wake_word = household.settings().voice.wake_word.clone();
        let name = Name::new(&wake_word);
        let mut names = conversation.vocabulary(origin.room.as_deref());
        // Whisper always expects Niles's own name.
        if !name.is_niles() {
            names.insert(0, capitalised(&wake_word));
        }
        let first = self.whisper.hear(&samples, &names)?;
        let grammar = Grammar { conversation, origin: &origin, name };
        let text = self.settle(&first, &samples, &names, &grammar);

        // The larger Whisper is quicker to hear "yeah" in a "no", so it has no say in this.
        let rules_out_no = first.rules_out_no && normalise(&text) == normalise(first.text());
        let recogniser = self.clone();
        let print = move || recogniser.speaker_encoder().ok()?.voiceprint(&samples);
        let utterance = Utterance::new(rules_out_no, print);
        if !household.people().is_empty() && origin.is_trusted && !text.is_empty() {
            self.print_ahead(utterance.clone());
        }
        let (hearing, utterance) = (Some(began.elapsed()), Some(utterance));
        Ok(Request { hearing, utterance, ..Request::new(text, origin) })
    }

    /// The speaker encoder. The first call loads it.
    pub fn speaker_encoder(&self) -> Result<Arc<SpeakerEncoder>, ModelError> {
        Ok(match &mut *self.speaker_encoder.lock() {
            Some(encoder) => encoder.clone(),
            empty => empty.insert(Arc::new(SpeakerEncoder::load(&self.store)?)).clone(),
        })
    }

    pub(crate) fn whisper(&self) -> Arc<Whisper> {
        self.whisper.clone()
    }

    /// Loads what a request would otherwise wait for, and says what Niles does without. It blocks.
    pub(crate) fn load_extras(&self) -> Vec<String> {
        let larger = self.second_opinion.load(&self.store, &self.whisper).err();
        let voices = self.speaker_encoder().err();
        let voices = voices.map(|error| format!("Voices cannot be told apart: {error}."));
        larger.map(|lack| lack.to_string()).into_iter().chain(voices).collect()
    }

    /// Makes the voiceprint while the room waits to see whether the speaker has finished. Only one
    /// is made ahead at a time, so that drafts cannot pile up. A turn makes any that it lacks.
    fn print_ahead(self: &Arc<Self>, utterance: Utterance) {
        if !self.is_printing.swap(true, Ordering::Relaxed) {
            let recogniser = self.clone();
            crate::spawn("voiceprint", move || {
                utterance.voiceprint();
                recogniser.is_printing.store(false, Ordering::Relaxed);
            });
        }
    }

    /// The words to go by, given the small Whisper's `first` transcript.
    fn settle(
        &self,
        first: &Transcript,
        samples: &[f32],
        names: &[String],
        grammar: &Grammar,
    ) -> String {
        let is_brief = first.text().split(' ').count() <= STRAY_WORDS;
        let doubt = match grammar.fit(&first.readings) {
            Fit::Firm if is_brief && first.doubt >= STRAY_DOUBT => first.doubt,
            Fit::Firm => return first.text().to_owned(),
            Fit::Contested => f32::INFINITY,
            Fit::Loose => first.doubt,
        };
        let is_worth = self.second_opinion.is_worth(doubt, samples, &self.whisper);
        let second = is_worth.then(|| self.second_opinion.hear(&self.store, samples, names, first));
        let Some(second) = second.flatten() else { return grammar.choose(&first.readings) };
        match (&first.readings[..], &second.readings[..]) {
            // Where one Whisper hears no speech, the other is believed only with more to show.
            ([], readings) if grammar.fit(readings) == Fit::Firm => second.text().to_owned(),
            ([], _) => String::new(),
            (_, []) if is_brief => String::new(),
            (small, larger) => grammar.choose(&joined(small, larger)),
        }
    }
}

/// Judges readings as the turn will get them: without the wake word.
struct Grammar<'a> {
    conversation: &'a Conversation,
    origin: &'a Origin,
    name: Name,
}

impl Grammar<'_> {
    fn fit(&self, readings: &[(String, f32)]) -> Fit {
        self.conversation.fit(self.origin, &self.requests(readings))
    }

    fn choose(&self, readings: &[(String, f32)]) -> String {
        let index = self.conversation.likeliest_meant(self.origin, &self.requests(readings));
        readings.get(index).map(|(text, _)| text.clone()).unwrap_or_default()
    }

    fn requests<'a>(&self, readings: &'a [(String, f32)]) -> Vec<(&'a str, f32)> {
        readings.iter().map(|(text, trail)| (self.name.after_call(text), *trail)).collect()
    }
}
