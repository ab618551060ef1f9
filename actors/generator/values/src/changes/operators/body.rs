//! Changes to the body as a whole.

use bytes::Bytes;
use restest_openapi::{MediaKind, media_essence};
use restest_run::Pcg;
use restest_schema::JsonType;
use serde_json::{Value, json};

use super::Form;
use crate::changes::edit::{Change, Edit};
use crate::changes::survey::{Scene, Site};
use crate::draw::between;

const OTHER_MEDIA_TYPES: [&str; 4] = ["text/plain", "application/xml", "application/octet-stream", "text/csv"];

fn json_body<'a>(site: &Site<'a>, scene: &Scene<'_>) -> Option<&'a Value> {
    site.value.filter(|_| site.is_whole_body() && scene.is_in_json(site))
}

pub(super) fn wrong_root(site: &Site<'_>, scene: &Scene<'_>, form: Form, rng: &mut Pcg) -> Option<Change> {
    let body = json_body(site, scene)?;
    let (value, coercible) = match (site.json_type()?, between(1, 3, rng)) {
        // Decoders read null as a body that says nothing.
        _ if form.coercible => (Value::Null, true),
        (JsonType::Object, 1) => (json!([body, body]), false),
        (JsonType::Object | JsonType::Array, 2) => (json!(7), false),
        (JsonType::Object, _) => (json!("text"), false),
        // A handler that takes a text is handed any body as it is.
        (declared, _) => (json!({"wrong": "root"}), declared == JsonType::String),
    };
    (!scene.accepts(site, &value)).then(|| Change::put(value, "is another kind of thing").coercible_if(coercible))
}

pub(super) fn empty_body(site: &Site<'_>, scene: &Scene<'_>, _form: Form, _rng: &mut Pcg) -> Option<Change> {
    // No bytes are a fine text, file or form.
    let needs_bytes = matches!(scene.media, Some(MediaKind::Json | MediaKind::Xml)) || !site.shape.required.is_empty();
    let applies = site.is_whole_body() && site.required && site.value.is_some() && needs_bytes;
    applies.then(|| Change::new(Edit::Send(Bytes::new(), None), "has no bytes"))
}

pub(super) fn not_json(site: &Site<'_>, scene: &Scene<'_>, _form: Form, rng: &mut Pcg) -> Option<Change> {
    let text = json_body(site, scene).filter(|body| body.is_object() || body.is_array())?.to_string();
    // A streaming decoder never sees what follows a whole value, so the fault lies inside it.
    let broken = match between(0, 2, rng) {
        0 => text[..text.len() - 1].to_owned(),
        1 => format!("{}:{}", &text[..1], &text[1..]),
        _ => "{not json".to_owned(),
    };
    Some(Change::new(Edit::Send(broken.into(), None), "is not JSON"))
}

pub(super) fn wrong_content_type(site: &Site<'_>, scene: &Scene<'_>, form: Form, rng: &mut Pcg) -> Option<Change> {
    let contents = &scene.operation.body.as_ref().filter(|_| site.is_whole_body())?.contents;
    let is_declared = |other: &&str| contents.iter().any(|content| media_essence(&content.media_type) == *other);
    let others: Vec<_> = OTHER_MEDIA_TYPES.into_iter().filter(|other| !is_declared(other)).collect();
    let other = *form.choose(&others, rng)?;
    let (bytes, _) = scene.encoded_body()?;
    // Where the handler takes plain bytes, or needs no field, frameworks do not look at the type.
    let is_structured =
        site.is_composite() && (scene.media == Some(MediaKind::Json) || !site.shape.required.is_empty());
    Some(
        Change::new(Edit::Send(bytes, Some(other.to_owned())), format!("is sent as {other}"))
            .coercible_if(!is_structured),
    )
}
