//! The problems as Hurl tests, each of which passes once its problem is fixed.

mod captures;
mod off_schema;
mod proof;
mod script;
mod syntax;

use std::collections::BTreeSet;
use std::io::{self, Write};

use restest_report::Report;
use script::Script;

use super::Format;
use crate::diagnosis;
use crate::words::brief;

pub const FORMAT: Format = Format { file: "problems.hurl", switch: Some("report.hurl"), write };

fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let tests = if report.problems.is_empty() { String::new() } else { tests(report)? };
    let variables = tests.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let keys: BTreeSet<_> = variables.filter(|variable| variable.starts_with("key")).collect();
    let secrets: String = keys.iter().map(|key| format!(" --secret {key}=...")).collect();
    for notice in diagnosis::notices(report) {
        writeln!(out, "# {}", syntax::comment(&notice))?;
    }
    writeln!(out, "# Problems that restest found. Each test passes once its problem is fixed. On a fresh server:")?;
    write!(out, "#   hurl --test --continue-on-error{secrets} {}\n{tests}", FORMAT.file)
}

fn tests(report: &Report) -> io::Result<String> {
    let api = restest_openapi::from_text(&report.excerpt.unpack().to_string()).map_err(io::Error::other)?;
    let mut script = Script::new(&api, &report.api.base_url);
    for problem in &report.problems {
        script.comment(&brief(&format!("{} {}: {}", problem.id, problem.operation, problem.headline()), 200));
        match proof::of(&api, problem) {
            Some(proof) => script.add_test(problem, proof).map_err(io::Error::other)?,
            None => script.comment("Hurl has no assert for this one; `restest replay` can tell."),
        }
    }
    Ok(script.to_string())
}
