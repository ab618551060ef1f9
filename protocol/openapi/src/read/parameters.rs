//! Parameters and their styles.

use http::HeaderName;
use indexmap::IndexMap;
use restest_schema::{Located, SchemaId, flag};

use super::operations::Declaration;
use super::{Reader, text};
use crate::{Effect, Location, Parameter, Serialization, Style};

/// The specification has these ignored as parameters, since other parts of a document decide them.
const DECIDED_ELSEWHERE: [&str; 2] = ["accept", "content-type"];
const OWNED_BY_HTTP: [&str; 10] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "proxy-connection",
    "keep-alive",
    "upgrade",
    "te",
    "trailer",
    "expect",
];

/// Whether no parameter may be sent under this header's name.
pub fn is_reserved_header(name: &HeaderName) -> bool {
    name == http::header::AUTHORIZATION
        || DECIDED_ELSEWHERE.contains(&name.as_str())
        || OWNED_BY_HTTP.contains(&name.as_str())
}

/// A parameter object that applies to an operation.
pub(super) struct Declared<'d> {
    pub name: String,
    /// Its `in`, in lower case.
    pub place: String,
    pub written: Located<'d>,
}

impl<'d> Reader<'d, '_> {
    /// Those of the path item, each replaced by the operation's of the same name and place.
    pub(super) fn declared_parameters(&self, declaration: &Declaration<'d>) -> Vec<Declared<'d>> {
        let holders = declaration.path_items.iter().rev().chain([&declaration.operation]);
        let listed = holders.filter_map(|holder| self.files.child(*holder, "parameters")).flat_map(Located::elements);
        let mut declared = IndexMap::new();
        for written in listed.filter_map(|parameter| self.files.follow(parameter)) {
            let place = text(written, "in").unwrap_or_default().trim().to_ascii_lowercase();
            let Some(name) = text(written, "name").or_else(|| (place == "body").then(String::new)) else {
                self.report(written, Effect::LeftOut, "the parameter has no name");
                continue;
            };
            let key = if place == "header" { name.to_ascii_lowercase() } else { name.clone() };
            declared.insert((place.clone(), key), Declared { name, place, written });
        }
        declared.into_values().collect()
    }

    /// None for what belongs to the body, and for what is left out.
    pub(super) fn parameter(&mut self, declared: &Declared<'d>) -> Option<Parameter> {
        let Declared { name, place, written } = declared;
        let location = match place.as_str() {
            "path" => Location::Path,
            "query" | "querystring" => Location::Query,
            "header" if self.is_sendable_header(declared) => Location::Header,
            "cookie" => Location::Cookie,
            "header" | "body" | "formdata" => return None,
            _ => {
                self.report(*written, Effect::LeftOut, format!("`in` does not say where the parameter `{name}` goes"));
                return None;
            }
        };
        let mut serialization = self.serialization(*written, location);
        let mut examples = self.examples(*written);
        if let Some((media_type, content)) = written.entries("content").next() {
            serialization.media_type = Some(media_type.to_owned());
            examples.extend(self.examples(self.files.follow(content).unwrap_or(content)));
        }
        if place == "querystring" {
            serialization.style = Style::WholeQuery;
        }
        Some(Parameter {
            name: name.clone(),
            location,
            required: flag(written.value, "required"),
            description: text(*written, "description"),
            schema: self.parameter_schema(*written).unwrap_or(self.any_text),
            examples,
            serialization,
        })
    }

    /// The schema of a parameter or a header: under `schema` or `content`, or in Swagger the object itself.
    pub(super) fn parameter_schema(&mut self, written: Located<'d>) -> Option<SchemaId> {
        let in_content = || self.files.follow(written.entries("content").next()?.1)?.get("schema");
        let itself = || ["type", "enum", "items"].iter().any(|key| written.get(key).is_some()).then_some(written);
        let schema = written.get("schema").or_else(in_content).or_else(itself)?;
        Some(self.schemas.read(schema))
    }

    /// How a parameter or a form field is written.
    pub(super) fn serialization(&self, written: Located<'d>, location: Location) -> Serialization {
        let usual = Serialization::usual(location);
        let is_swagger_list = self.is_swagger && written.text("type") == Some("array");
        let (style, explode) = match written.text("collectionFormat").or(is_swagger_list.then_some("csv")) {
            Some("multi" | "brackets") => (usual.style, usual.explode),
            Some("ssv") => (Style::SpaceDelimited, false),
            Some("tsv") => (Style::TabDelimited, false),
            Some("pipes") => (Style::PipeDelimited, false),
            Some(_) => (usual.style, false),
            None => {
                let style = written.text("style").and_then(|name| self.style(written, name, location));
                let style = style.unwrap_or(usual.style);
                (
                    style,
                    written
                        .get("explode")
                        .map_or(matches!(style, Style::Form | Style::Cookie), |_| flag(written.value, "explode")),
                )
            }
        };
        Serialization {
            style,
            explode,
            allow_reserved: flag(written.value, "allowReserved"),
            allow_empty: flag(written.value, "allowEmptyValue"),
            media_type: None,
        }
    }

    fn style(&self, written: Located<'d>, name: &str, location: Location) -> Option<Style> {
        let named = Style::NAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, style)| *style);
        let style = named.filter(|style| match style {
            Style::Label | Style::Matrix => location == Location::Path,
            Style::Simple => matches!(location, Location::Path | Location::Header),
            Style::Form | Style::DeepObject => !matches!(location, Location::Path | Location::Header),
            Style::Cookie => location == Location::Cookie,
            _ => true,
        });
        if style.is_none() {
            self.report(
                written,
                Effect::Degraded,
                format!("the style `{name}` does not apply here, so the usual one is used"),
            );
        }
        style
    }

    fn is_sendable_header(&self, Declared { name, written, .. }: &Declared<'d>) -> bool {
        let why = match HeaderName::from_bytes(name.as_bytes()).as_ref().map(HeaderName::as_str) {
            Ok(header) if DECIDED_ELSEWHERE.contains(&header) => return false,
            Ok(header) if OWNED_BY_HTTP.contains(&header) => "HTTP itself sets it",
            Ok("authorization") => "give it with --auth header:Authorization=<key>",
            Ok(_) => return true,
            Err(_) => "a header cannot have that name",
        };
        self.report(*written, Effect::LeftOut, format!("the header parameter `{name}` is left out: {why}"));
        false
    }
}
