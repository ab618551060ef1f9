//! Starting where an earlier run stopped, and leaving the next one a start.

mod cooking;
mod notebook;
mod rules;
mod warm_up;

pub(crate) use self::cooking::Models;
pub use self::notebook::secret_places;
pub(crate) use self::notebook::{Notebook, export, walk_start};
pub(crate) use self::rules::inherit;
pub(crate) use self::warm_up::{Next, WarmUp};
