//! Confirming a problem, and reducing its request.

use std::sync::Arc;

use restest_messages::{Interaction, Run, Sighting};

use crate::job::Job;

/// The job that follows a new or suspected sighting, if any does.
pub(crate) fn follow_up(_run: &Run, _interaction: &Arc<Interaction>, _sighting: Sighting) -> Option<Box<dyn Job>> {
    None
}
