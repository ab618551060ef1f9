//! The entries of a Hurl file, in order.

use std::collections::BTreeMap;
use std::fmt;
use std::mem::take;

use restest_case::{HttpRequest, Identity};
use restest_openapi::Api;
use restest_report::{Id, Problem, RecordError, StepRecord};

use super::captures::{line, placeholder, with_keys};
use super::proof::Proof;
use super::syntax;
use crate::formats::captures::Captures;

/// Hurl works these out itself.
const OWN_HEADERS: [&str; 3] = ["host", "content-length", "accept-encoding"];

/// A sound API may take a moment before its reads show a write.
const PATIENCE: &str = "\n[Options]\nretry: 4\nretry-interval: 500ms";

/// Hurl reads this comment as a command. Without it, a step with no key would show an earlier step's cookies.
const WITHOUT_COOKIES: &str = "#@cookie_storage_clear";

pub(super) struct Script<'a> {
    api: &'a Api,
    base_url: &'a str,
    entries: Vec<Entry>,
    /// The entries that created something. Problems share such steps, and a second creation would be a duplicate.
    creations: BTreeMap<(Id, String), usize>,
}

enum Entry {
    Comment(String),
    Exchange { request: String, captures: Vec<String>, asserts: Vec<String> },
}

impl<'a> Script<'a> {
    pub fn new(api: &'a Api, base_url: &'a str) -> Self {
        Self { api, base_url, entries: Vec::new(), creations: BTreeMap::new() }
    }

    pub fn comment(&mut self, text: &str) {
        self.entries.push(Entry::Comment(syntax::comment(text)));
    }

    pub fn add_test(&mut self, problem: &Problem, proof: Proof) -> Result<(), RecordError> {
        let steps = problem.steps.unpack();
        let Some((last, earlier)) = steps.split_last() else { return Ok(()) };
        let captures = Captures::of(problem, &steps);
        let (mut kept_for_later, asserts) = captures_and_asserts(problem, &proof);
        let sequence = last.test_case.sequence.as_ref().map_or(&[][..], |sequence| &sequence.follows);
        for step in earlier {
            let is_in_the_sequence = sequence.contains(&step.test_case.id);
            let mut taken: Vec<_> = captures.taken_from(step).into_iter().filter_map(line).collect();
            if is_in_the_sequence && proof.is_changed_by_the_deletion && step.request.method == "DELETE" {
                self.add_step(last, &captures, take(&mut kept_for_later), Vec::new())?;
            } else if is_in_the_sequence
                && !proof.unchanged.is_empty()
                && step.test_case.operation == last.test_case.operation
            {
                taken.append(&mut kept_for_later);
            }
            let created = self.creations.get(&key(step)).filter(|_| !is_in_the_sequence);
            match created.and_then(|position| self.entries.get_mut(*position)) {
                Some(Entry::Exchange { captures: shared, .. }) => shared.extend(taken),
                _ => self.add_step(step, &captures, taken, Vec::new())?,
            }
        }
        self.add_step(last, &captures, Vec::new(), asserts)?;
        for deletion in steps.iter().filter(|step| step.request.method == "DELETE") {
            creator(&steps, deletion).and_then(|creation| self.creations.remove(&key(creation)));
        }
        Ok(())
    }

    fn add_step(
        &mut self,
        step: &StepRecord,
        values: &Captures,
        captures: Vec<String>,
        asserts: Vec<String>,
    ) -> Result<(), RecordError> {
        if step.request.method == "POST" {
            self.creations.insert(key(step), self.entries.len());
        }
        let request = values.request_of(step, self.api, self.base_url)?;
        let request =
            request_text(&request, |text| with_keys(&values.fill(text, placeholder), step.test_case.identity));
        let may_lag = !asserts.is_empty() && step.request.method == "GET" && step.test_case.sequence.is_some();
        let request = request + if may_lag { PATIENCE } else { "" };
        self.entries.push(Entry::Exchange { request, captures, asserts });
        Ok(())
    }
}

/// What is kept of an earlier read, and what must hold of the last reply.
fn captures_and_asserts(problem: &Problem, proof: &Proof) -> (Vec<String>, Vec<String>) {
    let compared = |queries: &[String], relation: &str| -> (Vec<_>, Vec<_>) {
        let pair = |(number, query): (u32, &String)| {
            let variable = format!("p{}_before{number}", problem.id);
            (format!("{variable}: {query}"), format!("{query} {relation} {{{{{variable}}}}}"))
        };
        (1..).zip(queries).map(pair).unzip()
    };
    let (captures, comparisons) = if proof.is_changed_by_the_deletion {
        compared(&["body".to_owned()], "!=")
    } else {
        compared(&proof.unchanged, "==")
    };
    let mut asserts = [proof.asserts.clone(), comparisons].concat();
    // A key that is refused must not pass for a fix.
    let interaction = &problem.interaction.unpack();
    if matches!(interaction.test_case.identity, Identity::User(_)) && interaction.outcome.status != Some(401) {
        asserts.insert(0, "status != 401".to_owned());
    }
    (captures, asserts)
}

/// The step that created what `step` acts on: the youngest source of its values, traced back to a POST.
fn creator<'a>(steps: &'a [StepRecord], step: &'a StepRecord) -> Option<&'a StepRecord<'a>> {
    let source = |step: &&StepRecord| {
        let sources = step.test_case.derivations.iter().map(|derivation| derivation.from);
        let youngest = sources.filter(|from| *from < step.test_case.id).max()?;
        steps.iter().find(|earlier| earlier.test_case.id == youngest)
    };
    std::iter::successors(Some(step), source).find(|step| step.request.method == "POST")
}

fn key(step: &StepRecord) -> (Id, String) {
    let body = step.request.body.as_ref().and_then(|body| body.text.as_deref());
    (step.test_case.id, body.unwrap_or(&step.request.url).to_owned())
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
                writeln!(out, "\n{WITHOUT_COOKIES}\n{request}\nHTTP *")?;
                let mut sections =
                    [("Captures", captures), ("Asserts", asserts)].into_iter().filter(|it| !it.1.is_empty());
                sections.try_for_each(|(name, lines)| writeln!(out, "[{name}]\n{}", lines.join("\n")))
            }
        })
    }
}
