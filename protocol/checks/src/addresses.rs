//! Which address a step asks for, and with which keys.

use heck::ToSnakeCase;
use percent_encoding::percent_decode_str;
use restest_case::{Derivation, Interaction, Place, Spot, TestCase, pointer_to};
use restest_openapi::{Api, Location, Piece, SchemeKind};
use restest_resources::Name;
use restest_run::Run;
use restest_schema::Direction;
use serde_json::Value;
use url::Url;

/// The place of the path value that names the thing itself.
fn key_place(run: &Run, read: &TestCase) -> Option<Place> {
    Some(Place::parameter(Location::Path, run.api.operation(read.operation).route.variables().last()?))
}

/// Whether a 404 to `read` can only mean that the thing is missing: the API said that it made something, the key is
/// one that it gave, and no other parameter can hide the thing.
pub(crate) fn is_sure(run: &Run, read: &TestCase, creation: &Interaction) -> bool {
    let Some(place) = key_place(run, read) else { return false };
    let from_creation =
        |derivation: &&Derivation| derivation.place == place && derivation.from.case.id == creation.case.id;
    let is_given = read.derivations.iter().find(from_creation).is_some_and(|key| match &key.from.spot {
        Spot::ReplyBody(pointer) => is_named_for(pointer.rsplit('/').next().unwrap_or_default(), &place.name),
        Spot::ReplyLocation | Spot::ReplyBodySegment(_) => true,
        Spot::Request(chosen) => chosen.location == Location::Path && creation.status() == Some(201),
        Spot::ReplyHeader(_) | Spot::NextPage(_) => false,
    });
    let narrows = read.parameters.iter().any(|parameter| parameter.location != Location::Path);
    is_given && !narrows && matches!(creation.status(), Some(200 | 201))
}

/// Whether the field `id` is what `{petId}` takes, or `name` what `{name}` takes.
fn is_named_for(field: &str, variable: &str) -> bool {
    let (field, variable) = (field.to_snake_case(), variable.to_snake_case());
    field == variable || variable.ends_with(&format!("_{field}"))
}

/// `read` with each of the other likely keys in the creation's reply.
pub(crate) fn by_other_keys(run: &Run, read: &TestCase, creation: &Interaction) -> Vec<TestCase> {
    let Some(place) = key_place(run, read) else { return Vec::new() };
    let schema = run.api.operation(read.operation).parameter(Location::Path, &place.name).map(|it| it.schema);
    let fits =
        |value: &Value| schema.is_some_and(|it| run.api.schemas.is_valid(it, value, Direction::Request) == Ok(true));
    // The thing is the object that held the first key, which may lie inside a wrapper.
    let holder = read.derivations.iter().find_map(|derivation| match &derivation.from.spot {
        Spot::ReplyBody(pointer) if derivation.place == place => Some(pointer.rsplit_once('/')?.0),
        _ => None,
    });
    let holder = holder.unwrap_or_default();
    let fields = creation.json().and_then(|json| json.pointer(holder)?.as_object()).into_iter().flatten();
    let is_another = |value: &Value| read.value_at(&place) != Some(value) && *value != "";
    let keys = fields.filter(|(name, value)| Name::of(name).identifies() && is_another(value) && fits(value));
    let by_key = |(name, value): (&String, &Value)| {
        let mut read = read.clone();
        derive(&mut read, place.clone(), value.clone(), creation, Spot::ReplyBody(pointer_to(holder, name)));
        read
    };
    keys.map(by_key).collect()
}

/// `read` at the creation's `Location`, if that fits its route on this API and is another address.
pub(crate) fn at_location(run: &Run, mut read: TestCase, creation: &Interaction) -> Option<TestCase> {
    let sent_to = Url::parse(&creation.request.url).ok()?;
    let location = sent_to.join(creation.reply()?.header("location")?).ok()?;
    let route = &run.api.operation(read.operation).route;
    let (directory, last) = location.path().rsplit_once('/')?;
    // Only the thing's own segment may differ: the others are then known to be right.
    let usual = Url::parse(&restest_wire::encode(&run.api, &run.base_url, &read).ok()?.url).ok()?;
    let (usual_directory, usual_last) = usual.path().rsplit_once('/')?;
    let [Piece::Variable(name)] = route.segments.last()?.as_slice() else { return None };
    let decoded = |segment| percent_decode_str(segment).decode_utf8_lossy();
    let is_plain = location.origin() == sent_to.origin() && location.query().is_none() && !last.is_empty();
    if !is_plain || directory != usual_directory || decoded(last) == decoded(usual_last) {
        return None;
    }
    let value = last
        .parse::<i64>()
        .ok()
        .filter(|number| number.to_string() == last)
        .map_or_else(|| decoded(last).into(), Value::from);
    derive(&mut read, Place::parameter(Location::Path, name), value, creation, Spot::ReplyLocation);
    Some(read)
}

fn derive(case: &mut TestCase, place: Place, value: Value, creation: &Interaction, spot: Spot) {
    case.replace(&place, value);
    crate::requests::derive(case, place, creation, spot);
}

/// Takes out the parameters under which a document declares a key a second time, as a plan may have filled them.
pub(crate) fn remove_keys(api: &Api, case: &mut TestCase) {
    let declared = api.security_schemes.iter().filter_map(|scheme| match &scheme.kind {
        SchemeKind::ApiKey { location, name } => Some((*location, name.as_str())),
        SchemeKind::Basic | SchemeKind::Bearer { .. } | SchemeKind::Other => None,
    });
    for (location, name) in declared.chain([(Location::Header, "authorization")]) {
        case.parameters
            .retain(|parameter| parameter.location != location || !parameter.name.eq_ignore_ascii_case(name));
        case.forget_within(&Place::parameter(location, name));
    }
}
