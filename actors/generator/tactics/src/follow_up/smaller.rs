//! Shrinking, for jobs that confirm their problems in their own way.

use std::collections::BTreeSet;
use std::sync::Arc;

use restest_case::Interaction;
use restest_messages::Sighting;
use restest_run::Run;

use super::reduction::Reduction;
use super::scope::Scope;
use super::subject::Subject;
use crate::jobs::Context;
use crate::trace::{Trace, Way};

/// The last exchange of the smallest steps that show the problem, if any are smaller than `trace`.
pub(crate) async fn shrunk(
    context: &Context,
    sighting: Sighting,
    status: Option<u16>,
    trace: Trace,
) -> Option<Arc<Interaction>> {
    let mut subject = Subject::new(context.clone(), sighting, status, trace);
    subject.way = Way::Rebuilt;
    let _ = Reduction::default().cut(&mut subject, true).await;
    subject.smallest
}

/// With nothing optional in its last request.
pub(crate) fn without_options(run: &Arc<Run>, trace: &Trace) -> Trace {
    let scope = Scope { run, trace, reaches_back: false };
    scope.without(&scope.spare(&BTreeSet::new()))
}
