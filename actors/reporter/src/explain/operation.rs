//! How an operation fared and, if it never succeeded, what could help.

use restest_report::{OperationRow, OperationState, Refusal, Report};
use serde_json::Value;

use crate::console::page::{Page, Tone};
use crate::console::problem::write_rows;
use crate::unreached;
use crate::words::{self, counted};

/// A longer value makes a poor example.
const LONGEST_EXAMPLE: usize = 200;

pub(super) fn write(page: &mut Page, report: &Report, row: &OperationRow) {
    page.add(Tone::Strong, &row.operation).line(Tone::Faint, format!("  {}", row.route()));
    let reason = row.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    page.labelled("State", format!("{}{reason}", words::state(row.state)));
    if row.requests > 0 {
        let statuses = row.replies.by_status.iter().map(|(status, count)| format!("{status} ×{count}"));
        let silent = Some(row.replies.by_class.no_reply).filter(|count| *count > 0).map(|it| format!("no reply ×{it}"));
        page.labelled("Replies", words::some_of(statuses.chain(silent), 20));
        let first = row.first_2xx_after.map(|after| format!("after {}", words::time(after.0)));
        page.labelled("First 2xx", first.as_deref().unwrap_or("never"));
    } else if row.state == OperationState::NotReached && row.reason.is_none() {
        page.labelled("Why", "the run ended before it had a turn; give it a longer --budget, or name it with --only");
    }
    if let Some(blocker) = unreached::blockers(report).iter().find(|it| it.creation.operation == row.operation) {
        page.labelled("Holds up", words::some_of(blocker.waiting.iter().map(|row| &row.operation), 8));
    }
    write_rows(page, &Vec::from_iter(report.problems.iter().filter(|problem| problem.operation == row.operation)));

    let Some(refusal) = &row.commonest_refusal else { return };
    page.heading(format!("Commonest refusal ({})", counted(refusal.count, "time")));
    page.line(Tone::Normal, format!("  {}", words::refusal(refusal)));
    page.line(Tone::Normal, format!("  {}", refusal.curl));
    if !row.answered_2xx() {
        page.heading("Likely cause");
        page.line(Tone::Normal, format!("  {}", unreached::advice(report, row).unwrap_or_default()));
        write_dictionary(page, row, refusal);
    }
}

fn write_dictionary(page: &mut Page, row: &OperationRow, refusal: &Refusal) {
    if refusal.values.is_empty() {
        return;
    }
    page.heading("Put values that work in place of these, save this, and give it to --dictionary");
    for line in ["version: 1", "name: mine", "keyedBy: operationAndParameter", "values:"] {
        page.line(Tone::Normal, line);
    }
    // JSON's quoting is YAML's too.
    page.line(Tone::Normal, format!("  {}:", Value::from(row.operation.as_str())));
    let mut places = std::collections::BTreeSet::new();
    for sent in refusal.values.iter().filter(|sent| places.insert(&sent.place)) {
        let value = sent.value.to_string();
        let is_an_example = value.len() <= LONGEST_EXAMPLE && crate::plain(&value) == value;
        let example = if is_an_example { &value } else { "\"\"" };
        page.line(Tone::Normal, format!("    {}: [{example}]", Value::from(sent.place.as_str())));
    }
}
