//! The first lines of a run.

use restest_run::Run;

use super::page::{Page, Tone};
use crate::Options;
use crate::words::{self, brief, counted};

pub(super) fn write(page: &mut Page, run: &Run, options: &Options) {
    let verb = if options.recorded_time.is_some() { "Checking again the run against" } else { "Testing" };
    let title =
        Some(brief(&run.api.title, 80)).filter(|title| !title.is_empty()).unwrap_or_else(|| "the API".to_owned());
    page.add(Tone::Normal, format!("{verb} ")).add(Tone::Strong, title);
    page.add(Tone::Normal, " at ").line(Tone::Strong, &run.base_url);
    page.labelled("Scope", scope(run));
    page.labelled("Seed", seed(run, options));

    let rows = run.settings.rows().into_iter().filter(|row| row.off_default);
    let changed: Vec<_> = rows.map(|row| format!("{}={}", row.key, row.text)).collect();
    if !changed.is_empty() {
        page.labelled("Settings", format!("off their defaults: {}", words::some_of(changed, 8)));
    }
    if let Some(first) = run.api.issues.first() {
        let issues = counted(run.api.issues.len(), "part");
        page.labelled("Document", format!("{issues} could not be used as written; the report lists them"));
        page.labelled("", format!("The first: {}", brief(&first.message, 240)));
    }
    write_skipped(page, run);
    for remark in &options.remarks {
        page.line(Tone::Normal, remark);
    }
}

fn scope(run: &Run) -> String {
    let all = counted(run.api.operations.len(), "operation");
    let share = if run.share.len() < run.api.operations.len() { format!("{} of {all}", run.share.len()) } else { all };
    let shard = run.shard.map(|shard| format!(", shard {shard}")).unwrap_or_default();
    format!("{share} for {}, plan {}{shard}", words::time(run.budget), run.plan.name)
}

fn seed(run: &Run, options: &Options) -> String {
    let caveat = if options.repeats_exactly { "" } else { " (replies steer this run, so it will not repeat exactly)" };
    format!("{}{caveat}", run.seed)
}

fn write_skipped(page: &mut Page, run: &Run) {
    let mut skipped = run.api.operations.iter().filter_map(|it| Some((&it.name, it.untestable.as_ref()?)));
    for (name, reason) in skipped.by_ref().take(run.settings.report.skipped_operations_shown_on_the_console) {
        page.labelled("Skipped", brief(&format!("{name}: {reason}"), 160));
    }
    if let more @ 1.. = skipped.count() {
        page.labelled("Skipped", format!("{} that the report lists", counted(more, "operation")));
    }
}
