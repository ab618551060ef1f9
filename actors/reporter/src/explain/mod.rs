//! `restest explain`: how a problem came about, or why an operation never succeeded.

mod operation;
mod problem;

use restest_report::{OperationRow, Problem, Report};

use crate::console::page::{Page, Tone};
use crate::console::{self, print_page};
use crate::words::{self, brief};
use crate::{Screen, diagnosis};

const SHORTEST_ID_PREFIX: usize = 4;

#[derive(Debug, thiserror::Error)]
#[error("the report has no {wanted} `{subject}`{}", nearest.as_ref().map(|it| format!("; the nearest is `{it}`")).unwrap_or_default())]
pub struct UnknownSubject {
    wanted: &'static str,
    subject: String,
    nearest: Option<String>,
}

/// Prints what the report knows of a problem or an operation; without a subject, what there is to ask about.
pub fn explain(report: &Report, subject: Option<&str>, screen: Screen) -> Result<(), UnknownSubject> {
    let Some(subject) = subject.map(str::trim) else {
        print_page(screen, |page| overview(page, report));
        return Ok(());
    };
    if let Some(row) = operation_named(report, subject) {
        print_page(screen, |page| operation::write(page, report, row));
    } else if let Ok(problem) = problem_named(report, subject) {
        print_page(screen, |page| problem::write(page, report, problem));
    } else {
        let ids = report.problems.iter().map(|problem| problem.id.clone());
        let names = report.operations.iter().flat_map(|row| [row.operation.clone(), row.route()]);
        return Err(unknown("problem or operation", subject, ids.chain(names)));
    }
    Ok(())
}

/// The one problem whose id is `id`, or starts with it.
pub fn problem_named<'a>(report: &'a Report, id: &str) -> Result<&'a Problem, UnknownSubject> {
    let start = id.to_ascii_lowercase();
    let mut matching = report.problems.iter().filter(|problem| problem.id.starts_with(&start));
    match (matching.next(), matching.next()) {
        (Some(problem), None) if id.len() >= SHORTEST_ID_PREFIX => Ok(problem),
        _ => Err(unknown("problem", id, report.problems.iter().map(|problem| problem.id.clone()))),
    }
}

fn operation_named<'a>(report: &'a Report, name: &str) -> Option<&'a OperationRow> {
    let loosely =
        |row: &&OperationRow| row.operation.eq_ignore_ascii_case(name) || row.route().eq_ignore_ascii_case(name);
    report.operation(name).or_else(|| report.operations.iter().find(loosely))
}

fn unknown(wanted: &'static str, subject: &str, names: impl Iterator<Item = String>) -> UnknownSubject {
    let subject = brief(subject, 200);
    UnknownSubject { wanted, nearest: names.min_by_key(|name| strsim::osa_distance(name, &subject)), subject }
}

fn overview(page: &mut Page, report: &Report) {
    page.line(Tone::Strong, diagnosis::headline(report));
    diagnosis::alarms(report).iter().for_each(|alarm| page.line(Tone::Error, alarm));
    console::problem::write_rows(page, &Vec::from_iter(&report.problems));

    let unreached = report.operations.iter().filter(|row| !row.answered_2xx() && !row.in_another_shard);
    for (number, row) in unreached.enumerate() {
        if number == 0 {
            page.heading("Operations that never answered 2xx");
        }
        page.add(Tone::Strong, format!("  {}  ", row.operation)).line(Tone::Normal, brief(&why_unreached(row), 120));
    }
    for (number, entry) in report.baseline.iter().flat_map(|baseline| &baseline.not_seen_again).enumerate() {
        if number == 0 {
            page.heading("In the baseline, and not seen again");
        }
        page.line(Tone::Normal, format!("  {}  {}  {}", entry.id, entry.operation, brief(&entry.signature, 80)));
    }
    page.end_line();
    page.line(Tone::Faint, "Name a problem's id or an operation to learn more.");
}

pub(crate) fn why_unreached(row: &OperationRow) -> String {
    match (&row.commonest_refusal, &row.reason) {
        (Some(refusal), _) => words::refusal(refusal),
        (None, Some(reason)) => format!("{}: {reason}", words::state(row.state)),
        (None, None) if row.requests > 0 => words::classes(&row.replies.by_class),
        (None, None) => words::state(row.state).to_owned(),
    }
}
