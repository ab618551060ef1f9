//! The last screen of a run.

use std::path::{Path, PathBuf};

use restest_case::MASK;
use restest_config::ReportSettings;
use restest_report::{Report, Verdict};

use super::page::{Page, Tone};
use super::problem;
use crate::diagnosis;
use crate::formats::JSON;
use crate::words::{self, counted, shell_word};

const MOST_PROBLEMS_LISTED: usize = 6;

pub(super) fn write(page: &mut Page, report: &Report, files: &[PathBuf], not_shown: usize, settings: &ReportSettings) {
    page.end_line();
    if not_shown > 0 {
        page.line(
            Tone::Faint,
            format!("Not printed above: {}; the report has them all", counted(not_shown, "problem")),
        );
    }
    let tone = if report.verdict == Verdict::NoErrorsFound { Tone::Good } else { Tone::Error };
    page.line(tone, diagnosis::headline(report));
    for alarm in diagnosis::alarms(report) {
        page.line(Tone::Error, alarm);
    }
    write_problems(page, report, settings);
    page.end_line();
    for (label, line) in diagnosis::facts(report) {
        page.labelled(label, line);
    }
    write_files(page, files);
    let json = files.iter().find(|file| file.ends_with(JSON.file));
    write_next_steps(page, report, json.and_then(|file| file.parent()));
}

fn write_problems(page: &mut Page, report: &Report, settings: &ReportSettings) {
    let mut warnings = 0..settings.warnings_shown_on_the_console;
    let wanted = report.problems.iter().filter(|problem| problem.is_error() || warnings.next().is_some());
    let listed: Vec<_> = wanted.take(MOST_PROBLEMS_LISTED.min(settings.faults_shown_on_the_console)).collect();
    problem::write_rows(page, &listed);
    if !listed.is_empty() && listed.len() < report.problems.len() {
        page.line(Tone::Faint, format!("  and {} more", report.problems.len() - listed.len()));
    }
}

fn write_files(page: &mut Page, files: &[PathBuf]) {
    let sized = |file: &PathBuf| Some(format!("{} ({})", file.display(), words::size(file.metadata().ok()?.len())));
    let files: Vec<_> = files.iter().filter_map(sized).collect();
    for (row, pair) in files.chunks(2).enumerate() {
        page.labelled(if row == 0 { "Written" } else { "" }, pair.join(", "));
    }
}

fn write_next_steps(page: &mut Page, report: &Report, out: Option<&Path>) {
    let Some(out) = out.map(Path::to_string_lossy) else { return };
    let out = shell_word(&out);
    let mut steps = Vec::new();
    if let Some(problem) = report.problems.first().filter(|problem| !problem.known) {
        steps.push((format!("restest explain {out} {}", problem.id), "how a problem came about"));
        let had_keys = report.problems.iter().any(|problem| problem.steps.mentions(MASK));
        let purpose =
            if had_keys { "after a fix; add the run's --auth or --auth-file" } else { "after a fix: is it gone?" };
        let against = report.comparison.as_ref().map(|it| format!(" --against {}", shell_word(&it.against)));
        steps.push((format!("restest replay {out}{}", against.unwrap_or_default()), purpose));
        let baseline = report.baseline.as_ref().map(|it| it.file.as_str()).filter(|it| !it.ends_with(JSON.file));
        let baseline = shell_word(baseline.unwrap_or("baseline.json"));
        steps.push((format!("restest accept {out} --baseline {baseline}"), "let known problems pass"));
    }
    if let Some(row) = diagnosis::never_succeeded(report).next().filter(|_| report.replies.by_class.answered() > 0) {
        steps.push((format!("restest explain {out} {}", shell_word(&row.operation)), "why it never answered 2xx"));
    }
    if !report.run.stored && report.merged.is_none() {
        steps.push(("--store".to_owned(), "keeps every exchange of a run in run.sqlite"));
    }
    if steps.is_empty() {
        steps.push((format!("restest explain {out}"), "what was reached, and what was not"));
    }
    page.heading("Next");
    let width = steps.iter().map(|(command, _)| command.chars().count()).max().unwrap_or(0).min(56);
    for (command, purpose) in steps {
        page.add(Tone::Normal, format!("  {command:<width$}")).line(Tone::Faint, format!("  # {purpose}"));
    }
}
