//! The causes, the worst first, each with its problems.

use std::fmt;

use restest_report::{Cause, Report};

use super::markup::{Html, filter, html};
use super::problems::{self, Cards};
use crate::words::{self, brief, counted};

/// Each problem is unpacked and its card made as it is written, since a thousand of them take megabytes.
pub(super) fn section(report: &Report) -> impl fmt::Display {
    fmt::from_fn(|out| {
        if report.causes.is_empty() {
            return out.write_str("<p class=empty>No problem was found.</p>");
        }
        let tools = html!(
            "<div class=tools>{}<label><input type=checkbox data-narrows=cause-list> Only errors</label>\
             <output></output></div>",
            filter("cause-list", "Filter causes and problems"),
        );
        write!(out, "{tools}<div id=cause-list class=panel>")?;
        let cards = Cards::of(report);
        report.causes.iter().try_for_each(|cause| write_cause(out, report, &cards, cause))?;
        let unlisted = Some(report.totals.faults_of_unlisted_problems).filter(|count| *count > 0).map(|count| {
            html!("<p class=note>The list is full: {} belong to problems that it lacks.</p>", counted(count, "fault"))
        });
        write!(out, "</div>{}", unlisted.unwrap_or_default())
    })
}

/// The cause that a reader should start with.
pub(super) fn first_to_fix(report: &Report) -> Option<Html> {
    let cause = report.first_to_fix()?;
    let (title, extent) = (brief(&cause.title, problems::LONGEST_GIST), words::extent(cause));
    Some(html!("<p>Start with <a href=\"#p-{}\">{}</a>, in {}.</p>", words::handle(cause), title, extent))
}

fn write_cause(out: &mut fmt::Formatter, report: &Report, cards: &Cards, cause: &Cause) -> fmt::Result {
    let (members, standing): (Vec<_>, _) = (report.problems_of(cause).collect(), words::standing_of(cause));
    let extent = match members.as_slice() {
        [first, ..] if cause.operations.len() == 1 => problems::route(report, first),
        _ => html!("<b>{}</b>", words::extent(cause)),
    };
    let opening = html!(
        "<details class=cause id=\"p-{0}\"{1}><summary><span class=\"badge {2}\">{2}</span> <span class=what>\
         <span class=title>{3}</span> <small>{4} · {5}</small></span> <span class=count>{6}×</span> \
         <code class=id>{0}</code></summary>",
        words::handle(cause),
        (standing == "error").then_some(" data-marked"),
        standing,
        brief(&cause.title, problems::LONGEST_GIST),
        extent,
        words::harm(cause.harm),
        words::number(members.iter().map(|problem| problem.count).sum()),
    );
    write!(out, "{opening}")?;
    if let [only] = members.as_slice() {
        return writeln!(out, "{}</details>", cards.inside(only));
    }
    write!(out, "{}<div class=\"members panel\">", html!("<div class=inside>{}</div>", problems::actions(&cause.id)))?;
    members.iter().try_for_each(|problem| write!(out, "{}", cards.card(problem)))?;
    writeln!(out, "</div></details>")
}
