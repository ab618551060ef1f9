//! The last screen of a run.

use std::path::{Path, PathBuf};

use restest_case::MASK;
use restest_config::ReportSettings;
use restest_report::{Cause, Report, Verdict};

use super::page::{Page, Tone};
use super::problem;
use crate::formats::JSON;
use crate::words::{self, counted, shell_word};
use crate::{diagnosis, unreached};

const MOST_CAUSES_LISTED: usize = 6;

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
    write_causes(page, report, settings);
    page.end_line();
    for (label, line) in diagnosis::facts(report) {
        page.labelled(label, line);
    }
    write_files(page, files);
    let json = files.iter().find(|file| file.ends_with(JSON.file));
    write_next_steps(page, report, json.and_then(|file| file.parent()));
}

/// In the report's order. Where there is no room for all, those that fail the run get it.
fn write_causes(page: &mut Page, report: &Report, settings: &ReportSettings) {
    let room = MOST_CAUSES_LISTED.min(settings.faults_shown_on_the_console);
    let is_an_error = |cause: &&Cause| words::standing_of(cause) == "error";
    let spare = room.saturating_sub(report.causes.iter().filter(is_an_error).count());
    let mut others = 0..spare.min(settings.warnings_shown_on_the_console);
    let listed: Vec<_> =
        report.causes.iter().filter(|it| is_an_error(it) || others.next().is_some()).take(room).collect();
    problem::write_causes(page, &listed);
    if !listed.is_empty() && listed.len() < report.causes.len() {
        page.line(Tone::Faint, format!("  and {} more", report.causes.len() - listed.len()));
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
    if let Some(cause) = report.first_to_fix() {
        steps.push((format!("restest explain {out} {}", words::handle(cause)), "how a problem came about"));
        let had_keys = report.problems.iter().any(|problem| problem.steps.mentions(MASK));
        let purpose = match had_keys {
            _ if report.run.had_hooks => "after a fix; add the run's --hooks, and its keys",
            true => "after a fix; add the run's --auth or --auth-file",
            false => "after a fix: is it gone?",
        };
        let against = report.comparison.as_ref().map(|it| format!(" --against {}", shell_word(&it.against)));
        steps.push((format!("restest replay {out}{}", against.unwrap_or_default()), purpose));
        let baseline = report.baseline.as_ref().map(|it| it.file.as_str()).filter(|it| !it.ends_with(JSON.file));
        let baseline = shell_word(baseline.unwrap_or("baseline.json"));
        steps.push((format!("restest accept {out} --baseline {baseline}"), "let known problems pass"));
    }
    let blocker = unreached::blockers(report).first().map(|blocker| blocker.creation);
    if let Some(row) =
        blocker.or_else(|| diagnosis::never_succeeded(report).next()).filter(|_| report.replies.by_class.answered() > 0)
    {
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
