//! A sequence as data: what each step sends, and which answer lets the next one follow.

use std::sync::atomic::{AtomicU32, Ordering};

use restest_case::{Expectation, Identity, Interaction};
use restest_openapi::OperationId;

#[derive(Debug)]
pub(super) struct Script {
    /// The name of its switch, under `sequences` or `checks`.
    pub shape: &'static str,
    /// The check that reads its expectations.
    pub check: Option<&'static str>,
    /// Its first step makes the thing that the others work on.
    pub creates: bool,
    pub moves: Vec<Move>,
    /// The sum of the [`Yield`]s of its performances.
    shown: AtomicU32,
}

/// How much one performance showed of what its script can show.
#[derive(Clone, Copy, Debug)]
pub(super) enum Yield {
    /// The thing was not made, or another request got in the way.
    Nothing = 0,
    /// All was well, though other values might fare differently.
    Some = 1,
    /// It ended early, on something that other values will hardly change.
    Much = 3,
    /// Its fault has been reported.
    All = 6,
}

impl Script {
    pub fn new(shape: &'static str, check: Option<&'static str>, creates: bool, moves: Vec<Move>) -> Self {
        Self { shape, check, creates, moves, shown: AtomicU32::new(0) }
    }

    pub fn record(&self, performance: Yield) {
        if !self.is_well_tried() {
            self.shown.fetch_add(performance as u32, Ordering::Relaxed);
        }
    }

    pub fn is_well_tried(&self) -> bool {
        self.shown.load(Ordering::Relaxed) >= Yield::All as u32
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub action: Action,
    pub description: &'static str,
    pub identity: Identity,
    pub goes_on_after: Answer,
    pub expectation: Option<Expectation>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// The operation's best guess.
    Send(OperationId),
    /// The same, aimed at the thing.
    Aim(OperationId),
    /// The request of an earlier step, counted from 0.
    Repeat(usize),
    /// A read of the thing under another of its reply's values, by rank. Skipped when there is no such value.
    ReadByOtherKey(OperationId, usize),
    /// A read of the thing, if its creation named it beyond doubt.
    ReadBack(OperationId),
    /// A read of the creation's `Location`, if that is another address than the thing's.
    Follow(OperationId),
    /// A write with one new value.
    Change(OperationId),
    /// A write with one new value and one forbidden value.
    Spoil(OperationId),
    /// A write with one new value and as little else as possible.
    Patch(OperationId),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    Any,
    /// A 2xx other than 202, which only promises.
    Done,
    Success,
    Refusal,
    Missing,
}

impl Answer {
    pub fn is_given_by(self, interaction: &Interaction) -> bool {
        match (self, interaction.status()) {
            (Self::Done, Some(202)) => false,
            (Self::Any, _)
            | (Self::Done | Self::Success, Some(200..=299))
            | (Self::Refusal, Some(300..=428))
            | (Self::Missing, Some(404 | 410)) => true,
            _ => false,
        }
    }
}

impl Move {
    pub fn new(action: Action, description: &'static str, goes_on_after: Answer) -> Self {
        Self { action, description, identity: Identity::default(), goes_on_after, expectation: None }
    }

    pub fn by(self, identity: Identity) -> Self {
        Self { identity, ..self }
    }

    pub fn expecting(self, expectation: Expectation) -> Self {
        Self { expectation: Some(expectation), ..self }
    }
}

impl Action {
    pub fn operation(self) -> Option<OperationId> {
        match self {
            Self::Repeat(_) => None,
            Self::Send(operation)
            | Self::Aim(operation)
            | Self::ReadByOtherKey(operation, _)
            | Self::ReadBack(operation)
            | Self::Follow(operation)
            | Self::Change(operation)
            | Self::Spoil(operation)
            | Self::Patch(operation) => Some(operation),
        }
    }
}
