//! Internal to restest, with no stable interface: values that fit a schema, and changes to them.

mod guide;

pub use guide::{Built, Guide, Slot};
