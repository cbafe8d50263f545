//! Keeping one hub connected, whichever it is.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use niles_core::{Command, Device, DeviceId, HubError, HubId, LiveHouse, Room, State};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use crate::health::{Field, Problem, Status};
use crate::saved_names::SavedNames;

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(5);
const FIRST_ATTEMPT: Duration = Duration::from_secs(15);

/// Knows one hub's protocol.
pub(crate) trait Driver: Send + Sync + 'static {
    const HUB: HubId;

    /// Connects, and reports names, states and a [`Session`] for as long as the connection lasts.
    fn run(&self, reporter: &Arc<Reporter>) -> impl Future<Output = Result<!, Problem>> + Send;
}

/// Takes commands over one connection. It dies with it, so no command outlives an outage.
#[async_trait]
pub(crate) trait Session: Send + Sync {
    async fn apply(&self, device: &DeviceId, command: &Command) -> Result<(), HubError>;
}

/// A task that runs a driver again and again. Once this is dropped, it reports nothing more.
pub(crate) struct Link {
    reporter: Arc<Reporter>,
    task: AbortHandle,
}

#[derive(Clone)]
enum Phase {
    Connecting,
    Connected(Arc<dyn Session>),
    Away(Problem),
}

impl Link {
    pub fn start(driver: impl Driver, reporter: Reporter, runtime: &Handle) -> Self {
        let reporter = Arc::new(reporter);
        let task = runtime.spawn(keep_connected(driver, reporter.clone())).abort_handle();
        Self { reporter, task }
    }

    pub fn session(&self) -> Option<Arc<dyn Session>> {
        match &*self.reporter.phase.borrow() {
            Phase::Connected(session) => Some(session.clone()),
            _ => None,
        }
    }

    pub fn status(&self) -> (Status, Option<Problem>) {
        match &*self.reporter.phase.borrow() {
            Phase::Connecting => (Status::Connecting, None),
            Phase::Connected(_) => (Status::Connected, None),
            Phase::Away(problem) => (Status::Away, Some(problem.clone())),
        }
    }

    /// Ends when the hub has connected or failed, or has taken too long to do either.
    pub fn first_attempt(&self) -> impl Future<Output = Result<(), Problem>> + use<> {
        let (hub, mut phase) = (self.reporter.hub, self.reporter.phase.subscribe());
        async move {
            let ended = phase.wait_for(|phase| !matches!(phase, Phase::Connecting));
            match tokio::time::timeout(FIRST_ATTEMPT, ended).await.ok().and_then(Result::ok) {
                Some(phase) => match &*phase {
                    Phase::Away(problem) => Err(problem.clone()),
                    _ => Ok(()),
                },
                None => Err(Field::Address.problem(format!("{hub} did not answer in time."))),
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.task.abort();
        self.reporter.reported.lock().retired = true;
        // A session refers to its reporter, which would otherwise keep both alive.
        self.reporter.phase.send_replace(Phase::Connecting);
    }
}

async fn keep_connected(driver: impl Driver, reporter: Arc<Reporter>) {
    let mut pause = FIRST_RETRY;
    loop {
        let started = tokio::time::Instant::now();
        let Err(problem) = driver.run(&reporter).await;
        // Home Assistant bans an address that keeps offering a bad token.
        let is_final = problem.field == Field::Token;
        reporter.away(problem);
        if is_final {
            return;
        }
        if started.elapsed() > FIRST_ATTEMPT {
            pause = FIRST_RETRY;
        }
        tokio::time::sleep(pause).await;
        pause = SLOWEST_RETRY.min(pause * 2);
    }
}

/// How a driver tells the house what it learns.
pub(crate) struct Reporter {
    hub: HubId,
    live: Arc<LiveHouse>,
    names: Option<Arc<SavedNames>>,
    phase: watch::Sender<Phase>,
    reported: Mutex<Reported>,
}

#[derive(Default)]
struct Reported {
    /// The rooms and devices last reported, without their states.
    layout: Option<(Vec<Room>, Vec<Device>)>,
    retired: bool,
}

impl Reporter {
    pub fn new(hub: HubId, live: Arc<LiveHouse>, names: Option<Arc<SavedNames>>) -> Self {
        let phase = watch::Sender::new(Phase::Connecting);
        Self { hub, live, names, phase, reported: Mutex::default() }
    }

    /// Reports all that the hub has. Names are indexed and saved only if they changed.
    pub fn devices(&self, rooms: Vec<Room>, devices: Vec<Device>) {
        let stateless =
            |device: &Device| Device { state: State::default(), available: true, ..device.clone() };
        let layout = Some((rooms.clone(), devices.iter().map(stateless).collect()));
        let mut reported = self.reported.lock();
        if reported.retired {
            return;
        }
        if reported.layout == layout {
            for device in devices {
                self.set_state(&device.id, device.state, device.available);
            }
            return;
        }
        reported.layout = layout;
        if let Some(names) = &self.names {
            names.save(self.hub, &rooms, &devices);
        }
        self.live.replace(self.hub, rooms, devices);
    }

    /// Reports what one device is doing.
    pub fn state(&self, device: &DeviceId, state: State, available: bool) {
        let reported = self.reported.lock();
        if !reported.retired {
            self.set_state(device, state, available);
        }
    }

    /// Opens the hub to commands.
    pub fn connected(&self, session: Arc<dyn Session>) {
        let reported = self.reported.lock();
        if !reported.retired {
            if !self.is_a_check() {
                tracing::info!("{} is connected", self.hub);
            }
            self.phase.send_replace(Phase::Connected(session));
        }
    }

    /// Closes the hub to commands. Its devices stay, unavailable, so that what changed meanwhile
    /// is not taken for news when it returns. A problem that repeats is logged once.
    pub fn away(&self, problem: Problem) {
        let before = self.phase.send_replace(Phase::Away(problem.clone()));
        let reported = self.reported.lock();
        if reported.retired {
            return;
        }
        let house = self.live.snapshot();
        for device in house.all_devices().iter().filter(|d| d.hub == self.hub && d.available) {
            self.live.update(&device.id, |_, available| *available = false);
        }
        if !self.is_a_check() && !matches!(before, Phase::Away(known) if known == problem) {
            tracing::warn!("{} is away: {problem}", self.hub);
        }
    }

    /// Settings that are only being tried have no names to save, and no place in the log.
    fn is_a_check(&self) -> bool {
        self.names.is_none()
    }

    fn set_state(&self, device: &DeviceId, state: State, available: bool) {
        self.live
            .update(device, |known, was_available| (*known, *was_available) = (state, available));
    }
}
