//! A creation's `Location` names something that is not there.

use restest_case::Expectation;
use restest_messages::FaultKind;

use super::created_not_found::is_missing;
use crate::check::{Check, Evidence, Fault, Proof, WriteUp, shortened};

static KIND: FaultKind = FaultKind {
    check: "locationLeadsNowhere",
    code: 120,
    id: "HTTP_INVALID_LOCATION",
    descriptive_name: "HTTP Violation: Invalid Location HTTP Header",
    test_case_label: "returnsInvalidLocationHeader",
    title: "Location leads nowhere",
    advice: "Put the address at which the new thing can be read into Location.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let (creation, read) = (evidence.steps_before(Expectation::LocationWorks)?.first()?, evidence.interaction);
    let location = creation.reply()?.header("location")?;
    let creator = &evidence.run.api.operation(creation.case.operation).name;
    is_missing(evidence, creation).then(|| {
        Fault::warning(&KIND, format!("404 at the Location of {creator}"), move || {
            WriteUp::new(format!("The Location that {creator} gave was not found"))
                .with([format!("Location: {}", shortened(location))])
                .with_steps(read)
        })
    })
}
