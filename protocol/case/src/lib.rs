//! Internal to restest, with no stable interface: a test case, and the interaction that it leads to.

mod case;
mod interaction;
mod next_page;
mod place;
mod pointer;
mod step;
mod trigger;
mod twin;

pub use case::*;
pub use interaction::*;
pub use place::*;
pub use pointer::*;
pub use step::*;
pub use trigger::*;
pub use twin::*;

/// A name or a pointer. Every request holds many, and one of up to 24 bytes needs no allocation.
pub type Text = compact_str::CompactString;
