//! Internal to restest, with no stable interface: the actor that decides when to send, and when to stop.
//!
//! [`Schedule`] makes every decision and is handed the time; the shell gives it a mailbox and a clock.

mod clean_up;
mod lap;
mod outage;
mod rests;
mod schedule;
mod shares;
mod shell;
mod suspects;
mod weights;

pub use schedule::Schedule;
pub use shell::start;
