//! The run's figures, the runs of a merge, and the settings.

use restest_report::{Report, SettingRow, ShardFacts};

use super::gaps::folded;
use super::markup::{Html, code, html, text};
use crate::{diagnosis, words};

pub(super) fn section(report: &Report) -> Html {
    let facts = diagnosis::facts(report).into_iter().chain(provenance(report));
    let facts: Html = facts.map(|(label, line)| html!("<dt>{}</dt><dd>{}</dd>", label, line)).collect();
    let setting = |row: &SettingRow| vec![code(&row.key), code(&row.value), text(&row.source)];
    let changed = report.settings.iter().filter(|row| row.source != "default");
    html!(
        "<div class=panel><dl class=facts>{}</dl>{}{}{}</div>",
        facts,
        runs(report),
        folded("Settings that were named or worked out", &["Key", "Value", "Source"], changed.map(setting)),
        folded("All settings", &["Key", "Value", "Source"], report.settings.iter().map(setting)),
    )
}

fn provenance(report: &Report) -> impl Iterator<Item = (&'static str, String)> {
    let Report { engine, tool, fault_catalogue: catalogue, .. } = report;
    let (mean, idle) = (words::time(engine.mean_response_time.0), engine.idle_fraction * 100.0);
    let dictionaries = words::some_of(report.dictionaries.read.iter().map(|it| &it.from), 10);
    let lines = [
        (
            "Pace",
            Some(format!("{mean} a reply, up to {} at once, idle {idle:.1}% of the time", engine.peak_concurrency)),
        ),
        ("Document", report.api.document.clone()),
        ("Plan", Some(report.run.plan.clone())),
        ("Dictionaries", Some(dictionaries).filter(|names| !names.is_empty())),
        ("Baseline", report.baseline.as_ref().map(|baseline| baseline.file.clone())),
        ("Seed", report.run.seed.map(|seed| seed.to_string())),
        ("Shard", report.run.shard.map(shard)),
        (
            "Made by",
            Some(format!("{} {}, with the codes of {} {}", tool.name, tool.version, catalogue.name, catalogue.version)),
        ),
    ];
    lines.into_iter().filter_map(|(label, line)| Some((label, line?)))
}

fn shard(shard: ShardFacts) -> String {
    format!("{}/{}", shard.index, shard.count)
}

fn runs(report: &Report) -> Html {
    let rows = report.merged.iter().flat_map(|merged| &merged.runs).map(|run| {
        let found_first = report.problems.iter().filter(|it| it.first_found_by.as_ref() == Some(&run.from)).count();
        vec![
            code(&run.from),
            text(format!("{:.0}", run.started_at)),
            text(run.shard.map(shard)),
            text(if run.finished { "yes" } else { "no" }),
            text(words::number(run.requests)),
            text(found_first),
        ]
    });
    folded("Runs", &["From", "Started", "Shard", "Finished", "Requests", "Problems found first"], rows)
}
