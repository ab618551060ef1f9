//! Internal to restest, with no stable interface: the actor that checks replies.
//!
//! [`Judge`] is a pure function of the exchanges that it is given, in their order. [`start`] puts it into the ring,
//! behind a watch that keeps the failures of an outage away from it, and crashes until their triggers are known.

mod actor;
mod judge;
mod outage;
mod problems;
mod triggers;
mod unexplained;

pub use actor::start;
pub use judge::{Judge, Ruling};
pub use outage::OutageWatch;
