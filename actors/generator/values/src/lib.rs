//! Internal to restest, with no stable interface: values that fit a schema, and changes to them.

mod build;
mod cache;
mod draw;
mod guide;
mod kinds;
mod pattern;
mod values;

pub use guide::{Built, Guide, Slot};
pub use values::{Unbuildable, Values};
