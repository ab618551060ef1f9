//! A problem's steps, and where each value came from.

use restest_case::{Identity, Place, Stated};
use restest_openapi::Location;
use restest_report::{CaseRecord, Id, InteractionRecord, OriginRecord, Problem, Report, describe_spot};
use serde_json::Value;

use crate::console::page::{Page, Tone};
use crate::console::problem::write_name;
use crate::formats::shell::Scripts;
use crate::words::{self, brief, counted};

const MOST_REPLY_LINES: usize = 20;

pub(super) fn write(page: &mut Page, report: &Report, problem: &Problem) {
    write_name(page, problem);
    page.line(Tone::Faint, format!("  {}", words::kind(problem)));
    words::description(problem, usize::MAX).iter().for_each(|line| page.line(Tone::Normal, format!("  {line}")));
    page.end_line();
    page.labelled("Signature", &problem.signature);
    let run = problem.first_found_by.as_ref().map(|run| format!(" by {run}")).unwrap_or_default();
    page.labelled("Seen", format!("{}, first at {:.0}{run}", counted(problem.count, "time"), problem.first_seen_at));
    page.labelled("Sent again", words::reproduction(problem));
    page.labelled("Check", format!("checks.{}", problem.check));
    page.labelled("Advice", report.advice(problem.kind.code));

    for (number, step) in (1..).zip(problem.steps.unpack().iter()) {
        page.heading(format!("Step {number} of {}: {}", problem.steps.unpack().len(), step.test_case.operation));
        write_values(page, problem, &step.test_case);
        page.line(Tone::Normal, format!("  {}", step.curl));
    }
    let last = problem.interaction.unpack();
    write_reply(page, "Reply", &last);
    last.against.iter().for_each(|old| write_reply(page, "The old side's reply", old));
    if let Some(script) = Scripts::of(report).script(problem) {
        page.heading("All steps as one script, with new identifiers (needs curl and jq)");
        script.lines().for_each(|line| page.line(Tone::Normal, line));
    }
    if let Some(advice) = words::key_advice(problem) {
        page.end_line();
        page.line(Tone::Faint, advice);
    }
}

fn write_reply(page: &mut Page, title: &str, exchange: &InteractionRecord) {
    page.heading(format!("{title}: {}", words::outcome(exchange)));
    for line in words::reply_text(exchange).lines().take(MOST_REPLY_LINES) {
        page.line(Tone::Normal, format!("  {}", brief(line, 1000)));
    }
}

fn write_values(page: &mut Page, problem: &Problem, case: &CaseRecord) {
    let parameters = case.parameters.iter().map(|it| (Place::parameter(it.location, &it.name), &it.origin));
    let body = case.body.iter().map(|body| (Place::parameter(Location::Body, ""), &body.origin));
    for (place, origin) in parameters.chain(body) {
        let told_below = case.derivations.iter().any(|it| *it.place == place) || case.fresh.contains(&place);
        if !told_below {
            write_value(page, case, &place, &origin_in_words(origin));
        }
    }
    for derivation in &case.derivations {
        let source = describe_spot(&derivation.spot, &step_name(problem, derivation.from));
        write_value(page, case, &derivation.place, &format!("from {source}"));
    }
    for place in case.fresh.iter() {
        write_value(page, case, place, "invented to be unique");
    }
    let mutation = case.mutation.iter().map(|it| format!("Changed on purpose ({}): {}", it.operator, it.description));
    let sequence = case.sequence.iter().map(|it| format!("Part of the sequence {}: {}", it.shape, it.description));
    for note in mutation.chain(sequence).chain(identity_in_words(case.identity)) {
        page.line(Tone::Warning, format!("  {note}"));
    }
}

fn write_value(page: &mut Page, case: &CaseRecord, place: &Place, origin: &str) {
    let Some(value) = case.value_at(place).map(Value::to_string) else { return };
    page.add(Tone::Normal, format!("  {} = {}", place.dotted(), brief(&value, 80)));
    page.line(Tone::Faint, format!("  ({origin})"));
}

fn step_name(problem: &Problem, id: Id) -> String {
    let position = problem.steps.unpack().iter().position(|step| step.test_case.id == id);
    position.map_or_else(|| "an earlier request".to_owned(), |position| format!("step {}", position + 1))
}

fn origin_in_words(origin: &OriginRecord) -> String {
    match origin {
        OriginRecord::Declared { stated: Stated::Default } => "the document's default".to_owned(),
        OriginRecord::Declared { stated: Stated::Enumeration } => "from the document's enumeration".to_owned(),
        OriginRecord::Declared { stated: Stated::Example } => "the document's example".to_owned(),
        OriginRecord::Generated { source } => format!("generated: {source}"),
        OriginRecord::Derived { description, .. } => format!("from {description}"),
    }
}

fn identity_in_words(identity: Identity) -> Option<String> {
    match identity {
        Identity::User(0) => None,
        Identity::User(position) => Some(format!("Sent as user {} of the auth file", u32::from(position) + 1)),
        Identity::Nobody => Some("Sent without a key".to_owned()),
        Identity::WrongKey => Some("Sent with a wrong key".to_owned()),
    }
}
