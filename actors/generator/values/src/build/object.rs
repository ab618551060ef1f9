//! Objects and maps.

use restest_case::Text;
use restest_schema::{Additional, SchemaId, Shape};
use serde_json::{Map, Value};

use super::{Appetite, Builder, GENEROUS_SLOTS, fewest_members};
use crate::draw::{chance, pick, word};
use crate::values::count;
use crate::{Guide, Slot, Unbuildable};

type Object = Map<String, Value>;

const USUAL_MOST_ENTRIES: usize = 2;
const USUAL_PROPERTIES: usize = 7;

impl<G: Guide> Builder<'_, G> {
    pub(super) fn object(&mut self, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        let mut object = Object::with_capacity(slot.shape.properties.len().min(USUAL_PROPERTIES));
        self.add_declared(slot, &mut object)?;
        for name in &slot.shape.required {
            if !slot.shape.properties.contains_key(name) {
                self.add_needed(slot, name, &mut object)?;
            }
        }
        self.add_entries(slot, &mut object)?;
        self.add_dependents(slot, &mut object)?;
        Ok(Value::Object(object))
    }

    fn add_declared(&mut self, slot: &Slot<'_>, object: &mut Object) -> Result<(), Unbuildable> {
        let shape = slot.shape;
        let mut optional_room = shape.max_properties.map_or(usize::MAX, count).saturating_sub(shape.required.len());
        let mut path = Text::from_iter([slot.path, "."]);
        for (name, schema) in &shape.properties {
            path.truncate(slot.path.len() + 1);
            path.push_str(name);
            let child = Slot { required: shape.required.contains(name), ..self.child(slot, &path, name, *schema) };
            if child.shape.read_only {
                continue;
            }
            if child.required {
                object.insert(name.clone(), self.fill_child(name, &child)?);
            } else if optional_room > 0
                && self.wants(&child)
                && let Ok(value) = self.fill_child(name, &child)
            {
                object.insert(name.clone(), value);
                optional_room -= 1;
            }
        }
        Ok(())
    }

    fn wants(&mut self, property: &Slot<'_>) -> bool {
        let settings = &self.values.run.settings.generation;
        let is_hal = settings.omit_hal_properties && matches!(property.name, "_links" | "_embedded");
        if is_hal || self.visited > GENEROUS_SLOTS || self.appetite == Appetite::Nothing {
            return false;
        }
        if self.appetite == Appetite::Everything && self.has_room_at(property.depth) {
            return true;
        }
        let guided = self.guide.wants(property, self.rng);
        guided
            .unwrap_or_else(|| self.has_room_at(property.depth) && chance(settings.optional_property_chance, self.rng))
    }

    /// Adds the property `name`, declared or not, unless it is there.
    fn add_needed(&mut self, slot: &Slot<'_>, name: &str, object: &mut Object) -> Result<(), Unbuildable> {
        let path = format!("{}.{name}", slot.path);
        let child = self.child(slot, &path, name, self.schema_of_property(slot.shape, name));
        if !object.contains_key(name) && !child.shape.read_only {
            object.insert(name.to_owned(), self.fill_child(name, &child)?);
        }
        Ok(())
    }

    fn schema_of_property(&self, shape: &Shape, name: &str) -> SchemaId {
        let patterned = || shape.pattern_properties.iter().find(|(pattern, _)| self.values.matches(pattern, name));
        let declared = shape.properties.get(name).or_else(|| patterned().map(|(_, schema)| schema));
        match (declared, shape.additional) {
            (Some(schema), _) => *schema,
            (None, Additional::Allowed(schema)) => schema,
            (None, _) => SchemaId::ANY,
        }
    }

    fn add_dependents(&mut self, slot: &Slot<'_>, object: &mut Object) -> Result<(), Unbuildable> {
        // One property can call for another whose own rule came earlier.
        for _ in &slot.shape.dependent_required {
            let before = object.len();
            for (present, needed) in &slot.shape.dependent_required {
                if object.contains_key(present) {
                    needed.iter().try_for_each(|name| self.add_needed(slot, name, object))?;
                }
            }
            if object.len() == before {
                break;
            }
        }
        Ok(())
    }

    /// Fills a map, and brings any object up to its `minProperties`: with declared properties first.
    fn add_entries(&mut self, slot: &Slot<'_>, object: &mut Object) -> Result<(), Unbuildable> {
        let shape = slot.shape;
        let least = shape.min_properties.map_or(0, count).max(fewest_members(slot, shape.max_properties));
        // An empty item says nothing, so it gets a property where one can be built.
        let wanted = least.max(usize::from(slot.path.ends_with("[]") && shape.max_properties != Some(0)));
        for name in shape.properties.keys() {
            if object.len() >= wanted {
                break;
            }
            // Another property may do in place of one that cannot be built.
            self.add_needed(slot, name, object).ok();
        }
        let is_open = matches!(shape.additional, Additional::Allowed(_)) || !shape.pattern_properties.is_empty();
        let is_map = is_open && shape.properties.is_empty();
        if !is_map && object.len() >= least {
            return Ok(());
        }
        let most = shape.max_properties.map_or(usize::MAX, count);
        let size = self.size(slot, least, most, if is_map { USUAL_MOST_ENTRIES } else { 0 })?;
        for _ in 0..size + self.values.run.settings.generation.unique_attempts {
            if object.len() >= size {
                break;
            }
            self.add_entry(slot, object);
        }
        if object.len() < least { Err(Unbuildable::Impossible(slot.path.to_owned())) } else { Ok(()) }
    }

    fn add_entry(&mut self, slot: &Slot<'_>, object: &mut Object) -> Option<()> {
        let key = self.key(slot).filter(|key| !object.contains_key(key))?;
        // All entries are one place, with the map's name, so that what is learned of one holds for the next.
        let path = format!("{}.*", slot.path);
        let entry = self.child(slot, &path, slot.name, self.schema_of_property(slot.shape, &key));
        let value = self.fill_child(&key, &entry).ok()?;
        object.insert(key, value);
        Some(())
    }

    fn key(&mut self, slot: &Slot<'_>) -> Option<String> {
        let shape = slot.shape;
        if let Some((pattern, _)) = pick(&shape.pattern_properties, self.rng) {
            let key = self.values.matching(pattern, Some(1), None, self.rng)?;
            return shape.property_names.is_none_or(|names| self.accepts(names, &key.as_str().into())).then_some(key);
        }
        match (shape.additional, shape.property_names) {
            (Additional::Forbidden, _) => None,
            (_, None) => Some(word(self.rng)),
            (_, Some(names)) => match self.values.invent(&self.child(slot, "", "", names), self.rng) {
                Ok(Value::String(key)) => Some(key),
                _ => None,
            },
        }
    }
}
