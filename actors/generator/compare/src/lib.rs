//! Internal to restest, with no stable interface: how two servers' answers to one case differ.
//!
//! A [`Comparer`] sees every pair of exchanges, so it knows which thing on one side is which on the other. What it
//! finds are suspicions; the generator's inquiries decide them.

mod body;
mod comparer;
mod finding;
mod footing;
mod lists;
mod order;
mod steady;
mod things;
mod translation;

pub use comparer::{Comparer, Pair};
pub use finding::{CHECK, finding, kind_of, problem_of, signature};
pub use order::FRESH_ITEMS;
