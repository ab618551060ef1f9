//! Work of several requests. A job is a state machine with one request out at a time, and is abandoned at the drain.

use std::sync::Arc;

use restest_case::{Interaction, TestCase};
use restest_messages::{Lesson, Note};
use restest_openapi::OperationId;
use restest_run::{Pcg, Run};

pub(crate) trait Job: Send {
    /// Its next request, or `None` when it has finished. A request that cannot be sent ends the job.
    fn next(&mut self, desk: &mut dyn Desk, rng: &mut Pcg) -> Option<TestCase>;

    /// What became of that request. The memory has already learned from it.
    fn learn(&mut self, lesson: &Lesson, desk: &mut dyn Desk);

    /// Called once, when it has finished or is abandoned.
    fn end(&mut self, _desk: &mut dyn Desk) {}
}

/// What a job may ask of the generator. Whatever a job's requests create, no other request borrows until the job ends.
pub(crate) trait Desk {
    fn run(&self) -> &Arc<Run>;

    /// Whether the operation has answered 2xx in this run.
    fn has_worked(&self, operation: OperationId) -> bool;

    /// The request most likely to be accepted; a creation gets fresh names.
    fn best_guess(&mut self, operation: OperationId, rng: &mut Pcg) -> Option<TestCase>;

    /// The best guess, aimed at the thing that `creation` made or at something below it.
    fn aimed_at(&mut self, operation: OperationId, creation: &Interaction, rng: &mut Pcg) -> Option<TestCase>;

    /// The operations that address what `creator` makes. Empty when it creates nothing that has a path.
    fn relatives(&self, creator: OperationId) -> Relatives;

    /// Whether some request outside this job may have deleted or changed the thing or a parent of it since it was made.
    fn was_disturbed(&self, creation: &Interaction) -> bool;

    fn note(&mut self, note: Note);
}

/// Operations that the plan allows, around one kind of thing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relatives {
    /// Those whose path is the thing's own: its read, its updates, its delete.
    pub(crate) own: Vec<OperationId>,
    /// Those whose path goes on below it.
    pub(crate) below: Vec<OperationId>,
}
