//! Internal to restest, with no stable interface: bounded mailboxes, the shell that every actor shares, and supervision.

mod alarm;
mod mailbox;
mod shell;
mod supervisor;

pub use alarm::Alarm;
pub use mailbox::Mailbox;
pub use shell::{Actor, Running, SpawnError, panic_text, spawn};
pub use supervisor::supervise;
