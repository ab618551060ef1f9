//! What a replay says of each problem, and of all.

use restest_report::Problem;
use restest_reporter::plain;

/// Each holds its reason, as part of a sentence.
pub(super) enum Verdict {
    StillThere(String),
    Fixed(String),
    CouldNotTell(String),
}

impl Verdict {
    fn name(&self) -> &'static str {
        match self {
            Self::StillThere(_) => "still there",
            Self::Fixed(_) => "fixed",
            Self::CouldNotTell(_) => "could not tell",
        }
    }

    pub fn line(&self, problem: &Problem) -> String {
        let (Self::StillThere(reason) | Self::Fixed(reason) | Self::CouldNotTell(reason)) = self;
        let Problem { id, operation, kind, .. } = problem;
        plain(&format!("{:<14}  {id}  {operation}  {}: {reason}", self.name(), kind.title)).into_owned()
    }
}

pub(super) fn summary(verdicts: &[(&Problem, Verdict)]) -> String {
    let count =
        |name: &str| format!("{} {name}", verdicts.iter().filter(|(_, verdict)| verdict.name() == name).count());
    format!("{}, {}, {}.", count("still there"), count("fixed"), count("could not tell"))
}

pub(super) fn exit_code(verdicts: &[(&Problem, Verdict)], fail_on_warnings: bool) -> u8 {
    let fails = |(problem, verdict): &(&Problem, Verdict)| {
        matches!(verdict, Verdict::StillThere(_)) && (problem.is_error() || fail_on_warnings)
    };
    if verdicts.iter().any(fails) {
        1
    } else if verdicts.iter().any(|(_, verdict)| matches!(verdict, Verdict::CouldNotTell(_))) {
        3
    } else {
        0
    }
}
