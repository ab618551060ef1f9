//! Whose things a write names outside its path, and whether it may.

use restest_case::{Place, TestCase};
use restest_openapi::{Content, Location, OperationId};
use restest_resources::{Class, Effect, Facts, Name, Noun, Ownership, Word, is_on, is_unguessable, spelling};
use restest_run::Run;
use serde_json::Value;

use super::path::Paths;
use super::refusal::Refusal;

/// No existing thing has a longer name.
const LONGEST_NAME: usize = 200;

pub(super) struct References<'a> {
    pub run: &'a Run,
    pub ownership: &'a Ownership,
    pub paths: &'a Paths,
    pub operation: OperationId,
    pub facts: &'a Facts,
    /// The path leads to or through a thing that the run made.
    pub is_inside: bool,
}

/// A text or a number of the request.
struct Field<'a> {
    name: Name,
    value: &'a Value,
    /// It belongs to the thing that is sent, and not to one inside that.
    is_at_the_top: bool,
    from: Option<&'a TestCase>,
    is_fresh: bool,
    /// The document gave it, perhaps from real data.
    is_an_example: bool,
}

impl References<'_> {
    pub fn check(&self, case: &TestCase, is_supplied: &dyn Fn(&Place, &Value) -> bool) -> Result<(), Refusal> {
        if let Some(target) = self.paths.target_of(self.operation) {
            self.check_target(case, target, is_supplied)?;
        }
        let parameters = case.parameters.iter().filter(|it| it.location != Location::Path);
        let parameters =
            parameters.map(|it| (Place::parameter(it.location, &it.name), it.name.as_str(), &it.value, &it.origin));
        let is_a_list = case.body.as_ref().is_some_and(|body| body.value.is_array()) && !self.adds_listed_words();
        let body =
            case.body.iter().map(|it| (Place::in_body(""), if is_a_list { "id" } else { "" }, &*it.value, &it.origin));
        for (place, label, value, origin) in parameters.chain(body) {
            let is_an_example = origin.may_be_real_data();
            each_scalar(value, place, label, &mut |place, label, depth, value| {
                let from = case.derivations.iter().find(|it| it.place.holds(place)).map(|it| &*it.from.case);
                let is_fresh = case.fresh.contains(place);
                let field = Field {
                    name: self.name_of(label, depth),
                    value,
                    is_at_the_top: depth.0 <= 1,
                    from,
                    is_fresh,
                    is_an_example,
                };
                let overrides_the_method =
                    label.to_ascii_lowercase().ends_with("method-override") || label == "_method";
                if (self.allows(&field) && !overrides_the_method) || is_supplied(place, value) {
                    return Ok(());
                }
                Err(Refusal::Reference(place.clone(), self.noun_of(&field).filter(|noun| self.paths.can_make(*noun))))
            })?;
        }
        Ok(())
    }

    pub fn may_borrow(&self, label: &str, value: &Value, from: Option<&TestCase>) -> bool {
        let name = Name::of(label);
        // What a bare name is about depends on where it stands, which the check of the whole request sees.
        let is_unclear =
            name.is_bare() && name.class == Class::Id && from.is_some_and(|from| self.ownership.has_made(from));
        is_unclear
            || self.allows(&Field { name, value, is_at_the_top: true, from, is_fresh: false, is_an_example: false })
    }

    /// Whether it creates from a list of an enumeration's members. The items of any other list may be ids.
    fn adds_listed_words(&self) -> bool {
        let schemas = &self.run.api.schemas;
        let mut contents = self.run.api.operation(self.operation).body.iter().flat_map(|body| &body.contents);
        let words_of = |content: &Content| schemas.shape(schemas.shape(content.schema?).items?).enumeration.as_ref();
        self.facts.effect == Effect::Adds
            && contents.all(|it| words_of(it).is_some_and(|words| words.iter().all(Value::is_string)))
    }

    /// Without its target, or with a body that may not be read, the request could reach every thing.
    fn check_target(
        &self,
        case: &TestCase,
        target: &Place,
        is_supplied: &dyn Fn(&Place, &Value) -> bool,
    ) -> Result<(), Refusal> {
        let noun = self.facts.nouns.first().copied();
        let is_ours = |value: &Value| {
            spelling(value).is_some_and(|it| self.ownership.owns_as(noun, &it)) || is_supplied(target, value)
        };
        let is_named = match case.value_at(target) {
            _ if case.body.as_ref().is_some_and(|body| body.sent_as.is_some()) => false,
            Some(Value::Array(items)) => !items.is_empty() && items.iter().all(is_ours),
            value => value.is_some_and(is_ours),
        };
        if is_named { Ok(()) } else { Err(Refusal::Reference(target.clone(), noun)) }
    }

    /// In `owner: {id: 7}` the id is an owner's.
    fn name_of(&self, label: &str, (_, holder): Depth) -> Name {
        let name = Name::of(label);
        Name { noun: name.noun.or_else(|| Name::of(holder).noun), ..name }
    }

    /// The noun of the resource that the field is about.
    fn noun_of(&self, field: &Field) -> Option<Noun> {
        let own = self.facts.nouns.first().copied();
        match field.name.noun {
            None => own,
            Some(noun) if Name::of("parent").noun == Some(noun) => own,
            Some(noun) => self.run.resources.noun_like(noun),
        }
    }

    fn allows(&self, field: &Field) -> bool {
        let Some(value) = spelling(field.value) else { return true };
        let is_named_for_a_resource = field.name.noun.is_some_and(|noun| self.run.resources.has_noun(noun));
        // A `number` or an `index` is more often a count than an id.
        let may_count = [Word::of("number"), Word::of("index")].contains(&field.name.head) && !self.is_its_key(field);
        if !(is_named_for_a_resource || (field.name.identifies() && !may_count)) {
            return true;
        }
        let noun = self.noun_of(field);
        if self.ownership.owns_as(noun, &value) || (field.is_fresh && is_unguessable(field.value)) {
            return true;
        }
        let is_own =
            field.is_at_the_top && noun.is_some() && noun.as_ref() == self.facts.nouns.first() && !is_a_parent(field);
        let can_be_made = noun.is_some_and(|noun| self.paths.can_make(noun));
        let is_an_action = self.facts.effect == Effect::Changes && self.facts.own.is_none();
        if !(is_own || can_be_made || is_an_action) {
            // A child of something that no operation can make.
            return true;
        }
        let is_from_its_own =
            field.from.is_some_and(|from| self.ownership.is_inside(from) || self.ownership.has_made(from));
        let is_seen = noun.is_some_and(|noun| self.ownership.has_seen(noun, &value));
        match (value.trim().parse::<f64>(), field.name.class) {
            (Ok(_), Class::Name) | (Err(_), Class::Name | Class::Other) if is_own => {
                self.is_inside
                    || !(is_seen || field.from.is_some() || self.is_its_key(field))
                    || can_name_nothing(&value)
            }
            (Ok(_), Class::Other) if noun.is_none() => true,
            (Ok(number), Class::Id | Class::Other) => number < 0.0 || (is_own && self.is_inside && is_from_its_own),
            _ if field.from.is_some() => is_from_its_own && !is_seen && field.name.class != Class::Id,
            (_, Class::Id) if is_own => {
                can_name_nothing(&value) || (is_unguessable(field.value) && !is_seen && !field.is_an_example)
            }
            _ => !(is_seen || (field.is_an_example && noun.is_some()) || (is_an_action && is_a_wildcard(&value))),
        }
    }

    /// Whether the resource's things are addressed by this field, so that a creation with a taken one may replace one.
    fn is_its_key(&self, field: &Field) -> bool {
        let variable =
            self.run.resources.made_by(self.operation).map(|resource| self.run.resources.get(resource).variable);
        variable.is_some_and(|it| {
            it.head == field.name.head || (it.class == Class::Other && field.name.head == Word::of("name"))
        })
    }
}

fn is_a_parent(field: &Field) -> bool {
    field.name.noun.is_some() && field.name.noun == Name::of("parent").noun
}

fn can_name_nothing(text: &str) -> bool {
    text.len() > LONGEST_NAME || text.trim().contains(char::is_control)
}

fn is_a_wildcard(text: &str) -> bool {
    text.len() < 8 && (text.contains(['*', '%', '.']) || text.eq_ignore_ascii_case("all"))
}

/// How many objects, envelopes aside, hold a value, and the key of the innermost.
type Depth<'a> = (usize, &'a str);

/// An item has its list's label.
fn each_scalar<'a>(
    value: &'a Value,
    place: Place,
    label: &'a str,
    visit: &mut impl FnMut(&Place, &'a str, Depth<'a>, &'a Value) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut waiting = vec![(value, place, label, (0, ""))];
    while let Some((value, place, label, depth)) = waiting.pop() {
        match value {
            Value::Object(fields) => {
                let is_an_envelope =
                    place.pointer.is_empty() || is_on("envelope", label) || (label == "id" && depth.0 == 0);
                let inner = if is_an_envelope { (depth.0.max(1), depth.1) } else { (depth.0 + 1, label) };
                waiting.extend(fields.iter().map(|(key, field)| (field, place.child(key), key.as_str(), inner)));
            }
            Value::Array(items) => {
                waiting.extend(
                    items.iter().enumerate().map(|(index, item)| (item, place.child(&index.to_string()), label, depth)),
                );
            }
            _ => visit(&place, label, depth, value)?,
        }
    }
    Ok(())
}
