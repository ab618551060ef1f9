//! Internal to restest, with no stable interface: the actor that checks replies.
//!
//! [`Judge`] is a pure function of the exchanges that it is given, in their order. [`start`] puts it into the ring,
//! behind a watch that keeps the failures of an outage away from it.

mod actor;
mod check;
mod checks;
mod conforming;
mod identifiers;
mod judge;
mod outage;
mod places;
mod problems;
mod recent_writes;
mod scalars;
mod signature;
mod things;

pub use actor::start;
pub use checks::kinds;
pub use judge::{Judge, Ruling};
pub use outage::OutageWatch;
