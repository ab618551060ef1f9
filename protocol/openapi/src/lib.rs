//! Internal to restest, with no stable interface: API documents in one model.

mod media;
mod model;
mod operation_set;

pub use media::{MediaKind, media_essence};
pub use model::*;
pub use operation_set::OperationSet;
