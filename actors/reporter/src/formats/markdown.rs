//! Markdown for a job summary or a pull request, short enough for a comment.

use std::io::{self, Write};

use restest_report::{Problem, Report};

use super::Format;
use crate::words::{self, brief, counted};
use crate::{diagnosis, plain, without_ci_commands};

pub const FORMAT: Format = Format { file: "report.md", switch: Some("report.markdown"), write };

const MOST_ROWS: usize = 50;
/// GitHub takes 65,536 characters in a comment.
const ROOM_FOR_ACCOUNTS: usize = 36_000;

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "## restest: {}\n", text(&diagnosis::headline(report)))?;
    writeln!(out, "{} at {}\n", code(&report.api.title), code(&report.api.base_url))?;
    for alarm in diagnosis::alarms(report).iter().take(MOST_ROWS) {
        writeln!(out, "> **{}**\n", text(&brief(alarm, 400)))?;
    }
    if !report.problems.is_empty() {
        write_table(report, out)?;
    }
    for (label, line) in diagnosis::facts(report) {
        writeln!(out, "- **{label}:** {}", text(&line))?;
    }
    let mut room = ROOM_FOR_ACCOUNTS;
    let causes = report.causes.iter().take(MOST_ROWS).filter(|cause| !cause.known);
    for problem in causes.filter_map(|cause| report.problems_of(cause).next()) {
        let account = account(problem);
        if let Some(left) = room.checked_sub(account.len()) {
            room = left;
            writeln!(out, "\n{account}")?;
        }
    }
    Ok(())
}

fn write_table(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "| | Id | Cause | Where | Harm |\n|---|---|---|---|---|")?;
    for cause in report.causes.iter().take(MOST_ROWS) {
        let [title, extent] = [&cause.title, &words::extent(cause)].map(|it| code(it).replace('|', "\\|"));
        let (standing, id) = (words::standing_of(cause), code(words::handle(cause)));
        writeln!(out, "| {standing} | {id} | {title} | {extent} | {} |", words::harm(cause.harm))?;
    }
    if let more @ 1.. = report.causes.len().saturating_sub(MOST_ROWS) {
        writeln!(out, "\n`report.html` has {}.", counted(more, "more cause"))?;
    }
    writeln!(out)
}

fn account(problem: &Problem) -> String {
    let account = words::account(problem);
    let account = without_ci_commands(&account);
    let fence = "`".repeat(longest_run_of_backticks(&account).max(2) + 1);
    let title = format!("{} {}", problem.id, words::kind(problem));
    let title = quick_xml::escape::escape(plain(&title));
    format!("<details><summary>{title}</summary>\n\n{fence}text\n{account}\n{fence}\n\n</details>")
}

/// A code span, in which nothing is markup, a link or a mention.
fn code(text: &str) -> String {
    let text = without_ci_commands(&plain(&brief(text, 120))).into_owned();
    let ticks = "`".repeat(longest_run_of_backticks(&text) + 1);
    let padding = if text.is_empty() || text.contains('`') { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// A sentence, with each word that could be markup, a link or a mention in a code span.
fn text(sentence: &str) -> String {
    let is_harmless = |word: &str| {
        !word.contains("//")
            && !word.contains("www.")
            && word.chars().all(|it| it.is_alphanumeric() || ",.:;%()/-'".contains(it))
    };
    let words = sentence.split_whitespace().map(|word| if is_harmless(word) { word.to_owned() } else { code(word) });
    words.collect::<Vec<_>>().join(" ")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}
