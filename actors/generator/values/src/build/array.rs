//! Lists and tuples.

use restest_schema::SchemaId;
use serde_json::Value;

use super::{Builder, fewest_members};
use crate::values::count;
use crate::{Guide, Slot, Unbuildable};

impl<G: Guide> Builder<'_, G> {
    pub(super) fn array(&mut self, slot: &Slot<'_>) -> Result<Value, Unbuildable> {
        let shape = slot.shape;
        let least = shape.min_items.map_or(0, count).max(usize::from(shape.contains.is_some()));
        let most = shape.max_items.map_or(usize::MAX, count);
        let tuple = shape.prefix_items.len();
        let usual = if tuple > 0 { tuple } else { self.values.run.settings.generation.usual_most_items };
        let length =
            self.size(slot, least.max(tuple.min(most)).max(fewest_members(slot, shape.max_items)), most, usual)?;
        let path = [slot.path, "[]"].concat();
        let mut items = Vec::with_capacity(length);
        for index in 0..length {
            let schema = shape.prefix_items.get(index).copied().or(shape.items).unwrap_or(SchemaId::ANY);
            let mut item = self.child(slot, &path, slot.name, schema);
            item.description = item.description.or(slot.description);
            match self.item(slot, &item, &items) {
                Ok(value) => items.push(value),
                Err(_) if index >= least => break,
                Err(error) => return Err(error),
            }
        }
        Ok(Value::Array(items))
    }

    /// The next item: new where items are unique, and the one that `contains` asks for while that is missing.
    fn item(&mut self, list: &Slot<'_>, item: &Slot<'_>, earlier: &[Value]) -> Result<Value, Unbuildable> {
        let past_the_tuple = earlier.len() >= list.shape.prefix_items.len();
        let is_missing = |wanted: &SchemaId| !earlier.iter().any(|value| self.accepts(*wanted, value));
        let wanted = list.shape.contains.filter(|wanted| past_the_tuple && is_missing(wanted));
        let marked = self.marks.len();
        let key = earlier.len().to_string();
        let attempts = self.values.run.settings.generation.unique_attempts.max(1);
        for attempt in 0..attempts {
            let source = match wanted {
                Some(schema) if attempt % 2 == 0 => Slot { schema, shape: self.schemas.shape(schema), ..*item },
                _ => *item,
            };
            let value = self.fill_child(&key, &source)?;
            // Servers often refuse repeated items even where the document does not.
            let must_be_new = list.shape.unique_items || (attempt == 0 && attempts > 1);
            let fits = wanted.is_none_or(|wanted| self.accepts(wanted, &value) && self.accepts(item.schema, &value));
            if fits && !(must_be_new && earlier.contains(&value)) {
                return Ok(value);
            }
            self.marks.truncate(marked);
        }
        let unused = item.shape.enumeration.iter().flatten().find(|member| !earlier.contains(member));
        unused.filter(|_| wanted.is_none()).cloned().ok_or_else(|| Unbuildable::Impossible(list.path.to_owned()))
    }
}
