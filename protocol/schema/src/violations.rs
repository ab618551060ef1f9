//! Turning the validator's errors into places in the value.

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as Kind;
use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::rewrite::{DEFERRED, PATTERN, Reading};
use crate::store::Store;
use crate::{SchemaId, Undecided, Violation, validate};

const LONGEST_QUOTE: usize = 60;
const LONGEST_MESSAGE: usize = 300;

pub(crate) fn find(
    store: &Store,
    id: SchemaId,
    value: &Value,
    reading: Reading,
    most: usize,
) -> Result<Vec<Violation>, Undecided> {
    let mut search = Search { store, reading, most, found: Vec::new(), searched: FxHashSet::default() };
    search.within(id, value, "")?;
    Ok(search.found)
}

struct Search<'s> {
    store: &'s Store,
    reading: Reading,
    most: usize,
    found: Vec<Violation>,
    /// Several parts can give one place the same schema, which would double the work at each level.
    searched: FxHashSet<(SchemaId, String)>,
}

impl Search<'_> {
    fn within(&mut self, id: SchemaId, value: &Value, pointer: &str) -> Result<(), Undecided> {
        if validate::is_valid(self.store, id, value, self.reading)? || !self.searched.insert((id, pointer.to_owned())) {
            return Ok(());
        }
        let validator = self.store.validator(id, self.reading).map_err(Undecided::clone)?;
        validator.iter_errors(value).try_for_each(|error| self.explain(&error, pointer))
    }

    fn explain(&mut self, error: &ValidationError<'_>, base: &str) -> Result<(), Undecided> {
        if self.found.len() >= self.most {
            return Ok(());
        }
        let pointer = format!("{base}{}", error.instance_path());
        let quoted = || quote(error.instance());
        match error.kind() {
            Kind::Custom { keyword, message } if keyword == DEFERRED => {
                let id = message.parse().map_or(SchemaId::ANY, SchemaId);
                self.within(id, error.instance(), &pointer)?;
            }
            Kind::Custom { keyword, message } if keyword == PATTERN => {
                self.add(&pointer, "pattern", None, format!("{} does not match the pattern {message}", quoted()));
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
                match only_branch_of_its_type(error, context) {
                    Some(errors) => errors.iter().try_for_each(|error| self.explain(error, base))?,
                    None => {
                        self.add(&pointer, error.kind().keyword(), None, format!("{} fits no alternative", quoted()))
                    }
                }
            }
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                for name in unexpected {
                    let message = format!("the property {} is not allowed", quote(&Value::from(name.as_str())));
                    self.add(&pointer, "additionalProperties", Some(name), message);
                }
            }
            Kind::Required { property } => {
                self.add(
                    &pointer,
                    "required",
                    property.as_str(),
                    format!("the required property {property} is missing"),
                );
            }
            Kind::Not { .. } => self.add(&pointer, "not", None, format!("{} is ruled out", quoted())),
            Kind::PropertyNames { error } => {
                let message = format!("the property name {} is not allowed", quote(error.instance()));
                self.add(&pointer, "propertyNames", error.instance().as_str(), message);
            }
            Kind::BacktrackLimitExceeded { .. } => return Err(Undecided("a pattern gave up".to_owned())),
            kind => self.add(&pointer, kind.keyword(), None, error.masked_with(quoted()).to_string()),
        }
        Ok(())
    }

    fn add(&mut self, pointer: &str, keyword: &str, property: Option<&str>, message: String) {
        let violation = Violation {
            pointer: pointer.to_owned(),
            keyword: keyword.to_owned(),
            property: property.map(str::to_owned),
            message: shortened(message, LONGEST_MESSAGE),
        };
        if self.found.len() < self.most && !self.found.contains(&violation) {
            self.found.push(violation);
        }
    }
}

/// The errors of the one branch that is about values of this type: they say more than "no branch fits".
fn only_branch_of_its_type<'e>(
    error: &ValidationError<'_>,
    branches: &'e [Vec<ValidationError<'static>>],
) -> Option<&'e [ValidationError<'static>]> {
    let is_of_another_type = |inner: &ValidationError<'_>| {
        matches!(inner.kind(), Kind::Type { .. }) && inner.instance_path() == error.instance_path()
    };
    let mut fitting = branches.iter().filter(|errors| !errors.iter().any(is_of_another_type));
    fitting.next().filter(|_| fitting.next().is_none()).map(Vec::as_slice)
}

/// Lists and objects are not spelt out: they can be large, and hold fields that reports mask.
fn quote(value: &Value) -> String {
    match value {
        Value::Array(_) => "the list".to_owned(),
        Value::Object(_) => "the object".to_owned(),
        Value::String(text) if text.len() > LONGEST_QUOTE => "the text".to_owned(),
        scalar => scalar.to_string(),
    }
}

fn shortened(mut text: String, longest: usize) -> String {
    if text.len() > longest {
        text.truncate(text.floor_char_boundary(longest));
        text.push('…');
    }
    text
}
