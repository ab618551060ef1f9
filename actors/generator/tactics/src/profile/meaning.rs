//! What an input stands for, where its own name does not say.

use restest_openapi::{Location, Operation};
use restest_resources::{Class, Name, Noun, Resources, is_on, words_of};
use restest_schema::JsonType;
use restest_values::Slot;

/// Words of a description that are read.
const FIRST_WORDS: usize = 24;

/// A name that says it, such as `category id` for the `id` in a `category`.
pub(super) fn label_of(
    resources: &Resources,
    operation: &Operation,
    location: Location,
    slot: &Slot<'_>,
) -> Option<String> {
    let name = Name::of(slot.name);
    let is_plain = matches!(slot.shape.likely_type(), Some(JsonType::String | JsonType::Integer) | None);
    let is_collected = |noun| resources.all().any(|(_, it)| it.noun == Some(noun) && !it.collection.is_empty());
    let says_it_itself = name.noun.and_then(|noun| resources.noun_like(noun)).is_some_and(is_collected);
    if location == Location::Path || !is_plain || says_it_itself || slot.shape.enumeration.is_some() {
        return None;
    }
    let is_a_resource = |text: &&str| Name::of(text).noun.is_some_and(|noun| resources.noun_like(noun).is_some());
    let is_an_item_of_a_parameter = location != Location::Body && slot.depth == 1 && slot.path.ends_with("[]");
    let is_a_number = slot.shape.likely_type() == Some(JsonType::Integer);
    if is_an_item_of_a_parameter && (name.is_bare() || (is_a_number && slot.name.len() <= 2)) {
        let collection = operation.path.rsplit('/').filter(|segment| !segment.contains('{')).find(is_a_resource)?;
        return Some(format!("{collection} {}", if name.is_bare() { slot.name } else { "id" }));
    }
    let holder = slot.path.trim_end_matches("[]").rsplit('.').nth(1).map(|holder| holder.trim_end_matches("[]"));
    match holder.filter(|holder| name.is_bare() && *holder != "body").filter(is_a_resource) {
        Some(holder) => Some(format!("{holder} {}", slot.name)),
        None => slot.description.and_then(|text| of_a_read(text).or_else(|| of_a_phrase(resources, name, text))),
    }
}

/// How many objects hold the value, without the envelopes and the lists around the operation's own things.
pub(super) fn level_of(nouns: &[Noun], slot: &Slot<'_>) -> usize {
    let holders = slot.path.split('.').rev().skip(1);
    let wraps = |holder: &str| {
        words_of(holder).last().is_some_and(|word| is_on("envelope", word))
            || Name::of(holder).noun.is_some_and(|noun| nouns.contains(&noun))
    };
    holders.filter(|holder| !wraps(holder)).count()
        + usize::from(slot.path.contains('.') || slot.path.starts_with("body"))
}

/// "One of the codes from GET /regions".
fn of_a_read(description: &str) -> Option<String> {
    let path =
        description.split_once("GET /")?.1.split(|it: char| it.is_whitespace() || "`,.;)?".contains(it)).next()?;
    path.rsplit('/').find(|segment| !segment.is_empty() && !segment.contains('{')).map(str::to_owned)
}

/// "The id of the dataset", or "Dataset id".
fn of_a_phrase(resources: &Resources, name: Name, description: &str) -> Option<String> {
    let mut words = words_of(description.split(['.', '\n']).next()?);
    words.retain(|word| !["the", "a", "an", "existing"].contains(&word.as_str()));
    words.truncate(FIRST_WORDS);
    let is_its_class = |word: &str| match name.class {
        Class::Name => word == "name",
        Class::Id | Class::Other => ["id", "uuid", "identifier"].contains(&word),
    };
    let at = words.iter().position(|word| is_its_class(word))?;
    let after = words.get(at + 2..).filter(|_| words[at + 1] == "of").unwrap_or_default();
    let nouns = [after.get(..2), after.get(..1), words.get(at.wrapping_sub(2)..at), words.get(at.wrapping_sub(1)..at)];
    let noun = nouns.into_iter().flatten().find(|noun| Noun::of(noun).is_some_and(|noun| resources.has_noun(noun)))?;
    Some(format!("{} {}", noun.join(" "), words[at]))
}
