//! Tier 0: a sentence in, actions out. It does no I/O.
//!
//! The [`Router`] normalises a sentence, strips its courtesy, and tries it against anchored
//! patterns, which `topics/` holds one topic to a file. What a pattern captures is resolved against
//! the live house, and a pattern whose names do not resolve does not count.
//!
//! ```
//! use niles_core::{Context, Device, House, HubId, Kind, Understanding};
//!
//! let lamp = Device::new(HubId::Simulated, "lamp", "Desk Lamp", Kind::Light);
//! let house = House::new(Vec::new(), vec![lamp]);
//! let now = jiff::ZonedDateTime::now();
//! let context = Context { house: &house, room: None, last: &[], timers: &[], now: &now };
//!
//! let router = niles_intent::Router::new();
//! let understood = router.understand("Niles, desk lamp off, please.", &context);
//! assert!(matches!(understood, Some(Understanding::Actions(_))));
//! assert_eq!(router.understand("Desk lamp off when I leave.", &context), None);
//! ```

mod answer;
mod courtesy;
mod ending;
mod examples;
mod grammar;
mod heard;
mod pattern;
mod repair;
mod router;
mod sentence;
mod topics;
mod word_order;

pub use examples::examples;
pub use router::Router;
pub use topics::days;
