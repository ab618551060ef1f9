//! Internal to restest, with no stable interface: which request to send next.

mod against;
mod avoided;
mod back_off;
mod blockers;
mod claims;
mod compose;
mod follow_up;
mod gate;
mod helpers;
mod jobs;
mod knowledge;
mod learned;
mod leftovers;
mod polling;
mod prerequisites;
mod preview;
mod profile;
mod sequences;
mod strategy;
mod suspicions;
mod tactics;
mod timeouts;
mod trace;
mod variation;

pub use against::{Experiment, Proof};
pub use compose::Unbuildable;
pub use gate::{Gate, Refusal};
pub use learned::secret_places;
pub use preview::Preview;
pub use restest_memory::InferredLink;
pub use tactics::{Decision, Tactics};
pub use trace::{Attempt, Courier, Played, Stop, Trace, Unsent, Way};
