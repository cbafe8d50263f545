//! A database's files: who may read them, and removing them.

use std::fs::{self, OpenOptions, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::StoreError;

/// The database holds the hubs' secrets, and its folder may be one that others can read.
const OWNER_ONLY: u32 = 0o600;

/// Creates `database` if it is missing, and closes it and its logs to all but their owner.
pub fn keep_private(database: &Path) -> Result<(), StoreError> {
    // One that exists is not opened, since closing it again would drop SQLite's locks.
    let created = OpenOptions::new().write(true).create_new(true).mode(OWNER_ONLY).open(database);
    if let Err(error) = created
        && error.kind() != ErrorKind::AlreadyExists
    {
        return Err(error.into());
    }
    for file in logs_of(database).into_iter().chain([database.to_owned()]) {
        // Some file systems have no modes, and must still be usable.
        if let Err(error) = fs::set_permissions(&file, Permissions::from_mode(OWNER_ONLY))
            && error.kind() != ErrorKind::NotFound
        {
            tracing::warn!("other users may be able to read {}: {error}", file.display());
        }
    }
    Ok(())
}

/// The files that SQLite keeps beside `database`. It gives new ones the database's mode.
fn logs_of(database: &Path) -> [PathBuf; 3] {
    ["db-wal", "db-shm", "db-journal"].map(|extension| database.with_extension(extension))
}

/// Removes `database` and its logs, if they are there.
pub fn remove_with_logs(database: &Path) -> Result<(), StoreError> {
    remove(database)?;
    logs_of(database).iter().try_for_each(|log| remove(log))
}

/// Removes `file`, if it is there.
pub fn remove(file: &Path) -> Result<(), StoreError> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}
