//! How boldly a request departs from what is known to work.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use restest_run::{Pcg, Run};

use crate::profile::{Precedent, Profile};

/// Choices that are made anew in a variation of an accepted request.
const CHANGES_IN_A_VARIATION: f64 = 2.5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Approach {
    BestGuess,
    Explore,
}

/// How much that is optional goes into a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// What is required, with the names and references that documents forget to require.
    Likely,
    Bare,
    /// The document's examples, or an object that the API returned, as whole as they fit.
    Borrowed,
    Sparse,
    /// By the chances in the settings.
    Usual,
}

impl Approach {
    /// The style, and perhaps an earlier request to follow, with the chance of each of its choices to be made anew.
    pub fn style(self, run: &Run, profile: &Profile, rng: &mut Pcg) -> (Style, Option<(Arc<Precedent>, f64)>) {
        use Style::{Bare, Borrowed, Likely, Sparse, Usual};
        if !run.settings.memory.score_candidates {
            return (if self == Self::BestGuess { Likely } else { Usual }, None);
        }
        match (profile.any_accepted(rng).map(|accepted| Arc::clone(&accepted.choices)), self) {
            (Some(model), Self::BestGuess) => (Likely, Some((model, 0.0))),
            (Some(model), Self::Explore) if rng.random_bool(if profile.tally.odds() < 0.5 { 0.8 } else { 0.5 }) => {
                let chance = (CHANGES_IN_A_VARIATION / model.len().max(1) as f64).min(0.6);
                (Usual, Some((model, chance)))
            }
            (Some(_), Self::Explore) => (Usual, None),
            (None, _) if profile.sent == 0 => (Likely, None),
            (None, _)
                if let Some((repair, chance)) =
                    profile.repair.as_ref().filter(|(_, chance)| rng.random_bool(*chance)) =>
            {
                (
                    if rng.random_bool(*chance) { Likely } else { Sparse },
                    Some((Arc::clone(repair), (1.0 - chance) / 2.0)),
                )
            }
            (None, _) => (
                [Likely, Likely, Bare, Bare, Borrowed, Sparse, Sparse, Usual].choose(rng).copied().unwrap_or(Likely),
                None,
            ),
        }
    }
}
