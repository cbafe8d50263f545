//! What passes between a room and the desk that does its slow work, on one box or over the LAN.
//!
//! Satellites are updated apart from Niles, so nothing here is renamed, and a new field has a
//! default.

use std::sync::Arc;
use std::time::Duration;

use niles_core::Ending;
use niles_core::settings::WakeChoice;
use niles_core::speech::Audio;
use serde::{Deserialize, Serialize};

use crate::{Ask, Candidate, Manner, Reply, pcm};

/// What a room asks of its desk, or tells it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Job {
    /// Run the second wake stage on these samples.
    Verify(Candidate, #[serde(with = "pcm")] Vec<f32>),
    /// Transcribe these samples.
    Transcribe(#[serde(with = "pcm")] Vec<f32>),
    /// Tell how finished this sentence is, and what its reply would be. Asked again with no
    /// transcription between, the desk may take longer over it.
    Preview(String),
    /// This sentence will probably be wanted in a moment.
    Prepare(String),
    /// Speak this sentence.
    Synthesize(String),
    /// Take a turn.
    Ask(Ask),
    /// Whether there was room for the oldest [`Notice::Announce`] that has had no answer.
    Queued(bool),
    /// The room is now doing this.
    Activity(Activity),
    /// The room's microphone and speaker are now like this.
    Condition(Condition),
}

/// What a desk tells its room.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Notice {
    /// The answer to [`Job::Verify`].
    Verified(Candidate, bool),
    /// The answer to [`Job::Transcribe`]: empty if there were no words.
    Transcribed(String),
    /// The answer to [`Job::Preview`].
    Previewed(Ending, Option<String>),
    /// The next sentences of the reply to the oldest [`Job::Ask`] that is not yet answered.
    Answering(String),
    /// The answer to the oldest [`Job::Ask`] that has had none.
    Answered(Reply),
    /// The answer to [`Job::Synthesize`], unless that failed.
    Synthesized(String, #[serde(with = "pcm::audio")] Option<Arc<Audio>>),
    /// Say this once no turn is under way.
    Announce(String),
    /// This, and nothing else, is to ring in the room.
    Ringing {
        /// What is said of the finished timers. Empty when there are none.
        timers: String,
        /// How long the alarm has rung, if one is ringing.
        alarm: Option<Duration>,
    },
    /// These timers were set in the room and have not finished.
    Timers(Vec<Countdown>),
    /// Speak like this from now on.
    Manner(Manner),
    /// Wake to this from now on.
    Wake(WakeChoice),
    /// Another room heard the same person better. Stop listening.
    Yield,
}

/// What a room is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// Waiting for its name.
    #[default]
    Idle,
    /// Listening to a request.
    Listening,
    /// Waiting for the reply.
    Thinking,
    /// Saying something.
    Speaking,
    /// Ringing a timer or an alarm.
    Ringing,
}

/// How a room's microphone and speaker are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    /// Why it cannot hear, if it cannot.
    pub microphone: Option<String>,
    /// Why it cannot speak, if it cannot.
    pub speaker: Option<String>,
    /// Whether someone has muted it.
    pub is_muted: bool,
}

/// A timer that has not finished.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Countdown {
    /// Its identity.
    pub id: u64,
    /// What it is for.
    pub name: Option<String>,
    /// What is said when it rings.
    pub words: String,
    /// How long it was first set for.
    pub length: Duration,
    /// The time left, rounded up to a second.
    pub left: Duration,
    /// Whether it is held.
    pub is_paused: bool,
}
