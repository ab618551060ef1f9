//! Internal to restest, with no stable interface: what the actors say to each other.

mod credit;
mod evidence;
mod finding;
mod notes;
mod ring;

pub use credit::*;
pub use evidence::*;
pub use finding::*;
pub use notes::*;
pub use ring::*;
