//! Which creation an operation waits for that never answered 2xx.

use restest_openapi::OperationId;
use restest_report::OperationRow;
use restest_run::Run;

/// `rows` are in the order of the document's operations.
pub(super) fn name_them(run: &Run, rows: &mut [OperationRow]) {
    for id in run.allowed.iter() {
        let is_stuck = rows.get(id.index()).is_some_and(|row| !row.answered_2xx());
        if let Some(blocker) = is_stuck.then(|| blocker_of(run, rows, id)).flatten() {
            rows[id.index()].waits_for = Some(run.api.operation(blocker).name.clone());
        }
    }
}

/// The maker of the outermost thing in its path that no request has ever made or found.
fn blocker_of(run: &Run, rows: &[OperationRow], waiting: OperationId) -> Option<OperationId> {
    let has_worked = |id: &OperationId| rows.get(id.index()).is_some_and(OperationRow::answered_2xx);
    let resources = run.resources.facts(waiting).variables.iter().map(|(_, id)| run.resources.get(*id));
    // A list below a thing that does not exist is often just empty, so only the thing's own path counts.
    let mut lacking = resources.filter(|it| !it.makers.iter().chain(&it.own).any(has_worked));
    lacking.find_map(|it| it.makers.first().copied()).filter(|maker| *maker != waiting)
}
