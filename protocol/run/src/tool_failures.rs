//! Failures of restest itself. Any one of them makes the exit code 4.

use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolFailure {
    pub what: String,
    pub count: u64,
    pub first_cause: String,
}

/// One run's list, shared by all its actors. It is outside the mailboxes, so that it outlives any of them.
#[derive(Clone, Debug, Default)]
pub struct ToolFailures(Arc<Mutex<Vec<ToolFailure>>>);

impl ToolFailures {
    /// `what` is one of a fixed few sentences; what varies goes into `cause`.
    pub fn record(&self, what: &str, cause: impl Into<String>) {
        let mut failures = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match failures.iter_mut().find(|failure| failure.what == what) {
            Some(failure) => failure.count += 1,
            None => failures.push(ToolFailure { what: what.to_owned(), count: 1, first_cause: cause.into() }),
        }
    }

    pub fn list(&self) -> Vec<ToolFailure> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
