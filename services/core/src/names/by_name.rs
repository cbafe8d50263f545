//! Devices by their own names, whole or in part.

use super::Resolution;
use super::index::Name;
use super::likeness::key;
use super::nouns::{LIKE_WORDS, MAIN, Noun, OVERHEAD, is_optional};
use super::numerals::is_digits;
use super::phrase::Term;
use super::scope::{Area, Pool, Search, subset};
use crate::Kind;

impl Search<'_> {
    /// The device with just this name. "Hall lights" is the room's, though one is the Hall Light.
    pub fn by_whole_name(&self, terms: &[Term], has_place: bool) -> Option<Resolution> {
        let is_plural = terms.last()?.is_plural;
        let names = self.context.house.index().named(&key(terms));
        let names = names.filter(|name| name.is_plural || !(is_plural && has_place));
        let devices = self.of_first_kind(names.map(|name| name.device).collect());
        let pool = Pool { devices, plural: plural_of(terms), is_many: is_plural };
        (!pool.devices.is_empty()).then(|| self.choose(pool, &Area::Unsaid))
    }

    /// Those of `devices` whose kind is the most wanted among them.
    fn of_first_kind(&self, mut devices: Vec<usize>) -> Vec<usize> {
        devices.dedup();
        let of = |kind: &Kind| subset(&devices, |at| self.device(at).kind == *kind);
        self.kinds.iter().map(of).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The devices in `area` whose names fit `terms`: wholly if any do, else in part.
    pub fn by_name(&self, terms: &[&Term], is_plural: bool, area: &Area) -> Resolution {
        let index = self.context.house.index();
        let whole = self.of_first_kind(index.named(&key(terms)).map(|name| name.device).collect());
        let whole = if is_plural { Vec::new() } else { whole };
        if whole.is_empty()
            && let Some(found) = self.main_light(terms, is_plural, area)
        {
            return found;
        }
        let partly = [true, false].into_iter().map(|strictly| self.by_words(terms, area, strictly));
        for devices in [whole].into_iter().chain(partly).filter(|devices| !devices.is_empty()) {
            let pool = Pool { devices, plural: plural_of(terms), is_many: is_plural };
            let found = self.choose(pool, area);
            if found.exists() {
                return found;
            }
        }
        Resolution::Unknown
    }

    /// "The big light" is that of the room, even if only another room has one by such a name.
    /// `None` leaves it to the names.
    fn main_light(&self, terms: &[&Term], is_plural: bool, area: &Area) -> Option<Resolution> {
        let [sort, noun] = terms else { return None };
        if !MAIN.contains(&&*sort.stem)
            || noun.stem != "light"
            || !self.kinds.contains(&Kind::Light)
        {
            return None;
        }
        let room = match area {
            Area::Unsaid => self.heard_in()?,
            Area::Rooms(rooms, _) if rooms.len() == 1 => rooms[0],
            _ => return None,
        };
        let room = Area::Rooms(vec![room], self.room_name(room));
        let index = self.context.house.index();
        let lights = subset(index.of_kind(Kind::Light), |at| self.is_in(at, &room));
        if lights.is_empty() {
            return None;
        }
        let mut devices = self.by_words(terms, &room, false);
        if devices.is_empty() {
            devices = subset(&lights, |at| OVERHEAD.iter().any(|stem| self.holds(at, stem)));
        }
        Some(self.choose(Pool { devices, plural: plural_of(terms), is_many: is_plural }, &room))
    }

    /// The devices in `area` that account for all `terms`: `strictly` by their names alone, or else
    /// also by their sort and by words of the same meaning.
    pub fn by_words(&self, terms: &[&Term], area: &Area, strictly: bool) -> Vec<usize> {
        let index = self.context.house.index();
        let is_own = |term: &&&Term| !is_optional(&term.stem) && Noun::of(&term.stem).is_none();
        let postings = |term: &&Term| index.holding(&term.stem);
        let rarest = terms.iter().filter(is_own).map(postings).min_by_key(|names| names.len());
        let rarest = rarest.or_else(|| terms.iter().map(postings).find(|names| !names.is_empty()));
        let fits = |&&at: &&usize| {
            let name = &index.names[at];
            let device = self.device(name.device);
            if !self.kinds.contains(&device.kind) || !self.is_in(name.device, area) {
                return false;
            }
            let is_sort = |stem: &str| Noun::of(stem).is_some_and(|n| n.family.includes(device));
            let accounts_for = |term: &&Term| match strictly {
                true => name.stems.contains(&term.stem),
                false => {
                    is_optional(&term.stem)
                        || is_sort(&term.stem)
                        || index.holding(&term.stem).binary_search(&at).is_ok()
                        || (device.kind == Kind::Switch && is_same_sort(name, &term.stem))
                }
            };
            terms.iter().all(accounts_for)
                && (terms.iter().any(|term| is_sort(&term.stem)) || self.is_enough(terms, at))
        };
        let fitting = rarest.unwrap_or_default().iter().filter(fits);
        let mut devices: Vec<usize> = fitting.map(|&at| index.names[at].device).collect();
        devices.dedup();
        devices
    }

    /// Whether `terms` are enough of a name to mean it: "blanket" or "extractor" is, for Electric
    /// Blanket and Extractor Fan, but "power" is not for Power Strip, nor "night" for Movie Night.
    fn is_enough(&self, terms: &[&Term], at: usize) -> bool {
        let index = self.context.house.index();
        let name = &index.names[at];
        let device = self.device(name.device);
        let is_said = |stem: &String| {
            terms.iter().any(|term| {
                let is_like =
                    |group: &&[&str]| group.contains(&&*term.stem) && group.contains(&&**stem);
                term.stem.contains(stem.as_str()) || LIKE_WORDS.iter().any(is_like)
            })
        };
        let goes_unsaid = |stem: &String| {
            is_digits(stem)
                || is_optional(stem)
                || Noun::of(stem).is_some_and(|noun| noun.family.includes(device))
        };
        let head = name.stems.iter().rfind(|stem| !goes_unsaid(stem));
        !terms.iter().all(|term| is_digits(&term.stem) || term.stem.len() < 3)
            && match device.kind {
                Kind::Scene | Kind::Script => {
                    name.stems.iter().all(|s| is_said(s) || goes_unsaid(s))
                }
                Kind::Media | Kind::Vacuum | Kind::Sensor | Kind::List => true,
                _ => head.is_none_or(is_said),
            }
    }
}

/// Whether `name` ends in a noun of the same family as `stem`, as "Tree Lights" does for "lamp".
fn is_same_sort(name: &Name, stem: &str) -> bool {
    let family = |stem: &str| Noun::of(stem).map(|noun| noun.family);
    family(stem).is_some() && name.stems.last().and_then(|last| family(last)) == family(stem)
}

fn plural_of(terms: &[impl AsRef<str>]) -> String {
    let stems: Vec<&str> = terms.iter().map(AsRef::as_ref).collect();
    let words = stems.join(" ");
    if words.ends_with("ch") { words + "es" } else { words + "s" }
}
