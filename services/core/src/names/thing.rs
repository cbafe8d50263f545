//! One thing, said with or without its place: "the lamp in the study", "upstairs lights".

use super::index::Fit;
use super::likeness::key;
use super::missing::{is_name_like, missing};
use super::nouns::{Breadth, Family, Noun, is_every, is_optional};
use super::phrase::{Leeway, Reach, Spot, Term, mend, spots, terms};
use super::scope::{Area, Search, subset};
use super::{Ambiguity, Reading, Resolution, listed};
use crate::Kind;

/// The most telling words in the name of one thing and its place.
const LONGEST_THING: usize = 10;

impl Search<'_> {
    /// The one thing that normalised `words` name.
    pub fn thing(&self, words: &[&str]) -> Resolution {
        let index = self.context.house.index();
        let said = terms(words, index);
        if said.len() > LONGEST_THING {
            return Resolution::Unknown;
        }
        let plain = self.read(&said);
        if plain.exists() {
            return plain;
        }
        let mended = |leeway| mend(&said, index, leeway).map(|terms| self.read(&terms));
        let close = mended(Leeway::Close);
        if let Some(close) = close.filter(|close| *close != Resolution::Unknown) {
            return close;
        }
        // A device of another kind is not missing.
        let is_other = index.named(&key(&said)).next().is_some();
        if plain != Resolution::Unknown || is_other || !is_name_like(words) {
            return plain;
        }
        // One short word resembles too many others.
        let is_telling = said.len() > 1 || said.iter().any(|term| term.stem.len() > 4);
        if is_telling && let Some(Resolution::Found(selection)) = mended(Leeway::Loose) {
            let question = format!("Do you mean {}?", selection.label);
            let readings = vec![Reading { names: Vec::new(), selection }];
            return Resolution::Ambiguous(Ambiguity { question, readings });
        }
        missing(words, &said, self.kinds)
    }

    fn read(&self, terms: &[Term]) -> Resolution {
        let index = self.context.house.index();
        let spots = spots(terms, index);
        let is_noun =
            Noun::of(&key(terms)).is_some_and(|noun| noun.family != Family::Class("garage"));
        if !is_noun && let Some(found) = self.by_whole_name(terms, !spots.is_empty()) {
            return found;
        }
        // A place's name may also be a part of a device's, so each reading is tried.
        let singly = spots.chunks(1).rev().filter(|_| spots.len() > 1);
        // A bare place is never short for a device, though "the garage" is for its door.
        let is_bare = spots.iter().map(|spot| spot.terms.len()).sum::<usize>() == terms.len();
        let none = (!spots.is_empty() && (!is_bare || key(terms) == "garage")).then_some(&[][..]);
        let mut best = Resolution::Unknown;
        for spots in [&spots[..]].into_iter().chain(singly).chain(none) {
            let resolution = self.read_with(terms, spots);
            if resolution.exists() {
                return resolution;
            }
            if best == Resolution::Unknown {
                best = resolution;
            }
        }
        best
    }

    /// What `terms` mean if `spots` are the places among them.
    fn read_with(&self, terms: &[Term], spots: &[Spot]) -> Resolution {
        let is_place = |at: usize| spots.iter().any(|spot| spot.terms.contains(&at));
        let rest = terms.iter().enumerate().filter(|&(at, _)| !is_place(at)).map(|(_, term)| term);
        let (every, rest): (Vec<&Term>, Vec<&Term>) = rest.partition(|t| is_every(&t.stem));
        let is_plural = !every.is_empty() || rest.iter().any(|term| term.is_plural);
        // "Any lights" are all of them, but "any light" is not.
        let is_house = |term: &&Term| match &*term.stem {
            "any" => rest.iter().any(|term| term.is_plural),
            stem => stem != "both",
        };
        let area = match self.area(spots) {
            Area::Unsaid if self.is_survey => Area::House,
            Area::Unsaid if spots.is_empty() && every.iter().any(is_house) => Area::House,
            Area::OneOf(rooms) if !every.is_empty() || self.is_survey => {
                let names: Vec<String> = rooms.iter().map(|&room| self.room_name(room)).collect();
                Area::Rooms(rooms, listed(&names, "and"))
            }
            area => area,
        };
        let is_part = |spot: &Spot| matches!(spot.reach, Reach::Named(p) if p.fit == Fit::Part);
        let telling: Vec<&Term> = rest.iter().copied().filter(|t| !is_optional(&t.stem)).collect();
        if telling.is_empty() {
            let implied = self
                .kinds
                .first()
                .filter(|_| self.is_place_enough && !spots.is_empty() && rest.is_empty());
            return match implied.filter(|_| !spots.iter().any(is_part)) {
                Some(&kind) => self.by_noun(Noun::for_kind(kind), "", is_plural, &area),
                None => Resolution::Unknown,
            };
        }
        // "The hall light the desk light" is two things.
        if telling
            .iter()
            .skip(1)
            .any(|term| term.stem == telling[0].stem && Noun::of(&term.stem).is_some())
        {
            return Resolution::Unknown;
        }
        let said = key(&telling);
        let is_own_name =
            rest.len() > telling.len() && !self.by_words(&rest, &area, true).is_empty();
        if let Some(noun) = Noun::of(&said).filter(|_| !is_own_name) {
            // "The front door" is not whichever door is in the Front Room.
            let is_entrance = matches!(noun.family, Family::Doors | Family::Of(Kind::Lock));
            if is_entrance && spots.iter().any(is_part) {
                return Resolution::Unknown;
            }
            let found = self.by_noun(noun, &said, is_plural, &area);
            if found.exists() || (noun.breadth == Breadth::All && found != Resolution::Unknown) {
                return found;
            }
            let named = self.by_name(&rest, is_plural, &area);
            return if named.exists() { named } else { found };
        }
        self.by_name(&rest, is_plural, &area)
    }

    fn area(&self, spots: &[Spot]) -> Area {
        let mut area = Area::Unsaid;
        let mut floor = None;
        for spot in spots {
            area = match (spot.reach, area) {
                (Reach::House, Area::Unsaid) => Area::House,
                (Reach::Here, Area::Unsaid) => match self.heard_in() {
                    Some(room) => Area::Rooms(vec![room], self.room_name(room)),
                    None => Area::Unsaid,
                },
                (Reach::Here | Reach::House, area) => area,
                (Reach::Named(place), area) if place.floor.is_some() => {
                    floor = Some(place);
                    area
                }
                (Reach::Named(place), Area::Rooms(mut rooms, name)) if place.rooms.len() == 1 => {
                    let other = place.rooms[0];
                    if rooms.contains(&other) {
                        Area::Rooms(rooms, name)
                    } else if self.is_list {
                        rooms.push(other);
                        Area::Rooms(rooms, format!("{name}, {}", self.room_name(other)))
                    } else {
                        Area::OneOf(Vec::new())
                    }
                }
                (Reach::Named(place), Area::Unsaid | Area::House) => match place.rooms[..] {
                    [room] => Area::Rooms(vec![room], self.room_name(room)),
                    _ => Area::OneOf(place.rooms.clone()),
                },
                (Reach::Named(_), _) => Area::OneOf(Vec::new()),
            };
        }
        let Some(floor) = floor else { return area };
        let on_floor = |rooms: &[usize]| subset(rooms, |room| floor.rooms.contains(&room));
        match area {
            Area::Rooms(rooms, _) | Area::OneOf(rooms) => Area::OneOf(on_floor(&rooms)),
            _ => Area::Rooms(floor.rooms.clone(), floor.floor.clone().unwrap_or_default()),
        }
    }
}
