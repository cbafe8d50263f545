//! The whole database at once: copying it out, restoring it and erasing it.

use std::sync::Arc;
use std::time::Duration;

use rusqlite::backup::Backup;
use rusqlite::{Connection, MAIN_DB};

use crate::{Changed, Household, StoreError, database, people, records};

impl Household {
    /// Everything stored, secrets included, as one SQLite file.
    pub fn export(&self) -> Result<Vec<u8>, StoreError> {
        let mut bytes = self.connection.lock().serialize(MAIN_DB)?.to_vec();
        // These header bytes say "write-ahead log", which a database in memory cannot have.
        bytes[18..20].fill(1);
        Ok(bytes)
    }

    /// Replaces everything with what [`Household::export`] gave, in this version or an earlier one.
    /// If any of it cannot be read, nothing changes.
    pub fn import(&self, bytes: &[u8]) -> Result<(), StoreError> {
        let mut connection = Connection::open_in_memory()?;
        connection
            .deserialize_read_exact(MAIN_DB, bytes, bytes.len(), false)
            .map_err(|_| StoreError::Damaged)?;
        database::check(&connection)?;
        if !database::is_ours(&connection)? {
            return Err(StoreError::Damaged);
        }
        database::migrate(&mut connection)?;
        connection.execute("DELETE FROM ducked", [])?;
        let candidate = Self::over(connection, None, None)?;
        candidate.device_settings()?;
        candidate.kept()?;
        candidate.notes()?;
        candidate.rules()?;
        candidate.timers()?;
        self.replace_with(&candidate.connection.into_inner())
    }

    /// Erases everything.
    pub fn reset(&self) -> Result<(), StoreError> {
        self.replace_with(&database::blank()?)
    }

    fn replace_with(&self, source: &Connection) -> Result<(), StoreError> {
        let (settings, people) = (records::read_settings(source)?, people::read(source)?);
        let cleaned = self.write_lasting(|connection| {
            if let Some(spare) = &self.spare {
                spare.lock().outdate();
            }
            Backup::new(source, connection)?.run_to_completion(i32::MAX, Duration::ZERO, None)?;
            *self.settings.write() = Arc::new(settings);
            *self.people.write() = people;
            Ok(self.remove_traces(connection))
        })?;
        // The data has been replaced, whether or not traces of the old are left.
        self.tell(Changed::Everything);
        cleaned
    }
}
