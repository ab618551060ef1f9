//! The problems as Hurl tests, each of which passes once its problem is fixed.

mod captures;
mod script;
mod syntax;

use std::collections::BTreeSet;
use std::io::{self, Write};

use restest_messages::Identity;
use restest_report::{Problem, Report};

use super::Format;
use crate::words::{self, brief};
use script::Script;

pub const FORMAT: Format = Format { file: "problems.hurl", switch: Some("report.hurl"), write };

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let tests = if report.problems.is_empty() { String::new() } else { tests(report)? };
    let variables = tests.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let keys: BTreeSet<_> = variables.filter(|variable| variable.starts_with("key")).collect();
    let secrets: String = keys.iter().map(|key| format!(" --secret {key}=...")).collect();
    writeln!(out, "# Problems that restest found. Each test passes once its problem is fixed. On a fresh server:")?;
    write!(out, "#   hurl --test --continue-on-error{secrets} {}\n{tests}", FORMAT.file)
}

fn tests(report: &Report) -> io::Result<String> {
    let api = restest_openapi::from_text(&report.excerpt.to_string()).map_err(io::Error::other)?;
    let mut script = Script::new(&api, &report.api.base_url);
    for problem in &report.problems {
        script.comment(&brief(&format!("{} {}: {}", problem.id, problem.operation, words::gist(problem)), 200));
        let Some(asserts) = proof_of_a_fix(problem) else {
            script.comment("No status or header shows that this one is fixed; `restest replay` can tell.");
            continue;
        };
        // A key that is refused must not pass for a fix.
        let is_let_in = matches!(problem.interaction.test_case.identity, Identity::User(_));
        let asserts = format!("{}{asserts}", if is_let_in { "status != 401\n" } else { "" });
        script.add_test(problem, asserts).map_err(io::Error::other)?;
    }
    Ok(script.to_string())
}

/// What holds of the last reply when the problem is gone.
fn proof_of_a_fix(problem: &Problem) -> Option<String> {
    let outcome = &problem.interaction.outcome;
    let Some(status) = outcome.status else { return Some("status < 500".to_owned()) };
    match problem.check.as_str() {
        _ if status >= 500 => Some("status < 500".to_owned()),
        "invalidDataAccepted" | "writtenUnderDeleted" | "keyNotEnforced" => {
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
