//! Compiling and running validators, with the two keywords that we add to the library's.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jsonschema::{Draft, Keyword, PatternOptions, PatternSyntax, ValidationError, Validator};
use serde_json::Value;

use crate::matcher::Matcher;
use crate::rewrite::{DEFERRED, PATTERN, Reading, rewrite};
use crate::store::Store;
use crate::{SchemaId, Undecided};

/// Branches within branches can make the work grow exponentially with a value's depth.
const MOST_STEPS: u32 = 2_000_000;

// The library's keywords can only answer yes or no, so what one check has used and doubted is kept beside it.
thread_local! {
    static STEPS: Cell<u32> = const { Cell::new(0) };
    static DOUBT: RefCell<Option<Undecided>> = const { RefCell::new(None) };
}

pub(crate) fn is_valid(store: &Store, id: SchemaId, value: &Value, reading: Reading) -> Result<bool, Undecided> {
    let validator = store.validator(id, reading).map_err(Undecided::clone)?;
    STEPS.set(0);
    DOUBT.set(None);
    let valid = validator.is_valid(value);
    DOUBT.take().map_or(Ok(valid), Err)
}

pub(crate) fn compile(store: &Store, id: SchemaId, reading: Reading) -> Result<Validator, Undecided> {
    let (for_deferred, for_patterns) = (Weak::clone(&store.this), Weak::clone(&store.this));
    jsonschema::options()
        .with_draft(Draft::Draft202012)
        .offline()
        .with_pattern_options(PatternOptions::fancy_regex().syntax(PatternSyntax::Engine))
        .should_validate_formats(true)
        .with_format("byte", |text: &str| STANDARD.decode(text).is_ok())
        .with_keyword(DEFERRED, move |_, target, _| {
            let (id, reading) = deferred_target(target).ok_or_else(|| ValidationError::schema("no such schema"))?;
            Ok(Box::new(Deferred { store: Weak::clone(&for_deferred), id, reading }))
        })
        .with_keyword(PATTERN, move |_, pattern, _| {
            let matcher = for_patterns.upgrade().zip(pattern.as_str()).map(|(store, text)| store.matchers.get(text));
            Ok(Box::new(Pattern(matcher.ok_or_else(|| ValidationError::schema("no such pattern"))?)))
        })
        .build(&rewrite(store, id, reading)?)
        .map_err(|error| Undecided(format!("the schema cannot be used: {error}")))
}

fn deferred_target(target: &Value) -> Option<(SchemaId, Reading)> {
    let id = SchemaId(u32::try_from(target[0].as_u64()?).ok()?);
    Some((id, *Reading::ALL.get(usize::try_from(target[1].as_u64()?).ok()?)?))
}

/// Notes that the check cannot be trusted, and lets the value pass so that the check ends.
fn give_up(why: Undecided) -> bool {
    DOUBT.set(Some(why));
    true
}

struct Deferred {
    store: Weak<Store>,
    id: SchemaId,
    reading: Reading,
}

impl<'i> Keyword<'i> for Deferred {
    /// The error's message is the schema's id, for whoever wants to look further.
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom(self.id.0.to_string())) }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        if STEPS.replace(STEPS.get().saturating_add(1)) >= MOST_STEPS {
            return give_up(Undecided(format!("checking the value takes more than {MOST_STEPS} steps")));
        }
        self.store.upgrade().is_none_or(|store| match store.validator(self.id, self.reading) {
            Ok(validator) => validator.is_valid(value),
            Err(why) => give_up(why.clone()),
        })
    }
}

struct Pattern(Arc<Matcher>);

impl<'i> Keyword<'i> for Pattern {
    /// The error's message is the pattern.
    fn validate(&self, value: &'i Value) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom(self.0.source())) }
    }

    fn is_valid(&self, value: &'i Value) -> bool {
        value.as_str().is_none_or(|text| self.0.matches(text).unwrap_or_else(give_up))
    }
}
