//! The report of a run whose login was refused, for scripts and `merge` to read the verdict from.

use std::sync::Arc;

use restest_actor::Mailbox;
use restest_messages::{Note, ScheduleFigures, StopReason, ToReporter};
use restest_report::Report;
use restest_reporter::Options;
use restest_sender::LoginError;

use super::prepare::Prepared;
use crate::failure::Failure;

/// Ends in the refusal, unless a failure to write outranks it.
pub(super) async fn report(prepared: Prepared, login: LoginError) -> Result<Report, Failure> {
    let Prepared { run, out: _locked, reporting, .. } = prepared;
    let stopped = Some(StopReason::Unauthorized { at: run.started.elapsed(), lap_requests: 0 });
    let (reporter, options) = (Mailbox::new(1), Options { stored: false, ..reporting });
    let (reporting, closing) = restest_reporter::start(Arc::new(run), &reporter, options).await?;
    reporter.post(ToReporter::Note(Note::Schedule(ScheduleFigures { stopped, ..ScheduleFigures::default() })));
    reporter.drain();
    reporting.ended().await;
    let report = closing.finish().await;
    if report.tool_failures.is_empty() { Err(login.into()) } else { Ok(report) }
}
