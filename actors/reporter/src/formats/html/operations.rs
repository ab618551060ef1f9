//! The table of operations.

use restest_report::{ByClass, OperationRow, Problem, Report};

use super::markup::{Html, filter, html};
use crate::unreached;
use crate::{diagnosis, words};

const MOST_PROBLEMS_LINKED: usize = 8;

pub(super) fn section(report: &Report) -> Html {
    let problems = diagnosis::problems_by_operation(report);
    let row = |it: &OperationRow| row(report, it, problems.get(&*it.operation).map_or(&[], Vec::as_slice));
    let numbers = ["Requests", "2xx", "3xx", "4xx", "5xx", "No reply", "Mean time"].map(|name| (name, "number"));
    let headings = ["Operation", "Problems", "Share of 2xx"].map(|name| (name, "text")).into_iter().chain(numbers);
    let heading = |(name, class)| html!("<th scope=col class={}><button type=button>{}</button></th>", class, name);
    html!(
        "<div class=tools>{}<label><input type=checkbox data-narrows=operation-rows> Only those that never answered \
         2xx</label><output></output></div><div class=\"scroll panel\"><table class=sortable><thead><tr>{}</tr></thead>\
         <tbody id=operation-rows>{}</tbody></table></div>",
        filter("operation-rows", "Filter operations"),
        headings.map(heading).collect::<Html>(),
        report.operations.iter().map(row).collect::<Html>(),
    )
}

pub(super) fn method(method: &str) -> Html {
    html!("<b class=method>{}</b>", method)
}

fn row(report: &Report, row: &OperationRow, problems: &[&Problem]) -> Html {
    let by_class = &row.replies.by_class;
    let counts =
        [row.requests, by_class.success, by_class.redirect, by_class.refusal, by_class.server_error, by_class.no_reply];
    let count = |count: u64| match count {
        0 => html!("<td class=\"number zero\" data-sort=0>0</td>"),
        _ => html!("<td class=number data-sort={}>{}</td>", count, words::number(count)),
    };
    let mean = row.response_time.mean_of(row.requests).0;
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    html!(
        "<tr{}><th scope=row>{}</th><td data-sort={}>{}</td><td data-sort={}>{}</td>{}\
         <td class=number data-sort={}>{}</td></tr>\n",
        (!row.answered_2xx()).then_some(" data-marked"),
        name(report, row),
        errors * 10_000 + problems.len(),
        dots(problems),
        100.0 * by_class.success as f64 / row.requests.max(1) as f64,
        bar(by_class),
        counts.into_iter().map(count).collect::<Html>(),
        mean.as_secs_f64() * 1000.0,
        (row.requests > 0).then(|| words::time(mean)),
    )
}

fn name(report: &Report, row: &OperationRow) -> Html {
    let name = (row.operation != row.route()).then(|| html!(" <span class=name>{}</span>", row.operation));
    let waits = unreached::blocker_of(report, row).map(|creation| format!("Waits for {}", creation.operation));
    let why = (!row.answered_2xx()).then(|| waits.unwrap_or_else(|| unreached::why(row)));
    let why = why.map(|why| html!(" <small>{}</small>", words::brief(&why, 200)));
    html!("<span class=route>{} {}</span>{}{}", method(&row.method), row.path, name, why)
}

fn dots(problems: &[&Problem]) -> Html {
    let dot = |problem: &&Problem| {
        let standing = words::standing(problem);
        let label = format!("{standing}: {}", words::brief(&problem.headline(), 120));
        html!("<a class=\"dot {0}\" href=\"#p-{1}\" title=\"{2}\" aria-label=\"{2}\"></a>", standing, problem.id, label)
    };
    let more = problems.len().checked_sub(MOST_PROBLEMS_LINKED).filter(|more| *more > 0).map(|more| html!("+{}", more));
    html!("{}{}", problems.iter().take(MOST_PROBLEMS_LINKED).map(dot).collect::<Html>(), more)
}

fn bar(by_class: &ByClass) -> Html {
    let parts = by_class.named().into_iter().enumerate().filter(|(_, (_, count))| *count > 0);
    let parts = parts.map(|(class, (_, count))| html!("<i class=c{} style=flex-grow:{}></i>", class, count));
    html!("<span class=bar title=\"{}\">{}</span>", words::classes(by_class), parts.collect::<Html>())
}
