//! The problems that one fix is likely to end, as one cause each, the worst first.

mod bonds;

use std::cmp::Reverse;
use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use restest_messages::{Harm, ProblemId, Severity};
use serde::{Deserialize, Serialize};

use self::bonds::Bond;
use crate::{Problem, Report};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub id: String,
    pub title: String,
    /// The worst of its problems that are not known, or else of all.
    pub severity: Severity,
    pub harm: Harm,
    /// The baseline covers all of its problems.
    pub known: bool,
    pub operations: Vec<String>,
    /// Their ids. The first is the best to start from.
    pub problems: Vec<String>,
}

impl Report {
    pub(crate) fn find_causes(&mut self) {
        let bonds = bonds::of_all(&self.problems);
        // Problems that share a bond get the same number, and so do those that a third one ties together.
        let (mut numbers, mut holders) = (Vec::from_iter(0..bonds.len()), HashMap::new());
        for (position, own) in bonds.iter().enumerate() {
            for bond in own {
                let (other, own) = (numbers[*holders.entry(&bond.key).or_insert(position)], numbers[position]);
                numbers[..=position].iter_mut().filter(|number| **number == own).for_each(|number| *number = other);
            }
        }
        let mut groups = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
        for ((number, problem), own) in numbers.into_iter().zip(&self.problems).zip(&bonds) {
            let (problems, bonds) = groups.entry(number).or_default();
            problems.push(problem);
            bonds.extend(own);
        }
        self.causes = groups.into_values().filter_map(|(problems, bonds)| cause(problems, &bonds)).collect();
        self.causes.sort_by_key(|cause| (cause.known, cause.severity, cause.harm, Reverse(cause.operations.len())));
    }

    pub fn problems_of<'a>(&'a self, cause: &'a Cause) -> impl Iterator<Item = &'a Problem> {
        cause.problems.iter().filter_map(|id| self.problems.iter().find(|problem| problem.id == *id))
    }

    /// The worst of those that fail the run, or else of the warnings.
    pub fn first_to_fix(&self) -> Option<&Cause> {
        self.causes.iter().filter(|cause| !cause.known).min_by_key(|cause| cause.severity)
    }
}

impl Problem {
    /// Problems that agree in this are one cause. The whole report may join more.
    pub fn likely_cause(&self) -> String {
        bonds::of(self).into_iter().next().map_or_else(|| self.id.clone(), |bond| bond.key)
    }
}

fn cause(mut problems: Vec<&Problem>, bonds: &[&Bond]) -> Option<Cause> {
    problems.sort_by_cached_key(|it| {
        let is_unproven = (it.replay_tries != Some(1), it.set_off_by.is_none());
        (it.known, it.kind.severity, is_unproven, it.harm(), it.steps.unpack().len())
    });
    let first = problems.first()?;
    let mut holders = IndexMap::<_, usize>::new();
    bonds.iter().for_each(|bond| *holders.entry(*bond).or_default() += 1);
    let commonest = holders.into_iter().min_by_key(|(_, count)| Reverse(*count)).map(|(bond, _)| bond);
    let is_shared = problems.len() > 1 || first.harm() == Harm::Environment;
    Some(Cause {
        id: ProblemId::of_parts(["cause", commonest.map_or(&first.id, |bond| &bond.key)]).to_string(),
        title: commonest.filter(|_| is_shared).map_or_else(|| first.headline(), |bond| bond.title.clone()),
        severity: first.kind.severity,
        harm: first.harm(),
        known: first.known,
        operations: problems.iter().map(|it| it.operation.clone()).collect::<IndexSet<_>>().into_iter().collect(),
        problems: problems.iter().map(|it| it.id.clone()).collect(),
    })
}
