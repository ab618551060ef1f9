//! The sequences that can start with an operation.

use http::Method;
use restest_case::{Expectation, Identity};
use restest_openapi::OperationId;
use restest_run::Run;

use super::script::Action::{Aim, Change, Follow, Patch, ReadBack, ReadByOtherKey, Repeat, Send, Spoil};
use super::script::Answer::{Any, Done, Missing, Refusal, Success};
use super::script::{Move, Script};
use crate::job::Desk;

const SHAPES: [&str; 6] = ["readAfterDelete", "deleteTwice", "writeUnderDeleted", "putTwice", "safeGet", "createTwice"];
/// A thing such as a repository has hundreds of operations below it.
const MOST_WRITES_BELOW: usize = 12;
const MOST_READS_BETWEEN: usize = 4;
const MOST_OTHER_KEYS: usize = 4;
const OTHER_USER: Identity = Identity::User(1);

pub(super) fn starting_with(operation: OperationId, desk: &dyn Desk) -> Vec<Script> {
    let run = desk.run();
    // Switching off the six shapes switches off sequences, those of the checks too.
    if !SHAPES.iter().any(|shape| run.settings.is_on(&format!("sequences.{shape}"))) {
        return Vec::new();
    }
    let relatives = desk.relatives(operation);
    let mut writer = Writer { run, first: operation, scripts: Vec::new() };
    let with_method = |operations: &[OperationId], methods: &[Method]| -> Vec<_> {
        operations.iter().copied().filter(|id| methods.contains(&run.api.operation(*id).method)).collect()
    };
    let read = with_method(&relatives.own, &[Method::GET]).first().copied();
    let delete = with_method(&relatives.own, &[Method::DELETE]).first().copied();
    let updates = with_method(&relatives.own, &[Method::PUT, Method::PATCH]);

    writer.key_probe();
    if let Some(read) = read {
        writer.reading(read, &with_method(&relatives.below, &[Method::GET]));
        updates.iter().copied().chain(delete).for_each(|write| writer.other_user(read, write));
    }
    if let Some(delete) = delete {
        writer.deleting(delete, read, &with_method(&relatives.below, &[Method::POST, Method::PUT, Method::PATCH]));
    }
    updates.into_iter().for_each(|update| writer.updating(update, read));
    if run.api.operation(operation).method == Method::POST && run.api.operation(operation).body.is_some() {
        writer.shape("createTwice", None, [Move::new(Repeat(0), "create it again", Any)]);
    }
    writer.scripts
}

struct Writer<'a> {
    run: &'a Run,
    first: OperationId,
    scripts: Vec<Script>,
}

impl Writer<'_> {
    fn reading(&mut self, read: OperationId, reads_below: &[OperationId]) {
        // A store may need a moment, and the read may take another of the thing's values than we think.
        let first_read = Move::new(ReadBack(read), "read it", Missing);
        let other_keys =
            (0..MOST_OTHER_KEYS).map(|rank| Move::new(ReadByOtherKey(read, rank), "read it by another key", Missing));
        let last_read = |expectation| Move::new(Repeat(1), "read it again", Any).expecting(expectation);
        let again = Move::new(Repeat(1), "read it again", Missing);
        self.check(
            "createdNotFound",
            [first_read, again].into_iter().chain(other_keys).chain([last_read(Expectation::Exists)]),
        );
        let follow = Move::new(Follow(read), "follow its Location", Missing);
        self.check("locationLeadsNowhere", [follow, again, last_read(Expectation::LocationWorks)]);

        let before = Move::new(Aim(read), "read it", Success);
        let own_read = [read];
        let between = if reads_below.is_empty() { &own_read[..] } else { reads_below };
        for some in between.chunks(MOST_READS_BETWEEN) {
            let others = some.iter().map(|other| Move::new(Aim(*other), "read something of it", Any));
            let moves = [before].into_iter().chain(others).chain([last_read(Expectation::SameAfterReads)]);
            self.shape("safeGet", Some("readChangesState"), moves);
        }
    }

    fn deleting(&mut self, delete: OperationId, read: Option<OperationId>, writes_below: &[OperationId]) {
        let deletion = Move::new(Aim(delete), "delete it", Done);
        self.shape(
            "deleteTwice",
            None,
            [Move { goes_on_after: Success, ..deletion }, Move::new(Repeat(1), "delete it again", Any)],
        );
        if let Some(read) = read {
            // A cache may need a moment.
            let last_read = Move::new(Repeat(2), "read it again", Any).expecting(Expectation::Gone);
            self.shape(
                "readAfterDelete",
                Some("deletedStillThere"),
                [deletion, Move::new(Aim(read), "read it", Success), last_read],
            );
        }
        for write in writes_below.iter().take(MOST_WRITES_BELOW) {
            let write = Move::new(Aim(*write), "write below it", Done);
            let moves = match read.map(|read| Move::new(Aim(read), "see that it is gone", Missing)) {
                // A write that brings the thing back is an upsert.
                Some(gone) => vec![deletion, gone, write.expecting(Expectation::RefusedUnderDeleted), gone],
                None => vec![deletion, write],
            };
            self.shape("writeUnderDeleted", Some("writtenUnderDeleted"), moves);
        }
    }

    fn updating(&mut self, update: OperationId, read: Option<OperationId>) {
        let is_put = self.run.api.operation(update).method == Method::PUT;
        let (put, put_again) =
            (Move::new(Aim(update), "put it", Done), Move::new(Repeat(1), "put the same again", Done));
        let Some(read) = read else {
            if is_put {
                self.shape("putTwice", None, [put, put_again]);
            }
            return;
        };
        let before = Move::new(Aim(read), "read it", Success);
        let after = |step, expectation| Move::new(Repeat(step), "read it again", Any).expecting(expectation);
        if is_put {
            self.shape(
                "putTwice",
                Some("putNotIdempotent"),
                [put, before, put_again, after(2, Expectation::SameAfterSecondPut)],
            );
        } else {
            let patch = Move::new(Patch(update), "patch one field", Done);
            self.check("patchChangesMore", [before, patch, after(1, Expectation::RestKeptByPatch)]);
        }
        if self.run.settings.mutation.violations {
            let write = Move::new(Spoil(update), "write one new and one forbidden value", Refusal);
            self.check("refusedWriteApplied", [before, write, after(1, Expectation::SameAfterRefusal)]);
        }
    }

    fn other_user(&mut self, read: OperationId, write: OperationId) {
        if self.run.roster.users.len() < 2 {
            return;
        }
        let action = if self.run.api.operation(write).method == Method::DELETE { Aim(write) } else { Change(write) };
        self.check(
            "otherUsersThing",
            [
                Move::new(Aim(read), "read it", Success),
                Move::new(Repeat(1), "read it as another user", Refusal).by(OTHER_USER),
                Move::new(action, "change it as that user", Success).by(OTHER_USER),
                Move::new(Repeat(1), "read it again as its owner", Any).expecting(Expectation::SafeFromOtherUser),
            ],
        );
    }

    fn key_probe(&mut self) {
        const CHECK: &str = "keyNotEnforced";
        let operation = self.run.api.operation(self.first);
        // A write cannot be repeated: its thing may be gone, or its name taken.
        let again = if operation.method.is_safe() { Repeat(0) } else { Send(self.first) };
        let probe = |identity, description| {
            Move::new(again, description, Refusal).by(identity).expecting(Expectation::RefusedWithoutKey)
        };
        let moves = vec![
            Move::new(Send(self.first), "send it with the key", Success),
            probe(Identity::Nobody, "send it with no key"),
            probe(Identity::WrongKey, "send it with a wrong key"),
        ];
        if operation.needs_a_key() && !self.run.roster.users.is_empty() && self.is_judged(CHECK, &moves) {
            self.scripts.push(Script::new(CHECK, Some(CHECK), false, moves));
        }
    }

    /// One of the six shapes. It is sent even when its check is off, since any step may cause a server error.
    fn shape(&mut self, shape: &'static str, check: Option<&'static str>, steps: impl IntoIterator<Item = Move>) {
        let mut moves = self.after_creation(steps);
        if !check.is_some_and(|check| self.is_judged(check, &moves)) {
            moves.iter_mut().for_each(|step| step.expectation = None);
        }
        if self.run.settings.is_on(&format!("sequences.{shape}")) {
            self.scripts.push(Script::new(shape, check, true, moves));
        }
    }

    /// A sequence that is sent only for its check.
    fn check(&mut self, check: &'static str, steps: impl IntoIterator<Item = Move>) {
        let moves = self.after_creation(steps);
        if self.is_judged(check, &moves) {
            self.scripts.push(Script::new(check, Some(check), true, moves));
        }
    }

    fn after_creation(&self, steps: impl IntoIterator<Item = Move>) -> Vec<Move> {
        [Move::new(Send(self.first), "create it", Success)].into_iter().chain(steps).collect()
    }

    /// A plan that ignores the check for any of the operations ignores it for the sequence.
    fn is_judged(&self, check: &str, moves: &[Move]) -> bool {
        let mut operations = moves.iter().filter_map(|step| step.action.operation());
        self.run.settings.is_on(&format!("checks.{check}"))
            && !operations.any(|operation| self.run.plan.ignores(self.run.api.operation(operation), check))
    }
}
