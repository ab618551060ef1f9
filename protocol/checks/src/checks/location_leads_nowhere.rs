//! A creation's `Location` names something that is not there.

use super::created_not_found::is_missing;
use crate::addresses;
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "locationLeadsNowhere",
    code: 120,
    id: "HTTP_INVALID_LOCATION",
    descriptive_name: "HTTP Violation: Invalid Location HTTP Header",
    test_case_label: "returnsInvalidLocationHeader",
    title: "Location leads nowhere",
    harm: Harm::WrongData,
    advice: "Put the address at which the new thing can be read into Location.",
};

pub(super) static CHECK: Check = Check::of_sequences(slice::from_ref(&KIND), "locationWorks", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (create, Some(read)) = (relatives.first, relatives.read()) else { return Vec::new() };
    vec![
        Script::new(move |mut sequence| async move {
            let creation = sequence.create(create).await?;
            let case = addresses::at_location(&sequence.run, sequence.aim(read)?, &creation)?;
            sequence.send(step(case, "follow its Location").patient().judged()).await.map(drop)
        })
        .brief(),
    ]
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (creation, read) = (subject.earlier().first()?, subject.interaction);
    let (location, creator) = (creation.reply()?.header("location")?, subject.name_of(creation));
    Verdict::passed_unless(is_missing(creation, read)?, || {
        Fault::warning(&KIND, format!("404 at the Location of {creator}"), move || {
            WriteUp::new(format!("The Location that {creator} gave was not found"))
                .with([format!("Location: {}", shortened(location))])
                .with_steps(read)
                .fixed_when([Assertion::ACCEPTED])
        })
    })
}
