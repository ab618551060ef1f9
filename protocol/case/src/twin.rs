//! What the old side of a comparison made of the same case.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Interaction, TestCase, Text};

#[derive(Debug)]
pub struct Twin {
    /// With the old side's own identifiers.
    pub old: Arc<Interaction>,
    pub presence: Presence,
    /// Each is only a suspicion until fresh things have shown it again.
    pub differences: Vec<Difference>,
    /// What else differs, and why that is no change.
    pub allowed: Vec<(Allowance, Text)>,
    pub old_faults: Vec<OldFault>,
    /// If the two replies list the same items and no others: a fingerprint of each that reads the same on both.
    pub agreed_items: Vec<u64>,
    /// The new side keeps listing things that were made through the old side's address.
    pub is_one_server: bool,
}

impl Twin {
    pub fn has_fault(&self, check: &str) -> bool {
        self.old_faults.iter().any(|fault| fault.check == check)
    }
}

/// What a check found in the old side's answer.
#[derive(Clone, Copy, Debug)]
pub struct OldFault {
    pub check: &'static str,
    pub title: &'static str,
    /// It would take a second sight to report it.
    pub is_suspected: bool,
}

/// Whether the old side's answer can stand as the right one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    There,
    /// It has never known the operation.
    Lacking,
    /// It is down or busy, or refuses its key.
    Away,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Change {
    Status,
    Gone,
    Type,
    Value,
    /// A list holds other items.
    Content,
    Order,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub change: Change,
    /// What differs, in words that are the same in every run, and for a field in every operation: `book.title`.
    pub subject: Text,
    /// Where in this reply: `body.items[].title`.
    pub place: Text,
    /// The old side's value and the new side's. For a list, their lengths.
    pub values: [Value; 2],
    /// The same without ids, clocks and addresses.
    pub steady: [String; 2],
    pub footing: Footing,
    /// For a list, fingerprints of the items that only the longer one has.
    pub extra_items: Vec<u64>,
    /// The shorter list is a part of the longer, as a smaller page would be.
    pub is_cut_short: bool,
}

/// What a difference rests on, which decides whether earlier data could explain it.
#[derive(Clone, Debug, Default)]
pub struct Footing {
    /// No data could.
    pub is_firm: bool,
    /// The request that made its thing on both sides. It counts once that thing is a fresh one.
    pub made_by: Option<Arc<TestCase>>,
    /// A list has too few such things to tell. It is worth an experiment, and never counts.
    pub needs_more_things: bool,
}

/// Why something that differs does not fail a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Allowance {
    Fixed,
    AddedOperation,
    AddedField,
    Reworded,
    /// It was seen, and fresh things did not show it again, or the run ended first.
    Unconfirmed,
    /// An earlier step had parted the two sides.
    Consequence,
    /// The old side does not agree with itself.
    Varies,
    Id,
    Clock,
    Address,
    ExistingData,
    Plan,
}
