//! Internal to restest, with no stable interface: what a run has learned about an API.

mod address;
mod carried;
mod catalogue;
mod compact;
mod complaints;
mod declared;
mod ledger;
mod links;
mod memory;
mod proven;
mod reading;
mod recall;
mod remember;
mod tally;

pub use address::{Fingerprint, Known};
pub use carried::Token;
pub use catalogue::Thing;
pub use compact::Compact;
pub use complaints::{Complaint, Hint, Rule, complaints_in};
pub use declared::{DeclaredLinkId, DeclaredLinks, Handed, Handover, InferredLink};
pub use links::STRONG;
pub use memory::{Input, LinkSetId, LinkUse, Memory};
pub use recall::{Ask, Recalled, Use};
pub use remember::{Occasion, shows_nothing};
pub use tally::{Tally, draw};
