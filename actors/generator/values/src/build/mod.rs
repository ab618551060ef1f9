//! One walk over a schema that ends in a value.

mod array;
mod content;
mod number;
mod object;
mod string;

use restest_case::{Text, pointer_to};
use restest_run::Pcg;
use restest_schema::{Alternative, Direction, JsonType, SchemaId, Schemas, Shape};
use serde_json::Value;

use crate::draw::{between, chance, pick, rotation};
use crate::values::Unguided;
use crate::{Built, Guide, Slot, Unbuildable, Values};

pub(crate) use self::number::{Grid, integer_range};

/// Slots after which chance adds no optional part; a guide still may.
const USUAL_SLOTS: usize = 120;
/// Slots after which nothing optional is added, and nothing is tried again.
const GENEROUS_SLOTS: usize = 1_000;
const MOST_SLOTS: usize = 20_000;
/// Of all texts in one value. Settings that allow longer lists of longer texts raise it.
const USUAL_MOST_BYTES: usize = 2_000_000;
/// Tries at a value that only the validator can approve.
const CHECKED_ATTEMPTS: usize = 9;
/// Alternatives can lead back to their own schema without going any deeper into the value.
const MOST_NESTED_CHOICES: usize = 48;

/// How many optional properties to add. The extremes tell the branches of a `oneOf` apart.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Appetite {
    Usual,
    Nothing,
    Everything,
}

impl Values {
    /// Walks the schema of `root`, asks `guide` at every slot, and invents the rest.
    pub fn build<G: Guide>(
        &self,
        root: &Slot<'_>,
        guide: &mut G,
        rng: &mut Pcg,
    ) -> Result<Built<G::Mark>, Unbuildable> {
        Builder::new(self, guide, rng).finish(root)
    }

    pub fn invent(&self, slot: &Slot<'_>, rng: &mut Pcg) -> Result<Value, Unbuildable> {
        self.build(slot, &mut Unguided, rng).map(|built| built.value)
    }
}

pub(crate) struct Builder<'a, G: Guide> {
    values: &'a Values,
    schemas: &'a Schemas,
    guide: &'a mut G,
    rng: &'a mut Pcg,
    marks: Vec<(Text, G::Mark)>,
    /// Of the slot that is being filled.
    pointer: Text,
    /// Slots visited so far, those of discarded attempts too.
    visited: usize,
    /// Bytes of the texts made so far, likewise.
    text_bytes: usize,
    /// The value of `visited` at which the present branch has had its share.
    allowance: usize,
    appetite: Appetite,
    nested_choices: usize,
}

impl<'a, G: Guide> Builder<'a, G> {
    pub fn new(values: &'a Values, guide: &'a mut G, rng: &'a mut Pcg) -> Self {
        Self {
            values,
            schemas: &values.run.api.schemas,
            guide,
            rng,
            marks: Vec::new(),
            pointer: Text::default(),
            visited: 0,
            text_bytes: 0,
            allowance: USUAL_SLOTS,
            appetite: Appetite::Usual,
            nested_choices: 0,
        }
    }

    pub fn finish(mut self, root: &Slot<'_>) -> Result<Built<G::Mark>, Unbuildable> {
        let value = self.fill(root)?;
        Ok(Built { value, marks: self.marks })
    }

    fn fill(&mut self, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        let generation = &self.values.run.settings.generation;
        let most_bytes = generation.longest_string.saturating_mul(2 * generation.most_items).max(USUAL_MOST_BYTES);
        if self.text_bytes > most_bytes {
            return Err(Unbuildable::TooLarge(slot.path.to_owned()));
        }
        self.visited += 1;
        let value = self.supplied_or_built(slot)?;
        self.text_bytes += value.as_str().map_or(0, str::len);
        Ok(value)
    }

    fn supplied_or_built(&mut self, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        if let Some((value, mark)) = self.guide.supply(slot, self.rng) {
            if self.pointer.is_empty() || G::is_telling(&mark) {
                self.marks.push((self.pointer.clone(), mark));
            }
            return Ok(value);
        }
        if slot.shape.impossible {
            return Err(Unbuildable::Impossible(slot.path.to_owned()));
        }
        if slot.depth > self.values.run.settings.generation.hard_nesting_depth {
            return Err(Unbuildable::TooDeep(slot.path.to_owned()));
        }
        if self.visited > MOST_SLOTS || self.nested_choices > MOST_NESTED_CHOICES {
            return Err(Unbuildable::TooLarge(slot.path.to_owned()));
        }
        let marked = self.marks.len();
        let filled = if slot.shape.needs_validator { self.checked(slot) } else { self.unchecked(slot, true) };
        filled.inspect_err(|_| self.marks.truncate(marked))
    }

    /// Fills the slot of a property or an item, with half of what is left of the allowance.
    fn fill_child(&mut self, key: &str, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        let (length, allowance) = (self.pointer.len(), self.allowance);
        self.pointer = pointer_to(&self.pointer, key);
        self.allowance = self.visited + allowance.saturating_sub(self.visited).div_ceil(2);
        let filled = self.fill(slot);
        self.pointer.truncate(length);
        self.allowance = allowance;
        filled
    }

    fn child<'s>(&self, parent: &Slot<'_>, path: &'s str, name: &'s str, schema: SchemaId) -> Slot<'s>
    where
        'a: 's,
    {
        let shape = self.schemas.shape(schema);
        let description = shape.description.as_deref();
        Slot { path, name, schema, shape, description, required: true, depth: parent.depth + 1 }
    }

    /// Many documents write `oneOf` for branches that overlap, and their servers take any of them. So where a value
    /// is needed and none passes, the first attempt stands.
    fn checked(&mut self, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        let (marked, usual) = (self.marks.len(), self.appetite);
        let mut first = None;
        let mut failure = Unbuildable::Impossible(slot.path.to_owned());
        let appetites = [usual, Appetite::Nothing, Appetite::Everything].into_iter().cycle();
        for (attempt, appetite) in appetites.take(CHECKED_ATTEMPTS).enumerate() {
            self.appetite = appetite;
            // The guide's choice of branch gets each appetite once.
            let built = self.unchecked(slot, attempt < 3);
            self.appetite = usual;
            match built {
                Ok(value) if self.accepts(slot.schema, &value) => return Ok(value),
                Ok(value) if first.is_none() => first = Some((value, self.marks.split_off(marked))),
                Ok(_) => {}
                Err(error) => failure = error,
            }
            self.marks.truncate(marked);
            if self.visited > GENEROUS_SLOTS {
                break;
            }
        }
        let (value, marks) = first.filter(|_| slot.required || slot.depth == 0).ok_or(failure)?;
        self.marks.extend(marks);
        Ok(value)
    }

    fn accepts(&self, schema: SchemaId, value: &Value) -> bool {
        self.schemas.is_valid(schema, value, Direction::Request).unwrap_or(true)
    }

    fn unchecked(&mut self, slot: &Slot<'_>, guided: bool) -> Result<Value, Unbuildable> {
        let shape = slot.shape;
        if let Some(members) = &shape.enumeration {
            return self.member(slot, members);
        }
        if !shape.alternatives.is_empty() {
            return self.any_alternative(slot, guided);
        }
        if is_only_null(shape) || (shape.nullable && self.draws_null(slot)) {
            return Ok(Value::Null);
        }
        match self.choose_type(slot) {
            JsonType::Boolean => Ok(Value::Bool(chance(0.5, self.rng))),
            JsonType::Integer => number::invent(self.values, slot, true, self.rng),
            JsonType::Number => number::invent(self.values, slot, false, self.rng),
            JsonType::String => self.json_text(slot).map_or_else(|| string::invent(self.values, slot, self.rng), Ok),
            JsonType::Array => self.array(slot),
            JsonType::Object => self.object(slot),
        }
    }

    /// Only the inside of a body has a way to say null.
    fn draws_null(&mut self, slot: &Slot<'_>) -> bool {
        let one_in = self.values.run.settings.generation.null_in_one_in;
        one_in > 0 && slot.depth > 0 && slot.path.starts_with("body") && between(1, one_in, self.rng) == 1
    }

    fn choose_type(&mut self, slot: &Slot<'_>) -> JsonType {
        let shape = slot.shape;
        let shown = || shape.examples.iter().chain(&shape.default).find_map(type_of);
        let declared = pick(&shape.types, self.rng).copied();
        declared.or_else(|| shape.likely_type()).or_else(shown).unwrap_or_else(|| match shape.format.as_deref() {
            Some("int32" | "int64") => JsonType::Integer,
            Some("float" | "double") => JsonType::Number,
            None if slot.path == "body" => JsonType::Object,
            _ if shape.needs_validator => {
                *pick(&[JsonType::String, JsonType::Integer, JsonType::Object], self.rng).unwrap_or(&JsonType::String)
            }
            _ => JsonType::String,
        })
    }

    /// Prefers a member that the rest of the schema accepts, and that says something.
    fn member(&mut self, slot: &Slot<'_>, members: &[Value]) -> Result<Value, Unbuildable> {
        let null_will_do = members.contains(&Value::Null) && self.draws_null(slot);
        let mut candidates = rotation(members.len(), self.rng).map(|index| &members[index]);
        candidates
            .find(|member| (null_will_do || !member.is_null()) && self.accepts(slot.schema, member))
            .or_else(|| pick(members, self.rng))
            .cloned()
            .ok_or_else(|| Unbuildable::Impossible(slot.path.to_owned()))
    }

    fn any_alternative(&mut self, slot: &Slot<'_>, guided: bool) -> Result<Value, Unbuildable> {
        let alternatives = &slot.shape.alternatives;
        let mut order: Vec<_> = rotation(alternatives.len(), self.rng).map(|index| &alternatives[index]).collect();
        let null_first = self.draws_null(slot);
        order.sort_by_key(|alternative| is_only_null(self.schemas.shape(alternative.schema)) != null_first);
        let preferred = guided.then(|| self.guide.alternative(slot, self.rng)).flatten();
        let mut failure = Unbuildable::Impossible(slot.path.to_owned());
        for alternative in preferred.and_then(|index| alternatives.get(index)).into_iter().chain(order) {
            match self.alternative(slot, alternative) {
                Ok(value) => return Ok(value),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    fn alternative(&mut self, slot: &Slot<'_>, alternative: &Alternative) -> Result<Value, Unbuildable> {
        let shape = self.schemas.shape(alternative.schema);
        let description = slot.description.or(shape.description.as_deref());
        self.nested_choices += 1;
        let filled = self.fill(&Slot { schema: alternative.schema, shape, description, ..*slot });
        self.nested_choices -= 1;
        let mut value = filled?;
        if let (Some((property, tag)), Value::Object(object)) = (&alternative.tag, &mut value) {
            let pointer = pointer_to(&self.pointer, property);
            self.marks.retain(|(marked, _)| *marked != pointer);
            object.insert(property.clone(), tag.clone());
        }
        Ok(value)
    }

    /// Whether chance may add an optional part at `depth`.
    fn has_room_at(&self, depth: usize) -> bool {
        depth <= self.values.run.settings.generation.optional_nesting_depth && self.visited < self.allowance
    }

    /// How many items or entries to make, where `usual` is the most that chance gives.
    fn size(&mut self, slot: &Slot<'_>, least: usize, most: usize, usual: usize) -> Result<usize, Unbuildable> {
        let most_items = self.values.run.settings.generation.most_items;
        if least > most_items {
            return Err(Unbuildable::TooManyItems(slot.path.to_owned()));
        }
        let asked = self.guide.length(slot, self.rng).filter(|_| self.visited < GENEROUS_SLOTS);
        let size = match asked {
            Some(size) => size,
            // Every further item is one more chance of a refusal, so most lists have one.
            None if self.has_room_at(slot.depth + 1) && chance(0.6, self.rng) => usual.min(1),
            None if self.has_room_at(slot.depth + 1) => between(usual.min(1), usual, self.rng),
            // An empty list leaves no trace in a form or a query, and servers take it for a missing one.
            None => usize::from(slot.required && self.visited < GENEROUS_SLOTS).min(usual),
        };
        Ok(size.min(most).min(most_items).max(least))
    }
}

/// An empty list or object leaves no trace in a parameter, so one there has at least this many members.
fn fewest_members(slot: &Slot<'_>, most: Option<u64>) -> usize {
    usize::from(slot.depth == 0 && slot.path != "body" && most != Some(0))
}

fn is_only_null(shape: &Shape) -> bool {
    let says_nothing_else = shape.alternatives.is_empty() && shape.enumeration.is_none() && shape.format.is_none();
    shape.nullable && says_nothing_else && shape.likely_type().is_none()
}

pub(crate) fn type_of(value: &Value) -> Option<JsonType> {
    match value {
        Value::Null => None,
        Value::Bool(_) => Some(JsonType::Boolean),
        Value::Number(number) if number.is_f64() => Some(JsonType::Number),
        Value::Number(_) => Some(JsonType::Integer),
        Value::String(_) => Some(JsonType::String),
        Value::Array(_) => Some(JsonType::Array),
        Value::Object(_) => Some(JsonType::Object),
    }
}
