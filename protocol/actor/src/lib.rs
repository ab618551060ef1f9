//! Internal to restest, with no stable interface: bounded mailboxes, and the shell that every actor shares.

mod mailbox;
mod shell;

pub use mailbox::*;
pub use shell::*;
