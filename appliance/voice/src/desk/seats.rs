//! All the rooms together: which one answers, and what each is told unasked.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use niles_actions::Alarm;
use niles_conversation::ringing_words;
use niles_core::settings::WakeChoice;
use niles_core::{House, Timer, TimerStatus};
use niles_listening::{Arbiter, Countdown, Manner, Notice, Ruling};
use parking_lot::Mutex;
use tokio::sync::{Notify, watch};

use super::ringing::{Place, Spread, is_first};
use super::{Kind, Seat};
use crate::{Core, VoiceError};

/// How often the time is looked at, for the start and end of quiet hours.
const LOOK_EVERY: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(crate) struct Seats {
    /// Every room but the browsers, by number.
    all: Mutex<BTreeMap<u64, Arc<Seat>>>,
    numbers: AtomicU64,
    arbiter: Mutex<Arbiter>,
    arbiter_changed: watch::Sender<()>,
    changed: Arc<Notify>,
    /// Held by the room that is stopping what rings.
    pub(super) silencing: tokio::sync::Mutex<()>,
}

/// What one room was last told.
#[derive(Default)]
struct Told {
    manner: Option<Manner>,
    wake: Option<WakeChoice>,
    ringing: Option<(String, Option<Instant>)>,
    timers: Option<Vec<Countdown>>,
}

impl Seats {
    /// Queues `text` in `room`, or with `None` everywhere. It fails only if no speaker took it.
    pub async fn announce(&self, room: Option<&str>, text: &str) -> Result<(), VoiceError> {
        let mut seats = self.list();
        if let Some(room) = room {
            seats.retain(|seat| {
                let house = seat.core.conversation.executor().house();
                seat.origin().room.is_some_and(|own| is_room(&house, &own, room))
            });
        }
        let results = join_all(seats.iter().map(|seat| seat.announce(text))).await;
        let nowhere = || Err(VoiceError::Unavailable("No speaker is in that room.".to_owned()));
        results
            .into_iter()
            .reduce(|first, next| first.or_else(|e| next.or(Err(e))))
            .unwrap_or_else(nowhere)
    }

    /// Keeps each room told of the settings, its timers and what rings, for as long as `core` lives.
    pub async fn keep_told(core: Weak<Core>) {
        let Some((changed, mut timers, mut alarms, mut voice)) = core.upgrade().map(|core| {
            let (executor, changed) = (core.conversation.executor(), core.seats.changed.clone());
            executor.household().observe(move |_| changed.notify_one());
            let voice = core.speech.part.changes();
            (core.seats.changed.clone(), executor.timer_changes(), executor.alarms(), voice)
        }) else {
            return;
        };
        let (mut told, mut spread) = (BTreeMap::new(), Spread::default());
        while let Some(core) = core.upgrade() {
            let (now, ringing) = (Instant::now(), alarms.borrow_and_update().clone());
            core.seats.tell_all(&core, &ringing, &mut spread, &mut told);
            drop(core);
            let until = spread.due(now).unwrap_or(now + LOOK_EVERY).min(now + LOOK_EVERY);
            tokio::select! {
                () = changed.notified() => {}
                Ok(()) = timers.changed() => {}
                Ok(()) = alarms.changed() => {}
                Ok(()) = voice.changed() => {}
                () = tokio::time::sleep_until(until.into()) => {}
            }
        }
    }

    pub(super) fn next_number(&self) -> u64 {
        self.numbers.fetch_add(1, Ordering::Relaxed)
    }

    pub(super) fn join(&self, seat: &Arc<Seat>) {
        if !matches!(seat.kind, Kind::Visitor(_)) {
            self.all.lock().insert(seat.number, seat.clone());
            self.changed();
        }
    }

    pub(super) fn leave(&self, number: u64) {
        self.all.lock().remove(&number);
        self.arbitrate(|arbiter| arbiter.left(number));
        self.changed();
    }

    /// Has every room told whatever is now different for it.
    pub(super) fn changed(&self) {
        self.changed.notify_one();
    }

    pub(super) fn tell(&self, number: u64, notice: Notice) {
        let seat = self.all.lock().get(&number).cloned();
        if let Some(seat) = seat {
            (seat.notify)(notice);
        }
    }

    /// Whether two rooms could hear one person.
    pub(super) fn has_rivals(&self) -> bool {
        self.all.lock().len() > 1
    }

    /// Whether the wake word that `seat` may have heard at `at` came from another room's speaker.
    pub(super) fn is_name_said_beside(&self, seat: &Seat, at: Instant) -> bool {
        self.list().iter().any(|other| other.number != seat.number && other.has_said_name(at))
    }

    pub(super) fn arbitrate<T>(&self, tell: impl FnOnce(&mut Arbiter) -> T) -> T {
        let result = tell(&mut self.arbiter.lock());
        self.arbiter_changed.send_replace(());
        result
    }

    /// Whether room `number` is the one to answer the request that it heard.
    pub(super) async fn is_to_answer(&self, number: u64) -> bool {
        let mut changes = self.arbiter_changed.subscribe();
        loop {
            let ruling = self.arbiter.lock().rule(number, Instant::now());
            let Ruling::Wait(until) = ruling else {
                self.arbiter_changed.send_replace(());
                return ruling == Ruling::Answer;
            };
            let _ = tokio::time::timeout_at(until.into(), changes.changed()).await;
        }
    }

    fn list(&self) -> Vec<Arc<Seat>> {
        self.all.lock().values().cloned().collect()
    }

    fn tell_all(
        &self,
        core: &Core,
        alarms: &[Alarm],
        spread: &mut Spread,
        told: &mut BTreeMap<u64, Told>,
    ) {
        let (seats, settings, now) = (self.list(), core.settings(), Instant::now());
        let (mut ringing, running): (Vec<_>, Vec<_>) = (core.conversation.executor().timers())
            .into_iter()
            .partition(|timer| timer.status == TimerStatus::Ringing);
        // A timer that ends during start-up is still rung with its name.
        ringing.retain(|_| !core.speech.part.is_starting());
        spread.follow(&ringing, now);
        let working = seats.iter().filter(|seat| seat.condition().speaker.is_none());
        let places: Vec<_> = working.map(|seat| place(seat)).collect();
        told.retain(|number, _| seats.iter().any(|seat| seat.number == *number));
        for seat in &seats {
            let (told, place) = (told.entry(seat.number).or_default(), place(seat));
            let is_here = |room: &Option<String>| is_first(&place, room.as_deref(), &places);
            let manner = core.manner().at_volume(settings.volume(&seat.origin().channel));
            let here = ringing.iter().filter(|timer| spread.rings(timer, &place, &places, now));
            let words = here.map(ringing_words).collect::<Vec<_>>().join(" ");
            let alarm = alarms.iter().find(|alarm| is_here(&alarm.room)).map(|alarm| alarm.since);
            let timers = running.iter().filter(|timer| is_here(&timer.room)).map(countdown);
            let notices = [
                news(&mut told.manner, manner).map(Notice::Manner),
                news(&mut told.wake, settings.wake_choice()).map(Notice::Wake),
                news(&mut told.ringing, (words, alarm)).map(|(timers, since)| Notice::Ringing {
                    timers,
                    alarm: since.map(|since| now - since),
                }),
                news(&mut told.timers, timers.collect()).map(Notice::Timers),
            ];
            notices.into_iter().flatten().for_each(&seat.notify);
        }
    }
}

/// Whether `asked` means a seat's `own` room, which the house may not have.
fn is_room(house: &House, own: &str, asked: &str) -> bool {
    house.room_name(asked).to_lowercase() == own.to_lowercase()
}

fn place(seat: &Seat) -> Place {
    Place { room: seat.origin().room, is_own: matches!(seat.kind, Kind::Own) }
}

fn countdown(timer: &Timer) -> Countdown {
    Countdown {
        id: timer.id,
        name: timer.name.clone(),
        words: ringing_words(timer),
        length: Duration::from_secs(timer.length),
        left: Duration::from_secs(timer.seconds),
        is_paused: timer.status == TimerStatus::Paused,
    }
}

/// `now`, unless that is what is `known`.
fn news<T: Clone + PartialEq>(known: &mut Option<T>, now: T) -> Option<T> {
    (known.replace(now.clone()).as_ref() != Some(&now)).then_some(now)
}

#[cfg(test)]
mod tests {
    use niles_core::Room;

    use super::*;

    #[test]
    fn an_announcement_finds_its_room_by_any_of_its_names() {
        let room =
            Room { name: "Zoë's Room".into(), aliases: vec!["Den".into()], ..Room::default() };
        let house = House::new(vec![room], Vec::new());
        for (own, asked, expected) in [
            ("Zoë's Room", "zoes room", true),
            ("Zoë's Room", "den", true),
            ("Shed", "shed", true),
            ("Shed", "Den", false),
        ] {
            assert_eq!(is_room(&house, own, asked), expected, "{asked}");
        }
    }
}
