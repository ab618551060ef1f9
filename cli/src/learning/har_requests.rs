//! A recorded request as a case of the document's: only what that declares, and never a key or a cookie.

use percent_encoding::percent_decode_str;
use restest_case::{BodyValue, Origin, ParameterValue, TestCase};
use restest_openapi::{Location, MediaKind, Operation, Piece};
use restest_run::Run;
use restest_schema::{JsonType, SchemaId};
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::har::{Content, Request, is_a_key};

const LONGEST_BODY: usize = 64 * 1024;

pub(super) fn case_of(run: &Run, url: &Url, request: &Request) -> Option<TestCase> {
    let (operation, path) = operation_of(run, &request.method, url.path())?;
    let mut sent = path_values(operation, path)?;
    sent.extend(url.query_pairs().map(|(name, value)| (Location::Query, name.into_owned(), value.into_owned())));
    sent.extend(request.headers.iter().filter_map(|it| Some((Location::Header, it.name.clone(), it.value.clone()?))));
    let declared = operation.parameters.iter().filter(|it| it.location == Location::Path || !is_a_key(run, &it.name));
    let parameters = declared.filter_map(|it| {
        let is_it =
            |name: &str| name == it.name || (it.location == Location::Header && name.eq_ignore_ascii_case(&it.name));
        let texts =
            sent.iter().filter(|(at, name, _)| *at == it.location && is_it(name)).map(|(.., text)| text.as_str());
        let value = typed(run, it.schema, &texts.collect::<Vec<_>>())?;
        Some(ParameterValue { name: it.name.as_str().into(), location: it.location, value, origin: Origin::RECORDED })
    });
    let content = request
        .post_data
        .as_ref()
        .filter(|it| it.text.as_ref().is_some_and(|it| !it.is_empty()) || !it.params.is_empty());
    let body = match content.filter(|_| operation.body.is_some()) {
        Some(content) => Some(body_of(run, operation, content)?),
        None => None,
    };
    Some(TestCase { operation: operation.id, parameters: parameters.collect(), body, ..TestCase::default() })
}

/// With the part of the path that is the operation's. The recording may have had any directory before that.
fn operation_of<'a, 'p>(run: &'a Run, method: &str, path: &'p str) -> Option<(&'a Operation, &'p str)> {
    let literals =
        |it: &Operation| it.route.segments.iter().flatten().filter(|it| matches!(it, Piece::Text(_))).count();
    let tails = path.match_indices('/').map(|(at, _)| &path[at..]);
    let fitting = tails.flat_map(|tail| {
        let operations = run.api.operations.iter().filter(|it| it.method.as_str().eq_ignore_ascii_case(method));
        operations.filter(move |it| it.route.fits(tail) && literals(it) > 0).map(move |it| (it, tail))
    });
    fitting.max_by_key(|(operation, tail)| (tail.len(), literals(operation)))
}

/// None where a segment holds several variables, which cannot be told apart.
fn path_values(operation: &Operation, path: &str) -> Option<Vec<(Location, String, String)>> {
    let mut values = Vec::new();
    for (pieces, sent) in operation.route.segments.iter().zip(path.split('/').skip(1)) {
        let (name, text) = match &pieces[..] {
            [] | [Piece::Text(_)] => continue,
            [Piece::Variable(name)] => (name, sent),
            [Piece::Variable(name), Piece::Text(after)] => (name, sent.strip_suffix(after)?),
            [Piece::Text(before), Piece::Variable(name)] => (name, sent.strip_prefix(before)?),
            _ => return None,
        };
        values.push((Location::Path, name.clone(), percent_decode_str(text).decode_utf8_lossy().into_owned()));
    }
    Some(values)
}

fn typed(run: &Run, schema: SchemaId, texts: &[&str]) -> Option<Value> {
    let (shape, text) = (run.api.schemas.shape(schema), *texts.first()?);
    Some(match shape.likely_type() {
        Some(JsonType::Array) => {
            let items: Vec<_> = if texts.len() == 1 { text.split(',').collect() } else { texts.to_vec() };
            let item = |text| shape.items.filter(|it| *it != schema).and_then(|it| typed(run, it, &[text]));
            items.into_iter().map(|text| item(text).unwrap_or_else(|| text.into())).collect()
        }
        None | Some(JsonType::String) => text.into(),
        Some(_) => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    })
}

fn body_of(run: &Run, operation: &Operation, content: &Content) -> Option<BodyValue> {
    let text = Some(content.text.as_deref().unwrap_or_default()).filter(|text| text.len() <= LONGEST_BODY)?;
    let essence = |media_type: &str| media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let (sent, contents) = (essence(content.mime_type.as_deref()?), &operation.body.as_ref()?.contents);
    let is_alike =
        |declared: &str| MediaKind::of(declared) == MediaKind::Json && MediaKind::of(&sent) == MediaKind::Json;
    let declared = contents.iter().find(|it| essence(&it.media_type) == sent);
    let declared = declared.or_else(|| contents.iter().find(|it| is_alike(&it.media_type)))?;
    let value = match MediaKind::of(&sent) {
        MediaKind::Json => serde_json::from_str(text).ok()?,
        kind if kind.is_form() => {
            let listed = content.params.iter().map(|it| (it.name.clone(), it.value.clone().unwrap_or_default()));
            let encoded = form_urlencoded::parse(text.as_bytes()).into_owned().filter(|_| sent.ends_with("urlencoded"));
            let mut fields: Vec<_> = encoded.collect();
            fields.extend(listed.filter(|_| text.is_empty() || !sent.ends_with("urlencoded")));
            let properties = &run.api.schemas.shape(declared.schema?).properties;
            let field = |(name, schema): (&String, &SchemaId)| {
                let texts: Vec<_> = fields.iter().filter(|(it, _)| it == name).map(|(_, text)| text.as_str()).collect();
                Some((name.clone(), typed(run, *schema, &texts)?))
            };
            Value::Object(properties.iter().filter_map(field).collect())
        }
        // No field of it could be told to be a secret.
        _ if run.secrets().mask().reply(text.as_bytes()).is_some() => return None,
        _ => text.into(),
    };
    Some(BodyValue::new(&declared.media_type, value, Origin::RECORDED))
}
