//! Writing the JSON Schema 2020-12 that one validator is compiled from.
//!
//! It covers one level of a value. Properties and items with parts of their own are deferred to their own
//! validators, so each schema is compiled once however many others use it, and only when a value reaches it.

use serde_json::{Map, Value, json};

use crate::node::{Choice, Node};
use crate::store::Store;
use crate::{Direction, SchemaId, Undecided, translate_pattern};

/// The keyword that defers to another validator; it holds a schema's id and a reading.
pub(crate) const DEFERRED: &str = "x-deferred";
/// The keyword that takes the place of `pattern`, so that a pattern that gives up decides nothing.
pub(crate) const PATTERN: &str = "x-pattern";

const MOST_PARTS: usize = 20_000;
const DEEPEST_PARTS: usize = 32;

/// How the parts that tools disagree on are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    /// What it accepts, every reader accepts.
    StrictRequest,
    /// What it refuses, every reader refuses.
    LenientRequest,
    /// As lenient, and formats are not asserted.
    Reply,
}

impl Reading {
    pub const ALL: [Self; Self::COUNT] = [Self::StrictRequest, Self::LenientRequest, Self::Reply];
    pub const COUNT: usize = 3;
}

impl From<Direction> for Reading {
    fn from(direction: Direction) -> Self {
        match direction {
            Direction::Request => Self::StrictRequest,
            Direction::Reply => Self::Reply,
        }
    }
}

pub(crate) fn rewrite(store: &Store, id: SchemaId, reading: Reading) -> Result<Value, Undecided> {
    Rewriter { store, reading, around: Vec::new(), negated: false, written: 0, cycles: 0 }.schema(id)
}

struct Rewriter<'s> {
    store: &'s Store,
    reading: Reading,
    /// The schemas that are being written and apply to the same value.
    around: Vec<SchemaId>,
    /// Inside `not`, where leniency would turn into strictness.
    negated: bool,
    written: usize,
    /// How often a schema was left out of itself.
    cycles: usize,
}

impl Rewriter<'_> {
    fn schema(&mut self, id: SchemaId) -> Result<Value, Undecided> {
        let node = self.store.node(id);
        if node.own.impossible {
            return Ok(Value::Bool(false));
        }
        if id == SchemaId::ANY || self.is_around(id) {
            return Ok(Value::Bool(true));
        }
        self.written += 1;
        if self.written > MOST_PARTS || self.around.len() >= DEEPEST_PARTS {
            return Err(Undecided(format!(
                "the schema combines more than {MOST_PARTS} others, or nests them more than {DEEPEST_PARTS} deep"
            )));
        }
        self.around.push(id);
        let mut keywords = self.own_keywords(node);
        let cycles_before = self.cycles;
        self.add_applicators(node, &mut keywords)?;
        self.around.pop();
        // What was left out may be what evaluates a member.
        if self.cycles > cycles_before {
            keywords.retain(|keyword, _| !keyword.starts_with("unevaluated"));
        }

        Ok(if self.reading != Reading::StrictRequest && self.is_meant_to_take_null(node) {
            json!({"if": {"type": "null"}, "else": keywords})
        } else {
            Value::Object(keywords)
        })
    }

    fn is_around(&mut self, id: SchemaId) -> bool {
        let is_around = self.around.contains(&id);
        self.cycles += usize::from(is_around);
        is_around
    }

    /// `allOf: [{$ref: …}, {nullable: true}]` is one of the ways in which authors let a reference be null.
    fn is_meant_to_take_null(&self, node: &Node) -> bool {
        let only_marks = |part: &Node| part.marked_nullable && !part.is_typed() && part.is_leaf();
        node.marked_nullable
            || node.own.enumeration.iter().flatten().any(Value::is_null)
            || node.all_of.iter().any(|part| only_marks(self.store.node(*part)))
    }

    fn own_keywords(&self, node: &Node) -> Map<String, Value> {
        let mut keywords = node.keywords(&mut |id| self.member(id));
        if let Some(Value::Array(types)) = keywords.get_mut("type") {
            types.extend((node.marked_nullable && !node.own.nullable).then(|| json!("null")));
        }
        if let Some(Value::Array(required)) = keywords.get_mut("required") {
            required.retain(|name| !name.as_str().is_some_and(|name| self.travels_the_other_way(name)));
        }
        if let Some(pattern) = keywords.remove("pattern") {
            keywords.insert(PATTERN.to_owned(), pattern);
        }
        if let Some(Value::Object(by_pattern)) = keywords.get_mut("patternProperties") {
            let translated = |(pattern, schema): (String, Value)| (translate_pattern(&pattern), schema);
            *by_pattern = std::mem::take(by_pattern).into_iter().map(translated).collect();
        }
        if self.reading == Reading::Reply {
            keywords.remove("format");
            if node.own.format.as_deref() == Some("binary") {
                keywords.remove("type");
            }
        } else if let Some(range) = node.own.format.as_deref().and_then(range_of) {
            keywords.insert("allOf".to_owned(), json!([range]));
        }
        keywords
    }

    /// The schema of a property or an item.
    fn member(&self, id: SchemaId) -> Value {
        let in_place = self.store.node(id).is_leaf().then(|| rewrite(self.store, id, self.reading));
        in_place.and_then(Result::ok).unwrap_or_else(|| json!({DEFERRED: [id.0, self.reading as usize]}))
    }

    /// Whether the property is `readOnly` in a request or `writeOnly` in a reply, and so not demanded.
    fn travels_the_other_way(&self, name: &str) -> bool {
        let declared = self.around.iter().filter_map(|id| self.store.shape(*id).properties.get(name));
        let mut shapes = declared.map(|id| self.store.shape(*id));
        !self.negated
            && shapes.any(|shape| if self.reading == Reading::Reply { shape.write_only } else { shape.read_only })
    }

    fn add_applicators(&mut self, node: &Node, keywords: &mut Map<String, Value>) -> Result<(), Undecided> {
        let mut all_of = self.schemas(&node.all_of)?;
        for choice in &node.choices {
            // A subtype that extends the schema listing it has already made the choice.
            if !choice.branches.iter().any(|branch| self.is_around(*branch)) {
                all_of.push(json!({self.keyword_of(node, choice): self.schemas(&choice.branches)?}));
            }
        }
        if let Some(refused) = node.not {
            let outside = (self.reading, self.negated);
            (self.reading, self.negated) = (Reading::StrictRequest, true);
            keywords.insert("not".to_owned(), self.schema(refused)?);
            (self.reading, self.negated) = outside;
        }
        if !all_of.is_empty()
            && let Value::Array(listed) = keywords.entry("allOf").or_insert_with(|| json!([]))
        {
            listed.extend(all_of);
        }
        Ok(())
    }

    /// Branches of a `oneOf` often overlap by oversight, or are told apart by a discriminator alone.
    fn keyword_of(&self, node: &Node, choice: &Choice) -> &'static str {
        let is_tagged =
            |id: &SchemaId| self.store.parts_of(*id).iter().any(|part| self.store.node(*part).discriminator.is_some());
        let exactly_one = choice.exactly_one
            && self.reading == Reading::StrictRequest
            && node.discriminator.is_none()
            && !choice.branches.iter().all(is_tagged);
        if exactly_one { "oneOf" } else { "anyOf" }
    }

    fn schemas(&mut self, ids: &[SchemaId]) -> Result<Vec<Value>, Undecided> {
        ids.iter().map(|id| self.schema(*id)).collect()
    }
}

/// The numbers that a format can hold.
fn range_of(format: &str) -> Option<Value> {
    let (minimum, maximum) = match format {
        "int8" => (json!(i8::MIN), json!(i8::MAX)),
        "int16" => (json!(i16::MIN), json!(i16::MAX)),
        "int32" => (json!(i32::MIN), json!(i32::MAX)),
        "int64" => (json!(i64::MIN), json!(i64::MAX)),
        "uint8" => (json!(0), json!(u8::MAX)),
        "uint16" => (json!(0), json!(u16::MAX)),
        "uint32" => (json!(0), json!(u32::MAX)),
        "uint64" => (json!(0), json!(u64::MAX)),
        // The shortest decimal form of `f32::MAX` lies just above its exact value.
        "float" => (json!(-3.402_823_5e38), json!(3.402_823_5e38)),
        _ => return None,
    };
    Some(json!({"minimum": minimum, "maximum": maximum}))
}
