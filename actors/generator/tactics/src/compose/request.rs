//! One request, part by part: the path, the other parameters, and the body.

use http::Method;
use restest_case::{BodyValue, Origin, ParameterValue, TestCase};
use restest_memory::{Memory, draw};
use restest_openapi::{Content, Location, MediaKind, Parameter, media_essence};
use restest_run::Pcg;
use restest_schema::SchemaId;
use restest_values::Built;
use serde_json::{Map, Value};

use super::brief::Brief;
use super::composer::Composer;
use super::draft::{Choices, Draft, Mark, Unbuildable, record_marks};
use super::optional::{chance_of_a_body, chances_of_parameters};
use super::site::{Root, root_slot};
use super::{linked, path};
use crate::profile::Profile;

const MOST_TYPES_TO_ACCEPT: usize = 64;

pub(crate) fn compose(
    brief: &Brief<'_>,
    profile: &mut Profile,
    memory: &mut Memory,
    rng: &mut Pcg,
) -> Result<Draft, Unbuildable> {
    let content = choose_a_media_type(brief, profile, rng);
    let accept = one_type_to_accept(brief, profile);
    let mut composer = Composer::new(brief, profile, memory);
    let mut parameters = path::fill(brief, &mut composer, rng)?;
    parameters.extend(other_parameters(brief, &mut composer, rng)?);
    let mut case = TestCase { operation: brief.operation.id, ..TestCase::default() };
    case.parameters.reserve_exact(parameters.len());
    for (Parameter { name, location, .. }, Built { value, marks }) in parameters {
        let origin = record_marks(&mut case, *location, name, marks);
        case.parameters.push(ParameterValue { name: name.into(), location: *location, value, origin });
    }
    case.parameters.extend(accept);
    let mut media_type = None;
    if let Some((index, content)) = content
        && let Some(Built { value, marks }) = body(brief, &mut composer, content, rng)?
    {
        let origin = record_marks(&mut case, Location::Body, "", marks);
        let value = text_in_place_of(brief, content, &value, rng).unwrap_or(value);
        (case.body, media_type) = (Some(BodyValue::new(&content.media_type, value, origin)), Some(index));
    }
    let mut choices = Choices { choices: composer.choices, media_type, link: None };
    linked::follow_a_link(brief, memory, profile, (&mut case, &mut choices), rng);
    Ok(Draft { case, choices: Some(choices) })
}

/// In the document's order.
fn other_parameters<'a>(
    brief: &'a Brief<'a>,
    composer: &mut Composer<'a>,
    rng: &mut Pcg,
) -> Result<Vec<(&'a Parameter, Built<Mark>)>, Unbuildable> {
    let schemas = &brief.run.api.schemas;
    let mut chosen: Vec<_> = brief.operation.parameters.iter().filter(|one| one.location != Location::Path).collect();
    let mut chances = chances_of_parameters(brief, chosen.iter().filter(|one| !one.required).count(), rng);
    chosen.retain(|parameter| {
        let (root, slot) = Root::of_parameter(schemas, parameter);
        parameter.required || composer.includes(root, &slot, chances.pop().unwrap_or(0.0), rng)
    });
    let mut filled = Vec::with_capacity(chosen.len());
    for parameter in chosen {
        let (root, slot) = Root::of_parameter(schemas, parameter);
        match composer.build(root, &slot, rng) {
            Ok(built) => filled.push((parameter, built)),
            Err(error) if parameter.required => return Err(error.into()),
            Err(_) => {}
        }
    }
    Ok(filled)
}

fn body<'a>(
    brief: &'a Brief<'a>,
    composer: &mut Composer<'a>,
    content: &'a Content,
    rng: &mut Pcg,
) -> Result<Option<Built<Mark>>, Unbuildable> {
    let is_required = brief.operation.body.as_ref().is_some_and(|body| body.required);
    let root = Root { location: Location::Body, examples: &content.examples };
    let slot = root_slot(&brief.run.api.schemas, "body", content.schema.unwrap_or(SchemaId::ANY), is_required);
    if is_required {
        return Ok(Some(composer.build(root, &slot, rng)?));
    }
    let is_wanted = ![Method::GET, Method::HEAD].contains(&brief.operation.method)
        && composer.includes(root, &slot, chance_of_a_body(brief), rng);
    Ok(is_wanted.then(|| composer.build(root, &slot, rng).ok()).flatten())
}

fn choose_a_media_type<'a>(brief: &Brief<'a>, profile: &mut Profile, rng: &mut Pcg) -> Option<(usize, &'a Content)> {
    let (contents, learns) = (&brief.operation.body.as_ref()?.contents, brief.learns());
    profile.media_types.resize(contents.len(), Default::default());
    // A type that the API does not take is not always refused with 415.
    let others = match profile.sent {
        0 => 0.0,
        2.. if learns && !profile.has_worked => 0.4,
        _ => 0.05,
    };
    let weights = profile.media_types.iter().enumerate().map(|(index, tally)| {
        let is_the_usual = if learns && profile.has_worked { tally.accepted > 0.0 } else { index == 0 };
        let prior = if is_the_usual { 1.0 } else { others };
        if learns { prior * tally.odds().powi(2) } else { prior }
    });
    let index = if contents.len() > 1 { draw(weights, rng).unwrap_or(0) } else { 0 };
    Some((index, contents.get(index)?))
}

/// A body that the document does not describe is an object only in the media types that have objects.
fn text_in_place_of(brief: &Brief<'_>, content: &Content, built: &Value, rng: &mut Pcg) -> Option<Value> {
    let is_undescribed =
        || brief.run.api.schemas.shape(content.schema.unwrap_or(SchemaId::ANY)).likely_type().is_none();
    let is_text = || matches!(MediaKind::of(&content.media_type), MediaKind::Text | MediaKind::Binary);
    (built.as_object().is_some_and(Map::is_empty) && is_undescribed() && is_text()).then_some(())?;
    let language = media_essence(&content.media_type).rsplit(['/', '-', '+']).next()?;
    brief.values.of_kind(language, rng).or_else(|| brief.values.of_kind("slug", rng))
}

/// After a 406, the types that the operation can answer in are asked for one at a time.
fn one_type_to_accept(brief: &Brief<'_>, profile: &Profile) -> Option<ParameterValue> {
    let turn = profile.refused_accepts.checked_sub(1).filter(|_| brief.learns())?;
    let declared = brief.operation.accept.iter().filter_map(|all| all.to_str().ok()).flat_map(|all| all.split(','));
    let media_type = declared.chain(["*/*", "application/json"]).cycle().nth(turn % MOST_TYPES_TO_ACCEPT)?;
    let (value, origin) = (media_essence(media_type.trim()).into(), Origin::Generated("refusal".into()));
    Some(ParameterValue { name: "Accept".into(), location: Location::Header, value, origin })
}
