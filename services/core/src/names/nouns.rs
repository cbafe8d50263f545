//! The English words for sorts of device and for places, whatever a house calls its own.

use crate::{Device, Kind};

/// A word for a sort of device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Noun {
    pub family: Family,
    pub breadth: Breadth,
}

/// How much of its family a noun means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Breadth {
    /// All of it in a room, even in the singular: "light", "heating".
    All,
    /// Those of that name or class if there are any, else all: "curtain", "radiator".
    Preferred,
    /// The same, but the singular means one device: "lamp", "door".
    One,
}

/// The devices that a noun can stand for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// Every device of a kind.
    Of(Kind),
    /// Covers that let nobody in.
    Blinds,
    Doors,
    /// Covers and sensors of one class.
    Class(&'static str),
    /// Valves, but for gas.
    Water,
    /// Whatever is playing.
    Sound,
    Speakers,
    Tvs,
    /// Lights, fans and players.
    Everything,
}

impl Noun {
    /// The noun whose stems run together as `key`.
    pub fn of(key: &str) -> Option<Self> {
        use Breadth::{All, One, Preferred};
        use Family::{Blinds, Class, Doors, Everything, Of, Sound, Speakers, Tvs};
        let (family, breadth) = match key {
            "light" | "lighting" | "illumination" | "lightbulb" => (Of(Kind::Light), All),
            "bulb" | "led" => (Of(Kind::Light), Preferred),
            "lamp" => (Of(Kind::Light), One),
            "switch" | "plug" | "socket" | "outlet" | "plugsocket" | "powersocket" | "relay" => {
                (Of(Kind::Switch), One)
            }
            "fan" => (Of(Kind::Fan), All),
            "cover" | "windowcovering" | "windowcover" => (Blinds, All),
            "blind" | "curtain" | "shade" | "shutter" | "drape" => (Blinds, Preferred),
            "awning" => (Class("awning"), All),
            "door" => (Doors, One),
            "garagedoor" => (Class("garage"), One),
            "gate" => (Class("gate"), One),
            "window" => (Class("window"), One),
            "valve" => (Of(Kind::Valve), One),
            "water" | "watersupply" | "tap" | "faucet" => (Family::Water, One),
            "lock" | "doorlock" | "deadbolt" => (Of(Kind::Lock), One),
            "heating" | "heat" | "centralheating" | "heatingsystem" | "climatecontrol" => {
                (Of(Kind::Climate), All)
            }
            "thermostat" | "radiator" | "heater" | "furnace" => (Of(Kind::Climate), Preferred),
            "music" | "sound" | "audio" | "playback" | "media" | "player" | "mediaplayer"
            | "musicplayer" | "radio" => (Sound, All),
            "speaker" | "stereo" | "soundsystem" | "hifi" => (Speakers, All),
            "tv" | "television" | "telly" => (Tvs, One),
            "vacuum" | "vacuumcleaner" | "hoover" | "roomba" | "robot" | "robotvacuum"
            | "robotvacuumcleaner" | "robovac" | "cleaner" | "robotcleaner" | "vac" => {
                (Of(Kind::Vacuum), One)
            }
            "sensor" | "detector" => (Of(Kind::Sensor), One),
            "scene" | "mode" | "routine" | "preset" => (Of(Kind::Scene), One),
            "script" | "button" => (Of(Kind::Script), One),
            "list" => (Of(Kind::List), One),
            "everything" | "anything" | "device" => (Everything, All),
            _ => return None,
        };
        Some(Self { family, breadth })
    }

    /// The noun for all of `kind` that goes without saying.
    pub fn for_kind(kind: Kind) -> Self {
        let (family, breadth) = match kind {
            Kind::Cover => (Family::Blinds, Breadth::All),
            Kind::Media => (Family::Sound, Breadth::All),
            Kind::Light | Kind::Fan | Kind::Climate => (Family::Of(kind), Breadth::All),
            _ => (Family::Of(kind), Breadth::One),
        };
        Self { family, breadth }
    }
}

impl Family {
    /// The kinds that its members can be.
    pub fn kinds(&self) -> &[Kind] {
        match self {
            Self::Of(Kind::Scene) => &[Kind::Scene, Kind::Script],
            Self::Of(kind) => std::slice::from_ref(kind),
            Self::Blinds => &[Kind::Cover],
            Self::Water => &[Kind::Valve],
            Self::Doors => &[Kind::Cover, Kind::Lock, Kind::Sensor],
            Self::Class(_) => &[Kind::Cover, Kind::Sensor],
            Self::Sound | Self::Speakers | Self::Tvs => &[Kind::Media],
            Self::Everything => &[Kind::Light, Kind::Fan, Kind::Media],
        }
    }

    pub fn includes(self, device: &Device) -> bool {
        let is_class = |classes: &[&str]| classes.iter().any(|class| device.is_class(class));
        self.kinds().contains(&device.kind)
            && match self {
                Self::Blinds => !device.is_entrance(),
                Self::Doors => {
                    device.kind == Kind::Lock || is_class(&["door", "garage", "garage_door"])
                }
                Self::Class("garage") => is_class(&["garage", "garage_door"]),
                Self::Class(class) => device.is_class(class),
                Self::Water => {
                    !device.is_class("gas") && !device.name.to_lowercase().contains("gas")
                }
                Self::Speakers => !device.is_class("tv"),
                Self::Tvs => device.is_class("tv"),
                Self::Of(_) | Self::Sound | Self::Everything => true,
            }
    }

    /// How a reply names several of them.
    pub fn plural(self) -> &'static str {
        match self {
            Self::Of(Kind::Light) => "lights",
            Self::Of(Kind::Switch) => "switches",
            Self::Of(Kind::Fan) => "fans",
            Self::Of(Kind::Cover) | Self::Blinds => "blinds",
            Self::Of(Kind::Valve) => "valves",
            Self::Of(Kind::Lock) => "locks",
            Self::Of(Kind::Climate) => "heating",
            Self::Of(Kind::Media) | Self::Sound => "players",
            Self::Of(Kind::Vacuum) => "vacuums",
            Self::Of(Kind::Sensor) => "sensors",
            Self::Of(Kind::Scene) => "scenes",
            Self::Of(Kind::Script) => "scripts",
            Self::Of(Kind::List) => "lists",
            Self::Water => "water valves",
            Self::Doors => "doors",
            Self::Class("garage") => "garage doors",
            Self::Class("gate") => "gates",
            Self::Class("awning") => "awnings",
            Self::Class(_) => "windows",
            Self::Speakers => "speakers",
            Self::Tvs => "TVs",
            Self::Everything => "devices",
        }
    }
}

/// Whether a word only joins the others, in a name or in what is said.
pub(super) fn is_glue(word: &str) -> bool {
    is_preposition(word)
        || matches!(word, "the" | "a" | "an" | "my" | "our" | "your" | "this" | "that" | "these")
        || matches!(word, "those" | "their" | "some" | "number")
}

pub(super) fn is_preposition(word: &str) -> bool {
    matches!(word, "in" | "on" | "of" | "at" | "for" | "from" | "inside" | "within")
        || matches!(word, "throughout" | "across" | "around")
}

/// Whether a stem helps to pick a name that has it, but need not be in one.
pub(super) fn is_optional(stem: &str) -> bool {
    matches!(stem, "smart" | "over" | "above" | "under" | "by" | "near" | "beside" | "behind")
        || matches!(stem, "damn" | "bloody" | "current" | "unit" | "system" | "area" | "room")
        || matches!(
            stem,
            "opener" | "stupid" | "bluetooth" | "available" | "connected" | "electric"
        )
}

/// Whether a stem means every one.
pub(super) fn is_every(stem: &str) -> bool {
    matches!(stem, "all" | "every" | "each" | "both" | "any" | "whole" | "entire")
}

/// Stems for the light that lights a whole room.
pub(super) const MAIN: &[&str] = &["ceiling", "overhead", "main", "big"];
/// Stems for the sorts of light that do so.
pub(super) const OVERHEAD: &[&str] = &["pendant", "chandelier", "spotlight", "downlight"];

/// Stems that can stand for one another in a device's name.
pub(super) const LIKE_WORDS: &[&[&str]] = &[
    MAIN,
    &["tv", "television", "telly"],
    &["bedside", "nightstand"],
    &["fridge", "refrigerator"],
    &["back", "rear"],
    &["christma", "xma"],
    &["maker", "machine", "pot"],
    &["sofa", "couch"],
    &["outside", "outdoor", "exterior"],
    &["inside", "indoor"],
    &["shopping", "grocery"],
    &["extractor", "exhaust"],
    &["temperature", "temp"],
    &["sprinkler", "irrigation", "watering"],
    &["ac", "aircon", "airconditioner", "airconditioning"],
    &["motion", "movement"],
    &["power", "electricity"],
    &["use", "usage", "consumption"],
];

/// Names that can stand for one another as a room or floor, where a house has only one of them.
pub(super) const LIKE_PLACES: &[&[&str]] = &[
    &["living room", "lounge", "sitting room", "front room", "family room"],
    &["hall", "hallway", "corridor"],
    &["entry", "entryway", "entrance", "foyer"],
    &["office", "study"],
    &["bathroom", "washroom", "restroom"],
    &["garden", "yard", "backyard", "back garden"],
    &["basement", "cellar"],
    &["loft", "attic"],
    &["master bedroom", "main bedroom", "primary bedroom"],
    &["guest room", "guest bedroom", "spare room", "spare bedroom"],
    &["upstairs", "top floor", "upper floor", "upper level"],
    &["downstairs", "ground floor", "ground", "lower floor", "bottom floor", "main floor"],
];

/// Stems that put a room out of doors.
pub(super) const OUTDOORS: &[&str] =
    &["garden", "yard", "backyard", "porch", "patio", "terrace", "balcony", "deck", "driveway"];
