//! The places of a request that can be changed: those that hold a value, and declared ones that could.

use restest_case::{Place, TestCase, Text};
use restest_openapi::{Content, Location, MediaKind, Operation};
use restest_run::{Pcg, Run};
use restest_schema::{Additional, Direction, JsonType, SchemaId, Schemas, Shape};
use serde_json::Value;

use super::{pinned, raw};
use crate::build::type_of;
use crate::{Slot, Values};

const MOST_SITES: usize = 600;
/// The later items of a list are like its first ones.
const MOST_ITEMS_SURVEYED: usize = 3;
const MOST_NESTED_CHOICES: usize = 6;

pub(super) struct Site<'a> {
    pub place: Place,
    pub path: Text,
    pub name: &'a str,
    /// Of the alternative that the value is in.
    pub schema: SchemaId,
    pub shape: &'a Shape,
    pub description: Option<&'a str>,
    pub required: bool,
    pub depth: usize,
    pub value: Option<&'a Value>,
}

impl Site<'_> {
    pub fn slot(&self) -> Slot<'_> {
        let Self { name, schema, shape, description, depth, .. } = *self;
        Slot { path: &self.path, name, schema, shape, description, required: true, depth }
    }

    /// The declared type, or else that of its value.
    pub fn json_type(&self) -> Option<JsonType> {
        self.shape.likely_type().or_else(|| self.value.and_then(type_of))
    }

    pub fn is_composite(&self) -> bool {
        matches!(self.json_type(), Some(JsonType::Array | JsonType::Object))
    }

    pub fn is_whole_body(&self) -> bool {
        self.place.location == Location::Body && self.depth == 0
    }

    pub fn text(&self) -> Option<&str> {
        self.value?.as_str()
    }
}

/// A request with its sites.
pub(super) struct Scene<'a> {
    pub values: &'a Values,
    pub run: &'a Run,
    pub operation: &'a Operation,
    pub case: &'a TestCase,
    pub sites: Vec<Site<'a>>,
    /// Of the body that is there, or would be added.
    pub media: Option<MediaKind>,
}

impl<'a> Scene<'a> {
    pub fn of(values: &'a Values, case: &'a TestCase) -> Self {
        let run = &*values.run;
        let operation = run.api.operation(case.operation);
        let mut sites = survey(run, case, MOST_ITEMS_SURVEYED);
        sites.retain(|site| !pinned::guards_a_thing(run, operation, site.place.location));
        let media = content_of(operation, case).map(|content| MediaKind::of(&content.media_type));
        Self { values, run, operation, case, sites, media }
    }

    /// Elsewhere every value travels as text.
    pub fn is_in_json(&self, site: &Site<'_>) -> bool {
        site.place.location == Location::Body && self.media == Some(MediaKind::Json)
    }

    pub fn invent(&self, slot: &Slot<'_>, rng: &mut Pcg) -> Option<Value> {
        pinned::invent(self.values, slot, rng)
    }

    pub fn accepts(&self, site: &Site<'_>, value: &Value) -> bool {
        self.run.api.schemas.is_valid(site.schema, value, Direction::Request).unwrap_or(true)
    }

    /// The body as it goes over the wire, with its `Content-Type`.
    pub fn encoded_body(&self) -> Option<(bytes::Bytes, String)> {
        let request = restest_wire::encode(&self.run.api, &self.run.base_url, self.case).ok()?;
        Some((request.body?, request.headers.get("content-type")?.to_str().ok()?.to_owned()))
    }
}

/// A value that a request holds, and that the plan lets restest change.
#[derive(Clone, Debug)]
pub struct Part {
    pub place: Place,
    pub name: Text,
    pub schema: SchemaId,
    pub required: bool,
}

/// Outer parts come before those inside them.
pub fn parts_of(run: &Run, case: &TestCase) -> Vec<Part> {
    let is_opaque = case.body.as_ref().is_some_and(|body| body.sent_as.is_some()) && !raw::is_spelled_out(case);
    let is_sent = |site: &Site<'_>| site.value.is_some() && !(is_opaque && site.place.location == Location::Body);
    let present = survey(run, case, MOST_SITES).into_iter().filter(is_sent);
    present
        .map(|Site { place, name, schema, required, .. }| Part { place, name: name.into(), schema, required })
        .collect()
}

pub(super) fn content_of<'a>(operation: &'a Operation, case: &TestCase) -> Option<&'a Content> {
    let contents = &operation.body.as_ref()?.contents;
    let sent =
        case.body.as_ref().and_then(|body| contents.iter().find(|content| content.media_type == body.media_type));
    sent.or(contents.first())
}

fn survey<'a>(run: &'a Run, case: &'a TestCase, most_items: usize) -> Vec<Site<'a>> {
    let schemas = &run.api.schemas;
    let mut sites = roots(schemas, run.api.operation(case.operation), case);
    let (mut next, mut children) = (0, Vec::new());
    while next < sites.len() && sites.len() < MOST_SITES {
        add_children(schemas, &sites[next], most_items, &mut children);
        sites.append(&mut children);
        next += 1;
    }
    if !run.plan.fixed.is_empty() {
        let holds_a_fixed_place = |site: &Site<'_>| run.plan.fixed.keys().any(|fixed| holds(site, fixed));
        sites.retain(|site| !pinned::is_fixed(run, &site.path) && !holds_a_fixed_place(site));
    }
    sites
}

/// Whether the site's value has something at the dotted place `path`.
fn holds(site: &Site<'_>, path: &str) -> bool {
    fn has(value: &Value, rest: &str) -> bool {
        match value {
            _ if rest.is_empty() => true,
            Value::Array(items) => rest.strip_prefix("[]").is_some_and(|rest| items.iter().any(|item| has(item, rest))),
            Value::Object(object) => object.iter().any(|(key, value)| {
                rest.strip_prefix('.')
                    .and_then(|rest| rest.strip_prefix(key.as_str()))
                    .is_some_and(|rest| has(value, rest))
            }),
            _ => false,
        }
    }
    site.value.zip(path.strip_prefix(&*site.path)).is_some_and(|(value, rest)| has(value, rest))
}

fn roots<'a>(schemas: &'a Schemas, operation: &'a Operation, case: &'a TestCase) -> Vec<Site<'a>> {
    let root = |place: Place, name: &'a str, schema, required| {
        let value = case.value_at(&place);
        let (schema, shape) = branch_of(schemas, schema, value);
        let description = shape.description.as_deref();
        Site { place, path: name.into(), name, schema, shape, description, required, depth: 0, value }
    };
    let parameters = operation.parameters.iter().map(|parameter| {
        let place = Place::parameter(parameter.location, &parameter.name);
        let site = root(place, &parameter.name, parameter.schema, parameter.required);
        Site { description: parameter.description.as_deref().or(site.description), ..site }
    });
    let body = operation.body.as_ref().zip(content_of(operation, case));
    let body = body.filter(|(body, _)| body.required || case.body.is_some() || !operation.method.is_safe());
    let body = body.map(|(body, content)| {
        root(Place::in_body(""), "body", content.schema.unwrap_or(SchemaId::ANY), body.required)
    });
    parameters.chain(body).collect()
}

fn add_children<'a>(schemas: &'a Schemas, parent: &Site<'a>, most_items: usize, sites: &mut Vec<Site<'a>>) {
    let child = |key: &str, path, name, schema, value| {
        let (schema, shape) = branch_of(schemas, schema, value);
        let description = shape.description.as_deref();
        let (place, depth) = (parent.place.child(key), parent.depth + 1);
        Site { place, path, name, schema, shape, description, required: false, depth, value }
    };
    let shape = parent.shape;
    match parent.value {
        Some(Value::Array(items)) => sites.extend((0..items.len().clamp(1, most_items)).map(|index| {
            let schema = shape.prefix_items.get(index).copied().or(shape.items).unwrap_or(SchemaId::ANY);
            child(&index.to_string(), Text::from_iter([&parent.path, "[]"]), parent.name, schema, items.get(index))
        })),
        Some(Value::Object(object)) => {
            let property = |name: &'a String, schema, value| {
                let site = child(name, Text::from_iter([&parent.path, ".", name]), name.as_str(), schema, value);
                Site { required: shape.required.contains(name), ..site }
            };
            sites.reserve(shape.properties.len());
            let mut declared = 0;
            for (name, schema) in &shape.properties {
                let value = object.get(name);
                let can_be_added = |(_, shape): (_, &Shape)| !(shape.read_only || shape.impossible);
                if value.is_some() || can_be_added(branch_of(schemas, *schema, None)) {
                    sites.push(property(name, *schema, value));
                }
                declared += usize::from(value.is_some());
            }
            if declared < object.len() {
                let other = if let Additional::Allowed(schema) = shape.additional { schema } else { SchemaId::ANY };
                let undeclared = object.iter().filter(|(name, _)| !shape.properties.contains_key(*name));
                let schema_of = |name: &str| {
                    let mut patterns = shape.pattern_properties.iter();
                    patterns.find(|(it, _)| schemas.matches_pattern(it, name) == Ok(true)).map_or(other, |(_, id)| *id)
                };
                sites.extend(undeclared.map(|(name, value)| property(name, schema_of(name), Some(value))));
            }
        }
        _ => {}
    }
}

/// The alternative that `value` fits, or else the first.
fn branch_of<'a>(schemas: &'a Schemas, mut schema: SchemaId, value: Option<&Value>) -> (SchemaId, &'a Shape) {
    for _ in 0..MOST_NESTED_CHOICES {
        let mut branches = schemas.shape(schema).alternatives.iter().map(|alternative| alternative.schema);
        let Some(first) = branches.clone().next() else { break };
        let fits = |branch: &SchemaId| {
            value.is_none_or(|value| schemas.is_valid(*branch, value, Direction::Request) == Ok(true))
        };
        schema = branches.find(fits).unwrap_or(first);
    }
    (schema, schemas.shape(schema))
}
