//! Optional inputs that exclude or need one another, seen from which sets of them were accepted.

use super::choice::{Arm, Choice, SlotId};

/// Only the first slots of an operation are compared; they are its parameters and its outermost fields.
const WIDTH: usize = 64;
const SETS_KEPT: usize = 48;
const REFUSALS_BETWEEN_REVIEWS: usize = 8;
/// Refusals that a rule must explain before it is believed.
const EVIDENCE: usize = 3;

#[derive(Debug, Default)]
pub(crate) struct Pairs {
    accepted: Vec<u64>,
    refused: Vec<u64>,
    refusals: usize,
    /// A slot, those that it excludes, and those that it needs.
    rules: Vec<(u64, u64, u64)>,
}

pub(crate) fn bit(slot: SlotId) -> u64 {
    if usize::from(slot.0) < WIDTH { 1 << slot.0 } else { 0 }
}

impl Pairs {
    pub fn record(&mut self, choices: &[Choice], was_accepted: bool) {
        let set =
            choices.iter().filter(|choice| choice.arm == Arm::Present).fold(0, |set, choice| set | bit(choice.slot));
        let sets = if was_accepted { &mut self.accepted } else { &mut self.refused };
        if !was_accepted || !sets.contains(&set) {
            if sets.len() >= SETS_KEPT {
                sets.remove(0);
            }
            sets.push(set);
        }
        self.refusals += usize::from(!was_accepted);
        if !was_accepted && self.refusals.is_multiple_of(REFUSALS_BETWEEN_REVIEWS) {
            self.review();
        }
    }

    /// What the rules say about `slot`, given the slots that are `present` and `absent` so far.
    pub fn advice(&self, slot: SlotId, present: u64, absent: u64) -> Option<bool> {
        let bit = bit(slot);
        self.rules.iter().find_map(|(one, excluded, needed)| {
            if *one == bit && (excluded & present != 0 || needed & absent != 0) {
                Some(false)
            } else {
                (one & present != 0 && needed & bit != 0).then_some(true)
            }
        })
    }

    fn review(&mut self) {
        let welcome = self.accepted.iter().fold(0, |all, set| all | set);
        let bits = |set: u64| (0..WIDTH).map(|index| 1 << index).filter(move |bit| set & bit != 0);
        let rule = |one: u64| {
            let with_it = || self.accepted.iter().filter(|set| *set & one != 0);
            let never_beside = welcome & !with_it().fold(0, |all, set| all | set);
            let always_beside = with_it().fold(u64::MAX, |all, set| all & set) & !one;
            let is_shown = |other: u64, wanted: u64| {
                self.refused.iter().filter(|set| *set & (one | other) == one | wanted).count() >= EVIDENCE
            };
            let excluded: u64 = bits(never_beside).filter(|other| is_shown(*other, *other)).sum();
            let needed: u64 = bits(always_beside).filter(|other| is_shown(*other, 0)).sum();
            (excluded | needed != 0).then_some((one, excluded, needed))
        };
        self.rules = bits(welcome).filter_map(rule).collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn present(slots: &[u16]) -> Vec<Choice> {
        slots.iter().map(|slot| Choice { slot: SlotId(*slot), arm: Arm::Present, link: None, value: None }).collect()
    }

    #[test]
    fn fields_that_fail_only_together_exclude_each_other() {
        let mut pairs = Pairs::default();
        pairs.record(&present(&[0]), true);
        pairs.record(&present(&[1]), true);
        (0..8).for_each(|_| pairs.record(&present(&[0, 1]), false));
        assert_eq!(pairs.advice(SlotId(1), 0b01, 0), Some(false));
        assert_eq!(pairs.advice(SlotId(1), 0, 0b01), None);
    }

    #[test]
    fn a_field_that_fails_alone_needs_its_companion() {
        let mut pairs = Pairs::default();
        pairs.record(&present(&[0, 1]), true);
        (0..8).for_each(|_| pairs.record(&present(&[0]), false));
        assert_eq!(pairs.advice(SlotId(1), 0b01, 0), Some(true));
    }
}
