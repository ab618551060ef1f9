//! Internal to restest, with no stable interface: the secrets that an API hands out, and hiding them in what is written.
//!
//! A secret is found by its place, a field whose name is in `report.maskFields`, and from then on by its value.
//! Exchanges travel unmasked, so that the generator can use such values. The run's own keys are the sender's.

mod escapes;
mod fields;
mod mask;
mod secrets;
mod spellings;
mod values;

pub use mask::{MASKED, Mask};
pub use secrets::Secrets;
pub use spellings::spellings;
