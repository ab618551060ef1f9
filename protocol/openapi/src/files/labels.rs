//! The schemas of a file that a reference can name without saying where they stand.

use std::collections::HashMap;

use serde_json::Value;

/// None stands for a label that different schemas carry.
#[derive(Default)]
pub(super) struct Labels<'d>(HashMap<String, Option<&'d Value>>);

impl<'d> Labels<'d> {
    pub fn of(root: &'d Value) -> Self {
        let mut labels = Self::default();
        let mut waiting = vec![root];
        while let Some(value) = waiting.pop() {
            for (key, member) in value.as_object().into_iter().flatten() {
                labels.add_from(value, key, member);
                waiting.push(member);
            }
            waiting.extend(value.as_array().into_iter().flatten());
        }
        labels
    }

    /// `label` is an `$id` as written, an `#anchor`, or a place such as `#/$defs/Pet`.
    pub fn get(&self, label: &str) -> Option<&'d Value> {
        *self.0.get(label)?
    }

    fn add_from(&mut self, holder: &'d Value, key: &str, member: &'d Value) {
        match (key, member) {
            ("$id", Value::String(id)) => self.add(id.clone(), holder),
            ("$anchor" | "$dynamicAnchor", Value::String(anchor)) => self.add(format!("#{anchor}"), holder),
            // A schema that was written to stand alone refers to its definitions from its own top.
            ("$defs" | "definitions", Value::Object(named)) => {
                named.iter().for_each(|(name, schema)| self.add(format!("#/{key}/{name}"), schema));
            }
            _ => {}
        }
    }

    fn add(&mut self, label: String, schema: &'d Value) {
        let known = self.0.entry(label).or_insert(Some(schema));
        *known = known.filter(|known| std::ptr::eq(*known, schema) || *known == schema);
    }
}
