//! Values that one step takes from the reply to another, for formats that send the steps again.

use std::sync::LazyLock;

use regex::Regex;
use restest_case::{HttpRequest, MASK, Place, Spot};
use restest_openapi::{Api, Location};
use restest_report::{Id, Problem, RecordError, StepRecord};

use crate::evidence::copy_masked_keys;

/// With the key's name, if it has one.
pub(super) static MASKED_KEY: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r"{MASK}(?:\.([\w-]+))?")).ok());

pub(super) struct Captures<'a>(Vec<Capture<'a>>);

pub(super) struct Capture<'a> {
    /// Counted from 1.
    pub number: usize,
    pub problem: &'a str,
    pub spot: &'a Spot,
    pub place: &'a Place,
    /// It is a text that goes into an address.
    pub needs_encoding: bool,
    is_text: bool,
    from: Id,
    into: Id,
}

impl Capture<'_> {
    /// Stands for the value while the request is encoded, which leaves these characters as they are.
    fn token(&self) -> String {
        format!("CAPTURE{}_{}E", self.problem, self.number)
    }
}

impl<'a> Captures<'a> {
    /// A value that an earlier request chose itself is none, as it chooses that again.
    pub fn of(problem: &'a Problem, steps: &'a [StepRecord]) -> Self {
        let mut captures = Vec::new();
        for case in steps.iter().map(|step| &step.test_case) {
            for derivation in case.derivations.iter().filter(|it| !matches!(*it.spot, Spot::Request(_))) {
                let value = case.value_at(&derivation.place).filter(|value| value.is_string() || value.is_number());
                let has_source = steps.iter().any(|step| step.test_case.id == derivation.from);
                let (Some(value), true) = (value, has_source) else { continue };
                let in_address = matches!(derivation.place.location, Location::Path | Location::Query);
                captures.push(Capture {
                    number: captures.len() + 1,
                    problem: &problem.id,
                    spot: &derivation.spot,
                    place: &derivation.place,
                    needs_encoding: in_address && value.is_string() && *derivation.spot != Spot::ReplyLocation,
                    is_text: value.is_string(),
                    from: derivation.from,
                    into: case.id,
                });
            }
        }
        Self(captures)
    }

    pub fn taken_from(&self, step: &StepRecord) -> Vec<&Capture<'a>> {
        self.0.iter().filter(|capture| capture.from == step.test_case.id).collect()
    }

    /// The step's request, with a token in place of each captured value.
    pub fn request_of(&self, step: &StepRecord, api: &Api, base_url: &str) -> Result<HttpRequest, RecordError> {
        let as_sent = step.request.to_request()?;
        let mut case = step.test_case.to_case(api, &|_| None)?;
        let mut changed = false;
        for capture in self.0.iter().filter(|capture| capture.into == step.test_case.id) {
            changed |= case.replace(capture.place, capture.token().into());
        }
        let Some(mut request) = restest_wire::encode(api, base_url, &case).ok().filter(|_| changed) else {
            return Ok(as_sent);
        };
        copy_masked_keys(&as_sent, &mut request);
        Ok(request)
    }

    /// Puts a format's own placeholders in place of tokens.
    pub fn fill(&self, text: &str, placeholder: impl Fn(&Capture) -> String) -> String {
        self.0.iter().fold(text.to_owned(), |text, capture| {
            let (token, placeholder) = (capture.token(), placeholder(capture));
            let text = if capture.is_text { text } else { text.replace(&format!("\"{token}\""), &placeholder) };
            text.replace(&token, &placeholder)
        })
    }
}
