//! Internal to restest, with no stable interface: what every actor of one run knows.

mod phase;
mod run;
mod tool_failures;

pub use phase::*;
pub use run::*;
pub use tool_failures::*;
