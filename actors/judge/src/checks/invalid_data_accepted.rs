//! The API accepted a request that breaks its document in exactly one place.

use restest_messages::{FaultKind, HttpRequest, Intent, Mutation};
use restest_openapi::Location;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp, shortened};
use crate::places::general_place;

static KIND: FaultKind = FaultKind {
    check: "invalidDataAccepted",
    code: 206,
    id: "SCHEMA_VALIDATION_BYPASS",
    descriptive_name: "Received Success Response When Sending Wrong Data",
    test_case_label: "successOnInvalidInputs",
    title: "Invalid data accepted",
    advice: "Refuse the value with a 4xx, or relax the document to say that it is allowed.",
};

pub(super) static CHECK: Check =
    Check { kinds: std::slice::from_ref(&KIND), proof: Proof::OneSighting, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let interaction = evidence.interaction;
    let mutation = interaction.case.mutation.as_ref()?;
    if !interaction.succeeded()
        || interaction.case.intent != Intent::RefusalExpected
        || was_repaired(mutation, &interaction.request)
    {
        return None;
    }
    let write_up = move || {
        let status = interaction.status().unwrap_or_default();
        WriteUp::new(format!("The API answered {status} to a request that its document forbids"))
            .with([shortened(&format!("{}: {}", mutation.place.dotted(), mutation.description))])
    };
    Some(if mutation.coercible {
        Fault::warning(&KIND, "values of another type are coerced", write_up)
    } else {
        Fault::error(&KIND, format!("{}: {}", place_of(evidence, mutation), rule_of(&mutation.operator)), write_up)
    })
}

/// Whether a header that every request gets, such as `User-Agent`, took the place of the one that was left out.
fn was_repaired(mutation: &Mutation, request: &HttpRequest) -> bool {
    mutation.place.location == Location::Header
        && mutation.place.pointer.is_empty()
        && rule_of(&mutation.operator) == MISSING
        && request.headers.contains_key(mutation.place.name.as_str())
}

/// The place, without the keys of maps, which differ from one request to the next.
fn place_of(evidence: &Evidence, mutation: &Mutation) -> String {
    let (operation, place) = (evidence.operation, &mutation.place);
    let (root, schema) = if place.location == Location::Body {
        let sent = evidence.interaction.case.body.as_ref().map(|body| &body.media_type);
        let contents = operation.body.as_ref().map_or(&[][..], |body| &body.contents);
        let content = contents.iter().find(|content| Some(&content.media_type) == sent).or(contents.first());
        ("body", content.and_then(|content| content.schema))
    } else {
        (place.name.as_str(), operation.parameter(place.location, &place.name).map(|parameter| parameter.schema))
    };
    schema
        .map_or_else(|| place.dotted(), |schema| general_place(&evidence.run.api.schemas, schema, root, &place.pointer))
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
        "notJson" => "may be broken JSON",
        "wrongContentType" => "may have an undeclared media type",
        other => other,
    }
}
