//! The tally and the sums of its reports, without a runtime.
#![cfg(test)]

mod counting;
mod merging;

use std::sync::Arc;
use std::time::Duration;

use restest_case::*;
use restest_config::Settings;
use restest_messages::*;
use restest_openapi::OperationId;
use restest_report::Report;
use restest_reporter::{Options, Tally};
use restest_run::*;

const DOCUMENT: &str = "{openapi: 3.0.3, info: {title: Test, version: '1'}, paths: {
  /a: {get: {operationId: a, responses: {default: {description: Any}}}},
  /b: {get: {operationId: b, responses: {default: {description: Any}}}}}}";

static KIND: FaultKind = FaultKind {
    check: "internalServerError",
    code: 100,
    id: "HTTP_STATUS_500",
    descriptive_name: "HTTP Status 500",
    test_case_label: "causes500_internalServerError",
    title: "Server error",
    harm: Harm::Crash,
    advice: "Read the log.",
};

const LENGTH: Duration = Duration::from_secs(5);

fn run(settings: &[(&str, &str)]) -> Run {
    let api = Arc::new(restest_openapi::from_text(DOCUMENT).unwrap());
    Run { settings: Settings::with(settings).unwrap(), ..Run::new(api, "http://api.test") }
}

fn reply(operation: u32, status: u16, body: &str) -> Judged {
    let reply = Reply { status, body: body.to_owned().into(), ..Reply::default() };
    let interaction = Interaction {
        twin: None,
        case: Arc::new(TestCase { operation: OperationId(operation), ..TestCase::default() }),
        sent: Duration::from_millis(2500),
        elapsed: Duration::from_millis(u64::from(status)),
        request: HttpRequest { url: "http://api.test/a".to_owned(), ..HttpRequest::default() },
        ending: Ending::Answered(reply),
    };
    Judged { interaction: Arc::new(interaction), findings: Vec::new(), not_checked: Vec::new(), during_outage: false }
}

fn fault(operation: u32, problem: u64, severity: Severity) -> Judged {
    let finding = Finding {
        kind: &KIND,
        severity,
        harm: KIND.harm,
        problem: ProblemId(problem),
        signature: problem.to_string().into(),
        summary: "It broke".to_owned(),
        details: Vec::new(),
        family: ProblemId(0),
        trigger: None,
        evidence: Evidence::default(),
        context: None,
    };
    Judged { findings: vec![finding], ..reply(operation, 500, "oops") }
}

fn error(operation: u32, problem: u64) -> Judged {
    fault(operation, problem, Severity::Error)
}

fn tally(run: Run, options: Options, exchanges: impl IntoIterator<Item = Judged>) -> Tally {
    let mut tally = Tally::new(Arc::new(run), options);
    exchanges.into_iter().for_each(|judged| drop(tally.count(&judged)));
    tally
}

fn report(run: Run, exchanges: impl IntoIterator<Item = Judged>) -> Report {
    tally(run, Options::default(), exchanges).report(LENGTH)
}
