//! Values of another type.

use restest_run::Pcg;
use restest_schema::JsonType;
use serde_json::{Value, json};

use super::Form;
use crate::changes::edit::Change;
use crate::changes::survey::{Scene, Site};

pub(super) fn wrong_type(site: &Site<'_>, scene: &Scene<'_>, form: Form, rng: &mut Pcg) -> Option<Change> {
    let declared = *site.shape.types.first().filter(|_| !site.is_whole_body())?;
    let coercible = form.coercible;
    let candidates = match (scene.is_in_json(site), coercible) {
        (true, false) => never_converted(declared),
        (true, true) => often_converted(declared, site.value),
        (false, _) => as_text(declared, coercible),
    };
    let value = form.choose(&candidates, rng).filter(|value| !scene.accepts(site, value))?;
    Some(Change::put(value.clone(), format!("is {value}, of another type")).coercible_if(coercible))
}

fn never_converted(declared: JsonType) -> Vec<Value> {
    match declared {
        JsonType::String => vec![json!({"wrong": "type"}), json!([{"wrong": "type"}, 1])],
        JsonType::Array => vec![json!({"wrong": "type"})],
        JsonType::Object => vec![json!([1, 2]), json!("wrong")],
        JsonType::Boolean | JsonType::Integer | JsonType::Number => {
            vec![json!("wrong"), json!({"wrong": "type"}), json!(["wrong", "type"])]
        }
    }
}

fn often_converted(declared: JsonType, present: Option<&Value>) -> Vec<Value> {
    let quoted = || present.filter(|value| !value.is_null()).map_or("1".to_owned(), Value::to_string).into();
    match declared {
        JsonType::String => vec![json!(5), json!(true), json!(1.5)],
        JsonType::Integer => vec![quoted(), json!(true), json!(1.5)],
        JsonType::Number => vec![quoted(), json!(true)],
        JsonType::Boolean => vec![quoted(), json!(1), json!(0)],
        JsonType::Array => vec![present.and_then(|list| list.get(0)).cloned().unwrap_or(json!("one")), json!(5)],
        JsonType::Object => vec![json!([]), json!(""), json!(5)],
    }
}

/// Any text is a string, and a list of one.
fn as_text(declared: JsonType, coercible: bool) -> Vec<Value> {
    match (declared, coercible) {
        (JsonType::Boolean | JsonType::Integer | JsonType::Number, false) => vec![json!("wrong")],
        (JsonType::Boolean, true) => vec![json!("yes"), json!(1)],
        (JsonType::Integer, true) => vec![json!(1.5), json!("0x10")],
        _ => Vec::new(),
    }
}

pub(super) fn send_null(site: &Site<'_>, scene: &Scene<'_>, _form: Form, _rng: &mut Pcg) -> Option<Change> {
    let applies = scene.is_in_json(site) && !site.is_whole_body() && !scene.accepts(site, &Value::Null);
    // Most decoders read null as "not given", which is allowed where the value is optional.
    applies.then(|| Change::put(Value::Null, "is null").coercible_if(!site.required || site.shape.default.is_some()))
}
