//! Puts an ordinary request together from the plan's sources and from what has been learned.
//!
//! The [`Brief`] says what is asked for, and never changes. A `Site` is one input with what is known of it. `Recall`
//! draws on the memory, and the `Composer` answers the builder of values at each site and notes its choices.

mod approach;
mod brief;
mod composer;
mod draft;
mod field_names;
mod invented;
mod leaf;
mod linked;
mod optional;
mod path;
mod pins;
mod recall;
mod request;
mod site;
mod supply;
mod whole;

pub(crate) use self::approach::Approach;
pub(crate) use self::brief::{Brief, Recipe};
pub use self::draft::Unbuildable;
pub(crate) use self::draft::{Choices, Draft};
pub(crate) use self::request::compose;
