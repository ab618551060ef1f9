//! Sequences: a thing is created, and then probed.

use restest_messages::{Pcg, Run};
use restest_openapi::OperationId;

use crate::job::{Desk, Job};

pub(crate) struct Sequences;

impl Sequences {
    pub(crate) fn new(_run: &Run) -> Self {
        Self
    }

    /// A sequence for a turn of the `sequences` strategy at `operation`, if one is worth sending.
    pub(crate) fn start(
        &mut self,
        _operation: OperationId,
        _desk: &mut dyn Desk,
        _rng: &mut Pcg,
    ) -> Option<Box<dyn Job>> {
        None
    }
}
