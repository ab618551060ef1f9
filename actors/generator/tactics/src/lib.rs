//! Internal to restest, with no stable interface: which request to send next.

mod agenda;
mod compose;
mod desk;
mod errand;
mod gate;
mod helpers;
mod job;
mod litter;
mod lore;
mod preview;
mod sequences;
mod shrinking;
mod strategy;
mod tactician;
mod twist;
mod workshop;
mod writes;

pub use compose::Unbuildable;
pub use preview::Preview;
pub use restest_memory::InferredLink;
pub use tactician::{Decision, Tactician};
