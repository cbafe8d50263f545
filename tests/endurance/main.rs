//! The real binary under the harm that years in a home do: power cuts, outages, a full disk
//! and long use.

mod full_disk;
mod kills;
mod long_use;
mod outages;

use niles_tests::visitor::Visitor;
use serde_json::Value;

/// What health says of the part called `name`.
fn part(owner: &Visitor, name: &str) -> Value {
    let health = owner.get("/api/health").ok();
    health["parts"].as_array().unwrap().iter().find(|part| part["part"] == name).unwrap().clone()
}
