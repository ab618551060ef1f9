//! Internal to restest, with no stable interface: the checks. The generator sends their sequences, and the judge
//! asks for their verdicts.

mod addresses;
mod bodies;
mod check;
mod checks;
mod driver;
mod environment;
mod fault;
mod fields;
mod kept;
mod listing;
mod odd_parent;
mod places;
mod prelude;
mod readings;
mod relatives;
mod requests;
mod sent;
mod sequence;
mod signature;
mod stress;
mod sweep;
mod things;
mod triggers;

pub use check::{Check, Proof, Retest, Subject, Verdict};
pub use checks::{CHECKS, check_named, kinds};
pub use driver::Driver;
pub use environment::may_be_of_load;
pub use fault::{Fault, WriteUp};
pub use kept::keeps_the_invalid_value;
pub use sequence::{Script, Sequence};
pub use signature::{message_of, without_markup};
pub use triggers::{Classified, classify, exemplar, has_trigger, trigger_at};

/// The sequences that can start with `operation`.
pub fn scripts(run: &restest_run::Run, operation: restest_openapi::OperationId) -> Vec<Script> {
    // Switching off every shape switches off sequences, those of the checks too.
    if !run.settings.sequences.any_is_on() {
        return Vec::new();
    }
    let relatives = relatives::Relatives::of(run, operation);
    let of_checks = CHECKS.iter().flat_map(|check| {
        (check.scripts)(&relatives).into_iter().map(|it| it.of_check(check.name(), check.expectation))
    });
    of_checks
        .chain(stress::scripts(&relatives))
        .chain(odd_parent::scripts(&relatives))
        .filter(|script| script.is_on(run))
        .collect()
}

/// The sequences that a comparison sends once, when `operation` has worked.
pub fn sweeps(run: &restest_run::Run, operation: restest_openapi::OperationId) -> Vec<Script> {
    sweep::scripts(&relatives::Relatives::of(run, operation)).into_iter().map(|it| it.shaped("sweep")).collect()
}
