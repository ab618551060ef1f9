//! Shapes, validators and patterns.
#![cfg(test)]

mod agreement;
mod patterns;
mod shapes;
mod validators;

use std::cell::RefCell;

use restest_schema::{Direction, Located, References, SchemaId, SchemaReader, Schemas, Shape};
use serde_json::Value;

/// A schema that is its own document: `#/$defs/…` lies inside it.
struct Alone<'d> {
    root: Located<'d>,
    reports: RefCell<Vec<String>>,
}

impl<'d> References<'d> for Alone<'d> {
    fn resolve(&self, _: Located<'d>, reference: &str) -> Option<Located<'d>> {
        self.root.value.pointer(&reference[1..]).map(|value| Located { value, file: 0 })
    }

    fn schema_named(&self, name: &str) -> Option<Located<'d>> {
        self.root.get("$defs")?.get(name)
    }

    fn extensions_of(&self, parent: Located<'d>) -> Vec<(&'d str, Located<'d>)> {
        let target = |part: Located<'d>| self.resolve(part, part.text("$ref")?);
        let is_parent = |target: Located<'d>| std::ptr::eq(target.value, parent.value);
        self.root.entries("$defs").filter(|(_, named)| named.items("allOf").filter_map(target).any(is_parent)).collect()
    }

    fn report(&self, _: Located<'d>, message: String) {
        self.reports.borrow_mut().push(message);
    }
}

struct Read {
    schemas: Schemas,
    id: SchemaId,
    reports: Vec<String>,
}

fn read(schema: Value) -> Read {
    read_as(schema, true)
}

fn read_as(schema: Value, siblings_count: bool) -> Read {
    let document = Alone { root: Located { value: &schema, file: 0 }, reports: RefCell::default() };
    let mut reader = SchemaReader::new(&document, siblings_count);
    let id = reader.read(document.root);
    Read { schemas: reader.finish(), id, reports: document.reports.take() }
}

impl Read {
    fn shape(&self) -> &Shape {
        self.schemas.shape(self.id)
    }

    fn property(&self, shape: &Shape, name: &str) -> &Shape {
        self.schemas.shape(shape.properties[name])
    }

    /// As a strict request, a lenient request and a reply.
    fn verdicts(&self, value: Value) -> [bool; 3] {
        [
            self.schemas.is_valid(self.id, &value, Direction::Request).unwrap(),
            self.schemas.certain_violations(self.id, &value, 1).unwrap().is_empty(),
            self.schemas.is_valid(self.id, &value, Direction::Reply).unwrap(),
        ]
    }
}

const VALID: [bool; 3] = [true; 3];
const INVALID: [bool; 3] = [false; 3];
const DISPUTED: [bool; 3] = [false, true, true];
const ONLY_AS_A_REPLY: [bool; 3] = [false, false, true];
