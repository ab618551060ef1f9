//! Why an operation never answered 2xx, and what to do about it.

use std::cmp::Reverse;

use restest_openapi::Location;
use restest_report::{OperationRow, Refusal, Report};

use crate::words;

/// A creation that never worked, and the operations that need what it makes.
pub(crate) struct Blocker<'a> {
    pub creation: &'a OperationRow,
    pub waiting: Vec<&'a OperationRow>,
}

/// The one that holds up most comes first.
pub(crate) fn blockers(report: &Report) -> Vec<Blocker<'_>> {
    let mut blockers: Vec<Blocker> = Vec::new();
    for (row, creation) in report.operations.iter().filter_map(|row| Some((row, blocker_of(report, row)?))) {
        match blockers.iter_mut().find(|it| it.creation.operation == creation.operation) {
            Some(blocker) => blocker.waiting.push(row),
            None => blockers.push(Blocker { creation, waiting: vec![row] }),
        }
    }
    blockers.sort_by_key(|blocker| Reverse(blocker.waiting.len()));
    blockers
}

/// In a merged report, another run may have got further with either.
pub(crate) fn blocker_of<'a>(report: &'a Report, row: &OperationRow) -> Option<&'a OperationRow> {
    report.operation(row.waits_for.as_ref()?).filter(|creation| !creation.answered_2xx() && !row.answered_2xx())
}

pub(crate) fn why(row: &OperationRow) -> String {
    match (&row.commonest_refusal, &row.reason) {
        (Some(refusal), _) => words::refusal(refusal),
        (None, Some(reason)) => format!("{}: {reason}", words::state(row.state)),
        (None, None) if row.requests > 0 => words::classes(&row.replies.by_class),
        (None, None) => words::state(row.state).to_owned(),
    }
}

pub(crate) fn advice(report: &Report, row: &OperationRow) -> Option<String> {
    let first =
        |it: &OperationRow| format!("It needs what {} creates, and that never worked. Start there.", it.operation);
    blocker_of(report, row).map(first).or_else(|| Some(likely_cause(row.commonest_refusal.as_ref()?).to_owned()))
}

fn likely_cause(refusal: &Refusal) -> &'static str {
    let names_a_thing = refusal.values.iter().any(|sent| sent.location == Location::Path);
    match refusal.status {
        None => "It did not answer. Look at the server's log, or raise engine.readTimeout.",
        Some(300..=399) => "It redirects, and engine.followRedirects decides whether restest follows.",
        Some(401) => "It wants a key that the run does not have. Give one with --auth.",
        Some(403) => "The run's key may not do this, or not to the things that the run named.",
        Some(404 | 410) if names_a_thing => "No reply supplied an identifier that exists. A dictionary can.",
        Some(404 | 405 | 410 | 501) => "The server does not seem to have it. Check the address and the document.",
        Some(406 | 415) => "The server does not take the media types that the document declares.",
        Some(409 | 412 | 423 | 428) => "It needs a state that the run did not bring about.",
        Some(429) => "The API limits the rate. Set engine.mostRequestsPerMinute.",
        Some(500..=599) => "It fails on requests that follow the document.",
        Some(_) => "The server has rules that the document does not state. A dictionary can supply values.",
    }
}
