//! What a satellite keeps in its data folder.

use std::io;
use std::path::Path;

use niles_core::flag;
use niles_core::settings::WakeChoice;
use niles_household::{Household, StoreError};
use niles_link::Standing;
use serde::{Deserialize, Serialize};

const RECORD: &str = "as a satellite";
/// A [`flag`]. It is about this box, so no backup carries it.
const JOINED: &str = "joined";
/// How many brief power-ups in a row make a paired satellite offer a code.
const POWER_UPS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Kept {
    pub standing: Standing,
    /// What its Niles last woke to, so that it can say that Niles is away.
    pub wake: Option<WakeChoice>,
    /// The latest boots, if each was brief and never reached Niles.
    pub brief_boots: Vec<String>,
}

impl Kept {
    /// What is kept, after a start during `boot`, and whether that start asks for a code.
    pub fn start(household: &Household, boot: &str) -> Result<(bool, Self), StoreError> {
        let stored = household.record::<Self>(RECORD)?;
        let mut kept = stored.clone().unwrap_or_default();
        let is_asked = kept.starts(boot);
        // A full disk must not stop one that is paired.
        kept.save(household).or_else(|error| stored.map(drop).ok_or(error))?;
        Ok((is_asked, kept))
    }

    pub fn save(&self, household: &Household) -> Result<(), StoreError> {
        household.set_record(RECORD, self)
    }

    /// Notes a start during `boot`. True if someone at the socket is asking for a code. Only the
    /// power counts: nothing that a stranger could do to the program would.
    fn starts(&mut self, boot: &str) -> bool {
        if self.standing.key.is_some() && self.brief_boots.iter().all(|known| known != boot) {
            self.brief_boots.push(boot.to_owned());
        }
        let is_asked = self.brief_boots.len() >= POWER_UPS;
        if is_asked {
            self.brief_boots.clear();
        }
        is_asked
    }
}

/// Has this box forget its Niles, so that its next start offers a code.
pub fn forget(household: &Household) -> Result<(), StoreError> {
    household.update_record(RECORD, |kept: &mut Kept| (kept.standing.key, kept.wake) = (None, None))
}

/// Whether the owner chose that `niles serve` runs as a satellite on the folder `data`.
pub fn is_joined(data: &Path) -> bool {
    data.join(JOINED).exists()
}

/// Changes what [`is_joined`] gives.
pub fn set_joined(data: &Path, is_joined: bool) -> io::Result<()> {
    flag::save(data, JOINED, is_joined)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_power_ups_ask_for_a_code_and_restarts_of_the_program_do_not() {
        let mut kept = Kept::default();
        kept.standing.key = Some(("A".repeat(43) + "=").try_into().unwrap());
        let asked = ["a", "a", "a", "b", "c", "c", "d"].map(|boot| kept.starts(boot));
        assert_eq!(asked, [false, false, false, false, true, false, false]);
    }
}
