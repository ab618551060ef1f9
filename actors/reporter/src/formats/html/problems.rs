//! Each problem with its smallest requests and the reply.

use std::fmt;

use restest_report::{BodyRecord, InteractionRecord, Problem, Report, StepRecord, describe_spot};
use serde_json::Value;

use super::markup::{Html, filter, html};
use super::operations::method;
use crate::words::{self, brief, counted};

const LONGEST_GIST: usize = 160;

/// Each problem is unpacked and its card made as it is written, since a thousand of them take megabytes.
pub(super) fn section(report: &Report) -> impl fmt::Display {
    fmt::from_fn(|out| {
        if report.problems.is_empty() {
            return out.write_str("<p class=empty>No problem was found.</p>");
        }
        let tools = html!("<div class=tools>{}<output></output></div>", filter("problem-list", "Filter problems"));
        write!(out, "{tools}<div id=problem-list class=panel>")?;
        for (rank, problem) in report.problems.iter().cloned().enumerate() {
            write!(out, "{}", card(report, &problem, rank == 0))?;
        }
        let unlisted = Some(report.totals.faults_of_unlisted_problems).filter(|count| *count > 0).map(|count| {
            html!("<p class=note>The list is full: {} belong to problems that it lacks.</p>", counted(count, "fault"))
        });
        write!(out, "</div>{}", unlisted.unwrap_or_default())
    })
}

fn card(report: &Report, problem: &Problem, open: bool) -> Html {
    let route = report.operation(&problem.operation).map(|row| html!("{} {}", method(&row.method), row.path));
    let headline = brief(&words::headline(problem), LONGEST_GIST);
    let summary = html!(
        "<summary><span class=\"badge {0}\">{0}</span><span class=what><span class=route>{1}</span> \
         <span class=headline>{2}</span></span><span class=count>{3}×</span><code class=id>{4}</code></summary>",
        words::standing(problem),
        route,
        headline,
        words::number(problem.count),
        problem.id,
    );
    let steps: Html = (1..).zip(problem.steps.unpack().iter()).map(|(number, it)| step(problem, number, it)).collect();
    html!(
        "<details class=problem id=\"p-{}\"{}>{}<div class=inside>{}<div class=exchange><div>{}</div><div>{}</div></div>\
         {}</div></details>\n",
        problem.id,
        open.then_some(" open"),
        summary,
        description(problem, &headline),
        steps,
        replies(&problem.interaction.unpack()),
        facts(report, problem),
    )
}

fn description(problem: &Problem, headline: &str) -> Html {
    let is_news = |line: &String| *line != headline;
    let lines = words::description(problem, usize::MAX).into_iter().filter(is_news);
    let lines: Html = lines.map(|line| html!("<li>{}</li>", line)).collect();
    if lines.is_empty() { lines } else { html!("<ul>{}</ul>", lines) }
}

fn step(problem: &Problem, number: usize, step: &StepRecord) -> Html {
    let title = match problem.steps.unpack().len() {
        1 => "Request".to_owned(),
        steps => format!("Step {number} of {steps}"),
    };
    let carried = step.test_case.derivations.iter().filter_map(|derivation| {
        let source = problem.steps.unpack().iter().position(|earlier| earlier.test_case.id == derivation.from)?;
        let spot = describe_spot(&derivation.spot, &format!("step {}", source + 1));
        Some(html!("<p class=note><code>{}</code> is {}</p>", derivation.place.dotted(), spot))
    });
    html!(
        "<div class=block><h3>{} <span>{}</span></h3><button type=button data-copies>Copy</button>\
         <pre tabindex=0>{}</pre>{}</div>",
        title,
        step.test_case.operation,
        command(&step.curl),
        carried.collect::<Html>(),
    )
}

/// The command's text, unchanged, in pieces that each start at an option.
fn command(curl: &str) -> Html {
    let options = curl.match_indices(" -").map(|(at, _)| at + 1).filter(|at| !curl[*at..].starts_with("-X "));
    let cuts: Vec<_> = [0].into_iter().chain(options).chain([curl.len()]).collect();
    cuts.windows(2).map(|cut| html!("<span class=option>{}</span>", &curl[cut[0]..cut[1]])).collect()
}

/// In a comparison, the two side by side.
fn replies(new: &InteractionRecord) -> Html {
    let Some(old) = &new.against else { return reply("Reply", new) };
    html!("<div class=sides>{}{}</div>", reply("Old side", old), reply("New side", new))
}

fn reply(title: &str, interaction: &InteractionRecord) -> Html {
    let outcome = &interaction.outcome;
    let headers = outcome.headers.iter().flatten().map(|header| html!("{}: {}\n", header.name, header.value));
    html!(
        "<div class=block><h3>{} <span>after {}</span></h3><pre tabindex=0><b>{}</b>\n<span class=headers>{}</span>{}</pre></div>",
        title,
        words::time(interaction.elapsed.0),
        words::outcome(interaction),
        headers.collect::<Html>(),
        outcome.body.as_ref().map(|body| html!("\n{}", body_text(body))),
    )
}

fn body_text(body: &BodyRecord) -> String {
    let Some(text) = body.text.as_deref() else { return "(not text; report.json has its bytes)".to_owned() };
    // Laid out only where that changes nothing but white space.
    let json = serde_json::from_str::<Value>(text).ok().filter(|json| json.to_string().as_str() == text.trim());
    let cut = body.wire_length.map(|length| format!("\n… ({} in all)", words::size(length))).unwrap_or_default();
    json.map_or_else(|| text.replace('\t', "    "), |json| format!("{json:#}")) + &cut
}

fn facts(report: &Report, problem: &Problem) -> Html {
    let first_run = problem.first_found_by.as_ref().map(|run| html!(" · first found by <code>{}</code>", run));
    html!(
        "<p class=advice>{}</p><p class=note>{} · <code>checks.{}</code> · sent again: {}{}</p>",
        report.advice(problem.kind.code),
        problem.kind.label,
        problem.check,
        words::reproduction(problem),
        first_run,
    )
}
