//! One operation's profile.

use std::sync::Arc;

use rand::RngExt;
use restest_case::Text;
use restest_memory::Tally;
use restest_openapi::{Location, Operation};
use restest_resources::{Noun, Resources};
use restest_run::Pcg;
use restest_values::Slot;
use rustc_hash::FxHashMap;

use super::choice::{Accepted, Precedent, SlotId};
use super::novelty::Answers;
use super::pairs::Pairs;
use super::slot::SlotProfile;

/// Recursive schemas have no end of places. Those past this share one entry.
const MOST_SLOTS: usize = 2000;

#[derive(Debug, Default)]
pub(crate) struct Profile {
    slots: Vec<SlotProfile>,
    /// By location, and then by dotted path.
    pub(super) slot_at: [FxHashMap<Text, SlotId>; 5],
    pub accepted: Vec<Arc<Accepted>>,
    /// What was not at fault in its last refused request, and the chance that the next one starts from there.
    pub repair: Option<(Arc<Precedent>, f64)>,
    /// Refusals since the last that taught something.
    pub fruitless: u32,
    /// Its last refusal said that it must be sent with the thing's latest version.
    pub is_outdated: bool,
    /// Times that it answered 406.
    pub refused_accepts: usize,
    /// How its ordinary requests fared.
    pub tally: Tally,
    pub has_worked: bool,
    /// It has answered 2xx to a name that was made up.
    pub takes_any_name: bool,
    /// Its last refusal said that something is not there.
    pub misses_something: bool,
    /// What its last request could not be sent without having one of its own.
    pub lacks: Option<Noun>,
    /// Requests sent, of any kind.
    pub sent: u64,
    pub in_flight: u32,
    /// A moving mean of its answers' seconds.
    pub seconds: f32,
    pub last_seconds: Option<f32>,
    /// Steps of the boundary walk that were taken.
    pub walked: usize,
    pub media_types: Vec<Tally>,
    pub pairs: Pairs,
    pub answers: Answers,
    /// What refusals said of its inputs in earlier runs.
    pub inherited: Vec<restest_learned::InputRule>,
}

impl Profile {
    /// The entry for a slot, which is made when the slot is first met.
    pub fn meet(
        &mut self,
        resources: &Resources,
        operation: &Operation,
        location: Location,
        slot: &Slot<'_>,
    ) -> SlotId {
        let known = &mut self.slot_at[location as usize];
        if let Some(id) = known.get(slot.path) {
            return *id;
        }
        if self.slots.len() < MOST_SLOTS {
            known.insert(slot.path.into(), SlotId(self.slots.len() as u16));
            let mut profile = SlotProfile::new(resources, operation, location, slot);
            profile.inherit(&self.inherited);
            self.slots.push(profile);
        }
        SlotId(self.slots.len() as u16 - 1)
    }

    pub fn find(&self, location: Location, path: &str) -> Option<&SlotProfile> {
        self.slot_at[location as usize].get(path).map(|id| self.slot(*id))
    }

    pub fn slot(&self, id: SlotId) -> &SlotProfile {
        &self.slots[usize::from(id.0)]
    }

    pub fn slot_mut(&mut self, id: SlotId) -> &mut SlotProfile {
        &mut self.slots[usize::from(id.0)]
    }

    pub fn slots(&self) -> impl ExactSizeIterator<Item = (SlotId, &SlotProfile)> {
        self.slots.iter().enumerate().map(|(index, slot)| (SlotId(index as u16), slot))
    }

    /// The first request that was accepted stays; it tends to be the plainest.
    pub fn keep(&mut self, accepted: Accepted, most: usize) {
        if self.accepted.len() >= most {
            self.accepted.remove(usize::from(most > 1));
        }
        self.accepted.push(Arc::new(accepted));
    }

    pub fn any_accepted(&self, rng: &mut Pcg) -> Option<Arc<Accepted>> {
        self.accepted.get(rng.random_range(0..self.accepted.len().max(1))).cloned()
    }
}
