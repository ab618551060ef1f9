//! What refusals have taught about inputs, out of the profiles and into them.

use restest_learned::{Demand, InputRule};
use restest_memory::Hint;

use crate::knowledge::Knowledge;
use crate::profile::{DEMANDED, Profile, SlotProfile};

/// Gives each operation's profile the rules and the walk of earlier runs.
pub(crate) fn inherit(Knowledge { run, profiles, changes, .. }: &mut Knowledge) {
    for rule in &run.learned.rules {
        if let Some(operation) = run.api.operation_named(&rule.operation) {
            profiles[operation.id].inherited.push(rule.clone());
        }
    }
    for (name, walk) in &run.learned.walks {
        if let Some(operation) = run.api.operation_named(name).filter(|it| changes.walk_length(it.id) == walk.length) {
            profiles[operation.id].walked = walk.taken.min(walk.length);
        }
    }
}

impl SlotProfile {
    /// Takes those of `rules` that are about it.
    pub fn inherit(&mut self, rules: &[InputRule]) {
        let own: Vec<_> =
            rules.iter().filter(|rule| rule.location == self.location && rule.place == self.path).collect();
        for demand in own.into_iter().flat_map(|rule| &rule.demands).cloned() {
            let hint = match demand {
                Demand::OneOf(values) => Some(Hint::OneOf(values)),
                Demand::Format(name) => Hint::format_named(&name),
                Demand::Pattern(pattern) => Some(Hint::Pattern(pattern)),
                Demand::Between(least, most) => Some(Hint::Between(least, most)),
                other => {
                    self.take_demand(other);
                    None
                }
            };
            hint.iter().for_each(|hint| _ = self.take_hint(hint));
        }
    }

    fn take_demand(&mut self, demand: Demand) {
        match demand {
            Demand::Required => self.demand = DEMANDED,
            Demand::Unique => self.must_be_fresh = true,
            Demand::Existing => self.must_exist = true,
            Demand::Key(key) if !self.asked_keys.contains(&key) => self.asked_keys.push(key),
            _ => {}
        }
    }
}

pub(super) fn of(operation: &str, profile: &Profile) -> impl Iterator<Item = InputRule> {
    profile.slots().filter_map(move |(_, slot)| {
        let marks = [
            (slot.demand >= 1.0, Demand::Required),
            (slot.must_be_fresh, Demand::Unique),
            (slot.must_exist, Demand::Existing),
        ];
        let hints = slot.hints.iter().cloned().map(|hint| match hint {
            Hint::OneOf(values) => Demand::OneOf(values),
            Hint::Format(name) => Demand::Format(name.to_owned()),
            Hint::Pattern(pattern) => Demand::Pattern(pattern),
            Hint::Between(least, most) => Demand::Between(least, most),
        });
        let marks = marks.into_iter().filter_map(|(holds, demand)| holds.then_some(demand));
        let demands: Vec<_> = marks.chain(hints).chain(slot.asked_keys.iter().cloned().map(Demand::Key)).collect();
        let (operation, place) = (operation.to_owned(), slot.path.clone());
        (!demands.is_empty()).then_some(InputRule { operation, location: slot.location, place, demands })
    })
}
