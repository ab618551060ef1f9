//! Internal to restest, with no stable interface: what the actors say to each other, and how.

mod actor;
mod case;
mod credit;
mod finding;
mod foldable;
mod interaction;
mod mailbox;
mod notes;
mod phase;
mod place;
mod pointer;
mod ring;
mod run;
mod step;
mod tool_failures;

pub use actor::*;
pub use case::*;
pub use credit::*;
pub use finding::*;
pub use foldable::*;
pub use interaction::*;
pub use mailbox::*;
pub use notes::*;
pub use phase::*;
pub use place::*;
pub use pointer::*;
pub use ring::*;
pub use run::*;
pub use step::*;
pub use tool_failures::*;

/// A name or a pointer. Every request holds many, and one of up to 24 bytes needs no allocation.
pub type Text = compact_str::CompactString;
