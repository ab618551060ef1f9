//! The triggers that experiments have found. They tell apart the crashes that share a vague message.

use restest_case::{TestCase, Trigger};
use restest_checks::has_trigger;
use restest_messages::ProblemId;
use restest_openapi::Api;
use rustc_hash::FxHashMap;

const MOST_OF_A_FAMILY: usize = 64;

/// By family, the oddest first.
#[derive(Default)]
pub(crate) struct Triggers(FxHashMap<ProblemId, Vec<Trigger>>);

impl Triggers {
    pub fn learn(&mut self, family: ProblemId, trigger: &Trigger) {
        let known = self.0.entry(family).or_default();
        if known.len() < MOST_OF_A_FAMILY && !known.contains(trigger) {
            known.insert(known.partition_point(|it| it.class <= trigger.class), trigger.clone());
        }
    }

    /// Whether the family has crashes that no value explains, so that any request may join them.
    pub fn has_one_of_no_value(&self, family: ProblemId) -> bool {
        self.0.get(&family).is_some_and(|known| known.iter().any(|trigger| trigger.place.is_empty()))
    }

    /// The trigger that the case was sent to show, or else a known one that it has.
    pub fn explaining<'a>(
        &'a self,
        api: &Api,
        family: ProblemId,
        case: &'a TestCase,
        surely: bool,
    ) -> Option<&'a Trigger> {
        let named = case.trigger.as_deref().filter(|trigger| has_trigger(api, case, trigger, false));
        named.or_else(|| self.0.get(&family)?.iter().find(|trigger| has_trigger(api, case, trigger, surely)))
    }
}
