//! Internal to restest, with no stable interface: the actor that counts, prints and writes reports.
//!
//! The tally turns exchanges into a `Report`. Every format, the summary and `explain` read only that.

mod actor;
mod baseline;
mod ci_commands;
mod comparison;
mod console;
mod diagnosis;
mod evidence;
mod explain;
mod files;
mod formats;
mod learned;
mod options;
mod publish;
mod tally;
mod unreached;
mod words;

pub use actor::{Closing, start};
pub use baseline::{Baseline, BaselineError};
pub use ci_commands::without_ci_commands;
pub use console::Screen;
pub use console::stdout::{stdout_failure, write_to_stdout};
pub use explain::{UnknownSubject, explain, problems_named};
pub use files::{LoadError, file_names, files_written, load};
pub use learned::save_learned;
pub use options::Options;
pub use publish::{format_switches, publish};
pub use tally::Tally;
pub use words::plain;
