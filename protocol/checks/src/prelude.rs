//! What nearly every check needs.

pub(crate) use std::slice;

pub(crate) use restest_messages::{Assertion, FaultKind, Harm};

pub(crate) use crate::check::{Check, Proof, Retest, Subject, Verdict};
pub(crate) use crate::fault::{Fault, WriteUp, shortened};
pub(crate) use crate::relatives::Relatives;
pub(crate) use crate::sequence::{Script, Sequence, again, step};
