//! Which address a step asks for, and with which keys.

use std::sync::Arc;

use heck::ToSnakeCase;
use percent_encoding::percent_decode_str;
use restest_case::{Derivation, Interaction, Place, Provenance, Spot, TestCase, pointer_to};
use restest_openapi::{Api, Location, Piece, SchemeKind};
use restest_run::Run;
use restest_schema::Direction;
use serde_json::Value;
use url::Url;

/// The last words of the names under which things are commonly addressed.
const KEY_WORDS: [&str; 14] = [
    "id", "uuid", "guid", "iid", "uid", "number", "index", "name", "username", "login", "slug", "key", "code", "email",
];

/// The place of the path value that names the thing itself.
fn key_place(run: &Run, read: &TestCase) -> Option<Place> {
    Some(Place::parameter(Location::Path, run.api.operation(read.operation).route.variables().last()?))
}

/// Whether a 404 to `read` can only mean that the thing is missing: the API said that it made something, the key is
/// one that it gave, and no other parameter can hide the thing.
pub(super) fn is_sure(run: &Run, read: &TestCase, creation: &Interaction) -> bool {
    let Some(place) = key_place(run, read) else { return false };
    let from_creation =
        |derivation: &&Derivation| derivation.place == place && derivation.from.case.id == creation.case.id;
    let is_given = read.derivations.iter().find(from_creation).is_some_and(|key| match &key.from.spot {
        Spot::ReplyBody(pointer) => is_named_for(pointer.rsplit('/').next().unwrap_or_default(), &place.name),
        Spot::ReplyLocation => true,
        Spot::Request(chosen) => chosen.location == Location::Path && creation.status() == Some(201),
        Spot::ReplyHeader(_) => false,
    });
    let narrows = read.parameters.iter().any(|parameter| parameter.location != Location::Path);
    is_given && !narrows && matches!(creation.status(), Some(200 | 201))
}

/// Whether the field `id` is what `{petId}` takes, or `name` what `{name}` takes.
fn is_named_for(field: &str, variable: &str) -> bool {
    let (field, variable) = (field.to_snake_case(), variable.to_snake_case());
    field == variable || variable.ends_with(&format!("_{field}"))
}

/// `read` with the value of that `rank` among the other likely keys in the creation's reply.
pub(super) fn by_other_key(run: &Run, mut read: TestCase, creation: &Interaction, rank: usize) -> Option<TestCase> {
    let place = key_place(run, &read)?;
    let schema = run.api.operation(read.operation).parameter(Location::Path, &place.name)?.schema;
    let tried = read.value_at(&place)?;
    let is_key = |name: &str| name.to_snake_case().rsplit('_').next().is_some_and(|word| KEY_WORDS.contains(&word));
    let fits = |value: &Value| run.api.schemas.is_valid(schema, value, Direction::Request) == Ok(true);
    // The thing is the object that held the first key, which may lie inside a wrapper.
    let holder = read.derivations.iter().find_map(|derivation| match &derivation.from.spot {
        Spot::ReplyBody(pointer) if derivation.place == place => Some(pointer.rsplit_once('/')?.0),
        _ => None,
    });
    let holder = holder.unwrap_or_default();
    let fields = creation.json()?.pointer(holder)?.as_object()?.iter();
    let mut keys = fields.filter(|(name, value)| is_key(name) && *value != tried && *value != "" && fits(value));
    let (name, value) = keys.nth(rank)?;
    let spot = Spot::ReplyBody(pointer_to(holder, name));
    derive(&mut read, place, value.clone(), creation, spot);
    Some(read)
}

/// `read` at the creation's `Location`, if that fits its route on this API and is another address.
pub(super) fn at_location(run: &Run, mut read: TestCase, creation: &Interaction) -> Option<TestCase> {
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
    case.derivations.push(Derivation { place, from: Provenance { case: Arc::clone(&creation.case), spot } });
}

/// Takes out the parameters under which a document declares a key a second time, as a plan may have filled them.
pub(super) fn remove_keys(api: &Api, case: &mut TestCase) {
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
