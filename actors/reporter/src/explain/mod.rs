//! `restest explain`: how a problem came about, or why an operation never succeeded.

mod operation;
mod problem;

use restest_report::{Cause, OperationRow, Problem, Report};

use crate::console::page::{Page, Tone};
use crate::console::{self, print_page};
use crate::words::{self, brief, counted};
use crate::{Screen, diagnosis, unreached};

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
    } else if let Ok(problems) = problems_named(report, subject) {
        print_page(screen, |page| {
            if let Some(cause) = cause_named(report, subject).filter(|_| problems.len() > 1) {
                page.line(Tone::Strong, format!("{}, in {}", cause.title, words::extent(cause)));
                console::problem::write_rows(page, &problems);
                page.heading("The one to start from");
            }
            problems.iter().take(1).for_each(|problem| problem::write(page, report, problem));
        });
    } else {
        let ids = report.problems.iter().map(|problem| problem.id.clone());
        let names = report.operations.iter().flat_map(|row| [row.operation.clone(), row.route()]);
        return Err(unknown("problem or operation", subject, ids.chain(names)));
    }
    Ok(())
}

/// The one problem, or the problems of the one cause, whose id is `id` or starts with it.
pub fn problems_named<'a>(report: &'a Report, id: &str) -> Result<Vec<&'a Problem>, UnknownSubject> {
    let problem = only_one(&report.problems, id, |problem| &problem.id).map(|problem| vec![problem]);
    problem
        .or_else(|| Some(report.problems_of(cause_named(report, id)?).collect()))
        .ok_or_else(|| unknown("problem", id, report.problems.iter().map(|problem| problem.id.clone())))
}

fn cause_named<'a>(report: &'a Report, id: &str) -> Option<&'a Cause> {
    only_one(&report.causes, id, |cause| &cause.id)
}

fn only_one<'a, T>(rows: &'a [T], start: &str, id_of: fn(&T) -> &str) -> Option<&'a T> {
    let start = start.to_ascii_lowercase();
    let mut matching = rows.iter().filter(|row| id_of(row).starts_with(&start));
    matching.next().filter(|_| matching.next().is_none() && start.len() >= SHORTEST_ID_PREFIX)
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
    for causes in report.causes.chunk_by(|one, other| (one.known, one.harm) == (other.known, other.harm)) {
        page.heading(if causes[0].known {
            format!("Known: {}", words::harm(causes[0].harm))
        } else {
            words::harm(causes[0].harm).to_owned()
        });
        console::problem::write_causes(page, &Vec::from_iter(causes));
    }
    for (number, blocker) in unreached::blockers(report).iter().enumerate() {
        if number == 0 {
            page.heading("Creations that never worked, and how many operations wait for each");
        }
        let (name, waiting) = (&blocker.creation.operation, counted(blocker.waiting.len(), "operation"));
        page.add(Tone::Strong, format!("  {name}, {waiting}  "));
        page.line(Tone::Normal, brief(&unreached::why(blocker.creation), 120));
    }

    let unreached = report.operations.iter().filter(|row| !row.answered_2xx() && !row.in_another_shard);
    for (number, row) in unreached.enumerate() {
        if number == 0 {
            page.heading("Operations that never answered 2xx");
        }
        let waits = unreached::blocker_of(report, row).map(|creation| format!("waits for {}", creation.operation));
        let why = waits.unwrap_or_else(|| unreached::why(row));
        page.add(Tone::Strong, format!("  {}  ", row.operation)).line(Tone::Normal, brief(&why, 120));
    }
    for (number, entry) in report.baseline.iter().flat_map(|baseline| &baseline.not_seen_again).enumerate() {
        if number == 0 {
            page.heading("In the baseline, and not seen again");
        }
        page.line(Tone::Normal, format!("  {}  {}  {}", entry.id, entry.operation, brief(&entry.signature, 80)));
    }
    page.end_line();
    page.line(Tone::Faint, "Name an id or an operation to learn more.");
}
