//! Carries each case to the old side: with its identifiers, through a gate of its own, and past a judge of its own.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use restest_case::{HttpRequest, Interaction, OldFault, TestCase};
use restest_checks::{Retest, check_named};
use restest_generator::{Comparer, Gate, Pair};
use restest_judge::Judge;
use restest_messages::{Sighting, Standing};
use restest_resources::Creation;
use restest_run::Run;
use restest_sender::{Mirror, Sending, Session};

pub(super) struct OldSide {
    session: Session,
    /// A replay has the user's values only in its steps.
    is_a_replay: bool,
    state: Mutex<State>,
}

struct State {
    comparer: Comparer,
    /// It knows only what the run made on the old side, whatever the new side's gate let through.
    gate: Gate,
    judge: Judge,
}

impl OldSide {
    pub fn new(session: Session, [old, new]: [Arc<Run>; 2], has_other_keys: bool, is_a_replay: bool) -> Self {
        let comparer = Comparer::new(new, &old, has_other_keys);
        let state = State { comparer, gate: Gate::new(Arc::clone(&old)), judge: Judge::new(old) };
        Self { session, is_a_replay, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn request_for(&self, case: &TestCase) -> Option<(Arc<TestCase>, HttpRequest)> {
        let mut state = self.state();
        if self.is_a_replay {
            state.gate.trust_the_users_values(case);
        }
        let case = state.comparer.translate(case)?;
        let passed = state.gate.pass(&case);
        let http = passed.inspect_err(|why| tracing::debug!("request {} skips the old side: {why}", case.id.0)).ok()?;
        Some((Arc::new(case), http))
    }

    fn join(&self, old: Option<Interaction>, mut new: Interaction) -> Interaction {
        let State { comparer, gate, judge } = &mut *self.state();
        let Some(old) = old.map(Arc::new) else {
            comparer.note_one_sided(&new);
            return new;
        };
        let is_a_creation = gate.observe(&old) != Creation::None;
        let fault = |Sighting { kind, standing, .. }| OldFault {
            check: kind.check,
            title: kind.title,
            is_suspected: standing == Standing::Suspected,
        };
        let old_faults: Vec<_> = judge.judge(Arc::clone(&old)).sightings.into_iter().map(fault).collect();
        let mut checks = old_faults.iter().filter_map(|fault| check_named(fault.check));
        let is_old_status_wrong = checks.any(|check| matches!(check.retest, Retest::Refusal | Retest::Passed));
        let twin = comparer.compare(Pair { old, new: &new, is_a_creation, old_faults, is_old_status_wrong });
        new.twin = Some(Box::new(twin));
        new
    }
}

impl Mirror for OldSide {
    fn beside<'a>(&'a self, run: &'a Run, case: Arc<TestCase>, new: Sending<'a>) -> Sending<'a> {
        Box::pin(async move {
            let request = self.request_for(&case);
            let old = async {
                let (case, http) = request?;
                self.session.send(run, case, http).await.ok()
            };
            let (old, new) = tokio::join!(old, new);
            Ok(self.join(old, new?))
        })
    }
}
