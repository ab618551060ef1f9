//! The examples of parameters and bodies. Those of a schema are in its shape.

use restest_schema::Located;
use serde_json::{Value, json};

use super::Reader;
use super::media_types::JSON;
use crate::{Content, media_essence};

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

/// A schema seldom spells out what makes a list a JSON Patch, so a patch without examples gets some.
pub(super) fn add_patch_examples(contents: &mut [Content]) {
    let is = |content: &Content, media_type: &str| media_essence(&content.media_type).eq_ignore_ascii_case(media_type);
    // ASP.NET lists this media type beside plain JSON for every body.
    if contents.iter().any(|content| is(content, JSON)) {
        return;
    }
    for patch in
        contents.iter_mut().filter(|content| is(content, "application/json-patch+json") && content.examples.is_empty())
    {
        let setting = |op, path| json!([{"op": op, "path": path, "value": "patched"}]);
        patch.examples = vec![setting("replace", "/name"), setting("add", "/description")];
    }
}
