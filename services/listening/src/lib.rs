//! A room's ear and mouth, with no I/O and no clock of their own.
//!
//! A [`Satellite`] is one microphone and one speaker. It takes each [`Input`] with the time it
//! happened, and asks for all slow work, from transcription to playback, as an [`Output`]. It
//! decides when Niles was called, when the speaker has finished, and what is heard next.
//! [`sentences`] makes text fit to be spoken, and [`wakes`] runs the wake path over a recording.
//! An [`Arbiter`] picks the one room that answers when several hear the same person.

mod arbitration;
mod bell;
mod cue;
mod echo;
mod listener;
mod manner;
mod message;
mod mouth;
pub mod pcm;
mod phrasebook;
mod satellite;
mod speakable;
mod tape;
mod wake;

pub use arbitration::{Arbiter, Ruling, Sample};
pub use bell::Ringing;
pub use listener::Ears;
pub use manner::Manner;
pub use message::{Activity, Condition, Countdown, Job, Notice};
pub use mouth::{Clip, Purpose};
pub use phrasebook::Phrasebook;
pub use satellite::{Ask, Candidate, Input, Output, Reply, Satellite};
pub use speakable::{SentenceStream, sentences};
pub use wake::wakes;
