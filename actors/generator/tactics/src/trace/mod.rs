//! The steps that show a problem, and the one way to send them again with fresh identifiers.

pub(crate) mod ancestry;
mod history;
mod runner;
mod stand_ins;
mod steps;

pub(crate) use self::history::History;
pub use self::runner::{Attempt, Courier, Played, Stop, Unsent, Way};
pub(crate) use self::stand_ins::StandIns;
pub use self::steps::Trace;
