//! Two runs' knowledge as one.

use std::collections::BTreeSet;

use crate::{Learned, Recipe};

impl Learned {
    /// Adds what only `other` knows. An operation keeps the recipes that it has, so the file does not grow with
    /// every run.
    pub fn join(&mut self, mut other: Self) {
        let known: BTreeSet<_> = self.recipes.iter().map(|recipe| recipe.operation.clone()).collect();
        other.retain_with_sources(|recipe| !known.contains(&recipe.operation));
        let offset = self.recipes.len();
        let sources = other.recipes.iter_mut().flat_map(|recipe| &mut recipe.needs).flat_map(|need| &mut need.from);
        sources.for_each(|(source, _)| *source += offset);
        self.recipes.append(&mut other.recipes);

        let inputs: BTreeSet<_> = self.rules.iter().map(|it| (it.operation.clone(), it.place.clone())).collect();
        other.rules.retain(|it| !inputs.contains(&(it.operation.clone(), it.place.clone())));
        self.rules.append(&mut other.rules);
        self.links.append(&mut other.links);
        self.links.sort();
        self.links.dedup();
        for (operation, scripts) in other.scripts {
            let kept = self.scripts.entry(operation).or_default();
            for (name, rounds) in scripts {
                kept.entry(name).and_modify(|it| *it = rounds.max(*it)).or_insert(rounds);
            }
        }
        for (operation, walk) in other.walks {
            let kept = self.walks.entry(operation).or_insert(walk);
            if kept.length == walk.length && kept.taken < walk.taken {
                *kept = walk;
            }
        }
    }

    /// Keeps the recipes that are wanted, and those that they rest on.
    pub fn retain_with_sources(&mut self, is_wanted: impl Fn(&Recipe) -> bool) {
        let mut wanted: Vec<_> = self.recipes.iter().map(is_wanted).collect();
        for (at, recipe) in self.recipes.iter().enumerate().rev() {
            let sources: Vec<_> = recipe.sources().filter(|_| wanted[at]).collect();
            sources.into_iter().for_each(|source| wanted[source] = true);
        }
        self.retain_recipes(|at, _| wanted[at]);
    }

    /// A value whose source goes is left for the run to find.
    pub fn retain_recipes(&mut self, keep: impl Fn(usize, &Recipe) -> bool) {
        let mut moved_to: Vec<Option<usize>> = Vec::new();
        for (at, mut recipe) in std::mem::take(&mut self.recipes).into_iter().enumerate() {
            let is_kept = keep(at, &recipe);
            for need in &mut recipe.needs {
                need.from = need.from.take().and_then(|(source, spot)| Some(((*moved_to.get(source)?)?, spot)));
            }
            moved_to.push(is_kept.then_some(self.recipes.len()));
            self.recipes.extend(is_kept.then_some(recipe));
        }
    }
}
