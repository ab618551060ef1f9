//! One problem on the screen.

use restest_report::{Cause, Problem};

use super::page::{Page, Tone};
use crate::words::{self, brief, counted};

/// A longer command is left to `explain`: cut short, it would send another request.
const LONGEST_CURL: usize = 700;
const LONGEST_LINE: usize = 200;
const WIDEST_NAME_COLUMN: usize = 26;
const SHORTEST_GIST: usize = 48;
/// What a row of 100 columns has left for them.
const NAME_AND_GIST: usize = 74;

/// A problem or a cause, in one line.
struct Row<'a> {
    standing: &'static str,
    id: &'a str,
    name: String,
    headline: String,
}

impl<'a> Row<'a> {
    fn of(problem: &'a Problem) -> Self {
        Self {
            standing: words::standing(problem),
            id: &problem.id,
            name: problem.operation.clone(),
            headline: problem.headline(),
        }
    }

    fn write_name(&self, page: &mut Page) {
        let tone = match self.standing {
            "error" => Tone::Error,
            "warning" => Tone::Warning,
            _ => Tone::Faint,
        };
        page.add(tone, format!("{:<8}", self.standing)).add(Tone::Faint, format!("{}  ", self.id));
        page.add(Tone::Strong, brief(&self.name, 80));
    }
}

/// Its standing, id and operation, on a line that is left open.
pub(crate) fn write_name(page: &mut Page, problem: &Problem) {
    Row::of(problem).write_name(page);
}

pub(crate) fn write_rows(page: &mut Page, problems: &[&Problem]) {
    write_table(page, problems.iter().map(|problem| Row::of(problem)).collect());
}

pub(crate) fn write_causes(page: &mut Page, causes: &[&Cause]) {
    let rows = causes.iter().map(|cause| Row {
        standing: words::standing_of(cause),
        id: words::handle(cause),
        name: words::extent(cause),
        headline: cause.title.clone(),
    });
    write_table(page, rows.collect());
}

fn write_table(page: &mut Page, rows: Vec<Row>) {
    let width_of = |row: &Row| row.name.chars().count();
    let column = rows.iter().map(width_of).filter(|width| *width <= WIDEST_NAME_COLUMN).max().unwrap_or(0);
    for row in &rows {
        page.add(Tone::Normal, "  ");
        row.write_name(page);
        let padding = " ".repeat(column.saturating_sub(width_of(row)));
        let room = NAME_AND_GIST.saturating_sub(column.max(width_of(row))).max(SHORTEST_GIST);
        page.line(Tone::Normal, format!("{padding}  {}", brief(&row.headline, room)));
    }
}

pub(super) fn write(page: &mut Page, problem: &Problem, most_details: usize) {
    page.end_line();
    write_name(page, problem);
    page.line(Tone::Faint, format!("  {}", words::kind(problem)));
    for line in words::description(problem, most_details) {
        page.line(Tone::Normal, format!("  {}", brief(&line, LONGEST_LINE)));
    }
    let steps = problem.steps.unpack();
    let Some((last, earlier)) = steps.split_last() else { return };
    if last.curl.len() > LONGEST_CURL {
        page.line(Tone::Faint, "  The request is long; `restest explain` shows it");
        return;
    }
    if !earlier.is_empty() {
        let names = words::some_of(earlier.iter().map(|step| &step.test_case.operation), 4);
        page.line(Tone::Faint, format!("  After {} ({names}):", counted(earlier.len(), "earlier step")));
    }
    page.line(Tone::Normal, format!("  {}", last.curl));
}
