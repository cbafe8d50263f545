//! The spare: a second database, from which a damaged one is restored.
//!
//! It is copied whole at the first lasting save, and after that is given only the rows that have
//! changed. Whenever that might not be enough, it is copied whole again.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, params_from_iter};

use crate::{StoreError, database, files};

/// Every table, with its primary key.
const TABLES: [(&str, &str); 10] = [
    ("chores", "id"),
    ("device_settings", "id"),
    ("ducked", "id"),
    ("journal", "id"),
    ("kept", "id"),
    ("notes", "id"),
    ("people", "id"),
    ("records", "key"),
    ("rules", "id"),
    ("timers", "id"),
];

/// How long the spare's log may grow, in pages. SQLite's own limit would take 4 MB of the disk.
const LOG_PAGES: u32 = 100;

pub struct Spare {
    path: PathBuf,
    /// Present while the spare lacks only the rows that the table `unspared` lists.
    in_step: Option<InStep>,
}

struct InStep {
    connection: Connection,
    /// Another process's write changes this, and is not listed.
    data_version: i64,
    /// How the file was left, to tell if something else has replaced it or written to it.
    stamp: Stamp,
}

/// A file's inode, length and time of change.
type Stamp = (u64, u64, SystemTime);

impl Spare {
    pub fn at(path: PathBuf) -> Self {
        Self { path, in_step: None }
    }

    /// Makes the spare equal to `database`, even if the spare is damaged.
    pub fn renew(&mut self, database: &Connection) -> Result<(), StoreError> {
        self.in_step = self.catch_up(database);
        if self.in_step.is_none() {
            self.in_step = Some(self.copy_whole(database)?);
        }
        Ok(())
    }

    /// Deletes what `database` no longer has, and any damaged database that was set aside. It needs
    /// no free space, since a spare that is outdated or cannot be cleaned is removed.
    pub fn remove_traces(&mut self, database: &Connection) -> Result<(), StoreError> {
        let is_clean = |spare: &InStep| database::empty_log(&spare.connection).unwrap_or(false);
        self.in_step = self.catch_up(database).filter(is_clean);
        match &mut self.in_step {
            Some(in_step) => in_step.stamp = stamp(&self.path)?,
            None => files::remove_with_logs(&self.path)?,
        }
        files::remove(&self.path.with_file_name(database::SET_ASIDE))
    }

    /// Notes that copying the changed rows will not be enough.
    pub fn outdate(&mut self) {
        self.in_step = None;
    }

    /// `None` if copying the changed rows would not do, or failed.
    fn catch_up(&mut self, database: &Connection) -> Option<InStep> {
        let mut in_step = self.in_step.take()?;
        let found = (data_version(database).ok()?, stamp(&self.path).ok()?);
        if found != (in_step.data_version, in_step.stamp) {
            return None;
        }
        copy_changes(database, &mut in_step.connection).ok()?;
        Some(InStep { stamp: stamp(&self.path).ok()?, ..in_step })
    }

    fn copy_whole(&self, database: &Connection) -> Result<InStep, StoreError> {
        list_changes_from_now(database)?;
        let data_version = data_version(database)?;
        if let Err(error) = database::copy(database, &self.path) {
            let StoreError::Damaged = error else { return Err(error) };
            files::remove_with_logs(&self.path)?;
            database::copy(database, &self.path)?;
        }
        let connection = Connection::open(&self.path)?;
        database::make_durable(&connection)?;
        connection.pragma_update(None, "wal_autocheckpoint", LOG_PAGES)?;
        Ok(InStep { connection, data_version, stamp: stamp(&self.path)? })
    }
}

/// Has SQLite list each row that this connection changes. The list and its triggers are in memory,
/// and no part of the stored format.
fn list_changes_from_now(database: &Connection) -> rusqlite::Result<()> {
    database.execute_batch(
        "CREATE TEMP TABLE IF NOT EXISTS unspared (name, key, PRIMARY KEY (name, key)) WITHOUT ROWID;
         DELETE FROM unspared;",
    )?;
    for (table, key) in TABLES {
        for (change, row) in [("INSERT", "NEW"), ("UPDATE", "NEW"), ("DELETE", "OLD")] {
            database.execute_batch(&format!(
                "CREATE TEMP TRIGGER IF NOT EXISTS {table}_{change} AFTER {change} ON main.{table}
                 BEGIN INSERT OR IGNORE INTO unspared VALUES ('{table}', {row}.{key}); END"
            ))?;
        }
    }
    Ok(())
}

/// Copies or deletes each listed row, in one transaction, and empties the list.
fn copy_changes(database: &Connection, spare: &mut Connection) -> rusqlite::Result<()> {
    let spare = spare.transaction()?;
    let mut changed = database.prepare_cached("SELECT key FROM unspared WHERE name = ?")?;
    for (table, key) in TABLES {
        for id in changed.query_map([table], |row| row.get::<_, Value>(0))? {
            let (id, that_row) = (id?, format!("FROM {table} WHERE {key} = ?"));
            let mut read = database.prepare_cached(&format!("SELECT * {that_row}"))?;
            let columns = read.column_count();
            let row = read.query_row([&id], |row| (0..columns).map(|at| row.get(at)).collect());
            let (write, values) = match row.optional()? {
                Some(values) => {
                    let places = vec!["?"; columns].join(",");
                    (format!("REPLACE INTO {table} VALUES ({places})"), values)
                }
                None => (format!("DELETE {that_row}"), vec![id]),
            };
            spare.prepare_cached(&write)?.execute(params_from_iter(values))?;
        }
    }
    spare.commit()?;
    database.execute_batch("DELETE FROM unspared")
}

fn data_version(database: &Connection) -> rusqlite::Result<i64> {
    database.pragma_query_value(None, "data_version", |row| row.get(0))
}

fn stamp(path: &Path) -> std::io::Result<Stamp> {
    let file = fs::metadata(path)?;
    Ok((file.ino(), file.len(), file.modified()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_table_of_the_format_is_followed() {
        let database = database::blank().unwrap();
        let sql = "SELECT it.name, field.name FROM sqlite_schema it \
                   LEFT JOIN pragma_table_info(it.name) field ON field.pk \
                   WHERE it.type = 'table' AND it.name != 'sqlite_sequence' ORDER BY 1";
        let mut query = database.prepare(sql).unwrap();
        let tables = query.query_map([], |row| <(String, String)>::try_from(row)).unwrap();
        let expected = TABLES.map(|(table, key)| (table.to_owned(), key.to_owned()));
        assert_eq!(tables.map(Result::unwrap).collect::<Vec<_>>(), expected);
    }
}
