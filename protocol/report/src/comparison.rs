//! What a run with `--against` adds to its report.

use restest_case::Allowance;
use serde::{Deserialize, Serialize};

/// The old side is taken to be gone once it has missed so many requests in a row.
const MOST_MISSED_AT_THE_END: u64 = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    /// The old side's address.
    pub against: String,
    /// Requests that both sides answered.
    pub compared: u64,
    /// Those that named something that only the new side has, or that the old side's gate held back.
    pub new_side_only: u64,
    /// Those for which the old side was down or busy, or refused its key.
    pub missed: u64,
    /// Of those, the ones since its last answer.
    pub missed_at_the_end: u64,
    pub operations_working: u64,
    pub operations_working_on_both: u64,
    /// The new side showed what was made through the old side's address.
    pub is_one_server: bool,
    pub allowed: Vec<AllowedRow>,
}

/// Something that differs and does not fail the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AllowedRow {
    pub why: Allowance,
    pub what: String,
    /// The first that showed it.
    pub operation: String,
    pub count: u64,
}

impl Comparison {
    /// Why the old side was no standard to pass the new one by.
    pub fn flaw(&self) -> Option<&'static str> {
        if self.is_one_server {
            Some("it is the same server, or has the same database")
        } else if self.compared == 0 || 5 * self.missed > self.compared + self.missed {
            Some("it was down or busy, or refused its key, for too many requests")
        } else if self.missed_at_the_end >= MOST_MISSED_AT_THE_END {
            Some("it stopped answering")
        } else if 2 * self.operations_working_on_both < self.operations_working {
            Some("most operations that work on the new side never worked there")
        } else {
            None
        }
    }

    /// Two runs pass together only if each does, so a flawed one stands for both.
    pub(crate) fn add(&mut self, other: Self) {
        match (self.flaw(), other.flaw()) {
            (Some(_), _) => {}
            (None, Some(_)) => *self = other,
            (None, None) => {
                self.compared += other.compared;
                self.new_side_only += other.new_side_only;
                self.missed += other.missed;
                self.operations_working = self.operations_working.max(other.operations_working);
                self.operations_working_on_both = self.operations_working_on_both.max(other.operations_working_on_both);
                for row in other.allowed {
                    match self.allowed.iter_mut().find(|it| (it.why, &it.what) == (row.why, &row.what)) {
                        Some(known) => known.count += row.count,
                        None => self.allowed.push(row),
                    }
                }
            }
        }
    }
}
