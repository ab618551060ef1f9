//! Kinds of value that servers know by name: the registered formats, and what names and descriptions imply.

mod catalogue;
mod described;
mod implied;
mod kind;
mod makers;
mod samples;

use std::sync::Arc;

pub(crate) use self::catalogue::named;
pub(crate) use self::implied::words_of;
pub(crate) use self::kind::ValueKind;
pub(crate) use self::samples::kind_of;
use crate::Slot;

/// What a slot's words say about its value.
#[derive(Clone)]
pub(crate) struct Hints {
    /// By its format.
    pub declared: Option<&'static ValueKind>,
    /// By its name or its description.
    pub implied: Option<&'static ValueKind>,
    /// The values that its description lists.
    pub choices: Arc<[String]>,
}

impl Hints {
    pub fn of(slot: &Slot<'_>) -> Self {
        let words = words_of(slot.name);
        let narrowed = |kind| implied::narrowed(kind, &words);
        let mut choices = slot.description.map(described::choices).unwrap_or_default();
        let is_text = slot.shape.likely_type().is_none_or(|sort| sort == restest_schema::JsonType::String);
        let shown = choices.iter().find_map(|choice| kind_of(choice)).filter(|_| is_text);
        let named_so = implied::kind(slot, &words).map(narrowed);
        // Many a dotted name is no host's.
        let implied =
            if shown.is_some_and(|it| it.name == "hostname") { named_so.or(shown) } else { shown.or(named_so) };
        // A description's sample address could be somebody's real one.
        let is_address =
            implied.is_some_and(|kind| matches!(kind.name, "uri" | "hostname" | "host-and-port" | "phone"));
        choices.retain(|choice| !is_address && kind_of(choice).is_none());
        Self { declared: slot.shape.format.as_deref().and_then(named).map(narrowed), implied, choices: choices.into() }
    }
}
