//! What a check says of a problem for programs to read. Every format takes from it what it needs.

use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// What stands for the problem in a list, where that is not its summary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub headline: Option<String>,
    /// The title of its cause, where the reply tells that. Problems that agree in it are one bug.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// What holds of the last step's reply once the problem is gone. Empty where only the check can tell.
    pub fixed_when: Vec<Assertion>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "is", rename_all = "camelCase")]
pub enum Assertion {
    StatusWithin {
        least: u16,
        most: u16,
    },
    StatusOtherThan {
        status: u16,
    },
    HeaderPresent {
        name: String,
    },
    HeaderMatches {
        name: String,
        pattern: String,
    },
    HeaderOtherThan {
        name: String,
        value: String,
    },
    NoStackTrace,
    Json,
    /// The value at `pointer` keeps the rule that `keyword` states in its schema.
    RuleKept {
        pointer: String,
        keyword: String,
        property: Option<String>,
    },
    /// This field of the thing, which the reply may wrap, is as the sequence's first read showed it.
    Unchanged {
        field: String,
    },
    Value {
        pointer: String,
        value: Value,
    },
    ValueOtherThan {
        pointer: String,
        value: Value,
    },
    /// Of the items in the list at `pointer`.
    CountAtMost {
        pointer: String,
        count: u64,
    },
    BodyWith {
        text: String,
    },
    BodyWithout {
        text: String,
    },
    /// It does not read as it did before the deletion, which leaves room for a soft one.
    ChangedByTheDeletion,
}

impl Assertion {
    pub const NO_SERVER_ERROR: Self = Self::StatusWithin { least: 100, most: 499 };
    pub const ACCEPTED: Self = Self::StatusWithin { least: 100, most: 399 };
    pub const REFUSED: Self = Self::StatusWithin { least: 400, most: 499 };

    pub const fn status(status: u16) -> Self {
        Self::StatusWithin { least: status, most: status }
    }
}
