//! Internal to restest, with no stable interface: `learned.json`, which one run hands to the next.

mod fit;
mod join;
mod model;
mod recipe;

pub use model::*;
pub use recipe::*;
