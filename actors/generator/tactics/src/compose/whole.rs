//! Chooses whether an object or a list is taken whole: from a dictionary, from an example, or as the API returned it.

use rand::RngExt;
use restest_case::lies_within;
use restest_config::Source;
use restest_resources::Role;
use restest_run::Pcg;

use super::approach::Style;
use super::draft::Supplied;
use super::invented::with_asked_keys;
use super::recall::Recall;
use super::site::Site;
use super::supply::{repeat, value_by};
use crate::profile::{Arm, Choice};

/// None leaves the value to be built from its parts.
pub(super) fn choose(
    site: &Site<'_>,
    recall: &mut Recall<'_>,
    modelled: Option<&Choice>,
    rng: &mut Pcg,
) -> Option<(Arm, Supplied)> {
    if let Some(first) = first_in_order(site, recall, rng) {
        return Some(first);
    }
    let (brief, recipe) = (site.brief, &site.brief.recipe);
    // Random has a value for everything, so nothing behind it is asked.
    let members = recipe.sources.iter().take_while(|source| **source != Source::Random).flat_map(Source::members);
    let has_entries = !brief.entries.is_empty() && members.clone().any(|source| has_entries_within(site, source));
    let is_asked = |wanted: Source| members.clone().any(|source| *source == wanted);
    let is_offered = |arm: Arm| match arm {
        Arm::Dictionary => false,
        Arm::Example => is_asked(Source::Example),
        Arm::Default => is_asked(Source::Default),
        Arm::Observed => is_asked(Source::Observed),
        _ => true,
    };
    let modelled = modelled.filter(|choice| !has_entries && is_offered(choice.arm));
    if let Some(repeated) = modelled.and_then(|choice| repeat(site, recall, choice, None, rng)) {
        return Some(repeated);
    }
    if !has_entries && !site.learned.asked_keys.is_empty() && rng.random_bool(0.9) {
        return Some((Arm::Random, with_asked_keys(site, rng)?));
    }
    let is_first_guess = recipe.style == Style::Likely && site.profile.sent == 0;
    let chance_of_borrowing = match recipe.model {
        _ if has_entries || recipe.afresh => 0.0,
        None if recipe.style == Style::Borrowed || is_first_guess => 0.9,
        None if recipe.style == Style::Usual => 0.15,
        _ => 0.0,
    };
    let mut offers: Vec<(Arm, Option<&str>, f32)> = members
        .filter_map(|source| match source {
            Source::Dictionaries if has_entries => Some((Arm::Dictionary, None, 1.0)),
            Source::Dictionary(name) if has_entries => Some((Arm::Dictionary, Some(name.as_str()), 1.0)),
            _ if chance_of_borrowing == 0.0 => None,
            Source::Example => Some((Arm::Example, None, chance_of_borrowing)),
            Source::Default => Some((Arm::Default, None, chance_of_borrowing / 2.0)),
            Source::Observed if brief.facts.role != Role::Read => {
                Some((Arm::Observed, None, chance_of_borrowing / 2.0))
            }
            _ => None,
        })
        .collect();
    offers.retain(|(arm, _, chance)| *arm == Arm::Dictionary || rng.random::<f32>() < chance * site.merit(*arm));
    offers.into_iter().find_map(|(arm, name, _)| Some((arm, value_by(site, recall, (arm, name), rng)?)))
}

/// From the sources at the head of the plan's order, as long as none of them would fill a part instead.
fn first_in_order(site: &Site<'_>, recall: &mut Recall<'_>, rng: &mut Pcg) -> Option<(Arm, Supplied)> {
    for source in site.brief.recipe.sources {
        let (arm, name) = match source {
            Source::Enum => continue,
            Source::Example => (Arm::Example, None),
            Source::Default => (Arm::Default, None),
            Source::Dictionaries => (Arm::Dictionary, None),
            Source::Dictionary(name) => (Arm::Dictionary, Some(name.as_str())),
            Source::Observed | Source::Random | Source::Weighted(_) => break,
        };
        if let Some(supplied) = value_by(site, recall, (arm, name), rng) {
            return Some((arm, supplied));
        }
        if has_entries_within(site, source) {
            break;
        }
    }
    None
}

fn has_entries_within(site: &Site<'_>, source: &Source) -> bool {
    site.brief.entries_of(source).any(|place| lies_within(place, site.slot.path))
}
