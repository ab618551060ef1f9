//! The opening lap: one best guess at each operation, in an order in which each finds what it needs.

use std::collections::VecDeque;
use std::time::Duration;

use http::Method;
use restest_messages::{LapFigures, Outcome};
use restest_openapi::{Operation, OperationId};
use restest_report::{Answer, is_a_service_path};
use restest_run::Run;

/// How far an operation may overtake those that wait for a relative.
const LOOK_AHEAD: usize = 64;
const MOST_READS_BORROWED: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Listing,
    Creating,
    Reading,
    Changing,
    Deleting,
}

struct Entry {
    operation: OperationId,
    step: Step,
    /// The path's segments, with every parameter spelt alike.
    route: Vec<String>,
}

impl Entry {
    fn new(operation: &Operation) -> Self {
        let segments = operation.path.split('/').filter(|segment| !segment.is_empty());
        let route = segments.map(|segment| if segment.contains('{') { "{}" } else { segment }.to_owned()).collect();
        let step = match operation.method {
            Method::POST => Step::Creating,
            Method::DELETE => Step::Deleting,
            _ if !operation.method.is_safe() => Step::Changing,
            _ if operation.path.contains('{') => Step::Reading,
            _ => Step::Listing,
        };
        Self { operation: operation.id, step, route }
    }

    fn rank(&self) -> (Step, usize) {
        let parameters = self.route.iter().filter(|segment| *segment == "{}").count();
        match self.step {
            Step::Creating => (self.step, parameters),
            Step::Deleting => (self.step, usize::MAX - self.route.len()),
            Step::Listing | Step::Reading | Step::Changing => (self.step, 0),
        }
    }

    fn lies_below(&self, other: &Self) -> bool {
        self.route.starts_with(&other.route) && self.route[other.route.len()..].iter().any(|segment| segment == "{}")
    }

    /// Within a step only relatives wait for each other, which keeps the connections busy.
    fn waits_for(&self, earlier: &Self) -> bool {
        self.step != earlier.step
            || (self.step == Step::Creating && self.lies_below(earlier))
            || (self.step == Step::Deleting && earlier.lies_below(self))
    }
}

pub(crate) struct Lap {
    waiting: VecDeque<Entry>,
    /// Those that are out and that later ones still wait for.
    awaited: Vec<Entry>,
    look_ahead: usize,
    patience: Duration,
    last_given: Duration,
    out: u64,
    only_401: bool,
    /// An operation other than a health check has worked.
    has_worked: bool,
    key_was_refused: bool,
    may_borrow: bool,
    over: bool,
    figures: LapFigures,
}

impl Lap {
    /// `in_fixed_order` forbids overtaking, which depends on when answers come.
    pub(crate) fn new(run: &Run, in_fixed_order: bool) -> Self {
        let mut entries: Vec<_> = run.share.iter().map(|id| Entry::new(run.api.operation(id))).collect();
        entries.sort_by_key(Entry::rank);
        Self {
            figures: LapFigures { operations: entries.len() as u64, ..LapFigures::default() },
            waiting: entries.into(),
            awaited: Vec::new(),
            look_ahead: if in_fixed_order { 1 } else { LOOK_AHEAD },
            patience: run.settings.schedule.opening_lap_patience,
            last_given: Duration::ZERO,
            out: 0,
            only_401: true,
            has_worked: false,
            key_was_refused: false,
            may_borrow: run.shard.is_some(),
            over: false,
        }
    }

    /// The operation for turn `number`, if one is ready.
    pub(crate) fn next(&mut self, number: u64, now: Duration) -> Option<OperationId> {
        let step = self.waiting.front()?.step;
        let mut candidates = self.waiting.iter().take(self.look_ahead).take_while(|entry| entry.step == step);
        let ready = candidates.position(|entry| !self.awaited.iter().any(|earlier| entry.waits_for(earlier)))?;
        let entry = self.waiting.remove(ready)?;
        if self.figures.last_turn == 0 {
            self.figures.started = now;
        }
        self.figures.last_turn = number;
        self.last_given = now;
        self.out += 1;
        let operation = entry.operation;
        self.awaited.push(entry);
        Some(operation)
    }

    pub(crate) fn observe(&mut self, operation: OperationId, outcome: &Outcome, run: &Run) {
        self.out -= 1;
        self.awaited.retain(|entry| entry.operation != operation);
        match outcome {
            Outcome::Exchanged { interaction, .. } => {
                let status = interaction.status().unwrap_or(0);
                self.figures.replies[usize::from(status / 100).min(5)] += 1;
                self.figures.operations_answering_2xx += u64::from(interaction.succeeded());
                self.only_401 &= status == 401;
                let operation = run.api.operation(interaction.case.operation);
                let answer = interaction.reply().map(|reply| Answer::of(operation, reply));
                self.has_worked |= answer == Some(Answer::Served) && !is_a_service_path(&operation.path);
                self.key_was_refused |= matches!(answer, Some(Answer::Unauthenticated | Answer::Forbidden));
            }
            Outcome::Lost => self.only_401 = false,
            Outcome::Declined | Outcome::Exhausted(_) => {}
        }
        if self.waiting.is_empty() && self.out == 0 && self.may_borrow && (!self.has_worked || self.key_was_refused) {
            self.borrow_reads(run);
        }
    }

    /// A shard whose own operations are closed learns from others whether the address and the key are right.
    fn borrow_reads(&mut self, run: &Run) {
        let others = run.allowed.iter().filter(|id| !run.share.contains(*id)).map(|id| run.api.operation(id));
        let mut reads: Vec<_> = others.filter(|it| it.method.is_safe() && !is_a_service_path(&it.path)).collect();
        reads.sort_by_key(|read| (read.path.contains('{'), !read.needs_a_key(), read.path.len()));
        self.waiting.extend(reads.into_iter().take(MOST_READS_BORROWED).map(Entry::new));
        self.figures.operations += self.waiting.len() as u64;
        self.may_borrow = false;
    }

    pub(crate) fn advance_to(&mut self, now: Duration) {
        if self.patience_ends().is_some_and(|end| now >= end) {
            tracing::debug!(requests = self.awaited.len(), "the opening lap goes on without their replies");
            self.awaited.clear();
        }
        if !self.over {
            self.figures.finished = now;
            self.over = self.waiting.is_empty() && self.awaited.is_empty();
            if self.over {
                let LapFigures { operations, operations_answering_2xx, .. } = self.figures;
                tracing::debug!(operations, operations_answering_2xx, "the opening lap is over");
            }
        }
    }

    pub(crate) fn patience_ends(&self) -> Option<Duration> {
        (!self.awaited.is_empty()).then(|| self.last_given.saturating_add(self.patience))
    }

    pub(crate) fn is_over(&self) -> bool {
        self.over
    }

    /// The number of its requests, once every one of them has been answered with 401.
    pub(crate) fn refused(&self) -> Option<u64> {
        let requests = self.figures.replies[4];
        (self.only_401 && self.over && self.out == 0 && requests > 0).then_some(requests)
    }

    pub(crate) fn figures(&self) -> Option<LapFigures> {
        (self.figures.last_turn > 0).then(|| LapFigures { cut_short: !self.over, ..self.figures.clone() })
    }
}
