//! Chooses a single value's source: the plan says which there are, and names and results say which is likely.

use std::mem::discriminant;

use rand::RngExt;
use rand::seq::IteratorRandom;
use restest_config::Source;
use restest_memory::{STRONG, Tally, draw};
use restest_openapi::Location;
use restest_run::Pcg;
use restest_schema::JsonType;

use super::approach::Style;
use super::draft::Supplied;
use super::invented;
use super::recall::Recall;
use super::site::Site;
use super::supply::{repeat, value_by};
use crate::profile::{Arm, Choice};

/// Members of a longer enumeration are not scored one by one.
const MOST_MEMBERS_SCORED: usize = 48;
const REFUSALS_OF_A_MEMBER: f32 = 2.0;
/// Beside the 100 of a weighted group.
const WEIGHT_OF_A_HINT: f32 = 400.0;
const USUAL_OFFERS: usize = 8;

/// An arm, the dictionary that it is held to, and its weight.
type Offer<'a> = (Arm, Option<&'a str>, f32);

/// The `modelled` choice is repeated when its source has its turn, so that it keeps to the plan's order.
pub(super) fn choose(
    site: &Site<'_>,
    recall: &mut Recall<'_>,
    modelled: Option<&Choice>,
    rng: &mut Pcg,
) -> Option<(Arm, Supplied)> {
    for source in site.brief.recipe.sources {
        let mut offers = offers_of(site, source, rng);
        if let Some(arm) =
            overdue_member(site, rng).filter(|_| offers.iter().any(|(arm, ..)| matches!(arm, Arm::Listed(_))))
            && let Some(supplied) = value_by(site, recall, (arm, None), rng)
        {
            return Some((arm, supplied));
        }
        if let Some(choice) = modelled {
            let is_alike = |arm: &Arm| discriminant(arm) == discriminant(&choice.arm);
            let alike = draw(offers.iter().map(|(arm, _, weight)| if is_alike(arm) { *weight } else { 0.0 }), rng);
            if let Some(repeated) = alike.and_then(|index| repeat(site, recall, choice, offers[index].1, rng)) {
                return Some(repeated);
            }
        }
        for (arm, _, weight) in &mut offers {
            // A remembered thing that is refused is still a better guess than an invented one.
            let is_a_thing = *arm == Arm::Observed
                && (site.location == Location::Path || (!site.profile.has_worked && recall.strength(site) >= STRONG));
            *weight *= prior(site, recall, *arm) * site.merit(*arm).max(if is_a_thing { 0.3 } else { 0.0 });
        }
        while let Some(index) = draw(offers.iter().map(|(.., weight)| *weight), rng) {
            let (arm, name, _) = offers.swap_remove(index);
            if let Some(supplied) = value_by(site, recall, (arm, name), rng) {
                return Some((arm, supplied));
            }
        }
    }
    Some((Arm::Random, invented::at_random(site, rng)?))
}

fn offers_of<'a>(site: &Site<'_>, source: &'a Source, rng: &mut Pcg) -> Vec<Offer<'a>> {
    let mut offers = Vec::with_capacity(USUAL_OFFERS);
    let members = if let Source::Weighted(members) = source { &members[..] } else { &[] };
    for (member, weight) in members.iter().map(|(member, weight)| (member, *weight as f32)).chain([(source, 100.0)]) {
        offers.extend(arm_of(site, member, rng).map(|(arm, name)| (arm, name, weight)));
    }
    if offers.iter().any(|(arm, ..)| matches!(arm, Arm::Random | Arm::Observed)) {
        offers.extend((0..site.learned.hints.len()).map(|index| (Arm::Hinted(index), None, WEIGHT_OF_A_HINT)));
        offers.push((Arm::AsInThePath, None, 20.0));
        if site.learned.token.is_some() && offers.iter().any(|(arm, ..)| *arm == Arm::Observed) {
            offers.push((Arm::Carried, None, WEIGHT_OF_A_HINT));
        }
        let generation = &site.brief.run.settings.generation;
        if site.brief.learns() && generation.implied_formats && generation.implied_format_chance > 0.0 {
            offers.push((Arm::Implied, None, 10.0));
            offers.extend(site.learned.takes_a_field_name.then_some((Arm::FieldName, None, 100.0)));
            offers.extend(site.names_something_new().then_some((Arm::Alike, None, 20.0)));
        }
    }
    offers
}

/// The arm that a source stands for here, if it can have a value. An enumeration is never overridden.
fn arm_of<'a>(site: &Site<'_>, source: &'a Source, rng: &mut Pcg) -> Option<(Arm, Option<&'a str>)> {
    let shape = site.slot.shape;
    let listed = shape.enumeration.as_ref().map(Vec::len);
    let arm = match source {
        Source::Weighted(_) => return None,
        Source::Enum => member(site, listed?, rng)?,
        Source::Random => match listed.or((shape.types == [JsonType::Boolean]).then_some(2)) {
            Some(count) => member(site, count, rng)?,
            None => Arm::Random,
        },
        Source::Example if shape.examples.is_empty() && site.examples.is_empty() => return None,
        Source::Example => Arm::Example,
        Source::Default => shape.default.as_ref().map(|_| Arm::Default)?,
        Source::Observed => Arm::Observed,
        Source::Dictionaries | Source::Dictionary(_) if listed.is_some() || site.brief.entries.is_empty() => {
            return None;
        }
        Source::Dictionaries => Arm::Dictionary,
        Source::Dictionary(name) => return Some((Arm::Dictionary, Some(name))),
    };
    Some((arm, None))
}

fn member(site: &Site<'_>, count: usize, rng: &mut Pcg) -> Option<Arm> {
    if count > MOST_MEMBERS_SCORED {
        return Some(Arm::Listed(rng.random_range(0..count)));
    }
    draw((0..count).map(|index| site.merit(Arm::Listed(index))), rng).map(Arm::Listed)
}

/// A comparison is short, and sees a change only for a member of an enumeration that it sends.
pub(super) fn overdue_member(site: &Site<'_>, rng: &mut Pcg) -> Option<Arm> {
    let is_due = site.brief.run.against.is_some() && site.brief.recipe.style == Style::Usual && site.profile.has_worked;
    let members = site.slot.shape.enumeration.as_ref().filter(|it| is_due && it.len() <= MOST_MEMBERS_SCORED)?;
    let is_open = |Tally { accepted, refused }| accepted == 0.0 && refused < REFUSALS_OF_A_MEMBER;
    (0..members.len()).map(Arm::Listed).filter(|arm| is_open(site.learned.tally(*arm))).choose(rng)
}

/// What the names say about a source, before any result.
fn prior(site: &Site<'_>, recall: &mut Recall<'_>, arm: Arm) -> f32 {
    let (is_a_variable, names_a_new_thing) = (site.resource.is_some(), site.names_something_new());
    let is_a_guess = site.brief.recipe.style != Style::Usual;
    let exists = |resource| recall.memory.has_address(resource, false, |_| true);
    match arm {
        Arm::Observed | Arm::Example | Arm::Default | Arm::AsInThePath | Arm::Alike if site.learned.is_single_use => {
            0.0
        }
        Arm::Carried if is_a_guess => 20.0,
        // The first guess changes a thing that is known to exist; only some APIs create one by its path.
        Arm::Observed if names_a_new_thing && site.profile.sent == 0 && site.resource.is_some_and(exists) => 40.0,
        Arm::Observed if is_a_variable && names_a_new_thing => 0.7,
        Arm::Observed if is_a_variable && recall.strength(site) < STRONG => 2.0,
        Arm::Observed | Arm::Dictionary if is_a_variable => 40.0,
        Arm::Random if is_a_variable && !names_a_new_thing => 0.2,
        Arm::Observed | Arm::Example | Arm::Default if names_a_new_thing && !is_a_variable && is_a_guess => 0.01,
        Arm::Observed | Arm::Example | Arm::Default if names_a_new_thing && !is_a_variable => 0.1,
        Arm::FieldName if is_a_variable => 10.0,
        Arm::Implied if is_a_guess => 6.0,
        Arm::Observed if site.learned.must_exist => 40.0,
        Arm::Observed => match recall.strength(site) {
            strength if strength >= STRONG => 12.0,
            strength => strength * 2.0,
        },
        Arm::AsInThePath if site.learned.must_be_fresh => 0.01,
        Arm::AsInThePath => recall.likeness_to_the_path(site).map_or(0.0, |(_, likeness)| likeness),
        Arm::Dictionary if is_a_guess => 100.0,
        Arm::Example | Arm::Default if is_a_guess => 4.0,
        _ => 1.0,
    }
}
