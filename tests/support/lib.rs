//! Runs the real `niles` binary for the tests. `make test` builds it and fetches its models.

pub mod browser;
pub mod measure;
pub mod network;
pub mod visitor;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Long enough for a slow, busy machine. A test that passes never waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// The binary that was built beside the running test.
pub fn binary() -> PathBuf {
    let test = std::env::current_exe().expect("the test has a path");
    let mut places = test.ancestors().map(|folder| folder.join("niles"));
    places.find(|place| place.is_file()).expect("niles is not built: run `make test`")
}

/// A `niles` command that has no data folder but the one it is given.
pub fn niles() -> Command {
    let mut command = Command::new(binary());
    command.env_remove("NILES_DATA").stdin(Stdio::null());
    command
}

/// Polls until `probe` gives something, and panics with `what` if it never does.
pub fn wait_for<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A running `niles serve` on a free loopback port, with a data folder of its own.
/// Dropping it kills it.
pub struct Server {
    folder: TempDir,
    command: Command,
    child: Child,
    port: u16,
}

impl Server {
    /// Starts one with no sound card and the demo house, and waits until it is ready.
    pub fn start() -> Self {
        Self::start_with(["--mic", "absent", "--speaker", "absent"], |_| {})
    }

    /// Starts one with further `args`, after `prepare` has had its say over the command.
    pub fn start_with(
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        prepare: impl FnOnce(&mut Command),
    ) -> Self {
        let folder = tempfile::tempdir().expect("a scratch folder");
        let mut command = niles();
        command.args(["serve", "--data"]).arg(folder.path().join("data")).args(args);
        if command.get_args().all(|arg| arg != "--listen") {
            command.args(["--listen", "127.0.0.1:0"]);
        }
        prepare(&mut command);
        let child = spawn(&mut command, folder.path());
        let mut server = Self { folder, command, child, port: 0 };
        server.wait_until_ready();
        server
    }

    /// Kills it without warning, as a power cut would.
    pub fn kill(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Kills it and starts it again on the same data, on another port.
    pub fn restart(&mut self) {
        self.kill();
        self.child = spawn(&mut self.command, self.folder.path());
        self.wait_until_ready();
    }

    /// `http://127.0.0.1:PORT`.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// Its port.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its data folder.
    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// All that it has printed, on either stream, since it last started.
    pub fn output(&self) -> String {
        fs::read_to_string(self.folder.path().join("output")).expect("its output is kept")
    }

    /// The first link that it printed. Until it is claimed, this carries the setup code.
    pub fn link(&self) -> String {
        first_link(&self.output()).expect("it printed a link").to_owned()
    }

    /// The reply that `niles ask` prints for `text`.
    pub fn ask(&self, text: &str) -> String {
        let output = niles().args(["ask", text, "--data"]).arg(self.data()).output();
        let output = output.expect("niles runs");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn wait_until_ready(&mut self) {
        wait_for("niles serve to be ready", || {
            let output = self.output();
            assert!(matches!(self.child.try_wait(), Ok(None)), "niles serve ended:\n{output}");
            let address = first_link(&output)?.split('/').nth(2)?;
            self.port = address.rsplit(':').next()?.parse().ok()?;
            is_healthy(self.port).then_some(())
        });
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            eprintln!("niles serve printed:\n{}", self.output());
        }
    }
}

fn spawn(command: &mut Command, folder: &Path) -> Child {
    let output = File::create(folder.join("output")).expect("a file for its output");
    command.stderr(output.try_clone().expect("a second handle")).stdout(output);
    command.spawn().expect("niles starts")
}

fn first_link(output: &str) -> Option<&str> {
    let whole_lines = output.rsplit_once('\n')?.0;
    whole_lines.split_whitespace().find(|word| word.starts_with("http://"))
}

fn is_healthy(port: u16) -> bool {
    let mut answer = String::new();
    let asked = TcpStream::connect(("127.0.0.1", port)).and_then(|mut stream| {
        write!(stream, "GET /healthz HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n")?;
        stream.read_to_string(&mut answer)
    });
    asked.is_ok() && answer.starts_with("HTTP/1.1 200")
}
