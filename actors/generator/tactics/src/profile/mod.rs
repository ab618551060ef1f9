//! What has been learned about one operation: its inputs, the requests that it accepted, and its kinds of answer.

mod all;
mod blame;
mod mentions;
mod novelty;
mod pairs;
mod slot;

use std::sync::Arc;

use rand::RngExt;
use restest_case::{Purpose, TestCase, Text};
use restest_memory::{Compact, LinkUse, Tally};
use restest_openapi::Location;
use restest_resources::Noun;
use restest_run::Pcg;
use restest_values::Slot;
use rustc_hash::FxHashMap;

pub(crate) use self::all::Profiles;
use self::novelty::Answers;
use self::pairs::Pairs;
pub(crate) use self::pairs::bit;
pub(crate) use self::slot::{Arm, DEMANDED, MENTIONED, SlotProfile, is_free_form};

/// Recursive schemas have no end of places. Those past this share one entry.
const MOST_SLOTS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SlotId(u16);

/// One decision that went into a request.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub slot: SlotId,
    pub arm: Arm,
    pub link: Option<LinkUse>,
    /// An invented value that may be sent again as it is.
    pub value: Option<Box<Compact>>,
}

/// A request that got a 2xx, and its choices in the order of their slots.
#[derive(Debug)]
pub(crate) struct Accepted {
    pub case: Arc<TestCase>,
    pub choices: Box<[Choice]>,
}

impl Accepted {
    pub fn new(case: &Arc<TestCase>, mut choices: Vec<Choice>) -> Self {
        choices.sort_by_key(|choice| choice.slot);
        let case = if case.step.is_some() { Arc::new(case.again(Purpose::Explore)) } else { Arc::clone(case) };
        Self { case, choices: choices.into() }
    }

    pub fn choices_at(&self, slot: SlotId) -> impl Iterator<Item = &Choice> {
        let start = self.choices.partition_point(|choice| choice.slot < slot);
        self.choices[start..].iter().take_while(move |choice| choice.slot == slot)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Profile {
    slots: Vec<SlotProfile>,
    /// By location, and then by dotted path.
    slot_at: [FxHashMap<Text, SlotId>; 5],
    pub accepted: Vec<Arc<Accepted>>,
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
    pub fn meet(&mut self, location: Location, slot: &Slot<'_>) -> SlotId {
        let known = &mut self.slot_at[location as usize];
        if let Some(id) = known.get(slot.path) {
            return *id;
        }
        if self.slots.len() < MOST_SLOTS {
            known.insert(slot.path.into(), SlotId(self.slots.len() as u16));
            let mut profile = SlotProfile::new(location, slot);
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
