//! Texts that hold JSON.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use serde_json::Value;

use super::Builder;
use crate::values::Unguided;
use crate::{Guide, Slot};

impl<G: Guide> Builder<'_, G> {
    /// None where the slot declares no such content, or its other rules refuse it.
    pub(super) fn json_text(&mut self, slot: &Slot<'_>) -> Option<Value> {
        let inner = self.child(slot, slot.path, slot.name, slot.shape.content_schema?);
        // A guide knows places, and no pointer leads into a text.
        let mut guide = Unguided;
        let mut builder = Builder::new(self.values, &mut guide, self.rng);
        (builder.visited, builder.text_bytes, builder.allowance) = (self.visited, self.text_bytes, self.allowance);
        let content = builder.fill(&inner);
        (self.visited, self.text_bytes) = (builder.visited, builder.text_bytes);
        let json = content.ok()?.to_string();
        let text = match slot.shape.format.as_deref() {
            Some("byte") => STANDARD.encode(json),
            Some("base64url") => URL_SAFE.encode(json),
            _ => json,
        };
        Some(Value::String(text)).filter(|text| self.accepts(slot.schema, text))
    }
}
