//! A check among the user's hooks failed. The hooks have run by now, and left their results with the reply.

use restest_case::{Extent, UserCheck};
use restest_messages::Unjudgeable;

use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: UserCheck::SWITCH,
    code: 950,
    id: "RESTEST_USER_CHECK",
    descriptive_name: "A Check Of The User Failed",
    test_case_label: "failsUserCheck",
    title: "One of your own checks failed",
    harm: Harm::WrongData,
    advice: "Make the API keep the rule that the check states, or mend the check.",
};

pub(super) static CHECK: Check = Check::of_the_user(slice::from_ref(&KIND), verdicts);

const MOST_LINES: usize = 12;

fn verdicts<'a>(subject: &Subject<'a>) -> Vec<Verdict<'a>> {
    let Some(reply) = subject.reply() else { return Vec::new() };
    let Some(results) = &reply.user_checks else { return Vec::new() };
    match reply.extent {
        Extent::CutShort { .. } => vec![Verdict::NotChecked(Unjudgeable::CutShort)],
        Extent::ReadInPart => vec![Verdict::NotChecked(Unjudgeable::ReadInPart)],
        Extent::Whole => {
            let mut failed: Vec<_> = results.iter().filter(|result| result.failure.is_some()).collect();
            failed.sort_by_key(|result| &result.name);
            failed.dedup_by_key(|result| &result.name);
            failed.into_iter().map(fault).collect()
        }
    }
}

/// The message may hold values, so only the name tells problems apart.
fn fault(UserCheck { name, failure, place }: &UserCheck) -> Verdict<'_> {
    Verdict::Fault(Fault::error(&KIND, name, move || {
        let mut lines = failure.iter().flat_map(|it| it.lines()).filter(|it| !it.trim().is_empty());
        let summary = shortened(&format!("{name}: {}", lines.next().unwrap_or("it failed")));
        WriteUp::new(summary).with(lines.take(MOST_LINES).map(shortened)).with(place.as_deref().map(shortened))
    }))
}
