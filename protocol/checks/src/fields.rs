//! The places in a request where a script can put a value of its choice.

use heck::ToSnakeCase;
use restest_case::{Origin, ParameterValue, Place, TestCase, Text, lies_within};
use restest_openapi::{Content, Location, MediaKind, OperationId};
use restest_run::Run;
use restest_schema::{Additional, Direction, JsonType, SchemaId, Shape};
use serde_json::Value;

const DEEPEST: usize = 4;
const MOST_FIELDS: usize = 200;
/// What is tried in an object that takes any key.
const FREE_KEYS: [&str; 3] = ["alpha", "beta", "gamma"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Flag,
    Choice,
    Number,
    Day,
    Text,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub place: Place,
    pub name: Text,
    /// Of its items, where it `is_a_list`.
    pub schema: SchemaId,
    pub form: Form,
    pub is_a_list: bool,
    pub is_nullable: bool,
    pub is_read_only: bool,
    /// The objects and lists on the way to it, outermost first, each with its key.
    pub holders: Vec<(Text, SchemaId)>,
    pub description: String,
}

impl Field {
    /// Those of its JSON body, at any depth, that the plan does not fix.
    pub fn in_body(run: &Run, operation: OperationId) -> Vec<Self> {
        json_content(run, operation).and_then(|it| it.schema).map_or_else(Vec::new, |it| Self::in_schema(run, it))
    }

    /// Its place, with `*` for a key that stands for any.
    pub fn general_name(&self) -> String {
        let dotted = self.place.dotted();
        let holder = dotted.strip_suffix(self.name.as_str()).filter(|_| FREE_KEYS.contains(&self.name.as_str()));
        holder.map_or_else(|| dotted.clone(), |holder| format!("{holder}*"))
    }

    pub fn in_schema(run: &Run, schema: SchemaId) -> Vec<Self> {
        let mut found = Vec::new();
        collect(run, run.api.schemas.shape(schema), &Place::in_body(""), &[], &mut found);
        found.retain(|field| !is_fixed(run, &field.place));
        found
    }

    /// Those of its query and, for a search by POST, of its body.
    pub fn of_a_read(run: &Run, operation: OperationId) -> Vec<Self> {
        let mut parameters = [Self::in_query(run, operation), Self::in_body(run, operation)].concat();
        parameters.retain(|it| !it.is_within_a_list());
        parameters
    }

    pub fn in_query(run: &Run, operation: OperationId) -> Vec<Self> {
        let parameters = run.api.operation(operation).parameters.iter().filter(|it| it.location == Location::Query);
        let fields = parameters.filter_map(|it| {
            let field = Self::of(run, Place::parameter(it.location, &it.name), &it.name, it.schema, &[])?;
            Some(Self { description: it.description.clone().unwrap_or(field.description.clone()), ..field })
        });
        fields.filter(|field| !is_fixed(run, &field.place)).collect()
    }

    fn of(run: &Run, place: Place, name: &str, schema: SchemaId, holders: &[(Text, SchemaId)]) -> Option<Self> {
        let whole = plain_shape(run, schema).1;
        let (schema, shape) = plain_shape(run, whole.items.unwrap_or(schema));
        let form = match (shape.types.as_slice(), shape.format.as_deref()) {
            _ if whole.write_only || whole.impossible => return None,
            ([JsonType::Boolean], _) => Form::Flag,
            _ if shape.enumeration.is_some() => Form::Choice,
            ([JsonType::Integer | JsonType::Number], _) => Form::Number,
            ([JsonType::String], Some("date" | "date-time")) => Form::Day,
            ([JsonType::String], Some("password" | "binary" | "byte")) => return None,
            ([JsonType::String], _) => Form::Text,
            ([], _) if shape.likely_type().is_none() && shape.alternatives.is_empty() && whole.items.is_none() => {
                Form::Text
            }
            _ => return None,
        };
        Some(Self {
            place,
            name: name.into(),
            schema,
            form,
            is_a_list: whole.items.is_some(),
            is_nullable: whole.nullable,
            is_read_only: whole.read_only,
            holders: holders.to_vec(),
            description: whole.description.clone().unwrap_or_default(),
        })
    }

    pub fn shape<'a>(&self, run: &'a Run) -> &'a Shape {
        run.api.schemas.shape(self.schema)
    }

    pub fn takes(&self, run: &Run, value: &Value) -> bool {
        let direction = if self.is_read_only { Direction::Reply } else { Direction::Request };
        run.api.schemas.is_valid(self.schema, value, direction) == Ok(true)
    }

    /// Whether its name holds one of `words`.
    pub fn is_called(&self, words: &[&str]) -> bool {
        has_a_word(&self.name, words)
    }

    pub fn is_within_a_list(&self) -> bool {
        self.holders.iter().any(|(key, _)| key == "0")
    }

    /// The value that `case` has here. Of a list, the first item.
    pub fn value_in<'a>(&self, case: &'a TestCase) -> Option<&'a Value> {
        case.value_at(&self.place).and_then(|value| value.as_array().map_or(Some(value), |items| items.first()))
    }

    /// `holder` gives an object or a list that is missing on the way.
    pub fn set(&self, case: &mut TestCase, value: Value, holder: impl Fn(&str, SchemaId) -> Value) -> Option<()> {
        let value = if self.is_a_list && !value.is_null() { Value::Array(vec![value]) } else { value };
        if self.place.location != Location::Body {
            set_parameter(case, &self.place, value);
            return Some(());
        }
        case.forget_within(&self.place);
        let mut here = case.body.as_mut()?.value_mut();
        for (key, schema) in &self.holders {
            here = match here {
                Value::Array(items) => {
                    items.resize(items.len().max(1), Value::Null);
                    items.first_mut()?
                }
                _ => here.as_object_mut()?.entry(key.as_str()).or_insert(Value::Null),
            };
            if here.is_null() {
                *here = holder(key, *schema);
            }
        }
        here.as_object_mut()?.insert(self.name.to_string(), value);
        Some(())
    }
}

fn collect(run: &Run, shape: &Shape, at: &Place, holders: &[(Text, SchemaId)], found: &mut Vec<Field>) {
    let named = shape.properties.iter().map(|(name, schema)| (name.as_str(), *schema));
    let free = free_schema(shape).into_iter().flat_map(|schema| FREE_KEYS.map(|name| (name, schema)));
    for (name, schema) in named.chain(free) {
        let (place, (schema, inner)) = (at.child(name), plain_shape(run, schema));
        let item = inner.items.map(|items| plain_shape(run, items));
        let holders_with = |more: &[(Text, SchemaId)]| [holders, &[(name.into(), schema)], more].concat();
        let is_an_object = |shape: &Shape| {
            shape.likely_type() == Some(JsonType::Object) && shape.alternatives.is_empty() && holders.len() < DEEPEST
        };
        match item {
            _ if found.len() >= MOST_FIELDS => return,
            _ if inner.read_only && inner.likely_type() == Some(JsonType::Object) => {}
            None if is_an_object(inner) => collect(run, inner, &place, &holders_with(&[]), found),
            Some((id, item)) if is_an_object(item) && !inner.read_only => {
                collect(run, item, &place.child("0"), &holders_with(&[("0".into(), id)]), found);
            }
            _ => found.extend(Field::of(run, place, name, schema, holders)),
        }
    }
}

/// The schema of the values of an object that names no properties.
fn free_schema(shape: &Shape) -> Option<SchemaId> {
    let takes_any_key = shape.types == [JsonType::Object]
        && shape.properties.is_empty()
        && shape.pattern_properties.is_empty()
        && shape.property_names.is_none();
    match shape.additional {
        Additional::Allowed(schema) => Some(schema),
        Additional::Unstated => Some(SchemaId::ANY),
        Additional::Forbidden => None,
    }
    .filter(|_| takes_any_key)
}

/// Looks through a choice that has only one branch beside null.
pub(crate) fn plain_shape(run: &Run, schema: SchemaId) -> (SchemaId, &Shape) {
    let shape = run.api.schemas.shape(schema);
    match shape.alternatives.as_slice() {
        [only] if shape.types.is_empty() => (only.schema, run.api.schemas.shape(only.schema)),
        _ => (schema, shape),
    }
}

pub(crate) fn json_content(run: &Run, operation: OperationId) -> Option<&Content> {
    let contents = &run.api.operation(operation).body.as_ref()?.contents;
    let is_an_object = |it: SchemaId| run.api.schemas.shape(it).likely_type() == Some(JsonType::Object);
    contents.iter().find(|it| MediaKind::of(&it.media_type) == MediaKind::Json && it.schema.is_some_and(is_an_object))
}

pub(crate) fn is_fixed(run: &Run, place: &Place) -> bool {
    let dotted = place.dotted();
    run.plan.fixed.keys().any(|fixed| lies_within(fixed, &dotted) || lies_within(&dotted, fixed))
}

pub(crate) fn set_parameter(case: &mut TestCase, place: &Place, value: Value) {
    if !case.replace(place, value.clone()) {
        let (name, location) = (place.name.clone(), place.location);
        case.parameters.push(ParameterValue { name, location, value, origin: Origin::RANDOM });
    }
}

/// The words of a name as it spells them, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    name.to_snake_case().split_terminator('_').map(str::to_owned).collect()
}

pub(crate) fn has_a_word(name: &str, any_of: &[&str]) -> bool {
    words(name).iter().any(|word| any_of.contains(&word.as_str()))
}
