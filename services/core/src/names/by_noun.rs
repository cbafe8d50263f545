//! Devices by the word for their sort: "the lights", "the curtains", "the music".

use super::Resolution;
use super::likeness::stems;
use super::nouns::{Breadth, Family, Noun};
use super::scope::{Area, Pool, Search, subset};
use crate::Kind;

impl Search<'_> {
    /// What a noun means in `area`. `said` is its key, or empty if it went without saying.
    pub fn by_noun(&self, noun: Noun, said: &str, is_plural: bool, area: &Area) -> Resolution {
        if !noun.family.kinds().iter().any(|kind| self.kinds.contains(kind)) {
            return Resolution::Unknown;
        }
        let index = self.context.house.index();
        let family = self.family(noun.family, said, area);
        let among = |devices: &mut dyn Iterator<Item = usize>| {
            let mut found: Vec<_> = devices.filter(|at| family.binary_search(at).is_ok()).collect();
            found.dedup();
            found
        };
        // Those called just that come first, then those with the word in their name or class.
        let namesakes = among(&mut index.named(said).filter(|_| !is_plural).map(|n| n.device));
        // A valve or door is no likelier to be meant for being called one.
        let is_critical =
            matches!(noun.family, Family::Doors | Family::Of(Kind::Valve | Kind::Lock));
        let prefers = noun.breadth != Breadth::All && !is_critical;
        let holding = if prefers { index.holding(said) } else { &[] };
        let preferred = among(&mut holding.iter().map(|&at| index.names[at].device));
        let is_preferred = |at: &usize| preferred.binary_search(at).is_ok();
        let best = |is_in: &dyn Fn(usize) -> bool| {
            let mut tiers = [&namesakes, &preferred, &family].into_iter().map(|t| subset(t, is_in));
            tiers.find(|tier| !tier.is_empty()).unwrap_or_default()
        };

        let mut devices = match area {
            Area::Rooms(..) | Area::OneOf(_) => best(&|_| true),
            // "All the blinds" leaves no curtain open.
            Area::House if preferred.is_empty() || (said == "blind" && !self.is_survey) => {
                family.clone()
            }
            Area::House => preferred.clone(),
            Area::Unsaid => {
                let heard_in = self.heard_in();
                let here = best(&|at| heard_in.is_some() && self.room_of(at) == heard_in);
                let is_elsewhere =
                    prefers && namesakes.len() == 1 && !here.iter().any(is_preferred);
                if here.is_empty() || is_elsewhere { best(&|_| true) } else { here }
            }
        };
        match noun.family {
            Family::Sound | Family::Speakers => {
                devices = self.players(devices, &family, noun.family, area);
            }
            Family::Of(Kind::Climate) if !is_plural && said != "radiator" => {
                devices = self.thermostat(devices, area);
            }
            _ => {}
        }

        let is_as_said = devices.first().is_some_and(is_preferred);
        let plural = match noun.family {
            Family::Blinds | Family::Of(Kind::Light | Kind::Climate) if is_as_said => {
                format!("{said}s")
            }
            family => family.plural().to_owned(),
        };
        // In a room with no lamp, "the lamp" is its lights.
        let is_lighting = noun.family == Family::Of(Kind::Light) && !is_as_said;
        let is_many = is_plural || noun.breadth != Breadth::One || is_lighting;
        self.choose(Pool { devices, plural, is_many }, area)
    }

    /// The members of `family` in `area` that are of a wanted kind, in order.
    fn family(&self, family: Family, said: &str, area: &Area) -> Vec<usize> {
        let index = self.context.house.index();
        let kinds = family.kinds().iter().filter(|kind| self.kinds.contains(kind));
        let of_kind = kinds.flat_map(|&kind| index.of_kind(kind)).copied();
        let members =
            of_kind.filter(|&at| self.is_in(at, area) && family.includes(self.device(at)));
        // A plug called "Floor Lamp" is a lamp too, and a player called "TV" a TV.
        let holding = index.holding(said).iter().map(|&at| &index.names[at]);
        let stand_ins = holding.filter(|name| self.is_in(name.device, area)).filter(|name| {
            let device = self.device(name.device);
            (device.kind == Kind::Switch || family.kinds() == [device.kind])
                && self.kinds.contains(&device.kind)
                && !family.includes(device)
                && !device.is_entrance()
                && name
                    .stems
                    .last()
                    .and_then(|last| Noun::of(last))
                    .is_some_and(|n| n.family == family)
        });
        let mut devices: Vec<usize> = members.chain(stand_ins.map(|name| name.device)).collect();
        // Air conditioning has a temperature, but is not heating.
        if said.contains("heat") || said == "radiator" {
            devices.retain(|&at| !self.holds(at, "ac"));
        }
        devices.sort_unstable();
        devices.dedup();
        devices
    }

    /// Of the `nearby` players, or failing that of `all`, those that can be heard.
    fn players(&self, nearby: Vec<usize>, all: &[usize], of: Family, area: &Area) -> Vec<usize> {
        let is_playing = |at: usize| self.device(at).state.playing == Some(true);
        let is_tv = |at: usize| self.device(at).is_class("tv");
        let is_on = |at: usize| self.device(at).state.on == Some(true);
        let heard_in = self.heard_in();
        let is_unsaid = matches!(area, Area::Unsaid);
        if matches!(area, Area::House) || (of == Family::Speakers && !is_unsaid) {
            return nearby;
        }
        let choices = [
            subset(&nearby, is_playing),
            subset(&nearby, |at| is_tv(at) && is_on(at) && self.room_of(at) == heard_in),
            subset(all, |at| is_playing(at) && is_unsaid && of == Family::Sound),
            subset(&nearby, |at| !is_tv(at)),
        ];
        choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or(nearby)
    }

    /// Among heating from all over the house, the one thermostat that is not there for one room.
    fn thermostat(&self, devices: Vec<usize>, area: &Area) -> Vec<usize> {
        let heard_in = self.heard_in();
        let is_local = heard_in.is_some() && devices.iter().all(|&at| self.room_of(at) == heard_in);
        if is_local || matches!(area, Area::Rooms(..) | Area::OneOf(_)) {
            return devices;
        }
        let central = subset(&devices, |at| {
            let room = self.room_of(at).map(|room| stems(&self.room_name(room)));
            let is_for_room = room.is_some_and(|room| room.iter().all(|stem| self.holds(at, stem)));
            !is_for_room
                && !["radiator", "heater", "trv", "ac"].iter().any(|stem| self.holds(at, stem))
        });
        let named =
            subset(&central, |at| self.holds(at, "thermostat") || self.holds(at, "heating"));
        [central, named].into_iter().find(|found| found.len() == 1).unwrap_or(devices)
    }

    /// Whether a name of `device` holds `stem`, or a word like it.
    pub fn holds(&self, device: usize, stem: &str) -> bool {
        let index = self.context.house.index();
        index.holding(stem).binary_search_by_key(&device, |&at| index.names[at].device).is_ok()
    }
}
