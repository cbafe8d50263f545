//! A yes or no, kept as the existence of an empty file. A power cut cannot leave it half written,
//! and no backup carries it.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

/// Makes or removes the file `name` in `folder`, and returns once that is on the disk.
pub fn save(folder: &Path, name: &str, is_on: bool) -> io::Result<()> {
    let file = folder.join(name);
    if is_on {
        File::create(file)?.sync_all()?;
    } else if let Err(error) = fs::remove_file(file)
        && error.kind() != ErrorKind::NotFound
    {
        return Err(error);
    }
    File::open(folder)?.sync_all()
}
