//! A comparison with an old version, in words.

use restest_case::Allowance;
use restest_report::{Comparison, Report};

use crate::words::{counted, number, some_of};

pub(crate) fn reason(why: Allowance) -> &'static str {
    match why {
        Allowance::Fixed => "Fixed: only the old side has it",
        Allowance::AddedOperation => "An added operation",
        Allowance::AddedField => "An added field",
        Allowance::Reworded => "A reworded error",
        Allowance::Unconfirmed => "Seen, and not confirmed on fresh things",
        Allowance::Consequence => "Follows from another difference",
        Allowance::Varies => "The old side differs from itself",
        Allowance::Id => "Follows from ids",
        Allowance::Clock => "Follows from a clock",
        Allowance::Address => "Follows from the address",
        Allowance::ExistingData => "May follow from data that was there before",
        Allowance::Plan => "The plan ignores it",
    }
}

/// Labelled lines, as `diagnosis::facts` has them.
pub(crate) fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let Some(comparison) = &report.comparison else { return Vec::new() };
    let Comparison { against, compared, missed, operations_working_on_both: on_both, allowed, .. } = comparison;
    let missed = if *missed > 0 { format!("; it missed {}", number(*missed)) } else { String::new() };
    let whole = format!(
        "{} with {against}; {} worked on both{missed}",
        counted(*compared, "request"),
        counted(*on_both, "operation")
    );
    let rows = |wanted: &'static [Allowance]| allowed.iter().filter(move |row| wanted.contains(&row.why));
    let with_operations = |wanted| some_of(rows(wanted).map(|row| format!("{} ({})", row.operation, row.what)), 2);
    let names = |wanted| some_of(rows(wanted).map(|row| &row.what), 3);
    use Allowance::*;
    let lines = [
        ("Compared", whole),
        ("Fixed", with_operations(&[Fixed])),
        ("Added", names(&[AddedOperation, AddedField])),
        ("Reworded", names(&[Reworded])),
        ("Unconfirmed", with_operations(&[Unconfirmed])),
        ("Ignored", names(&[Consequence, Varies, Id, Clock, Address, ExistingData, Plan])),
    ];
    lines.into_iter().filter(|(_, line)| !line.is_empty()).collect()
}

pub(crate) fn not_compared(report: &Report) -> String {
    let (against, flaw) = report.comparison.as_ref().map(|it| (it.against.as_str(), it.flaw())).unwrap_or_default();
    format!("Not compared with the old side at {against}: {}", flaw.unwrap_or_default())
}
