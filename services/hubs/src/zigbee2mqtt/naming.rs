//! Names that can be said, and rooms to propose, from Zigbee2MQTT's friendly names.

use std::collections::BTreeSet;

use niles_core::english::capitalised;

use crate::entrance::words;

const ROOMS: [&str; 58] = [
    "attic",
    "back garden",
    "back yard",
    "backyard",
    "balcony",
    "basement",
    "bathroom",
    "bedroom",
    "boiler room",
    "cellar",
    "closet",
    "conservatory",
    "corridor",
    "den",
    "dining room",
    "dressing room",
    "driveway",
    "en suite",
    "ensuite",
    "entrance",
    "entryway",
    "family room",
    "foyer",
    "front garden",
    "front room",
    "front yard",
    "games room",
    "garage",
    "garden",
    "guest room",
    "gym",
    "hall",
    "hallway",
    "kids room",
    "kitchen",
    "landing",
    "laundry room",
    "library",
    "living room",
    "loft",
    "lounge",
    "mudroom",
    "nursery",
    "office",
    "pantry",
    "patio",
    "playroom",
    "porch",
    "shed",
    "sitting room",
    "spare room",
    "staircase",
    "stairs",
    "study",
    "terrace",
    "toilet",
    "utility room",
    "workshop",
];
/// These alone stand for "… room".
const SHORT: [&str; 4] = ["dining", "laundry", "living", "utility"];
/// These make one bedroom or bathroom another.
const WHICH: [&str; 12] = [
    "master",
    "main",
    "guest",
    "spare",
    "kids",
    "small",
    "big",
    "front",
    "back",
    "second",
    "upstairs",
    "downstairs",
];
/// Folders that sort devices by what they are, or by floor, and so are not rooms.
const NOT_ROOMS: [&str; 22] = [
    "light",
    "lamp",
    "bulb",
    "plug",
    "socket",
    "switch",
    "switche",
    "sensor",
    "blind",
    "cover",
    "lock",
    "thermostat",
    "heating",
    "climate",
    "group",
    "remote",
    "device",
    "zigbee",
    "home",
    "upstair",
    "downstair",
    "floor",
];

/// "kitchen/ceiling_light" becomes "Kitchen Ceiling Light". Capitals that were typed are kept.
pub(super) fn spoken(friendly_name: &str) -> String {
    let is_plain = !friendly_name.contains(char::is_uppercase);
    let is_slug = is_plain && !friendly_name.contains(' ');
    let parts = friendly_name.split(|c| ['/', '_', ' '].contains(&c) || is_slug && c == '-');
    let word = |part: &str| if is_plain { capitalised(part) } else { part.to_owned() };
    parts.filter(|part| !part.is_empty()).map(word).collect::<Vec<_>>().join(" ")
}

/// Proposes rooms: a known room's name within a name, or the folder that the name is in.
pub(super) struct Rooms {
    /// The folders of this network that are not known rooms, as words.
    folders: BTreeSet<Vec<String>>,
}

impl Rooms {
    pub fn new<'a>(friendly_names: impl Iterator<Item = &'a str>) -> Self {
        let folder = |name: &str| Some(words(name.rsplit('/').nth(1)?));
        let is_room = |folder: &Vec<String>| {
            folder.last().is_some_and(|last| !NOT_ROOMS.contains(&last.trim_end_matches('s')))
        };
        Self { folders: friendly_names.filter_map(folder).filter(is_room).collect() }
    }

    /// The room that comes first in the name, and of those the longest.
    pub fn propose(&self, friendly_name: &str) -> Option<String> {
        let words = words(friendly_name);
        let room = (0..words.len()).find_map(|start| self.room_at(&words[start..]))?;
        let room: Vec<_> = room.split(' ').map(capitalised).collect();
        Some(room.join(" ").replace(" S ", "'s "))
    }

    fn room_at(&self, words: &[String]) -> Option<String> {
        let folder = self.folders.iter().filter(|folder| words.starts_with(folder));
        let folder = folder.max_by_key(|folder| folder.len());
        let folder = folder
            .map(|folder| known(folder).filter(|_| folder.len() == 1).unwrap_or(folder.join(" ")));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let named = match words[..] {
            [owner, "s", room @ ("room" | "bedroom" | "office" | "study"), ..] => {
                Some(format!("{owner} s {room}"))
            }
            [which, room @ ("bedroom" | "bathroom" | "toilet"), ..] if WHICH.contains(&which) => {
                Some(format!("{which} {room}"))
            }
            // "Bedroom 2 lamp" is in a second bedroom, but "Bedroom 2" may be a second bulb.
            ["bedroom", number, _, ..] if number.parse::<u8>().is_ok() => {
                Some(format!("bedroom {number}"))
            }
            _ => known(&words),
        };
        folder.into_iter().chain(named).max_by_key(String::len)
    }
}

/// The known room that `words` start with, written as one word or two.
fn known(words: &[impl AsRef<str>]) -> Option<String> {
    let first = words.first()?.as_ref();
    let both = words.get(1).map(|second| format!("{first}{}", second.as_ref()));
    let listed = |joined: &str| ROOMS.into_iter().find(|room| room.replace(' ', "") == joined);
    let room = both.and_then(|both| listed(&both)).or_else(|| listed(first)).map(str::to_owned);
    room.or_else(|| SHORT.contains(&first).then(|| format!("{first} room")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(name: &str, expected: Option<&str>) {
        let rooms = Rooms::new(["snug/reading lamp", "lights/porch", name].into_iter());
        assert_eq!(rooms.propose(name).as_deref(), expected, "{name}");
    }

    #[test]
    fn a_room_is_proposed_from_a_name() {
        check("livingroom_lamp", Some("Living Room"));
        check("Lamp, living", Some("Living Room"));
        check("master-bedroom-blind", Some("Master Bedroom"));
        check("bedroom 2 lamp", Some("Bedroom 2"));
        check("bedroom 2", Some("Bedroom"));
        check("Ada's room night light", Some("Ada's Room"));
    }

    #[test]
    fn a_folder_is_a_room_unless_it_is_a_sort_of_device_or_a_floor() {
        check("Snug radiator", Some("Snug"));
        check("upstairs/box room/lamp", Some("Box Room"));
        check("lights/porch", Some("Porch"));
        check("first floor/heater", None);
    }

    #[test]
    fn a_name_with_no_room_gets_none() {
        for name in ["Front door", "Hallmark lamp", "0x00124b0001020304", ""] {
            check(name, None);
        }
    }

    #[test]
    fn a_topic_becomes_a_name_that_can_be_said() {
        assert_eq!(spoken("kitchen/ceiling_light-2"), "Kitchen Ceiling Light 2");
        assert_eq!(spoken("Hi-fi and TV plug"), "Hi-fi and TV plug");
    }
}
