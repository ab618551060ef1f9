//! A request's part in a sequence. It carries all that is needed to judge it, so the judge keeps no such state.

use std::sync::Arc;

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
}
