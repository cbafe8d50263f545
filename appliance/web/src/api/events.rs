//! The stream that keeps the page current.
//!
//! It is server-sent events, not a WebSocket, which iPhones refuse under a certificate that was
//! only accepted at the warning. The house is compared a few times a second, so however chatty it
//! is, the hubs do no work for an open page.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{Stream, StreamExt, stream};
use niles_conversation::{Draft, Turn};
use niles_core::{House, HubId, Timer};
use niles_hubs::Status;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::broadcast;
use tokio::time::{Interval, MissedTickBehavior};

use super::Shared;
use super::chat::TurnView;
use super::house::{DeviceView, HouseView};
use crate::App;
use crate::access::Caller;
use crate::connections::Peer;

const LOOK_EVERY: Duration = Duration::from_millis(200);

pub(super) async fn stream(
    State(app): Shared,
    Extension(peer): Extension<Peer>,
    headers: HeaderMap,
) -> Sse<impl Stream<Item = Result<Event, !>>> {
    let turns = app.services.conversation.subscribe();
    let drafts = app.services.conversation.drafts();
    let recent: Vec<_> =
        app.services.conversation.recent().into_iter().map(TurnView::from).collect();
    let mut ticks = tokio::time::interval(LOOK_EVERY);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let watcher = Watcher { app, peer, headers, turns, drafts, ticks, sent: Sent::default() };
    let batches =
        stream::unfold(watcher, async |mut watcher| Some((watcher.next().await?, watcher)));
    let events = stream::iter([event("turns", &recent)]).chain(batches.flat_map(stream::iter));
    Sse::new(events.map(Ok)).keep_alive(KeepAlive::default())
}

struct Watcher {
    app: Arc<App>,
    peer: Peer,
    headers: HeaderMap,
    turns: broadcast::Receiver<Turn>,
    drafts: broadcast::Receiver<Draft>,
    ticks: Interval,
    sent: Sent,
}

/// What the page was last told.
#[derive(Default)]
struct Sent {
    name: Option<String>,
    away: Option<Vec<HubId>>,
    timers: Option<Vec<Timer>>,
    alarm: Option<Option<Value>>,
    house: Option<Arc<House>>,
}

impl Watcher {
    /// The next events, or `None` once the session has ended or the page has fallen behind.
    async fn next(&mut self) -> Option<Vec<Event>> {
        let news = tokio::select! {
            _ = self.ticks.tick() => None,
            turn = self.turns.recv() => Some(event("turn", &TurnView::from(turn.ok()?))),
            // A draft that was missed is part of the next.
            draft = self.drafts.recv() => draft.ok().map(|draft| event("draft", &draft)),
        };
        Caller::identify(&self.app, self.peer, &self.headers).ok()??;
        let services = &self.app.services;
        let executor = services.conversation.executor();
        let away = services.hubs.health().into_iter().filter(|hub| hub.status == Status::Away);
        let alarm = executor.alarm(None).map(|alarm| json!({ "room": alarm.room }));
        let events = [
            if_new("name", &mut self.sent.name, services.household.settings().home.name.clone()),
            if_new("away", &mut self.sent.away, away.map(|hub| hub.hub).collect()),
            if_new("timers", &mut self.sent.timers, executor.timers()),
            if_new("alarm", &mut self.sent.alarm, alarm),
            house_news(&mut self.sent.house, executor.house()),
            news,
        ];
        Some(events.into_iter().flatten().collect())
    }
}

fn if_new<T: PartialEq + Serialize>(name: &str, sent: &mut Option<T>, now: T) -> Option<Event> {
    (sent.as_ref() != Some(&now)).then(|| event(name, sent.insert(now)))
}

/// The whole house if its names have changed, and otherwise the devices whose state has.
fn house_news(sent: &mut Option<Arc<House>>, house: Arc<House>) -> Option<Event> {
    let devices = house.all_devices().iter();
    let Some(before) = sent.replace(house.clone()).filter(|sent| sent.has_layout_of(&house)) else {
        return Some(event("house", &HouseView::new(&house, devices.map(AsRef::as_ref))));
    };
    let pairs = devices.zip(before.all_devices());
    let changed = pairs.filter(|(now, before)| !Arc::ptr_eq(now, before) && now != before);
    let changed: Vec<_> = changed.map(|(now, _)| DeviceView::from(&**now)).collect();
    (!changed.is_empty()).then(|| event("devices", &changed))
}

fn event(name: &str, data: &impl Serialize) -> Event {
    Event::default().event(name).data(serde_json::to_string(data).expect("views are valid JSON"))
}
