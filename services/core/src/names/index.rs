//! The names of a house, ready to be looked up.

use std::collections::{BTreeMap, HashMap};

use super::likeness::{key, sound, stems};
use super::nouns::{LIKE_PLACES, LIKE_WORDS, Noun, OUTDOORS, is_optional};
use super::numerals::is_digits;
use crate::{Device, Kind, Room};

/// The names of a house, ready to be looked up.
///
/// Rooms and devices are known by their positions in the slices given to [`Index::new`].
#[derive(Debug, Clone, Default)]
pub struct Index {
    /// Every name and alias of a visible device.
    pub(super) names: Vec<Name>,
    /// Positions in `names`, by key.
    by_key: HashMap<String, Vec<usize>>,
    /// Positions in `names`, by each stem that can pick them.
    by_stem: HashMap<String, Vec<usize>>,
    by_kind: BTreeMap<Kind, Vec<usize>>,
    /// The room of each device.
    pub(super) room_of: Vec<Option<usize>>,
    /// For each device, whether one in another room has its name.
    pub(super) is_shared: Vec<bool>,
    places: HashMap<String, Place>,
    /// Every stem of every name, with its sound.
    pub(super) vocabulary: BTreeMap<String, String>,
    /// Each word that a number follows in some name, with that number, as a key.
    numbered: Vec<String>,
}

/// One name of a device.
#[derive(Debug, Clone)]
pub(super) struct Name {
    pub device: usize,
    pub stems: Vec<String>,
    pub is_plural: bool,
}

/// What a name for a place stands for.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub rooms: Vec<usize>,
    /// The floor, if this is the name of one. Otherwise it is the name of any one of the rooms.
    pub floor: Option<String>,
    pub fit: Fit,
}

/// How much of a place's name some words are, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Whole,
    /// Another word for it, or its head: "terrace" for Roof Terrace.
    Near,
    /// Words that mean it only next to a device: "guest" for Guest Room.
    Part,
}

impl Index {
    /// Indexes the names of `rooms` and of the `devices` that are not hidden.
    pub fn new(rooms: &[Room], devices: &[Device]) -> Self {
        let mut index = Self::default();
        for (at, room) in rooms.iter().enumerate() {
            index.add_room(at, room);
        }
        index.add_stairs(rooms);
        index.add_devices(rooms, devices);
        index
    }

    /// Indexes more `devices` in the same `rooms`. Their positions follow those that it has.
    pub(crate) fn add_devices(&mut self, rooms: &[Room], devices: &[Device]) {
        let positions: HashMap<&str, usize> =
            rooms.iter().enumerate().map(|(at, room)| (room.name.as_str(), at)).collect();
        for (at, device) in (self.room_of.len()..).zip(devices) {
            self.room_of.push(device.room.as_deref().and_then(|r| positions.get(r).copied()));
            if !device.hidden {
                self.add_device(at, device);
            }
        }
        self.is_shared.resize(self.room_of.len(), false);
        for names in self.by_key.values() {
            let sharers = || names.iter().map(|&at| self.names[at].device);
            if sharers().any(|at| self.room_of[at] != self.room_of[self.names[names[0]].device]) {
                sharers().for_each(|at| self.is_shared[at] = true);
            }
        }
        self.numbered.sort();
        self.numbered.dedup();
    }

    /// The names whose stems run together as `key`.
    pub(super) fn named(&self, key: &str) -> impl Iterator<Item = &Name> + use<'_> {
        self.by_key.get(key).into_iter().flatten().map(|&at| &self.names[at])
    }

    /// The positions of the names that hold `stem` or a word like it, or whose class does.
    pub(super) fn holding(&self, stem: &str) -> &[usize] {
        self.by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    /// The visible devices of `kind`.
    pub(super) fn of_kind(&self, kind: Kind) -> &[usize] {
        self.by_kind.get(&kind).map_or(&[], Vec::as_slice)
    }

    pub(super) fn place(&self, key: &str) -> Option<&Place> {
        self.places.get(key)
    }

    /// Whether some name has `number` straight after `stem`.
    pub(super) fn is_numbered(&self, stem: &str, number: &str) -> bool {
        self.numbered.binary_search(&key(&[stem, number])).is_ok()
    }

    fn add_device(&mut self, at: usize, device: &Device) {
        self.by_kind.entry(device.kind).or_default().push(at);
        let class = stems(device.class.as_deref().unwrap_or_default());
        for name in std::iter::once(&device.name).chain(&device.aliases) {
            let stems = stems(name);
            if stems.is_empty() {
                continue;
            }
            let position = self.names.len();
            self.learn(&stems);
            self.by_key.entry(key(&stems)).or_default().push(position);
            let pairs: Vec<String> = stems.windows(2).map(key).collect();
            for stem in stems.iter().chain(&class).chain(&pairs) {
                let like = LIKE_WORDS.iter().filter(|group| group.contains(&stem.as_str()));
                for word in like.copied().flatten().copied().chain([stem.as_str()]) {
                    let names = self.by_stem.entry(word.to_owned()).or_default();
                    if names.last() != Some(&position) {
                        names.push(position);
                    }
                }
            }
            self.names.push(Name { device: at, stems, is_plural: name.ends_with(['s', 'S']) });
        }
    }

    fn add_room(&mut self, at: usize, room: &Room) {
        for name in std::iter::once(&room.name).chain(&room.aliases) {
            let stems = self.add_name(name, at, None);
            let is_vague = |stem: &String| {
                is_optional(stem) || is_digits(stem) || stem == "and" || Noun::of(stem).is_some()
            };
            for start in 0..stems.len() {
                for end in start + 1..=stems.len() {
                    let part = &stems[start..end];
                    let is_head = stems[end..].iter().all(|stem| is_digits(stem));
                    if !part.iter().all(is_vague) {
                        self.add_place(part, at, None, if is_head { Fit::Near } else { Fit::Part });
                    }
                }
            }
            if stems.last().is_some_and(|stem| OUTDOORS.contains(&stem.as_str())) {
                for word in ["outside", "outdoor", "exterior"] {
                    self.add_place(&[word], at, Some("Outside"), Fit::Near);
                }
            }
        }
        let Some(floor) = room.floor.as_deref() else { return };
        for name in room.floor_aliases.iter().map(String::as_str).chain([floor]) {
            let name = key(&self.add_name(name, at, Some(floor)));
            for word in ["floor", "level"] {
                self.add_place(&[name.as_str(), word], at, Some(floor), Fit::Near);
            }
        }
    }

    /// Numbered floors are also upstairs or downstairs. The first is up if there is a ground floor.
    fn add_stairs(&mut self, rooms: &[Room]) {
        let has_ground = self.place("groundfloor").is_some();
        for (at, room) in rooms.iter().enumerate() {
            let Some(floor) = room.floor.as_deref() else { continue };
            let word = match key(&stems(floor)).as_str() {
                "#1floor" if !has_ground => "downstair",
                "#1floor" | "#2floor" => "upstair",
                _ => continue,
            };
            let label = if word == "upstair" { "Upstairs" } else { "Downstairs" };
            self.add_place(&[word], at, Some(label), Fit::Near);
        }
    }

    /// Adds one name of a room or its floor, with the other ways to say it, and gives its stems.
    fn add_name(&mut self, name: &str, room: usize, floor: Option<&str>) -> Vec<String> {
        let own = stems(name);
        self.learn(&own);
        self.add_place(&own, room, floor, Fit::Whole);
        // "The second bedroom" is Bedroom 2, and "floor 1" the First Floor.
        if let [a, b] = &own[..]
            && is_digits(a) != is_digits(b)
        {
            self.add_place(&[b, a], room, floor, Fit::Near);
        }
        let name = super::normalise(name);
        let groups = LIKE_PLACES.iter().filter(|group| group.contains(&name.as_str()));
        for other in groups.copied().flatten() {
            self.add_place(&stems(other), room, floor, Fit::Near);
        }
        own
    }

    fn add_place(&mut self, stems: &[impl AsRef<str>], room: usize, floor: Option<&str>, fit: Fit) {
        let fresh = Place { rooms: Vec::new(), floor: floor.map(str::to_owned), fit };
        let place = self.places.entry(key(stems)).or_insert_with(|| fresh.clone());
        if fit < place.fit {
            *place = fresh;
        }
        if fit == place.fit && place.rooms.last() != Some(&room) {
            place.rooms.push(room);
        }
    }

    fn learn(&mut self, stems: &[String]) {
        for stem in stems.iter().filter(|stem| !is_digits(stem)) {
            if !self.vocabulary.contains_key(stem) {
                self.vocabulary.insert(stem.clone(), sound(stem));
            }
        }
        self.numbered.extend(stems.windows(2).filter(|pair| is_digits(&pair[1])).map(key));
    }
}
