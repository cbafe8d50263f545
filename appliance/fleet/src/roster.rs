//! What is stored of the satellites. It holds their keys, so no row on the page is made of it.

use niles_household::{Household, StoreError};
use serde::{Deserialize, Serialize};

use crate::kind::{Enrolled, Kind};
use crate::{FleetError, MOST_SATELLITES};

const RECORD: &str = "satellites";
/// How many removed satellites are remembered until they can be told.
const MOST_LEAVING: usize = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Roster {
    pub members: Vec<Member>,
    /// Those that were removed, and still hold a key of Niles's. None is ever served.
    pub leaving: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    /// Niles's own name for it, which its timers and its volume go by.
    pub id: String,
    pub kind: Kind,
    pub enrolled: Enrolled,
    /// `host:port`: as it was typed, or where it last answered.
    pub address: String,
    pub room: Option<String>,
}

impl Roster {
    pub fn read(household: &Household) -> Result<Self, StoreError> {
        Ok(household.record(RECORD)?.unwrap_or_default())
    }

    pub fn update<T>(
        household: &Household,
        edit: impl FnOnce(&mut Self) -> Result<T, FleetError>,
    ) -> Result<T, FleetError> {
        household.update_record(RECORD, edit)?
    }

    /// Adds `new`, and gives its id. One that is added again keeps the id that it had.
    pub fn add(&mut self, new: Member) -> Result<String, FleetError> {
        if let Some(old) = self.members.iter_mut().find(|old| old.is_same_device(&new)) {
            *old = Member { id: old.id.clone(), ..new };
            return Ok(old.id.clone());
        }
        self.check_room()?;
        self.leaving.retain(|old| !old.is_same_device(&new));
        self.members.push(new.clone());
        Ok(new.id)
    }

    /// Gives each member that is among the `working` the key that it has there.
    pub fn renew_keys(&mut self, working: &[Member]) {
        for member in &mut self.members {
            if let Some(same) = working.iter().find(|one| one.is_same_device(member)) {
                member.enrolled = same.enrolled.clone();
            }
        }
    }

    pub fn check_room(&self) -> Result<(), FleetError> {
        (self.members.len() < MOST_SATELLITES).ok_or(FleetError::Full)
    }

    pub fn member(&mut self, id: &str) -> Result<&mut Member, FleetError> {
        self.members.iter_mut().find(|member| member.id == id).ok_or(FleetError::Unknown)
    }

    pub fn remove(&mut self, id: &str) -> Result<(), FleetError> {
        let member = self.member(id)?.clone();
        self.members.retain(|member| member.id != id);
        if member.enrolled.is_key_ours {
            self.leaving.insert(0, member);
            self.leaving.truncate(MOST_LEAVING);
        }
        Ok(())
    }
}

impl Member {
    /// By who it says it is or, if it does not say, by its address.
    pub fn is_same_device(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.enrolled.identity.id, &other.enrolled.identity.id);
        let is_nameless = ours.is_empty() || theirs.is_empty();
        self.kind == other.kind
            && if is_nameless { self.address == other.address } else { ours == theirs }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kind::Identity;

    fn member(id: &str, kind: Kind, identity: &str, address: &str) -> Member {
        let identity = Identity { id: identity.into(), name: String::new() };
        let enrolled = Enrolled { identity, key: None, is_key_ours: true };
        Member { id: id.into(), kind, enrolled, address: address.into(), room: None }
    }

    #[test]
    fn a_device_that_is_added_again_takes_its_old_place() {
        let mut roster = Roster::default();
        let ids = [
            member("a", Kind::Niles, "one", "here"),
            member("b", Kind::Niles, "one", "there"),
            member("c", Kind::Niles, "two", "there"),
            member("d", Kind::Wyoming, "", "there"),
            member("e", Kind::Wyoming, "named", "there"),
        ];
        assert_eq!(ids.map(|new| roster.add(new).unwrap()), ["a", "a", "c", "d", "d"]);
    }

    #[test]
    fn one_that_is_paired_again_is_no_longer_told_to_leave() {
        let mut roster = Roster::default();
        roster.add(member("a", Kind::Niles, "one", "here")).unwrap();
        roster.remove("a").unwrap();
        assert_eq!((roster.members.len(), roster.leaving.len()), (0, 1));
        roster.add(member("b", Kind::Niles, "one", "here")).unwrap();
        assert_eq!((roster.members.len(), roster.leaving.len()), (1, 0));
    }

    #[test]
    fn the_roster_has_a_limit() {
        let mut roster = Roster::default();
        let mut add = |n: usize| roster.add(member("", Kind::Niles, &n.to_string(), "")).is_ok();
        assert_eq!((0..100).filter(|&n| add(n)).count(), MOST_SATELLITES);
    }
}
