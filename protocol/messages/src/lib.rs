//! Internal to restest, with no stable interface: what the actors say to each other.

mod credit;
mod evidence;
mod finding;
mod hooks;
mod notes;
mod ring;

pub use credit::*;
pub use evidence::*;
pub use finding::*;
pub use hooks::*;
pub use notes::*;
pub use ring::*;
