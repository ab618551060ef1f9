//! A request's part in a sequence. It carries all that is needed to judge it, so the judge keeps no such state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Interaction;

#[derive(Clone, Debug)]
pub struct Step {
    /// The sequence's name in the settings, such as `readAfterDelete`.
    pub shape: String,
    /// Counted from 1.
    pub number: u32,
    pub description: String,
    /// The sequence's exchanges so far, in order.
    pub earlier: Vec<Arc<Interaction>>,
    /// What this step's answer must show. Steps that only prepare have none.
    pub expectation: Option<Expectation>,
}

/// What must hold of a step's answer. Each names exchanges of [`Step::earlier`]; the judge verifies
/// that they went as described, and gives no verdict if they did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Expectation {
    /// After a creation: this read finds the thing.
    Exists,
    /// After a creation: this read of its `Location` finds something.
    LocationWorks,
    /// After a creation and a deletion: this read does not find the thing.
    Gone,
    /// After a creation and a deletion: this write below the thing is refused.
    RefusedUnderDeleted,
    /// After a put, a read and the same put: this read equals the first.
    SameAfterSecondPut,
    /// After a creation, a read and other reads: this read equals the first.
    SameAfterReads,
    /// After a read and a refused write: this read shows nothing of that write.
    SameAfterRefusal,
    /// After a read and a patch: this read keeps what the patch did not mention.
    RestKeptByPatch,
    /// After the same operation succeeded with a key: this request, with none or a wrong one, is refused.
    RefusedWithoutKey,
    /// After another user's creation and this user's refused read and accepted write: the owner's read is as before.
    SafeFromOtherUser,
}
