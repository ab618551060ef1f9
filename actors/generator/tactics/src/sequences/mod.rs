//! Sequences: a thing is created, and then probed. The judge reads each step's expectation; nothing is judged here.

mod addresses;
mod bodies;
mod performance;
mod script;
mod scripts;

use std::collections::VecDeque;
use std::iter;
use std::sync::{Arc, OnceLock};

use restest_openapi::OperationId;
use restest_run::{Pcg, Run};
use restest_values::Values;

use self::performance::Performance;
use self::script::Script;
use crate::job::{Desk, Job};

/// A new script gets turns of any operation until it is well tried, and at most this many.
const MOST_FIRST_ROUNDS: u32 = 10;

pub(crate) struct Sequences {
    /// By operation, written once it has worked.
    repertoires: Vec<Option<Repertoire>>,
    /// Scripts in their first rounds, with the number that they have had.
    newcomers: VecDeque<(Arc<Script>, u32)>,
    values: OnceLock<Arc<Values>>,
}

/// The scripts that an operation's later turns go round.
#[derive(Clone)]
struct Repertoire {
    scripts: Vec<Arc<Script>>,
    performances: u32,
}

impl Sequences {
    pub(crate) fn new(run: &Run) -> Self {
        Self { repertoires: vec![None; run.api.operations.len()], newcomers: VecDeque::new(), values: OnceLock::new() }
    }

    /// A sequence for a turn of the `sequences` strategy at `operation`, if one is worth sending.
    pub(crate) fn start(
        &mut self,
        operation: OperationId,
        desk: &mut dyn Desk,
        _rng: &mut Pcg,
    ) -> Option<Box<dyn Job>> {
        if self.repertoires[operation.index()].is_none() && desk.has_worked(operation) {
            self.admit(operation, desk);
        }
        let (script, round) = self.next_newcomer().or_else(|| self.repertoires[operation.index()].as_mut()?.next())?;
        let values = self.values.get_or_init(|| Arc::new(Values::new(Arc::clone(desk.run()))));
        Some(Box::new(Performance::new(script, Arc::clone(values), round)))
    }

    fn admit(&mut self, operation: OperationId, desk: &dyn Desk) {
        let mut scripts: Vec<_> = scripts::starting_with(operation, desk).into_iter().map(Arc::new).collect();
        for script in scripts.iter().rev() {
            self.newcomers.push_front((Arc::clone(script), 0));
        }
        // Endless wrong keys could get the run's address banned, and would show nothing new.
        scripts.retain(|script| script.creates);
        // A POST that makes nothing with a path is mostly a query or an action, and ordinary turns repeat those.
        if desk.relatives(operation).own.is_empty() {
            scripts.clear();
        }
        self.repertoires[operation.index()] = Some(Repertoire { scripts, performances: 0 });
    }

    fn next_newcomer(&mut self) -> Option<(Arc<Script>, u32)> {
        let (script, round) =
            iter::from_fn(|| self.newcomers.pop_front()).find(|(script, _)| !script.is_well_tried())?;
        if round + 1 < MOST_FIRST_ROUNDS {
            self.newcomers.push_back((Arc::clone(&script), round + 1));
        }
        Some((script, round))
    }
}

impl Repertoire {
    fn next(&mut self) -> Option<(Arc<Script>, u32)> {
        let count = u32::try_from(self.scripts.len()).ok()?;
        let (round, position) = (self.performances.checked_div(count)?, self.performances % count);
        self.performances = self.performances.wrapping_add(1);
        Some((Arc::clone(&self.scripts[position as usize]), round))
    }
}
