//! A house that exists only in memory.

mod file;

use std::sync::Arc;

use async_trait::async_trait;
pub use file::HouseFile;
use niles_core::{
    Activity, Command, Device, DeviceId, Hub, HubError, HubId, LiveHouse, Playback, State,
};

/// Plays a house file: commands change the states in the live house, and nothing else.
pub struct Simulated {
    live: Arc<LiveHouse>,
    initial: Vec<(DeviceId, State)>,
}

impl Simulated {
    /// Puts the file's rooms and devices into `live`.
    pub fn new(file: &HouseFile, live: Arc<LiveHouse>) -> Self {
        live.replace(HubId::Simulated, file.rooms.clone(), file.devices.clone());
        let initial = file.devices.iter().map(|d| (d.id.clone(), d.state.clone())).collect();
        Self { live, initial }
    }

    /// Puts every device back as the file has it. Names are not indexed again.
    pub fn reset(&self) {
        let house = self.live.snapshot();
        for (id, initial) in &self.initial {
            if house.device(id).is_some_and(|now| now.state != *initial || !now.available) {
                self.live.update(id, |state, available| {
                    state.clone_from(initial);
                    *available = true;
                });
            }
        }
    }
}

#[async_trait]
impl Hub for Simulated {
    async fn apply(&self, device: &Device, command: &Command) -> Result<(), HubError> {
        let mut outcome = Err(HubError::Offline);
        self.live.update(&device.id, |state, available| {
            if *available {
                obey(state, command);
                outcome = Ok(());
            }
        });
        outcome
    }

    fn is_answering(&self, hub: HubId) -> bool {
        hub == HubId::Simulated
    }
}

fn obey(state: &mut State, command: &Command) {
    match command {
        Command::Power(false) => {
            state.on = Some(false);
            state.playing = state.playing.and(Some(false));
        }
        Command::Power(true) => switch_on(state),
        Command::Brightness(level) => {
            state.brightness = Some(*level);
            switch_on(state);
        }
        Command::White(kelvin) => {
            state.kelvin = Some(*kelvin);
            state.color = None;
            switch_on(state);
        }
        Command::Color(name) => {
            state.color = Some(name.clone());
            switch_on(state);
        }
        Command::Speed(speed) => {
            state.speed = Some(*speed);
            switch_on(state);
        }
        Command::Position(position) => state.position = Some(*position),
        // A simulated cover arrives at once, so it is never moving.
        Command::Halt => {}
        Command::Lock(locked) => state.locked = Some(*locked),
        Command::Target(degrees) => state.target = Some(*degrees),
        Command::Playback(Playback::Resume) => play(state),
        Command::Playback(Playback::Pause) => state.playing = Some(false),
        Command::Playback(Playback::Next) => {
            state.track = Some(state.track.unwrap_or(1).saturating_add(1));
        }
        Command::Playback(Playback::Previous) => {
            state.track = Some(state.track.unwrap_or(1).saturating_sub(1).max(1));
        }
        Command::Play(words) => {
            state.content = Some(words.clone());
            play(state);
        }
        Command::Volume(level) => state.volume = Some(*level),
        Command::VolumeStep(up) => state.volume = Some(step_volume(state.volume, *up)),
        Command::Mute(muted) => state.muted = Some(*muted),
        Command::Source(source) => {
            state.source = Some(source.clone());
            switch_on(state);
        }
        Command::Vacuum(Activity::Cleaning) | Command::Clean(_) => {
            state.activity = Some(Activity::Cleaning)
        }
        Command::Vacuum(_) if state.activity == Some(Activity::Docked) => {}
        // A house file's vacuum has no state for standing still: stopped, it goes home.
        Command::Vacuum(_) => state.activity = Some(Activity::Returning),
        Command::Activate => {
            state.activated = Some(state.activated.unwrap_or(0).saturating_add(1));
        }
        Command::AddItem(item) => state.items.get_or_insert_default().push(item.clone()),
        Command::RemoveItem(item) => {
            let items = state.items.get_or_insert_default();
            if let Some(position) = items.iter().position(|listed| listed == item) {
                items.remove(position);
            }
        }
    }
}

/// Nothing that is on stands at a level of zero.
fn switch_on(state: &mut State) {
    state.on = Some(true);
    for level in [&mut state.brightness, &mut state.speed] {
        if *level == Some(0) {
            *level = Some(100);
        }
    }
}

fn play(state: &mut State) {
    state.on = state.on.and(Some(true));
    state.playing = Some(true);
}

/// One press of a volume button.
pub(crate) fn step_volume(volume: Option<u8>, up: bool) -> u8 {
    volume.unwrap_or(50).saturating_add_signed(if up { 10 } else { -10 }).min(100)
}
