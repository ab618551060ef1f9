//! Whether a difference from the old side is still there.

use restest_generator::{Experiment, Proof, Trace};
use restest_messages::ProblemId;
use restest_report::Problem;

use super::courier::Direct;
use super::verdict::Verdict;

/// Each adds to the lists, which on fresh servers may be too short to differ.
const TRIES: usize = 16;

pub(super) async fn verdict(courier: &Direct<'_>, problem: &Problem, trace: &Trace) -> Verdict {
    let run = courier.run;
    if run.against.is_none() {
        return Verdict::CouldNotTell("it is a difference from the old version; name that with --against".to_owned());
    }
    let id = ProblemId(u64::from_str_radix(&problem.id, 16).unwrap_or_default());
    let rng = &mut run.stream("against", id.0);
    let old_status = problem.interaction.unpack().against.and_then(|old| old.outcome.status);
    match (Experiment { run, courier, trace, rng }).differences(&[id], TRIES).await.pop() {
        Some(Proof::Confirmed(..)) => Verdict::StillThere(problem.signature.clone()),
        Some(Proof::Absent(last)) => match last.twin.as_ref().map(|twin| twin.old.status()) {
            Some(status) if status == old_status && status == last.status() => {
                Verdict::Fixed(format!("both sides {}", last.in_words()))
            }
            _ => Verdict::CouldNotTell(format!("it {}, which is not what the old side gave", last.in_words())),
        },
        proof => Verdict::CouldNotTell(proof.map(|it| it.to_string()).unwrap_or_default()),
    }
}
