//! The scenes and lists that Niles keeps itself, whatever the hub.

use std::collections::BTreeMap;

use niles_core::{DeviceId, State};
use serde::{Deserialize, Serialize};

use crate::{Household, StoreError, records};

/// A scene or a list.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Kept {
    /// What it is called.
    pub name: String,
    /// What it holds.
    pub contents: Contents,
}

/// What a scene or a list holds.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    /// How each device was when the scene was saved.
    Scene(BTreeMap<DeviceId, State>),
    /// The open items.
    List(Vec<String>),
}

impl Household {
    /// Every scene and list.
    pub fn kept(&self) -> Result<BTreeMap<DeviceId, Kept>, StoreError> {
        records::read_by_id(&self.connection.lock(), "SELECT id, value FROM kept")
    }

    /// Saves a scene or list, or with `None` deletes it.
    pub fn set_kept(&self, id: &DeviceId, kept: Option<&Kept>) -> Result<(), StoreError> {
        let write = |connection: &mut rusqlite::Connection| {
            match kept {
                Some(kept) => connection.execute(
                    "INSERT OR REPLACE INTO kept VALUES (?, ?)",
                    (id.as_str(), serde_json::to_string(kept)?),
                )?,
                None => connection.execute("DELETE FROM kept WHERE id = ?", [id.as_str()])?,
            };
            Ok(())
        };
        match kept {
            // Lists change too often to renew the spare each time.
            Some(Kept { contents: Contents::List(_), .. }) => write(&mut self.connection.lock()),
            _ => self.write_lasting(write),
        }
    }
}
