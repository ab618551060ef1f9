//! Each problem with its smallest requests and the reply.

use restest_report::{BodyRecord, InteractionRecord, Problem, Report, StepRecord, describe_spot};
use serde_json::Value;

use super::markup::{Html, html};
use super::operations::method;
use crate::formats::shell::Scripts;
use crate::words::{self, brief};

pub(super) const LONGEST_GIST: usize = 160;

pub(super) struct Cards<'a> {
    report: &'a Report,
    scripts: Scripts<'a>,
}

impl<'a> Cards<'a> {
    pub fn of(report: &'a Report) -> Self {
        Self { report, scripts: Scripts::of(report) }
    }

    /// One of a cause's several problems.
    pub fn card(&self, problem: &Problem) -> Html {
        html!(
            "<details class=problem id=\"p-{0}\"><summary><span class=\"badge {1}\">{1}</span> <span class=what>{2} \
             <span class=headline>{3}</span></span> <span class=count>{4}×</span> <code class=id>{0}</code></summary>\
             {5}</details>\n",
            problem.id,
            words::standing(problem),
            route(self.report, problem),
            brief(&problem.headline(), LONGEST_GIST),
            words::number(problem.count),
            self.inside(problem),
        )
    }

    pub fn inside(&self, problem: &Problem) -> Html {
        html!(
            "<div class=inside>{}<p><b>What to do:</b> {}</p><div class=exchange><div>{}</div><div>{}</div></div>{}{}{}</div>",
            description(problem),
            self.report.advice(problem.kind.code),
            self.requests(problem),
            replies(&problem.interaction.unpack()),
            words::key_advice(problem).map(|advice| html!("<p class=note>{}</p>", advice)),
            actions(&problem.id),
            facts(problem),
        )
    }

    /// The steps as they were sent hold the run's identifiers, so the script comes first.
    fn requests(&self, problem: &Problem) -> Html {
        let records = problem.steps.unpack();
        let steps = (1..).zip(&records).map(|(number, it)| step(problem, number, it)).collect();
        let Some(script) = self.scripts.script(problem) else { return steps };
        html!(
            "<div class=block><h3>{} steps <span>as a script, with curl and jq</span></h3>\
             <button type=button data-copies>Copy</button><pre tabindex=0>{}</pre></div>\
             <details class=aside><summary>The steps as the run sent them</summary>{}</details>",
            records.len(),
            script,
            steps,
        )
    }
}

pub(super) fn route(report: &Report, problem: &Problem) -> Html {
    let route = report.operation(&problem.operation).map(|row| html!("{} {}", method(&row.method), row.path));
    html!("<span class=route>{}</span>", route)
}

/// For a problem or a cause.
pub(super) fn actions(id: &str) -> Html {
    html!(
        "<p class=actions><span>After a fix, in this page's folder:</span> <button type=button data-copies>Copy</button>\
         <code>restest replay . {0}</code> <a href=\"#p-{0}\" data-copies>Copy link</a></p>",
        id
    )
}

fn description(problem: &Problem) -> Html {
    let headline = problem.headline();
    let lines = words::description(problem, usize::MAX).into_iter().filter(|line| *line != headline);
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
    let headers = Some(headers.collect::<Html>()).filter(|headers| !headers.is_empty());
    html!(
        "<div><div class=block><h3>{} <span>after {}</span></h3><pre tabindex=0><b>{}</b>{}</pre></div>{}</div>",
        title,
        words::time(interaction.elapsed.0),
        words::outcome(interaction),
        outcome.body.as_ref().map(|body| html!("\n{}", body_text(body))),
        headers
            .map(|it| html!("<details class=aside><summary>Headers</summary><pre tabindex=0>{}</pre></details>", it)),
    )
}

fn body_text(body: &BodyRecord) -> String {
    let Some(text) = body.text.as_deref() else { return "(not text; report.json has its bytes)".to_owned() };
    // Laid out only where that changes nothing but white space.
    let json = serde_json::from_str::<Value>(text).ok().filter(|json| json.to_string().as_str() == text.trim());
    let cut = body.wire_length.map(|length| format!("\n… ({} in all)", words::size(length))).unwrap_or_default();
    json.map_or_else(|| text.replace('\t', "    "), |json| format!("{json:#}")) + &cut
}

fn facts(problem: &Problem) -> Html {
    let first_run = problem.first_found_by.as_ref().map(|run| html!(" · first found by <code>{}</code>", run));
    html!(
        "<p class=note>{} · <code>checks.{}</code> · sent again: {}{}</p>",
        problem.kind.label,
        problem.check,
        words::reproduction(problem),
        first_run,
    )
}
