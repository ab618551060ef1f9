//! Internal to restest, with no stable interface: the data of `report.json`, its verdict, and how reports add up.

mod answer;
mod availability;
mod case;
mod causes;
mod comparison;
mod counts;
mod faults;
mod interaction;
mod merge;
mod model;
mod operations;
mod packed;
mod problem;
mod read;
mod scalars;
mod totals;
mod verdict;

pub use answer::*;
pub use availability::*;
pub use case::*;
pub use causes::Cause;
pub use comparison::*;
pub use counts::*;
pub use faults::*;
pub use interaction::*;
pub use merge::{MergeError, merge};
pub use model::*;
pub use operations::*;
pub use packed::Packed;
pub use problem::*;
pub use read::NotAReport;
pub use scalars::{Id, Span};
pub use totals::*;
pub use verdict::*;
