//! Whole objects and lists: from a dictionary, from an example, or as the API returned them.

use rand::RngExt;
use rand::seq::IteratorRandom;
use restest_case::lies_within;
use restest_config::Source;
use restest_resources::{Name, Role};
use restest_run::Pcg;
use restest_schema::{Schemas, Shape};
use restest_values::Slot;
use serde_json::Value;

use super::sources::Supplied;
use super::{Composer, Style};
use crate::profile::{Arm, Choice, SlotId, is_free_form};

impl Composer<'_> {
    /// None leaves the value to be built from its parts.
    pub(super) fn whole_value(
        &mut self,
        slot: &Slot<'_>,
        id: SlotId,
        modelled: Option<&Choice>,
        rng: &mut Pcg,
    ) -> Option<(Arm, Supplied)> {
        if let Some(first) = self.first_in_order(slot, id, rng) {
            return Some(first);
        }
        // Random has a value for everything, so nothing behind it is asked.
        let members =
            self.recipe.sources.iter().take_while(|source| **source != Source::Random).flat_map(Source::members);
        let has_entries =
            !self.entries.is_empty() && members.clone().any(|source| self.has_entries_within(source, slot));
        let is_asked = |wanted: Source| members.clone().any(|source| *source == wanted);
        let is_offered = |arm: Arm| match arm {
            Arm::Dictionary => false,
            Arm::Example => is_asked(Source::Example),
            Arm::Default => is_asked(Source::Default),
            Arm::Observed => is_asked(Source::Observed),
            _ => true,
        };
        let modelled = modelled.filter(|choice| !has_entries && is_offered(choice.arm));
        if let Some(repeated) = modelled.and_then(|choice| self.repeat(choice, None, slot, id, rng)) {
            return Some(repeated);
        }
        if is_free_form(slot.shape)
            && !has_entries
            && !self.with.profile.slot(id).asked_keys.is_empty()
            && rng.random_bool(0.9)
        {
            return Some((Arm::Random, self.with_asked_keys(slot, id, rng)?));
        }
        let is_borrowing = self.recipe.style == Style::Borrowed;
        let is_first_guess = self.recipe.style == Style::Likely && self.with.profile.sent == 0;
        let chance_of_borrowing = match self.recipe.model {
            _ if has_entries || self.afresh => 0.0,
            None if is_borrowing || is_first_guess => 0.9,
            None if self.recipe.style == Style::Usual => 0.15,
            _ => 0.0,
        };
        let mut offers: Vec<(Arm, Option<&str>, f32)> = members
            .filter_map(|source| match source {
                Source::Dictionaries if has_entries => Some((Arm::Dictionary, None, 1.0)),
                Source::Dictionary(name) if has_entries => Some((Arm::Dictionary, Some(name.as_str()), 1.0)),
                _ if chance_of_borrowing == 0.0 => None,
                Source::Example => Some((Arm::Example, None, chance_of_borrowing)),
                Source::Default => Some((Arm::Default, None, chance_of_borrowing / 2.0)),
                Source::Observed if self.with.facts.role != Role::Read => {
                    Some((Arm::Observed, None, chance_of_borrowing / 2.0))
                }
                _ => None,
            })
            .collect();
        offers
            .retain(|(arm, _, chance)| *arm == Arm::Dictionary || rng.random::<f32>() < chance * self.merit(id, *arm));
        offers.into_iter().find_map(|(arm, name, _)| Some((arm, self.value_by(arm, name, slot, id, rng)?)))
    }

    /// From the sources at the head of the plan's order, as long as none of them would fill a part instead.
    fn first_in_order(&mut self, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<(Arm, Supplied)> {
        for source in self.recipe.sources {
            let (arm, name) = match source {
                Source::Enum => continue,
                Source::Example => (Arm::Example, None),
                Source::Default => (Arm::Default, None),
                Source::Dictionaries => (Arm::Dictionary, None),
                Source::Dictionary(name) => (Arm::Dictionary, Some(name.as_str())),
                Source::Observed | Source::Random | Source::Weighted(_) => break,
            };
            if let Some(supplied) = self.value_by(arm, name, slot, id, rng) {
                return Some((arm, supplied));
            }
            if self.has_entries_within(source, slot) {
                break;
            }
        }
        None
    }

    fn has_entries_within(&self, source: &Source, slot: &Slot<'_>) -> bool {
        self.entries_of(source).any(|place| lies_within(place, slot.path))
    }

    /// An object that the API returned, without what a request may not hold, and with one value changed.
    pub(super) fn echoed(&mut self, slot: &Slot<'_>, id: SlotId, rng: &mut Pcg) -> Option<Supplied> {
        let recalled = self.asking(slot, id, |memory, ask| memory.recall(ask, rng))?;
        let schemas = &self.with.run.api.schemas;
        let generation = &self.with.run.settings.generation;
        let (mut value, mut mark) = super::Mark::remembered(recalled.known);
        // It is no longer what that reply held, so sending it again does not start from there.
        let from = mark.from.take();
        let (gate, operation) = (self.with.gate, self.with.operation.id);
        drop_fields(&mut value, &|key, value| {
            !gate.may_refer(operation, key, value, from.as_ref().map(|it| &*it.case))
        });
        prune(&mut value, slot.shape, schemas, generation.omit_hal_properties);
        let object = value.as_object_mut().filter(|object| !object.is_empty())?;
        let is_changeable = |key: &str, value: &Value| {
            let is_new_name = self.with.facts.role == Role::Create && Name::of(key).is_bare();
            !(value.is_object() || value.is_array()) && (is_new_name || !Name::of(key).identifies())
        };
        if let Some((key, old)) = object.iter_mut().filter(|(key, value)| is_changeable(key, value)).choose(rng) {
            let schema = *slot.shape.properties.get(key)?;
            let shape = schemas.shape(schema);
            let inner = Slot { name: key, schema, shape, description: shape.description.as_deref(), ..*slot };
            let mut attempts =
                (0..generation.changed_value_attempts).filter_map(|_| self.with.values.invent(&inner, rng).ok());
            *old = attempts.find(|new| new != old)?;
        }
        self.fits(slot, &value).then_some(Supplied { value, mark, link: recalled.link })
    }
}

fn prune(value: &mut Value, shape: &Shape, schemas: &Schemas, omit_hal: bool) {
    match value {
        Value::Object(object) if !shape.properties.is_empty() => object.retain(|key, inner| {
            let is_hal = omit_hal && ["_links", "_embedded"].contains(&key.as_str());
            let property =
                shape.properties.get(key).map(|id| schemas.shape(*id)).filter(|one| !one.read_only && !is_hal);
            property.inspect(|property| prune(inner, property, schemas, omit_hal)).is_some() && !inner.is_null()
        }),
        Value::Array(items) => {
            for (item, id) in items.iter_mut().zip(shape.items.into_iter().cycle()) {
                prune(item, schemas.shape(id), schemas, omit_hal);
            }
        }
        _ => {}
    }
}

fn drop_fields(value: &mut Value, is_barred: &impl Fn(&str, &Value) -> bool) {
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            drop_fields(field, is_barred);
            !field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice).iter().any(|it| is_barred(key, it))
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| drop_fields(item, is_barred)),
        _ => {}
    }
}
