//! The entries of a Hurl file, in order.

use std::collections::BTreeMap;
use std::fmt;

use restest_messages::HttpRequest;
use restest_openapi::Api;
use restest_report::{Id, Problem, RecordError, StepRecord};

use super::captures::{Captures, with_keys};
use super::syntax;
use crate::plain;

/// Hurl works these out itself.
const OWN_HEADERS: [&str; 3] = ["host", "content-length", "accept-encoding"];

/// A sound API may take a moment before its reads show a write.
const PATIENCE: &str = "\n[Options]\nretry: 4\nretry-interval: 500ms";

pub(super) struct Script<'a> {
    api: &'a Api,
    base_url: &'a str,
    entries: Vec<Entry>,
    /// The entries that created something. Problems share such steps, and a second creation would be a duplicate.
    creations: BTreeMap<(Id, &'a str), usize>,
}

enum Entry {
    Comment(String),
    Exchange { request: String, captures: Vec<String>, asserts: Option<String> },
}

impl<'a> Script<'a> {
    pub fn new(api: &'a Api, base_url: &'a str) -> Self {
        Self { api, base_url, entries: Vec::new(), creations: BTreeMap::new() }
    }

    pub fn comment(&mut self, text: &str) {
        self.entries.push(Entry::Comment(plain(text).into_owned()));
    }

    pub fn add_test(&mut self, problem: &'a Problem, asserts: String) -> Result<(), RecordError> {
        let Some((last, earlier)) = problem.steps.split_last() else { return Ok(()) };
        let captures = Captures::of(problem);
        let sequence = last.test_case.sequence.as_ref().map_or(&[][..], |sequence| &sequence.follows);
        for step in earlier {
            let created = self.creations.get(&key(step)).filter(|_| !sequence.contains(&step.test_case.id));
            match created.and_then(|position| self.entries.get_mut(*position)) {
                Some(Entry::Exchange { captures: shared, .. }) => shared.extend(captures.taken_from(step)),
                _ => self.add_step(step, &captures, None)?,
            }
        }
        self.add_step(last, &captures, Some(asserts))?;
        for deletion in problem.steps.iter().filter(|step| step.request.method == "DELETE") {
            creator(problem, deletion).and_then(|creation| self.creations.remove(&key(creation)));
        }
        Ok(())
    }

    fn add_step(
        &mut self,
        step: &'a StepRecord,
        captures: &Captures,
        asserts: Option<String>,
    ) -> Result<(), RecordError> {
        if step.request.method == "POST" {
            self.creations.insert(key(step), self.entries.len());
        }
        let request = captures.request_of(step, self.api, self.base_url)?;
        let request = request_text(&request, |text| with_keys(&captures.fill(text), step.test_case.identity));
        let may_lag = asserts.is_some() && step.request.method == "GET" && step.test_case.sequence.is_some();
        let request = request + if may_lag { PATIENCE } else { "" };
        self.entries.push(Entry::Exchange { request, captures: captures.taken_from(step), asserts });
        Ok(())
    }
}

/// The step that created what `step` acts on: the youngest source of its values, traced back to a POST.
fn creator<'a>(problem: &'a Problem, step: &'a StepRecord) -> Option<&'a StepRecord> {
    let source = |step: &&StepRecord| {
        let sources = step.test_case.derivations.iter().map(|derivation| derivation.from);
        let youngest = sources.filter(|from| *from < step.test_case.id).max()?;
        problem.steps.iter().find(|earlier| earlier.test_case.id == youngest)
    };
    std::iter::successors(Some(step), source).find(|step| step.request.method == "POST")
}

/// The runs of a merge use the same ids for different requests.
fn key(step: &StepRecord) -> (Id, &str) {
    (step.test_case.id, step.request.body.as_ref().and_then(|body| body.text.as_deref()).unwrap_or(&step.request.url))
}

fn request_text(request: &HttpRequest, fill: impl Fn(&str) -> String) -> String {
    let mut lines = vec![format!("{} {}", request.method, fill(&syntax::bare(&request.url)))];
    for (name, value) in request.headers.iter().filter(|(name, _)| !OWN_HEADERS.contains(&name.as_str())) {
        let value = syntax::bare(&String::from_utf8_lossy(value.as_bytes()));
        lines.push(format!("{}: {}", syntax::key(name.as_str()), fill(&value)));
    }
    lines.extend(request.body.as_deref().filter(|body| !body.is_empty()).map(|body| fill(&syntax::body(body))));
    lines.join("\n")
}

impl fmt::Display for Script<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.iter().try_for_each(|entry| match entry {
            Entry::Comment(text) => writeln!(out, "\n# {text}"),
            Entry::Exchange { request, captures, asserts } => {
                writeln!(out, "\n{request}\nHTTP *")?;
                if !captures.is_empty() {
                    writeln!(out, "[Captures]\n{}", captures.join("\n"))?;
                }
                asserts.iter().try_for_each(|asserts| writeln!(out, "[Asserts]\n{asserts}"))
            }
        })
    }
}
