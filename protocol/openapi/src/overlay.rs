//! The OpenAPI Overlay Specification, 1.0 to 1.2: corrections to a document that the user does not own.

use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use crate::decode::parse;
use crate::files::escaped_key;
use crate::{DocumentIssue, Effect};

/// Copies can double a document with each action.
const MOST_VALUES_ADDED: usize = 1_000_000;
const MOST_DEPTH: usize = 128;
/// The parser recurses and backtracks at each bracket, and each `..` can multiply the matches.
const MOST_NESTING_IN_A_PATH: usize = 8;
const MOST_DESCENTS_IN_A_PATH: usize = 3;
const LONGEST_PATH: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the overlay {name} cannot be used: {cause}")]
pub struct OverlayError {
    name: String,
    cause: String,
}

#[derive(Clone, Debug)]
pub struct Overlay {
    name: String,
    /// Version 1.0 does not say what a value of another sort does, and its tools let it replace the old one.
    replaces_any_sort: bool,
    actions: Vec<Action>,
}

#[derive(Clone, Debug)]
struct Action {
    written: String,
    target: JsonPath,
    change: Change,
}

#[derive(Clone, Debug)]
enum Change {
    Remove,
    Update(Value),
    Copy(JsonPath),
    None,
}

/// One key on the way to a value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Name(String),
    Index(usize),
}

impl Overlay {
    pub fn read(name: &str, text: &str) -> Result<Self, OverlayError> {
        let refusal = |cause: String| OverlayError { name: name.to_owned(), cause };
        let root = parse(text).map_err(|error| refusal(error.to_string()))?.value;
        let version = restest_schema::scalar_text(&root["overlay"]).unwrap_or_default();
        let minor = match version.split('.').collect::<Vec<_>>()[..] {
            ["1"] => "0",
            ["1", minor @ ("0" | "1" | "2"), ..] => minor,
            _ => return Err(refusal("it needs `overlay:` with a version from 1.0.0 to 1.2.0".to_owned())),
        };
        let written = root["actions"].as_array().filter(|actions| !actions.is_empty());
        let written = written.ok_or_else(|| refusal("it needs a list of `actions`".to_owned()))?;
        let read =
            |(number, action)| Action::read(action, &root).map_err(|why| refusal(format!("action {number}: {why}")));
        let actions = (1..).zip(written).map(read).collect::<Result<_, _>>()?;
        Ok(Self { name: name.to_owned(), replaces_any_sort: minor == "0", actions })
    }

    /// Whether `issue` is one that [`Self::apply`] returned.
    pub fn has(&self, issue: &DocumentIssue) -> bool {
        issue.location.strip_prefix(&self.name).is_some_and(|rest| rest.starts_with("#/actions/"))
    }

    /// Returns an issue for each action that matches nothing.
    pub(crate) fn apply(&self, document: &mut Value) -> Result<Vec<DocumentIssue>, OverlayError> {
        let (mut unmatched, mut room) = (Vec::new(), MOST_VALUES_ADDED);
        for (index, action) in self.actions.iter().enumerate() {
            let (number, name) = (index + 1, &self.name);
            let targets = action.targets_in(document);
            if targets.is_empty() {
                let message = format!("action {number} of the overlay {name} matches nothing: {}", action.written);
                let location = format!("{name}#/actions/{index}");
                unmatched.push(DocumentIssue { location, message, operation: None, effect: Effect::Document });
                continue;
            }
            self.change(document, &action.change, &targets, &mut room)
                .map_err(|why| OverlayError { name: name.clone(), cause: format!("action {number}: {why}") })?;
        }
        Ok(unmatched)
    }

    fn change(
        &self,
        document: &mut Value,
        change: &Change,
        targets: &[Vec<Key>],
        room: &mut usize,
    ) -> Result<(), String> {
        let update = match change {
            Change::None => return Ok(()),
            Change::Remove => return targets.iter().try_for_each(|target| remove(document, target)),
            Change::Update(update) => update.clone(),
            Change::Copy(source) => {
                source.query(document).exactly_one().map_err(|_| "`copy` must match exactly one value")?.clone()
            }
        };
        let (size, depth) = measure(&update);
        *room = room.checked_sub(size.saturating_mul(targets.len())).ok_or("it makes the document too large")?;
        for target in targets {
            if target.len() + depth >= MOST_DEPTH {
                return Err(format!("it nests the document more than {MOST_DEPTH} levels deep"));
            }
            let pointer = pointer_to(target);
            match document.pointer_mut(&pointer) {
                Some(Value::Array(items)) if !update.is_array() => items.push(update.clone()),
                Some(value) => self.merge(value, &update, &pointer)?,
                None => {}
            }
        }
        Ok(())
    }

    fn merge(&self, value: &mut Value, update: &Value, pointer: &str) -> Result<(), String> {
        let holds_others = |it: &Value| it.is_object() || it.is_array();
        match (value, update) {
            (Value::Object(fields), Value::Object(updates)) => {
                for (key, update) in updates {
                    let field = fields.entry(key).or_insert(Value::Null);
                    self.merge(field, update, &format!("{pointer}/{}", escaped_key(key)))?;
                }
            }
            (Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
            // In YAML that is a key with nothing under it.
            (value, Value::Null) if holds_others(value) => {}
            (value, _)
                if self.replaces_any_sort || value.is_null() || !(holds_others(value) || holds_others(update)) =>
            {
                value.clone_from(update);
            }
            _ => return Err(format!("the value at #{pointer} is of another sort; remove it in an earlier action")),
        }
        Ok(())
    }
}

impl Action {
    fn read(written: &Value, root: &Value) -> Result<Self, String> {
        let fields = match written["$ref"].as_str() {
            Some(reference) => {
                let reusable = reference.strip_prefix('#').and_then(|pointer| root.pointer(pointer));
                &reusable.ok_or_else(|| format!("there is nothing at {reference}"))?["fields"]
            }
            None => written,
        };
        let change = match (fields.get("remove"), fields.get("update"), fields.get("copy")) {
            (Some(Value::Bool(true)), ..) => Change::Remove,
            (Some(remove), ..) if !remove.is_boolean() => return Err("`remove` must be true or false".to_owned()),
            (_, Some(_), Some(_)) => return Err("it has both `update` and `copy`".to_owned()),
            (_, Some(update), None) => Change::Update(update.clone()),
            (_, None, Some(source)) => Change::Copy(path("copy", source)?),
            (Some(_), None, None) => Change::None,
            (None, None, None) => return Err("it needs `update`, `copy` or `remove`".to_owned()),
        };
        let target = &written["target"];
        Ok(Self { target: path("target", target)?, written: target.as_str().unwrap_or_default().to_owned(), change })
    }

    /// Inner values and later items come first, so that a removal moves no other target.
    fn targets_in(&self, document: &Value) -> Vec<Vec<Key>> {
        let key = |element: &PathElement| match element {
            PathElement::Name(name) => Key::Name((*name).to_owned()),
            PathElement::Index(index) => Key::Index(*index),
        };
        let found = self.target.query_located(document);
        let mut targets: Vec<Vec<Key>> = found.locations().map(|way| way.iter().map(key).collect()).collect();
        targets.sort_by(|one, other| other.cmp(one));
        targets.dedup();
        targets
    }
}

fn path(field: &str, written: &Value) -> Result<JsonPath, String> {
    let text =
        written.as_str().ok_or_else(|| format!("`{field}` must be a JSONPath, such as $.paths['/orders'].post"))?;
    let nesting = text.bytes().scan(0_usize, |open, byte| {
        *open = (*open + usize::from(b"[(".contains(&byte))).saturating_sub(usize::from(b"])".contains(&byte)));
        Some(*open)
    });
    if text.len() > LONGEST_PATH
        || nesting.max() > Some(MOST_NESTING_IN_A_PATH)
        || text.matches("..").count() > MOST_DESCENTS_IN_A_PATH
    {
        return Err(format!("`{field}` is too long, or nested too deeply"));
    }
    JsonPath::parse(text.trim()).map_err(|error| {
        format!("{text} is no JSONPath of RFC 9535 ({error}); write a name with / or - in it as ['name']")
    })
}

fn remove(document: &mut Value, target: &[Key]) -> Result<(), String> {
    let (last, way) = target.split_last().ok_or("it removes the whole document")?;
    match (document.pointer_mut(&pointer_to(way)), last) {
        (Some(Value::Object(fields)), Key::Name(name)) => drop(fields.shift_remove(name)),
        (Some(Value::Array(items)), Key::Index(index)) if *index < items.len() => drop(items.remove(*index)),
        _ => {}
    }
    Ok(())
}

fn pointer_to(way: &[Key]) -> String {
    let segment = |key: &Key| match key {
        Key::Name(name) => format!("/{}", escaped_key(name)),
        Key::Index(index) => format!("/{index}"),
    };
    way.iter().map(segment).collect()
}

/// Its size, where a long text counts as several values, and its depth.
fn measure(value: &Value) -> (usize, usize) {
    let inner = value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|it| it.values()));
    let own = 1 + value.as_str().map_or(0, |text| text.len() / size_of::<Value>());
    inner.map(measure).fold((own, 0), |(size, depth), inner| (size + inner.0, depth.max(inner.1 + 1)))
}
