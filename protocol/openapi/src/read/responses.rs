//! Responses, with their headers and links.

use std::collections::HashMap;

use http::HeaderValue;
use indexmap::IndexSet;
use restest_schema::{Located, SchemaId, flag};
use serde_json::Value;

use super::operations::Declaration;
use super::{Reader, text};
use crate::{Content, Effect, Link, MediaKind, OperationId, Response, ResponseHeader, StatusRange};

/// The operations by the two ways in which a link names one.
pub(super) struct LinkTargets {
    by_name: HashMap<String, OperationId>,
    by_address: HashMap<*const Value, OperationId>,
}

impl LinkTargets {
    pub fn of(declarations: &[Declaration<'_>]) -> Self {
        let numbered = || declarations.iter().zip((0..).map(OperationId));
        Self {
            by_name: numbered().map(|(declaration, id)| (declaration.name.clone(), id)).collect(),
            by_address: numbered()
                .map(|(declaration, id)| (std::ptr::from_ref(declaration.operation.value), id))
                .collect(),
        }
    }
}

impl<'d> Reader<'d, '_> {
    pub(super) fn responses(&mut self, operation: Located<'d>, targets: &LinkTargets) -> Vec<Response> {
        let produced = self.listed_media_types(operation, "produces");
        let mut responses = Vec::new();
        for (key, written) in self.files.entries(operation, "responses").filter(|(key, _)| !key.starts_with("x-")) {
            let Some(status) = status_range(key) else {
                self.report(written, Effect::LeftOut, format!("`{key}` is no status code"));
                continue;
            };
            let mut response = Response { status, contents: Vec::new(), headers: Vec::new(), links: Vec::new() };
            if let Some(written) = self.files.follow(written) {
                response.contents = self.reply_contents(written, status, &produced);
                response.headers = self.reply_headers(written);
                response.links = written.entries("links").filter_map(|(_, link)| self.link(link, targets)).collect();
            }
            responses.push(response);
        }
        responses
    }

    fn reply_contents(&mut self, response: Located<'d>, status: StatusRange, produced: &[String]) -> Vec<Content> {
        let mut contents = Vec::new();
        for (key, media) in self.files.entries(response, "content") {
            let followed = self.files.follow(media);
            let [schema, item_schema] =
                ["schema", "itemSchema"].map(|key| Some(self.schemas.read(followed?.get(key)?)));
            contents.extend(
                self.media_types(media, key)
                    .iter()
                    .map(|media_type| Content { item_schema, ..Content::of(media_type, schema) }),
            );
        }
        if !contents.is_empty() {
            return contents;
        }
        // Swagger's `produces` is written with successes in mind: it says nothing of an error without a schema.
        match response.get("schema").map(|schema| self.schemas.read(schema)) {
            None if !status.is_success() => contents,
            schema @ Some(_) if produced.is_empty() => vec![Content::of("*/*", schema)],
            schema => produced.iter().map(|media_type| Content::of(media_type, schema)).collect(),
        }
    }

    fn reply_headers(&mut self, response: Located<'d>) -> Vec<ResponseHeader> {
        let declared =
            self.files.entries(response, "headers").filter(|(name, _)| !name.eq_ignore_ascii_case("content-type"));
        let header = |(name, written): (&str, Located<'d>)| {
            let written = self.files.follow(written)?;
            let schema = self.parameter_schema(written).unwrap_or(SchemaId::ANY);
            Some(ResponseHeader { name: name.to_owned(), required: flag(written.value, "required"), schema })
        };
        declared.filter_map(header).collect()
    }

    fn link(&self, written: Located<'d>, targets: &LinkTargets) -> Option<Link> {
        let link = self.files.follow(written)?;
        let by_name = text(link, "operationId").and_then(|name| targets.by_name.get(&name));
        let by_reference = || {
            let operation = self.files.find(link, link.text("operationRef")?).ok()?;
            targets.by_address.get(&std::ptr::from_ref(self.files.follow(operation)?.value))
        };
        let Some(target) = by_name.or_else(by_reference) else {
            self.report(link, Effect::LeftOut, "the link leads to no operation of this document");
            return None;
        };
        let parameters = link.entries("parameters").map(|(name, given)| (name.to_owned(), given.value.clone()));
        let body = link.get("requestBody").map(|body| body.value.clone());
        Some(Link { target: *target, parameters: parameters.collect(), body })
    }
}

/// The media types of the 2xx responses, or of the default one where there is no other; JSON first.
pub(super) fn accept_header(responses: &[Response]) -> Option<HeaderValue> {
    let has_success = responses.iter().any(|response| response.status.is_success());
    let counts = |status: StatusRange| if has_success { status.is_success() } else { status == StatusRange::Default };
    let contents = responses.iter().filter(|response| counts(response.status)).flat_map(|response| &response.contents);
    let distinct: IndexSet<&str> = contents.map(|content| content.media_type.as_str()).collect();
    let mut media_types = Vec::from_iter(distinct);
    media_types.sort_by_key(|media_type| {
        (MediaKind::of(media_type) != MediaKind::Json, !media_type.starts_with("application/json"))
    });
    HeaderValue::from_str(&media_types.join(", ")).ok().filter(|value| !value.is_empty())
}

fn status_range(key: &str) -> Option<StatusRange> {
    let key = key.trim().to_ascii_lowercase();
    match key.strip_suffix("xx") {
        Some(class) => class.parse().ok().filter(|class| (1..=9).contains(class)).map(StatusRange::Class),
        // Springfox writes the default as status 0.
        None if key == "default" || key == "0" => Some(StatusRange::Default),
        None => key.parse().ok().filter(|code| (100..=999).contains(code)).map(StatusRange::Exact),
    }
}
