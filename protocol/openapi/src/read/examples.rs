//! The examples of parameters and bodies. Those of a schema are in its shape.

use restest_schema::Located;
use serde_json::Value;

use super::Reader;

impl<'d> Reader<'d, '_> {
    /// The values of `example` and `examples`, out of their wrappers.
    pub(super) fn examples(&self, holder: Located<'d>) -> Vec<Value> {
        let single = ["example", "x-example"].into_iter().filter_map(|key| holder.get(key));
        // An `example` holds no reference by the specification, but its author means it as one.
        let single = single
            .filter_map(|example| if example.text("$ref").is_some() { self.unwrapped(example) } else { Some(example) });
        let named = ["examples", "x-examples"].into_iter().flat_map(|key| holder.entries(key));
        let all =
            single.chain(holder.items("examples")).chain(named.filter_map(|(_, example)| self.unwrapped(example)));
        all.map(|example| example.value.clone()).collect()
    }

    /// A body's example is often written as text that holds the JSON, so such text counts both ways.
    pub(super) fn body_examples(&self, holder: Located<'d>) -> Vec<Value> {
        let written = self.examples(holder);
        let texts = written.iter().filter_map(Value::as_str).filter(|text| text.trim_start().starts_with(['{', '[']));
        let parsed: Vec<Value> = texts.filter_map(|text| serde_json::from_str(text).ok()).collect();
        parsed.into_iter().chain(written).collect()
    }

    fn unwrapped(&self, example: Located<'d>) -> Option<Located<'d>> {
        let example = self.files.follow(example)?;
        let is_wrapper = ["summary", "externalValue", "serializedValue"].iter().any(|key| example.get(key).is_some());
        example.get("dataValue").or(example.get("value")).or((!is_wrapper).then_some(example))
    }
}
