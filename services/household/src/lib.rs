//! What the household keeps, in SQLite.
//!
//! A write is on the disk when it returns, and is whole or absent after a power cut.

mod backup;
mod database;
mod ducked;
mod files;
mod journal;
mod kept;
mod notes;
mod people;
mod records;
mod rules;
mod spare;
mod timers;

use std::path::Path;
use std::sync::Arc;

pub use journal::{Chore, ChoreKind, JournalEntry};
pub use kept::{Contents, Kept};
use niles_core::settings::Settings;
pub use notes::{NoteError, Revision};
use parking_lot::{Mutex, RwLock};
pub use people::{Person, PersonError};
use rusqlite::Connection;
use spare::Spare;
pub use timers::StoredTimer;

/// The household's database.
pub struct Household {
    connection: Mutex<Connection>,
    /// `None` for a household in memory. It is locked only while the connection is.
    spare: Option<Mutex<Spare>>,
    settings: RwLock<Arc<Settings>>,
    people: RwLock<Arc<[Person]>>,
    observers: Mutex<Vec<Observer>>,
    notice: Option<String>,
}

type Observer = Box<dyn Fn(Changed) + Send + Sync>;

/// What a write changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Changed {
    /// The settings.
    Settings,
    /// The choices for a device.
    Devices,
    /// Anything: a backup was restored, or all was erased.
    Everything,
}

impl Household {
    /// Opens or creates the database in `folder`, and migrates it.
    ///
    /// A damaged or emptied database is set aside and replaced by its spare copy, which
    /// [`Household::notice`] then tells.
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        let spare = folder.join("niles.spare.db");
        let (connection, notice) = database::open(&folder.join("niles.db"), &spare)?;
        Self::over(connection, Some(Spare::at(spare)), notice)
    }

    /// A household that is never written to disk.
    pub fn in_memory() -> Result<Self, StoreError> {
        Self::over(database::blank()?, None, None)
    }

    fn over(
        connection: Connection,
        spare: Option<Spare>,
        notice: Option<String>,
    ) -> Result<Self, StoreError> {
        let settings = RwLock::new(Arc::new(records::read_settings(&connection)?));
        let people = RwLock::new(people::read(&connection)?);
        let (connection, spare) = (Mutex::new(connection), spare.map(Mutex::new));
        Ok(Self { connection, spare, settings, people, observers: Mutex::default(), notice })
    }

    /// What the owner should know about how the database was found at start-up.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// Calls `observer` after each change, before the write that made it returns.
    ///
    /// Calls never overlap, so what an observer read for an older change cannot land last. It must
    /// not itself make a change that is observed.
    pub fn observe(&self, observer: impl Fn(Changed) + Send + Sync + 'static) {
        self.observers.lock().push(Box::new(observer));
    }

    fn tell(&self, changed: Changed) {
        for observer in self.observers.lock().iter() {
            observer(changed);
        }
    }

    /// Deletes rows so that no file in the folder has them any more.
    fn erase(
        &self,
        delete: impl FnOnce(&Connection) -> rusqlite::Result<usize>,
    ) -> Result<(), StoreError> {
        self.write_lasting(|connection| {
            delete(connection)?;
            self.remove_traces(connection)
        })
    }

    /// Cleans the log and the copies, which all still hold what was there before.
    fn remove_traces(&self, connection: &Connection) -> Result<(), StoreError> {
        database::empty_log(connection)?;
        self.spare.as_ref().map_or(Ok(()), |spare| spare.lock().remove_traces(connection))
    }

    /// Makes a write that should outlive even the loss of the database, and renews the spare.
    /// Other writes reach the spare with the next of these.
    fn write_lasting<T>(
        &self,
        write: impl FnOnce(&mut Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let mut connection = self.connection.lock();
        let written = write(&mut connection)?;
        if let Some(spare) = &self.spare
            && let Err(error) = spare.lock().renew(&connection)
        {
            tracing::warn!("the spare copy of the database could not be renewed: {error}");
        }
        Ok(written)
    }
}

/// Why something could not be read or saved.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// SQLite failed.
    #[error("the database failed: {0}. Check that the data folder is writable and not full")]
    Database(#[from] rusqlite::Error),
    /// A stored value is not what it should be.
    #[error("a stored value cannot be read: {0}. Restore a backup")]
    Value(#[from] serde_json::Error),
    /// The file system failed.
    #[error("the data folder cannot be written: {0}")]
    Folder(#[from] std::io::Error),
    /// The data is from a later version.
    #[error("this data was written by a newer Niles (format {0}). Update Niles to open it")]
    TooNew(u32),
    /// The data is not a whole Niles database.
    #[error("this is not a Niles database, or it is damaged")]
    Damaged,
}
