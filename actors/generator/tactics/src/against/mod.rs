//! What is done about a difference between the two sides of a comparison: it counts once fresh things show it again
//! and again, and the old side agrees with itself.

mod experiment;
mod inquiry;
mod queue;
mod siblings;

pub use self::experiment::{Experiment, Proof};
pub(crate) use self::queue::Inquiries;
