//! A request's part in a sequence. It carries all that is needed to judge it, so the judge keeps no such state.

use std::sync::Arc;

use serde_json::Value;

use crate::{Interaction, Text};

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// The sequence's name, such as `readAfterDelete`.
    pub shape: Text,
    /// Counted from 1.
    pub number: u32,
    pub description: Text,
    /// A verdict relies on it, though it supplies no value.
    pub is_needed: bool,
    /// The sequence's exchanges so far, in order.
    pub earlier: Vec<Arc<Interaction>>,
    /// Steps that only prepare have none.
    pub expectation: Option<Expectation>,
    /// In a repeat that is to prove something, it waits `checks.patience` first.
    pub is_patient: bool,
    /// It leaves at the same moment as the step before it.
    pub is_with_the_last: bool,
    /// From here on, no other request of the run writes to the collection that this one reads.
    pub holds_the_list: bool,
}

/// Asks one check to judge a step's answer against the steps before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Expectation {
    pub name: Text,
    /// What the steps are about, such as a field. Only that check reads it.
    pub about: Value,
}
