//! Fills a path from its last variable to its first, since a thing knows its parents.

use restest_config::Source;
use restest_memory::{Fingerprint, Known};
use restest_openapi::{Location, Parameter};
use restest_resources::ResourceId;
use restest_run::Pcg;
use restest_values::Built;

use super::brief::Brief;
use super::composer::Composer;
use super::draft::{Mark, Supplied, Unbuildable};
use super::site::Root;

/// Each path parameter with its value, in the path's order.
pub(super) fn fill<'a>(
    brief: &'a Brief<'a>,
    composer: &mut Composer<'a>,
    rng: &mut Pcg,
) -> Result<Vec<(&'a Parameter, Built<Mark>)>, Unbuildable> {
    let variables = &brief.facts.variables;
    for anchor in brief.recipe.anchors.iter().rev() {
        composer.recall.adopt(anchor.scope(), variables.iter().map(|(_, resource)| *resource));
    }
    let position = |parameter: &Parameter| variables.iter().position(|(name, _)| *name == parameter.name);
    let resource_of = |parameter: &Parameter| position(parameter).map(|position| variables[position].1);
    let mut parameters: Vec<_> = brief.operation.parameters.iter().filter(|it| it.location == Location::Path).collect();
    parameters.sort_by_key(|parameter| {
        // These go first, or a deeper thing would bring parents of its own in their place.
        let is_decided = is_dictated(brief, &parameter.name)
            || resource_of(parameter).is_some_and(|resource| must_be_the_anchors(brief, resource));
        std::cmp::Reverse((is_decided, position(parameter)))
    });
    let mut filled = Vec::with_capacity(parameters.len());
    for parameter in parameters {
        filled.push((parameter, fill_variable(brief, composer, parameter, resource_of(parameter), rng)?));
    }
    filled.sort_by_key(|(parameter, _)| position(parameter));
    Ok(filled)
}

fn fill_variable<'a>(
    brief: &'a Brief<'a>,
    composer: &mut Composer<'a>,
    parameter: &'a Parameter,
    resource: Option<ResourceId>,
    rng: &mut Pcg,
) -> Result<Built<Mark>, Unbuildable> {
    let (root, slot) = Root::of_parameter(&brief.run.api.schemas, parameter);
    let Some(resource) = resource else { return Ok(composer.build(root, &slot, rng)?) };
    let (bound, is_the_anchors) = (composer.recall.bound(resource), must_be_the_anchors(brief, resource));
    let pinned = brief.run.plan.fixed.get(&parameter.name);
    let is_pinned_as_bound =
        pinned.zip(bound).is_some_and(|(it, bound)| Fingerprint::of(it) == Fingerprint::of(&bound.value));
    let settled = match bound {
        _ if is_dictated(brief, &parameter.name) => None,
        Some(known) => Some(Supplied::remembered(known.clone(), None)),
        None if slot.shape.enumeration.is_some() || (brief.recipe.exact && !is_the_anchors) => None,
        None => composer.settle(root, &slot, resource, rng),
    };
    let built = match settled {
        Some(Supplied { value, mark, .. }) => Built { value, marks: vec![("".into(), mark)] },
        None if is_the_anchors && !is_pinned_as_bound => return Err(Unbuildable::NoSuchThing(parameter.name.clone())),
        None => composer.build(root, &slot, rng)?,
    };
    let from = built.marks.first().and_then(|(_, mark)| mark.from.clone());
    composer.recall.bind(resource, Known { value: built.value.clone(), from, is_made: false });
    Ok(built)
}

/// Whether the plan pins the variable, or asks a dictionary that has it before anything else that could answer.
fn is_dictated(brief: &Brief<'_>, variable: &str) -> bool {
    let is_listed_by = |source: &Source| brief.entries_of(source).any(|place| place == variable);
    let leads = |source: &&Source| matches!(source, Source::Enum | Source::Dictionaries | Source::Dictionary(_));
    brief.is_pinned_within(variable)
        || (!brief.recipe.exact && brief.recipe.sources.iter().take_while(leads).any(is_listed_by))
}

/// Whether the variable stands for the thing that the path must lead to, or for a parent of it.
fn must_be_the_anchors(brief: &Brief<'_>, resource: ResourceId) -> bool {
    let anchor = brief.recipe.anchors.first().filter(|_| brief.recipe.exact);
    let made = anchor.and_then(|anchor| brief.run.resources.made_by(anchor.shown_by().operation));
    made.is_some_and(|made| resource <= made)
}
