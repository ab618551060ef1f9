//! The decisions that go into a request.

use std::sync::Arc;

use restest_case::{Purpose, TestCase};
use restest_memory::{Compact, LinkUse};

/// One way to fill a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arm {
    Absent,
    Present,
    /// A member of its enumeration, or one of false and true.
    Listed(usize),
    Example,
    Default,
    Dictionary,
    Observed,
    /// The value that the path has for the same thing.
    AsInThePath,
    /// What the latest reply about the same thing handed on.
    Carried,
    Random,
    /// A new name of the make of an example, or of one that the API showed.
    Alike,
    /// The name of a field of the things that the operation is about.
    FieldName,
    /// Of the kind that its name or description implies.
    Implied,
    /// What a refusal asked for.
    Hinted(usize),
    Alternative(usize),
    Length(usize),
}

impl Arm {
    pub fn invents(self) -> bool {
        matches!(self, Self::Random | Self::Alike | Self::FieldName | Self::Implied | Self::Hinted(_))
    }

    pub fn gives_a_value(self) -> bool {
        !matches!(self, Self::Absent | Self::Present | Self::Alternative(_) | Self::Length(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SlotId(pub(super) u16);

/// One decision that went into a request.
#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub slot: SlotId,
    pub arm: Arm,
    pub link: Option<LinkUse>,
    /// An invented value that may be sent again as it is.
    pub value: Option<Box<Compact>>,
}

impl Choice {
    pub fn of(slot: SlotId, arm: Arm) -> Self {
        Self { slot, arm, link: None, value: None }
    }
}

/// The choices of an earlier request, in the order of their slots, for a later one to follow.
#[derive(Debug)]
pub(crate) struct Precedent(Box<[Choice]>);

impl Precedent {
    pub fn new(mut choices: Vec<Choice>) -> Arc<Self> {
        choices.sort_by_key(|choice| choice.slot);
        Arc::new(Self(choices.into()))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn at(&self, slot: SlotId) -> impl Iterator<Item = &Choice> {
        let start = self.0.partition_point(|choice| choice.slot < slot);
        self.0[start..].iter().take_while(move |choice| choice.slot == slot)
    }
}

/// A request that got a 2xx.
#[derive(Debug)]
pub(crate) struct Accepted {
    pub case: Arc<TestCase>,
    pub choices: Arc<Precedent>,
}

impl Accepted {
    pub fn new(case: &Arc<TestCase>, choices: Vec<Choice>) -> Self {
        let case = if case.step.is_some() { Arc::new(case.again(Purpose::Explore)) } else { Arc::clone(case) };
        Self { case, choices: Precedent::new(choices) }
    }
}
