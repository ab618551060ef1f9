//! The API accepted a request that breaks its document in exactly one place.

use restest_case::{HttpRequest, Intent, Mutation, Place, Text, pointer_to};
use restest_openapi::Location;
use restest_schema::{Direction, SchemaId};

use crate::kept::keeps_the_invalid_value;
use crate::places::{general_place, schema_of};
use crate::prelude::*;

static KIND: FaultKind = FaultKind {
    check: "invalidDataAccepted",
    code: 206,
    id: "SCHEMA_VALIDATION_BYPASS",
    descriptive_name: "Received Success Response When Sending Wrong Data",
    test_case_label: "successOnInvalidInputs",
    title: "Invalid data accepted",
    harm: Harm::WrongData,
    advice: "Refuse the value with a 4xx, or relax the document to say that it is allowed.",
};

pub(super) static CHECK: Check =
    Check::of_replies(slice::from_ref(&KIND), Proof::OneSighting, Retest::Refusal, verdict);

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let interaction = subject.interaction;
    let mutation = interaction.case.mutation.as_ref()?;
    // A 202 only promises to look at the data.
    if !interaction.is_done()
        || interaction.case.intent != Intent::RefusalExpected
        || was_repaired(mutation, &interaction.request)
    {
        return None;
    }
    let is_kept = !mutation.coercible && keeps_the_invalid_value(subject.run, interaction, interaction) == Some(true);
    let signature = if mutation.coercible {
        "accepts values that can be coerced".to_owned()
    } else {
        signature_of(subject, mutation)
    };
    // A parameter is mostly read by code that operations share, and a body's field by its own.
    let cause = match mutation.place.location {
        _ if mutation.coercible => Some("Values of another type are converted, not refused".to_owned()),
        Location::Body if !mutation.place.pointer.is_empty() => None,
        _ => Some(format!("Not validated: {signature}")),
    };
    let fault = Fault::error(&KIND, signature, move || {
        let status = interaction.status().unwrap_or_default();
        WriteUp::new(format!("The API answered {status} to a request that its document forbids"))
            .with([shortened(&mutation.description)])
            .with(is_kept.then(|| "The reply shows that the thing was stored so".to_owned()))
            .headed(format!("Accepted: {}", mutation.description))
            .caused_by(cause)
            .fixed_when([Assertion::REFUSED])
    });
    if is_kept { fault } else { fault.lowered_to(Harm::StaleDocument) }.into()
}

/// Whether a header that every request gets, such as `User-Agent`, took the place of the one that was left out.
fn was_repaired(mutation: &Mutation, request: &HttpRequest) -> bool {
    mutation.place.location == Location::Header
        && mutation.place.pointer.is_empty()
        && rule_of(&mutation.operator) == MISSING
        && request.headers.contains_key(mutation.place.name.as_str())
}

/// The place, without the keys of maps, and the validation that is missing there.
fn signature_of(subject: &Subject, mutation: &Mutation) -> String {
    let place = &mutation.place;
    let Some(schema) = schema_of(&subject.run.api, &subject.interaction.case, place) else {
        return format!("{}: {}", place.dotted(), rule_of(&mutation.operator));
    };
    let (pointer, operator) =
        broken_by_emptiness(subject, mutation, schema).unwrap_or_else(|| (place.pointer.clone(), &mutation.operator));
    let root = if place.location == Location::Body { "body" } else { &place.name };
    format!("{}: {}", general_place(&subject.run.api.schemas, schema, root, &pointer), rule_of(operator))
}

/// An empty value breaks some other operator's rule. This is that rule's pointer and operator.
fn broken_by_emptiness(subject: &Subject, mutation: &Mutation, schema: SchemaId) -> Option<(Text, &'static str)> {
    let whole =
        (mutation.operator == "sendEmpty").then(|| Place { pointer: Text::default(), ..mutation.place.clone() })?;
    let value = subject.interaction.case.value_at(&whole)?;
    let broken = subject.run.api.schemas.violations(schema, value, Direction::Request, 1).ok()?.pop()?;
    match broken.keyword.as_str() {
        "required" => Some((pointer_to(&broken.pointer, &broken.property?), "dropRequired")),
        "enum" | "const" => Some((broken.pointer.into(), "breakAnEnumeration")),
        "pattern" => Some((broken.pointer.into(), "breakAPattern")),
        "format" => Some((broken.pointer.into(), "breakAFormat")),
        _ => None,
    }
}

const MISSING: &str = "may be left out";

/// Operators that one missing piece of validation lets through share a rule.
fn rule_of(operator: &str) -> &str {
    match operator {
        "dropRequired" | "wrongLocation" | "emptyBody" => MISSING,
        "wrongType" | "wrongRoot" => "may have another type",
        "sendNull" => "may be null",
        "outsideABound" | "oversize" | "beyondItsWidth" | "sendEmpty" => "may be outside its limits",
        "breakAnEnumeration" => "may be off its list",
        "breakAPattern" => "may break its pattern",
        "breakAFormat" => "may break its format",
        "breakAMultiple" => "may be no multiple",
        "repeatAnItem" => "may repeat an item",
        "dropContained" => "may lack what it must contain",
        "repeatContained" => "may contain too many",
        "addAProperty" => "may have undeclared properties",
        "breakAName" => "may have any names",
        "breakADependency" => "may lack a dependency",
        "sendRuledOut" => "may be what is ruled out",
        "notJson" => "may be broken JSON",
        "wrongContentType" => "may have an undeclared media type",
        other => other,
    }
}
