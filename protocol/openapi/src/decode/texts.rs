//! Values that a document declares to be texts, and that YAML took for numbers or booleans: `1.10` is not `1.1`.

use serde_json::Value;

const KEYS_OF_VALUES: [&str; 6] = ["enum", "const", "default", "example", "x-example", "examples"];

/// The JSON pointers of those values.
pub(super) fn misread_texts(document: &Value) -> Vec<String> {
    let mut found = Vec::new();
    search(document, &mut Vec::new(), &mut found);
    found
}

fn search<'a>(value: &'a Value, path: &mut Vec<Step<'a>>, found: &mut Vec<String>) {
    let mut descend = |step, inner| {
        path.push(step);
        search(inner, path, found);
        path.pop();
    };
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(index, it)| descend(Step::Item(index), it)),
        Value::Object(fields) => {
            let is_of_texts = is_a_string(value) || is_a_string(&value["schema"]);
            fields.iter().for_each(|(key, field)| descend(Step::Key { key, is_of_texts }, field));
        }
        Value::Number(_) | Value::Bool(_) if holds_a_text(path) => found.push(path.iter().map(Step::segment).collect()),
        _ => {}
    }
}

enum Step<'a> {
    Item(usize),
    Key { key: &'a str, is_of_texts: bool },
}

impl Step<'_> {
    fn segment(&self) -> String {
        match self {
            Self::Item(index) => format!("/{index}"),
            Self::Key { key, .. } => format!("/{}", crate::files::escaped_key(key)),
        }
    }
}

fn holds_a_text(path: &[Step]) -> bool {
    match path {
        [above @ .., Step::Item(_)] => matches!(above.last(), Some(Step::Key { .. })) && holds_a_text(above),
        [.., Step::Key { key: "examples", is_of_texts: true }, _, Step::Key { key: "value", .. }]
        | [.., Step::Key { key: "variables", .. }, _, Step::Key { key: "default" | "enum", .. }] => true,
        [.., Step::Key { key, is_of_texts: true }] => KEYS_OF_VALUES.contains(key),
        _ => false,
    }
}

fn is_a_string(schema: &Value) -> bool {
    match &schema["type"] {
        Value::Array(types) => {
            types.contains(&"string".into()) && types.iter().all(|it| it == "string" || it == "null")
        }
        one => one == "string",
    }
}
