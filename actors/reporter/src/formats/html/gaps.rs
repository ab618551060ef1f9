//! What the run did not test or check, and why.

use restest_report::Report;

use super::markup::{Html, code, html, table, text};
use crate::unreached::{self, Blocker};
use crate::words;

/// A table that is folded away under its title and its number of rows; nothing if it has none.
pub(super) fn folded(title: &str, headings: &[&str], rows: impl Iterator<Item = Vec<Html>>) -> Html {
    let rows: Vec<_> = rows.collect();
    if rows.is_empty() {
        return Html::default();
    }
    let count = rows.len();
    let table = table(headings, rows.into_iter());
    html!("<details class=fold><summary>{} <span class=count>{}</span></summary>{}</details>", title, count, table)
}

pub(super) fn section(report: &Report) -> Html {
    let parts: Html =
        [allowed(report), untested(report), unchecked(report), inputs(report), outages(report), baseline(report)]
            .into_iter()
            .collect();
    if parts.is_empty() {
        return html!("<p class=empty>Every operation answered 2xx, and every reply was checked.</p>");
    }
    html!("<div class=panel>{}</div>", parts)
}

fn allowed(report: &Report) -> Html {
    let rows = report.comparison.iter().flat_map(|comparison| &comparison.allowed).map(|row| {
        let why = crate::comparison::reason(row.why);
        vec![text(why), code(&row.what), code(&row.operation), text(words::number(row.count))]
    });
    folded("Differences from the old side that do not fail the run", &["Why", "What", "First in", "Times"], rows)
}

fn untested(report: &Report) -> Html {
    let advice = |row| text(unreached::advice(report, row));
    let blockers = unreached::blockers(report).into_iter().map(|Blocker { creation, waiting }| {
        let names = words::some_of(waiting.iter().map(|row| &row.operation), 5);
        let waiting = html!("<b>{}</b> <small>{}</small>", waiting.len(), names);
        vec![code(&creation.operation), waiting, text(unreached::why(creation)), advice(creation)]
    });
    let refused = crate::diagnosis::never_succeeded(report).map(|row| {
        let request = row.commonest_refusal.as_ref().map(|refusal| {
            html!("<details class=aside><summary>One such request</summary><code>{}</code></details>", refusal.curl)
        });
        vec![code(&row.operation), html!("{}{}", unreached::why(row), request), advice(row)]
    });
    let unsent = report.operations.iter().filter(|row| row.requests == 0);
    let unsent = unsent.map(|row| vec![code(&row.operation), text(unreached::why(row))]);
    html!(
        "{}{}{}",
        folded("Creations that hold up other operations", &["Creation", "Waiting", "Why", "What to do"], blockers),
        folded("Operations that never answered 2xx", &["Operation", "Commonest refusal", "What to do"], refused),
        folded("Operations that got no request", &["Operation", "Why"], unsent),
    )
}

fn unchecked(report: &Report) -> Html {
    let rows = report.not_checked.iter().map(|row| {
        let operations = words::some_of(row.operations.iter().map(|it| &it.operation), 8);
        vec![text(&row.what), text(&row.why), text(words::number(row.replies)), text(operations)]
    });
    let is_off = |row: &&restest_report::SettingRow| {
        row.key.starts_with("checks.") && row.value == "false" && row.key != "checks.failOnWarnings"
    };
    let off = report.settings.iter().filter(is_off).map(|row| vec![code(&row.key), text(&row.source)]);
    html!(
        "{}{}",
        folded("Reasons why replies could not be judged", &["Check", "Why", "Replies", "Operations"], rows),
        folded("Checks that were off", &["Check", "Source"], off),
    )
}

fn inputs(report: &Report) -> Html {
    let keys = report.keys_not_given.iter();
    let keys = keys.map(|key| vec![code(&key.scheme), code(words::key_place(&key.place)), text(key.operations)]);
    let issues = report.document_issues.iter();
    let issues = issues.map(|issue| vec![code(&issue.location), text(&issue.message), text(issue.operation.as_ref())]);
    let refused = report.dictionaries.refused.iter().map(|it| vec![code(&it.from), text(&it.reason)]);
    html!(
        "{}{}{}",
        folded("Keys that were not given", &["Scheme", "Place", "Operations"], keys),
        folded("Parts of the document that could not be used", &["Where", "What", "Operation"], issues),
        folded("Dictionaries that were refused", &["File", "Why"], refused),
    )
}

fn outages(report: &Report) -> Html {
    let rows = report.outages.iter().map(|outage| {
        let end = outage.ended_at.map_or_else(|| "never".to_owned(), |end| format!("{end:.0}"));
        let suspects = outage.suspects.iter().map(|suspect| html!("<p><code>{}</code></p>", suspect.curl));
        let kind = if outage.locked_out { "refused every key" } else { "away" };
        vec![text(kind), text(format!("{:.0}", outage.began_at)), text(end), suspects.collect()]
    });
    folded("Outages", &["The API", "Began", "Ended", "In flight when it began"], rows)
}

fn baseline(report: &Report) -> Html {
    let entries = report.baseline.iter().flat_map(|baseline| &baseline.not_seen_again);
    let rows = entries.map(|it| vec![code(&it.id), code(&it.operation), text(&it.signature), text(&it.reason)]);
    folded("Known problems that were not seen again", &["Id", "Operation", "Signature", "Reason"], rows)
}
