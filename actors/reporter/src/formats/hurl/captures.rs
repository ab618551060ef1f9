//! Values that one step takes from the reply to another, and keys, as Hurl variables.

use std::sync::LazyLock;

use regex::Regex;
use restest_case::{HttpRequest, Identity, MASK, Place, Spot};
use restest_openapi::{Api, Location};
use restest_report::{Id, Problem, RecordError, StepRecord};
use serde_json::Value;

use super::syntax;
use crate::evidence::copy_masked_keys;

static MASKED_KEY: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(&format!(r"{MASK}(?:\.([\w-]+))?")).ok());

pub(super) struct Captures<'a>(Vec<Capture<'a>>);

struct Capture<'a> {
    variable: String,
    /// Stands for the value while the request is encoded, which leaves letters and digits as they are.
    token: String,
    from: Id,
    query: String,
    into: (Id, &'a Place),
    is_text: bool,
}

impl<'a> Captures<'a> {
    pub fn of(problem: &Problem, steps: &'a [StepRecord]) -> Self {
        let mut captures = Vec::new();
        for case in steps.iter().map(|step| &step.test_case) {
            for derivation in &case.derivations {
                let value = case.value_at(&derivation.place).filter(|value| value.is_string() || value.is_number());
                let has_source = steps.iter().any(|step| step.test_case.id == derivation.from);
                let (Some(value), Some(query), true) = (value, query(&derivation.spot), has_source) else { continue };
                let in_address = matches!(derivation.place.location, Location::Path | Location::Query);
                let is_encoded = *derivation.spot == Spot::ReplyLocation;
                let filter = if in_address && value.is_string() && !is_encoded { " urlEncode" } else { "" };
                let number = captures.len() + 1;
                captures.push(Capture {
                    variable: format!("p{}_{number}", problem.id),
                    token: format!("CAPTURE{}N{number}E", problem.id),
                    from: derivation.from,
                    query: query + filter,
                    into: (case.id, &derivation.place),
                    is_text: value.is_string(),
                });
            }
        }
        Self(captures)
    }

    pub fn taken_from(&self, step: &StepRecord) -> Vec<String> {
        let taken = self.0.iter().filter(|capture| capture.from == step.test_case.id);
        taken.map(|capture| format!("{}: {}", capture.variable, capture.query)).collect()
    }

    /// The step's request, with a token in place of each captured value.
    pub fn request_of(&self, step: &StepRecord, api: &Api, base_url: &str) -> Result<HttpRequest, RecordError> {
        let as_sent = step.request.to_request()?;
        let mut case = step.test_case.to_case(api, &|_| None)?;
        let mut changed = false;
        for capture in self.0.iter().filter(|capture| capture.into.0 == step.test_case.id) {
            changed |= case.replace(capture.into.1, Value::from(capture.token.as_str()));
        }
        let Some(mut request) = restest_wire::encode(api, base_url, &case).ok().filter(|_| changed) else {
            return Ok(as_sent);
        };
        copy_masked_keys(&as_sent, &mut request);
        Ok(request)
    }

    /// Puts variables in place of tokens.
    pub fn fill(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for Capture { variable, token, is_text, .. } in &self.0 {
            let placeholder = format!("{{{{{variable}}}}}");
            if !is_text {
                text = text.replace(&format!("\"{token}\""), &placeholder);
            }
            text = text.replace(token, &placeholder);
        }
        text
    }
}

/// Puts a variable in place of each masked key: `key`, with the key's name and any user but the first after it.
pub(super) fn with_keys(text: &str, identity: Identity) -> String {
    let variable = |found: &regex::Captures| {
        let name = found.get(1).map(|name| format!("_{}", name.as_str())).unwrap_or_default();
        match identity {
            Identity::User(0) => format!("{{{{key{name}}}}}"),
            Identity::User(position) => format!("{{{{key{name}_user{}}}}}", u32::from(position) + 1),
            Identity::Nobody | Identity::WrongKey => "not-a-valid-key".to_owned(),
        }
    };
    MASKED_KEY.as_ref().map_or_else(|| text.to_owned(), |masked| masked.replace_all(text, variable).into_owned())
}

/// None for a value that the earlier request chose itself, and so chooses again.
fn query(spot: &Spot) -> Option<String> {
    match spot {
        Spot::ReplyBody(pointer) => Some(syntax::json_query(&format!("${}", syntax::selectors(pointer)))),
        Spot::ReplyBodySegment(pointer) => Some(query(&Spot::ReplyBody(pointer.clone()))? + r#" regex "([^/]+)/?$""#),
        Spot::ReplyLocation => Some(r#"header "Location" regex "([^/?#]+)/?(?:[?#]|$)""#.to_owned()),
        Spot::ReplyHeader(name) => Some(format!("header {}", syntax::quoted(name))),
        Spot::Request(_) | Spot::NextPage(_) => None,
    }
}
