//! Internal to restest, with no stable interface: the actor that runs the user's hooks.
//!
//! A [`Host`] is the process that holds them. Once it has set the run up, [`start`] puts it behind a mailbox, where
//! the sender asks it about requests and replies.

mod actor;
mod host;
mod launch;
mod limits;
mod process;
mod protocol;

pub use actor::start;
pub use host::{Host, LoadError};
pub use process::Printer;
