//! What the reporter needs to know beside the run itself.

use std::path::PathBuf;
use std::time::Duration;

use restest_openapi::{Location, OperationId};

use crate::{Baseline, Screen};

#[derive(Debug, Default)]
pub struct Options {
    /// An existing directory. Without one, no file is written.
    pub out: Option<PathBuf>,
    /// The document's file or address, without a query.
    pub document: Option<String>,
    pub stored: bool,
    pub has_hooks: bool,
    pub baseline: Option<Baseline>,
    /// The seed gives the identical series of requests.
    pub repeats_exactly: bool,
    /// The places of the keys that the run holds.
    pub keys_held: Vec<(Location, String)>,
    /// The security schemes that a key was given for.
    pub schemes_given: Vec<String>,
    /// The operations with which the run made itself a user. A replay needs them too.
    pub sign_in_operations: Vec<OperationId>,
    /// Printed among the first lines.
    pub remarks: Vec<String>,
    pub screen: Screen,
    /// The length of a stored run that is judged again. Such a run has no live view and no checkpoints.
    pub recorded_time: Option<Duration>,
}
