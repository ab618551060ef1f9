//! Internal to restest, with no stable interface: an API's resources, and which things are whose.

mod census;
mod content;
mod earlier_writes;
mod effect;
mod facts;
mod makers;
mod model;
mod ownership;
mod words;

pub use content::*;
pub use earlier_writes::EarlierWrites;
pub use effect::Effect;
pub use facts::*;
pub use makers::*;
pub use model::*;
pub use ownership::*;
pub use words::*;
