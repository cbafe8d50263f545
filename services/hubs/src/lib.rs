//! The simulated house, and the hubs of real ones.
//!
//! [`Hubs`] is the one [`niles_core::Hub`] that the executor needs. It keeps a connection to each
//! hub in the owner's settings, reports their names and states into a [`niles_core::LiveHouse`],
//! and passes each command to the hub that works the device. [`Simulated`] plays a [`HouseFile`],
//! and [`OpenMeteo`] tells the weather.
//!
//! Nothing here checks permission, and nothing queues a command: one that cannot be sent now fails.

mod color;
mod entrance;
mod health;
mod home_assistant;
mod hubs;
mod link;
mod mpd;
mod music;
mod net;
mod open_meteo;
mod saved_names;
mod simulated;
mod toml_file;
mod zigbee2mqtt;

pub use health::{Field, HubHealth, Problem, Status};
pub use home_assistant::{Discovered, discover_home_assistant, home_assistant_time};
pub use hubs::{Hubs, check_home_assistant, check_mpd, check_zigbee2mqtt};
pub use net::same_address;
pub use open_meteo::{OpenMeteo, Place};
pub use saved_names::NameStore;
pub use simulated::{HouseFile, Simulated};
pub use toml_file::{FileError, read_toml};
