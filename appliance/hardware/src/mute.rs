//! The mute's memory.

use std::io;
use std::path::{Path, PathBuf};

use niles_core::flag;

const FLAG: &str = "muted-by-button";

/// Whether the microphone was left muted. It is a [`flag`], so no restored backup can undo it.
#[derive(Debug, Clone)]
pub struct Mute {
    folder: PathBuf,
}

impl Mute {
    /// The one in this data folder.
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    /// Whether it is on. A folder that cannot be read counts as muted.
    pub fn is_on(&self) -> bool {
        self.folder.join(FLAG).try_exists().unwrap_or(true)
    }

    /// Returns once the change is on the disk.
    pub(crate) fn save(&self, is_on: bool) -> io::Result<()> {
        flag::save(&self.folder, FLAG, is_on)
    }
}
