//! A refusal proves a fix only if a request without the fault's value gets another answer.

use std::sync::Arc;

use restest_case::{Intent, Interaction, Place, Purpose, TestCase};
use restest_checks::message_of;
use restest_generator::{Courier, Preview, Trace};
use restest_report::{OperationRow, Report};
use restest_run::Run;
use restest_values::{put, remove};

use super::courier::Direct;

/// Whether an ordinary request gets the same refusal, as from a gateway that lets nothing by, or from an API that
/// lacks something else which the request names.
pub(super) async fn is_refused_alike(
    courier: &Direct<'_>,
    report: &Report,
    trace: &Trace,
    refusal: &Interaction,
) -> bool {
    let (run, operation) = (courier.run, trace.last.operation);
    let has_worked = report.operation(&run.api.operation(operation).name).is_some_and(OperationRow::answered_2xx);
    if !has_worked || !refusal.is_refused() || refusal.is_missing() {
        return false;
    }
    let Ok((sample, _)) = Preview::new(Arc::clone(run)).sample(operation) else { return false };
    let controls = [mended(run, &refusal.case, &sample), Some(sample).filter(|_| trace.earlier.is_empty())];
    let said = |exchange: &Interaction| exchange.reply().map(|reply| (reply.status, message_of(reply)));
    for control in controls.into_iter().flatten() {
        let lessons = courier.send(vec![control], false).await;
        if lessons.is_ok_and(|lessons| lessons.iter().all(|it| said(&it.interaction) == said(refusal))) {
            return true;
        }
    }
    false
}

/// `case` with what `sample` has in place of its invalid value, or else without the optional part that holds it.
fn mended(run: &Run, case: &TestCase, sample: &TestCase) -> Option<TestCase> {
    let mut case = TestCase { intent: Intent::Unknown, ..case.again(Purpose::Prerequisite) };
    let mut place = case.mutation.take()?.place;
    case.body.as_ref().is_none_or(|body| body.sent_as.is_none()).then_some(())?;
    if let Some(value) = sample.value_at(&place) {
        put(&run.api, &mut case, &place, value.clone())?;
        return Some(case);
    }
    let is_required =
        |place: &Place| restest_values::parts_of(run, &case).iter().any(|it| it.place == *place && it.required);
    while is_required(&place) || case.value_at(&place).is_none() {
        place.pointer = place.pointer.rsplit_once('/')?.0.into();
    }
    remove(&mut case, &place).then_some(case)
}
