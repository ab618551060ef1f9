//! The profiles of all operations, and what follows from comparing them.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use restest_case::Interaction;
use restest_openapi::OperationId;
use restest_run::Run;

use super::operation::Profile;

/// Answers within this many seconds all count as quick.
const QUICK: f32 = 0.01;
const ANSWERS_REMEMBERED: u16 = 128;

pub(crate) struct Profiles {
    run: Arc<Run>,
    profiles: Vec<Profile>,
    /// A moving geometric mean over all answers.
    typical_seconds: f32,
    answers: u16,
}

impl Profiles {
    pub fn new(run: Arc<Run>) -> Self {
        Self {
            profiles: run.api.operations.iter().map(|_| Profile::default()).collect(),
            typical_seconds: QUICK,
            answers: 0,
            run,
        }
    }

    /// Whether the plan lets one more request go to the operation.
    pub fn is_open(&self, operation: OperationId) -> bool {
        let most = self.run.plan.most_requests(self.run.api.operation(operation));
        self.run.allowed.contains(operation) && most.is_none_or(|most| self[operation].sent < most)
    }

    /// From 0 to 1. Slow writes tend to queue behind one another, and then hold up everything else.
    pub fn affordability(&self, operation: OperationId) -> f32 {
        let profile = &self[operation];
        let slowness = (profile.seconds / (3.0 * self.typical_seconds)).max(1.0);
        if slowness > 1.0 && profile.in_flight > 0 { 0.0 } else { slowness.sqrt().recip() }
    }

    pub fn is_a_good_read(&self, operation: OperationId) -> bool {
        self.run.api.operation(operation).method.is_safe() && !self[operation].accepted.is_empty()
    }

    pub fn note_sent(&mut self, operation: OperationId) {
        self[operation].sent += 1;
        self[operation].in_flight += 1;
    }

    pub fn note_withdrawn(&mut self, operation: OperationId) {
        self[operation].sent -= 1;
        self[operation].in_flight -= 1;
    }

    pub fn note_ended(&mut self, exchange: &Interaction) {
        let seconds = exchange.elapsed.as_secs_f32().max(QUICK);
        self.answers = ANSWERS_REMEMBERED.min(self.answers + 1);
        self.typical_seconds *= (seconds / self.typical_seconds).powf(f32::from(self.answers).recip());
        let (typical, profile) = (self.typical_seconds, &mut self[exchange.case.operation]);
        profile.in_flight = profile.in_flight.saturating_sub(1);
        // One slow answer may have waited for others, so it takes two in a row.
        let seconds = seconds.min(profile.last_seconds.replace(seconds).unwrap_or(3.0 * typical));
        profile.seconds += (seconds - profile.seconds) / if profile.seconds == 0.0 { 1.0 } else { 4.0 };
    }
}

impl Index<OperationId> for Profiles {
    type Output = Profile;

    fn index(&self, operation: OperationId) -> &Profile {
        &self.profiles[operation.index()]
    }
}

impl IndexMut<OperationId> for Profiles {
    fn index_mut(&mut self, operation: OperationId) -> &mut Profile {
        &mut self.profiles[operation.index()]
    }
}
