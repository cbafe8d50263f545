//! Opening the database: checking it, recovering it and migrating it.

use std::fs;
use std::path::Path;
use std::time::Duration;

use rusqlite::backup::Progress;
use rusqlite::{Connection, ErrorCode, MAIN_DB};

use crate::StoreError;
use crate::files::{keep_private, remove_with_logs};

/// Each entry takes the format up one version. A released entry never changes.
const MIGRATIONS: &[&str] = &[include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

/// "Nile", in SQLite's header.
const APPLICATION_ID: i32 = 0x4e69_6c65;

/// Where a damaged database is put.
pub const SET_ASIDE: &str = "niles.damaged.db";

/// Opens the database at `path`, with a notice if it had to be taken from `spare`.
pub fn open(path: &Path, spare: &Path) -> Result<(Connection, Option<String>), StoreError> {
    let has_content = |path| fs::metadata(path).is_ok_and(|file| file.len() > 0);
    keep_private(path)?;
    if !has_content(spare) {
        return Ok((connect(path)?, None));
    }
    keep_private(spare)?;
    if has_content(path) {
        match connect(path) {
            Err(StoreError::Damaged) => fs::rename(path, path.with_file_name(SET_ASIDE))?,
            other => return Ok((other?, None)),
        }
    }
    // A log left by the lost database would be replayed into its replacement.
    remove_with_logs(path)?;
    let staged = path.with_extension("restoring.db");
    remove_with_logs(&staged)?;
    // The latest saves may be in the spare's log, so copying its file would not do.
    copy(&Connection::open(spare)?, &staged)?;
    fs::rename(&staged, path)?;
    let notice = "The database was damaged, and was restored from its spare copy. \
                  Timers and recent changes to lists may be missing.";
    Ok((connect(path)?, Some(notice.to_owned())))
}

/// An empty database in memory, in the current format.
pub fn blank() -> Result<Connection, StoreError> {
    let mut connection = Connection::open_in_memory()?;
    migrate(&mut connection)?;
    Ok(connection)
}

/// Copies the whole of `source` over the database at `path`, in one transaction.
pub fn copy(source: &Connection, path: &Path) -> Result<(), StoreError> {
    keep_private(path)?;
    source.backup(MAIN_DB, path, None::<fn(Progress)>).map_err(told_as_damage)
}

/// Has each commit reach the disk, and each deleted row be overwritten.
pub fn make_durable(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
         PRAGMA temp_store = MEMORY;",
    )
}

/// Empties the log, which still holds deleted rows. False if another process was in the way.
pub fn empty_log(connection: &Connection) -> rusqlite::Result<bool> {
    let is_blocked = |row: &rusqlite::Row| row.get::<_, bool>(0);
    Ok(!connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], is_blocked)?)
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    match connect_in_mode(path, "NORMAL") {
        // Sharing the database takes a file for which a full disk has no room.
        Err(StoreError::Database(error))
            if error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) =>
        {
            connect_in_mode(path, "EXCLUSIVE")
        }
        result => result,
    }
}

fn connect_in_mode(path: &Path, locking_mode: &str) -> Result<Connection, StoreError> {
    let mut connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.execute_batch(&format!("PRAGMA locking_mode = {locking_mode};"))?;
    check(&connection)?;
    make_durable(&connection)?;
    migrate(&mut connection)?;
    Ok(connection)
}

/// Fails with [`StoreError::Damaged`] unless SQLite finds the database sound.
pub fn check(connection: &Connection) -> Result<(), StoreError> {
    let verdict = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0));
    if verdict.map_err(told_as_damage)? == "ok" { Ok(()) } else { Err(StoreError::Damaged) }
}

fn told_as_damage(error: rusqlite::Error) -> StoreError {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => StoreError::Damaged,
        _ => error.into(),
    }
}

/// Whether Niles made this database.
pub fn is_ours(connection: &Connection) -> Result<bool, StoreError> {
    let id: i32 = connection.pragma_query_value(None, "application_id", |row| row.get(0))?;
    Ok(id == APPLICATION_ID)
}

/// Brings the format up to date, in one transaction.
pub fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    let transaction =
        connection.transaction_with_behavior(rusqlite::TransactionBehavior::Immediate)?;
    let found: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let pending = MIGRATIONS.get(found as usize..).ok_or(StoreError::TooNew(found))?;
    for (version, migration) in (found + 1..).zip(pending) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    }
    Ok(transaction.commit()?)
}
