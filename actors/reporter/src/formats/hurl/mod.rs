//! The problems as Hurl tests, each of which passes once its problem is fixed.

mod captures;
mod syntax;

use std::collections::BTreeSet;
use std::io::{self, Write};

use restest_messages::{HttpRequest, Identity};
use restest_openapi::Api;
use restest_report::{Problem, Report};

use super::Format;
use crate::plain;
use crate::words::{self, brief};
use captures::{Captures, with_keys};

pub const FORMAT: Format = Format { file: "problems.hurl", switch: Some("report.hurl"), write };

/// Hurl works these out itself.
const OWN_HEADERS: [&str; 3] = ["host", "content-length", "accept-encoding"];

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut tests = Vec::new();
    write_tests(report, &mut tests)?;
    let tests = String::from_utf8_lossy(&tests);
    let variables = tests.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let keys: BTreeSet<_> = variables.filter(|variable| variable.starts_with("key")).collect();
    let secrets: String = keys.iter().map(|key| format!(" --secret {key}=...")).collect();
    writeln!(
        out,
        "# Problems that restest found. Each test passes once its problem is fixed. Against a fresh server:"
    )?;
    write!(out, "#   hurl --test --continue-on-error{secrets} {}\n{tests}", FORMAT.file)
}

fn write_tests(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if report.problems.is_empty() {
        return Ok(());
    }
    let api = restest_openapi::from_text(&report.excerpt.to_string()).map_err(io::Error::other)?;
    for problem in &report.problems {
        let title = format!("{} {}: {}", problem.id, problem.operation, words::gist(problem));
        writeln!(out, "\n# {}", plain(&brief(&title, 200)))?;
        match proof_of_a_fix(problem) {
            Some(asserts) => write_test(out, &api, report, problem, &asserts)?,
            None => writeln!(out, "# No status or header shows that it is fixed; `restest replay` can tell.")?,
        }
    }
    Ok(())
}

/// What holds of the last reply when the problem is gone.
fn proof_of_a_fix(problem: &Problem) -> Option<String> {
    let outcome = &problem.interaction.outcome;
    let Some(status) = outcome.status else { return Some("status < 500".to_owned()) };
    match problem.check.as_str() {
        _ if status >= 500 => Some("status < 500".to_owned()),
        "invalidDataAccepted" | "deletedStillThere" | "writtenUnderDeleted" | "keyNotEnforced" => {
            Some("status >= 400\nstatus < 500".to_owned())
        }
        "createdNotFound" | "locationLeadsNowhere" => Some("status < 400".to_owned()),
        "undeclaredStatusCode" | "forbiddenStatus" => Some(format!("status != {status}\nstatus < 500")),
        "undeclaredContentType" => {
            let media_type = outcome.body.as_ref()?.media_type.as_ref()?;
            Some(format!("header \"Content-Type\" != {}", syntax::quoted(media_type)))
        }
        _ => None,
    }
}

fn write_test(out: &mut dyn Write, api: &Api, report: &Report, problem: &Problem, asserts: &str) -> io::Result<()> {
    let captures = Captures::of(problem);
    for (number, step) in (1..).zip(&problem.steps) {
        let request = captures.request_of(step, api, &report.api.base_url).map_err(io::Error::other)?;
        write_request(out, &request, |text| with_keys(&captures.fill(text), step.test_case.identity))?;
        writeln!(out, "HTTP *")?;
        let lines = captures.taken_from(step);
        if !lines.is_empty() {
            writeln!(out, "[Captures]\n{}", lines.join("\n"))?;
        }
        if number == problem.steps.len() {
            // A key that is refused must not pass for a fix.
            let is_let_in = matches!(step.test_case.identity, Identity::User(_));
            writeln!(out, "[Asserts]\n{}{asserts}", if is_let_in { "status != 401\n" } else { "" })?;
        } else {
            writeln!(out)?;
        }
    }
    Ok(())
}

fn write_request(out: &mut dyn Write, request: &HttpRequest, fill: impl Fn(&str) -> String) -> io::Result<()> {
    writeln!(out, "{} {}", request.method, fill(&syntax::bare(&request.url)))?;
    for (name, value) in request.headers.iter().filter(|(name, _)| !OWN_HEADERS.contains(&name.as_str())) {
        let value = syntax::bare(&String::from_utf8_lossy(value.as_bytes()));
        writeln!(out, "{}: {}", syntax::key(name.as_str()), fill(&value))?;
    }
    match request.body.as_deref().filter(|body| !body.is_empty()) {
        Some(body) => writeln!(out, "{}", fill(&syntax::body(body))),
        None => Ok(()),
    }
}
