//! The sender: an actor that decides which request goes out when, and a worker actor for each request on the wire.

mod actor;
mod blame;
mod convoy;
mod dispatch;
mod groups;
mod lane;
mod limit;
mod load;
#[cfg(test)]
mod tests;
mod worker;

pub use self::actor::start;
pub use self::worker::Neighbours;
