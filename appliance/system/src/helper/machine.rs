//! The box's files and programs.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Where the helper finds everything.
#[derive(Debug, Clone)]
pub struct Machine {
    /// What the system's own paths start with: [`crate::root`].
    pub root: PathBuf,
    /// Niles's data folder, which its unprivileged user owns.
    pub data: PathBuf,
    /// The helper's own lasting folder, which only it can write.
    pub state: PathBuf,
}

impl Machine {
    pub(super) fn runtime(&self) -> PathBuf {
        self.root.join(crate::RUNTIME)
    }

    /// One of the system's programs, with none of the helper's environment.
    pub(super) fn program(&self, path: &str) -> Command {
        let mut command = Command::new(self.root.join("usr").join(path));
        command.env_clear().env("PATH", "/usr/bin").current_dir("/").stdin(Stdio::null());
        command
    }

    pub(super) fn systemctl(&self, arguments: &[&str]) -> anyhow::Result<()> {
        run(self.program("bin/systemctl").args(arguments)).map(drop)
    }

    /// Waits until all that was written to the file system of `path` is on the card.
    pub(super) fn sync(&self, path: &Path) -> anyhow::Result<()> {
        run(self.program("bin/sync").arg("--file-system").arg(path)).map(drop)
    }

    /// What was saved as `name`, if anything readable was.
    pub(super) fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let saved = serde_json::from_slice(&fs::read(self.state.join(name)).ok()?);
        saved.inspect_err(|_| tracing::warn!("{name} is damaged, and is passed over")).ok()
    }

    /// Saves `value` for root alone. After a power cut it is there whole, or the old one is.
    pub(super) fn save(&self, name: &str, value: &impl Serialize) -> anyhow::Result<()> {
        let (part, path) = (self.state.join(format!("{name}.part")), self.state.join(name));
        let write = || {
            let mut file = create_private(&part)?;
            file.write_all(&serde_json::to_vec(value)?)?;
            file.sync_all()?;
            fs::rename(&part, &path)?;
            File::open(&self.state)?.sync_all()
        };
        write().with_context(|| format!("{} cannot be saved", path.display()))
    }
}

/// An empty file that only root can read.
pub(super) fn create_private(path: &Path) -> std::io::Result<File> {
    File::options().write(true).create(true).truncate(true).mode(0o600).open(path)
}

/// Runs `command` to its end, and gives what it printed.
pub(super) fn run(command: &mut Command) -> anyhow::Result<String> {
    let name = Path::new(command.get_program()).display().to_string();
    let output = command.output().with_context(|| format!("{name} cannot be run"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} failed: {}", complaint.lines().next().unwrap_or(""));
    Ok(String::from_utf8_lossy_owned(output.stdout))
}
