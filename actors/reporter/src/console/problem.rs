//! One problem on the screen.

use restest_report::Problem;

use super::page::{Page, Tone};
use crate::words::{self, brief, counted};

/// A longer command is left to `explain`: cut short, it would send another request.
const LONGEST_CURL: usize = 700;
const LONGEST_LINE: usize = 200;
const WIDEST_NAME_COLUMN: usize = 44;
const SHORTEST_GIST: usize = 16;
/// What a row of 100 columns has left for them.
const NAME_AND_GIST: usize = 74;

fn tone(problem: &Problem) -> Tone {
    match (problem.known, problem.is_error()) {
        (true, _) => Tone::Faint,
        (false, true) => Tone::Error,
        (false, false) => Tone::Warning,
    }
}

/// Its standing, id and operation, on a line that is left open.
pub(crate) fn write_name(page: &mut Page, problem: &Problem) {
    page.add(tone(problem), format!("{:<8}", words::standing(problem))).add(Tone::Faint, format!("{}  ", problem.id));
    page.add(Tone::Strong, brief(&problem.operation, 80));
}

/// Each problem in one line.
pub(crate) fn write_rows(page: &mut Page, problems: &[&Problem]) {
    let width_of = |problem: &Problem| problem.operation.chars().count();
    let column = problems.iter().map(|it| width_of(it)).filter(|width| *width <= WIDEST_NAME_COLUMN).max().unwrap_or(0);
    for problem in problems {
        page.add(Tone::Normal, "  ");
        write_name(page, problem);
        let padding = " ".repeat(column.saturating_sub(width_of(problem)));
        let room = NAME_AND_GIST.saturating_sub(column.max(width_of(problem))).max(SHORTEST_GIST);
        page.line(Tone::Normal, format!("{padding}  {}", brief(&words::headline(problem), room)));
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
