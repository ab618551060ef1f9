//! The requests of a HAR file that worked, as recipes.

use std::collections::{BTreeMap, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use restest_case::{Place, Spot, TestCase, pointer_to};
use restest_generator::secret_places;
use restest_learned::{Learned, Need, Recipe};
use restest_openapi::{Location, Operation, SchemeKind};
use restest_resources::{Class, Name, Noun, spelling, words_of};
use restest_run::Run;
use restest_sender::Masker;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use url::Url;

use super::har_requests;

const MOST_OF_AN_OPERATION: usize = 3;
const MOST_RECIPES: usize = 4096;
const SHORTEST_SECRET: usize = 8;
/// A wrong password for a real user could lock that user out.
const LOGINS: [&str; 6] = ["login", "signin", "logon", "session", "authenticate", "oauth"];

#[derive(Deserialize)]
#[serde(expecting = "a HAR file, which is an object with a `log`")]
struct Har {
    log: Log,
}

#[derive(Deserialize)]
struct Log {
    entries: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    request: Request,
    response: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Request {
    pub method: String,
    url: String,
    pub headers: Vec<Pair>,
    cookies: Vec<Pair>,
    pub post_data: Option<Content>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    status: i64,
    headers: Vec<Pair>,
    content: Content,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pair {
    pub name: String,
    pub value: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Content {
    pub mime_type: Option<String>,
    pub text: Option<String>,
    encoding: Option<String>,
    pub params: Vec<Pair>,
}

/// Where the entries so far have shown each value, with what the field was about.
type Shown = HashMap<String, Vec<(usize, Spot, Option<Noun>, bool)>>;

pub(super) fn is_one(text: &str) -> bool {
    #[derive(Deserialize)]
    struct Marks {
        log: Option<IgnoredAny>,
    }
    serde_json::from_str::<Marks>(text).is_ok_and(|marks| marks.log.is_some())
}

/// With a sentence on what was used.
pub(super) fn read(text: &str, run: &Run, masker: &Masker) -> Result<(Learned, String), String> {
    // The parser's own words could quote a key.
    let place =
        |error: serde_json::Error| format!("it is no HAR file, at line {} column {}", error.line(), error.column());
    let entries = serde_json::from_str::<Har>(text).map_err(place)?.log.entries;
    let worked = entries.iter().filter(|it| it.response.as_ref().is_some_and(|it| (200..300).contains(&it.status)));
    let mut cases: Vec<_> = worked
        .filter_map(|entry| {
            let url = Url::parse(&entry.request.url).ok()?;
            Some((har_requests::case_of(run, &url, &entry.request)?, url, entry))
        })
        .collect();
    let Some(host) = the_apis_host(run, cases.iter().map(|(_, url, _)| url)) else {
        return Ok((
            Learned::default(),
            format!("none of its {} requests is one of the API's that worked.", entries.len()),
        ));
    };
    cases.retain(|(_, url, _)| host_of(url) == host);
    let secrets: Vec<_> = entries.iter().flat_map(|entry| secrets_of(run, entry)).collect();
    let (mut learned, mut shown, mut counts) = (Learned::default(), Shown::new(), BTreeMap::new());
    let mut spare = Vec::new();
    for (case, _, entry) in cases.into_iter().take(MOST_RECIPES) {
        let (operation, hidden) = (run.api.operation(case.operation), secret_places(run, &case));
        let is_a_login = !hidden.is_empty() && words_of(&operation.path).iter().any(|it| LOGINS.contains(&it.as_str()));
        let recipe = Recipe::of(&run.api, &case, needs_of(run, &case, &shown), hidden);
        let written = serde_json::to_string(&recipe).unwrap_or_default();
        if is_a_login || masker.mask(&written) != written || secrets.iter().any(|secret| written.contains(secret)) {
            continue;
        }
        note_shown(run, operation, &case, entry, learned.recipes.len(), &mut shown);
        let count = counts.entry(case.operation).or_insert(0);
        *count += 1;
        spare.push(*count > MOST_OF_AN_OPERATION || learned.recipes.contains(&recipe));
        learned.recipes.push(recipe);
    }
    let sources: Vec<_> = learned.recipes.iter().flat_map(Recipe::sources).collect();
    learned.retain_recipes(|at, _| !spare[at] || sources.contains(&at));
    let remark = format!("{} of its {} requests are used, all to {host}.", learned.recipes.len(), entries.len());
    Ok((learned, remark))
}

fn host_of(url: &Url) -> String {
    url[url::Position::BeforeHost..url::Position::AfterPort].to_owned()
}

/// The one that is under test, or else one of the document's, or else the one that fits the most operations.
fn the_apis_host<'a>(run: &Run, urls: impl Iterator<Item = &'a Url>) -> Option<String> {
    let (own, mut ranks) = (Url::parse(&run.base_url).ok()?, BTreeMap::new());
    let declared: Vec<_> = run.api.servers.iter().filter_map(|server| Url::parse(server).ok()).collect();
    for url in urls {
        let is_declared = declared.iter().any(|server| server.host() == url.host());
        ranks
            .entry(host_of(url))
            .or_insert((host_of(url) == host_of(&own), is_declared, url.host() == own.host(), 0))
            .3 += 1;
    }
    ranks.into_iter().max_by_key(|(_, rank)| *rank).map(|(host, _)| host)
}

/// Its cookies and keys, wherever else they may turn up.
fn secrets_of(run: &Run, Entry { request, response }: &Entry) -> Vec<String> {
    let headers = request.headers.iter().chain(response.iter().flat_map(|it| &it.headers));
    let query =
        Url::parse(&request.url).map(|url| url.query_pairs().into_owned().collect::<Vec<_>>()).unwrap_or_default();
    let named = headers.filter_map(|it| Some((it.name.clone(), it.value.clone()?))).chain(query);
    let values = named.filter(|(name, _)| is_a_key(run, name)).map(|(_, value)| value);
    let values = values.chain(request.cookies.iter().filter_map(|cookie| cookie.value.clone()));
    let parts = |value: String| {
        let parts =
            value.split([';', ' ']).map(|part| part.trim_end_matches('=').rsplit('=').next().unwrap_or_default());
        parts.filter(|part| part.len() >= SHORTEST_SECRET).map(str::to_owned).collect::<Vec<_>>()
    };
    values.flat_map(parts).collect()
}

/// Whether a header or a query parameter of this name carries a key.
pub(super) fn is_a_key(run: &Run, name: &str) -> bool {
    let is_its =
        |kind: &SchemeKind| matches!(kind, SchemeKind::ApiKey { name: its, .. } if its.eq_ignore_ascii_case(name));
    run.api.security_schemes.iter().any(|scheme| is_its(&scheme.kind))
        || run.secrets().mask().header(name, "").is_some()
        || words_of(name)
            .iter()
            .any(|word| ["cookie", "auth", "session", "csrf", "xsrf", "signature"].contains(&word.as_str()))
}

/// The ids in the request, which are dead, each with the earlier entry that showed it.
fn needs_of(run: &Run, case: &TestCase, shown: &Shown) -> Vec<Need> {
    let facts = run.resources.facts(case.operation);
    let need = |restest_values::Part { place, name, schema, .. }| {
        let (name, value) = (Name::of(&name), spelling(case.value_at(&place)?)?);
        let variable = facts.variables.iter().find(|(it, _)| place.location == Location::Path && *it == place.name);
        let noun = variable.and_then(|(_, resource)| run.resources.get(*resource).noun).or(name.noun);
        let is_like = |other: &Option<Noun>| noun.zip(*other).is_some_and(|(noun, other)| noun.likeness(other) > 0.0);
        // Every collection counts from 1, so a short value is the same thing only under a like noun.
        let sources =
            shown.get(value.as_str()).into_iter().flatten().filter(|(_, _, it, _)| value.len() >= 8 || is_like(it));
        let from =
            sources.min_by_key(|(at, _, _, is_a_read)| (*is_a_read, *at)).map(|(at, spot, ..)| (*at, spot.clone()));
        let names_a_thing = variable.is_some() || name.class == Class::Id || (name.noun.is_some() && from.is_some());
        (names_a_thing && run.api.schemas.shape(schema).enumeration.is_none()).then_some(Need { place, from })
    };
    restest_values::parts_of(run, case).into_iter().filter_map(need).collect()
}

fn note_shown(run: &Run, operation: &Operation, case: &TestCase, entry: &Entry, at: usize, shown: &mut Shown) {
    let own = run.resources.facts(operation.id).nouns.first().copied();
    let mut note = |value: &str, spot, noun| {
        shown.entry(value.to_owned()).or_default().push((at, spot, noun, operation.method.is_safe()));
    };
    let Some(Response { headers, content, .. }) = &entry.response else { return };
    let text = content.text.as_deref().unwrap_or_default();
    let decoded = content.encoding.as_ref().and_then(|_| BASE64_STANDARD.decode(text).ok());
    let body: Value = serde_json::from_slice(decoded.as_deref().unwrap_or(text.as_bytes())).unwrap_or_default();
    let mut waiting = vec![(restest_case::Text::default(), "", &body)];
    while let Some((pointer, key, value)) = waiting.pop() {
        match value {
            Value::Object(fields) => {
                waiting.extend(fields.iter().map(|(key, it)| (pointer_to(&pointer, key), key.as_str(), it)))
            }
            Value::Array(items) => waiting.extend(
                (0..).zip(items).map(|(index, it): (usize, _)| (pointer_to(&pointer, &index.to_string()), key, it)),
            ),
            _ if let Some(text) = spelling(value).filter(|_| Name::of(key).identifies()) => {
                note(&text, Spot::ReplyBody(pointer), Name::of(key).noun.or(own));
            }
            _ => {}
        }
    }
    let location = headers.iter().find(|it| it.name.eq_ignore_ascii_case("location")).and_then(|it| it.value.as_ref());
    if let Some(segment) = location.and_then(|it| it.trim_end_matches('/').rsplit('/').next()) {
        note(segment, Spot::ReplyLocation, own);
    }
    let last = case.parameters.iter().rfind(|it| it.location == Location::Path).filter(|_| operation.method == "PUT");
    if let Some((parameter, text)) = last.and_then(|it| Some((it, spelling(&it.value)?))) {
        note(&text, Spot::Request(Place::parameter(Location::Path, &parameter.name)), own);
    }
}
