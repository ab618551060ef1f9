//! An operation that needs a key succeeded with none, or with a wrong one.

use restest_case::{Expectation, Identity, Interaction, Reply};
use restest_messages::FaultKind;
use serde_json::Value;

use crate::check::{Check, Evidence, Fault, Proof, WriteUp};

static KINDS: [FaultKind; 2] = [
    FaultKind {
        check: "keyNotEnforced",
        code: 311,
        id: "SECURITY_DECLARED_AUTH_NOT_ENFORCED",
        descriptive_name: "Declared Authentication Is Not Enforced",
        test_case_label: "declaredAuthNotEnforced",
        title: "Key not enforced",
        advice: "Check the key on this operation, or declare that it needs none.",
    },
    FaultKind {
        check: "keyNotEnforced",
        code: 308,
        id: "SECURITY_ANONYMOUS_MODIFICATIONS",
        descriptive_name: "Anonymous Modifications",
        test_case_label: "anonymousModifications",
        title: "Write without a key",
        advice: "Check the key before changing anything, or declare that the operation needs none.",
    },
];

pub(super) static CHECK: Check = Check { kinds: &KINDS, proof: Proof::Repeat, run: |evidence| fault(evidence).into() };

fn fault<'a>(evidence: &Evidence<'a>) -> Option<Fault<'a>> {
    let (with_key, probe) = (evidence.steps_before(Expectation::RefusedWithoutKey)?.first()?, evidence.interaction);
    let sent = match probe.case.identity {
        Identity::Nobody => "no key",
        Identity::WrongKey => "a wrong key",
        Identity::User(_) => return None,
    };
    if !evidence.operation.needs_a_key()
        || !with_key.succeeded()
        || !probe.succeeded()
        || !answered_alike(with_key, probe)
    {
        return None;
    }
    if probe.request.method.is_safe() && probe.json().is_some_and(is_an_empty_listing) {
        return None;
    }
    let [not_enforced, anonymous_write] = &KINDS;
    let is_anonymous_write = probe.case.identity == Identity::Nobody && !probe.request.method.is_safe();
    let kind = if is_anonymous_write { anonymous_write } else { not_enforced };
    Some(Fault::of_access(evidence.run, kind, format!("succeeds with {sent}"), move || {
        WriteUp::new(format!("The document says that the operation needs a key, and it succeeded with {sent}"))
            .with_steps(probe)
    }))
}

/// A login page, or an error sent with a 200, has another form than the real answer.
fn answered_alike(with_key: &Interaction, probe: &Interaction) -> bool {
    let is_page = |interaction: &Interaction| {
        interaction.reply().and_then(Reply::media_type).is_some_and(|media_type| media_type.starts_with("text/html"))
    };
    match (with_key.json(), probe.json()) {
        (Some(Value::Object(real)), Some(Value::Object(probed))) => {
            let says_the_same = |name: &&str| real.get(*name) == probed.get(*name);
            let shared = probed.keys().filter(|name| real.contains_key(*name)).count();
            shared * 2 >= real.len().max(probed.len()) && ["success", "ok", "error", "errors"].iter().all(says_the_same)
        }
        (Some(real), Some(probed)) => std::mem::discriminant(real) == std::mem::discriminant(probed),
        (None, None) => is_page(with_key) == is_page(probe),
        _ => false,
    }
}

/// A list that shows each caller what they may see enforces the key by being empty.
fn is_an_empty_listing(reply: &Value) -> bool {
    match reply {
        Value::Null => true,
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => {
            let mut lists = fields.values().filter_map(Value::as_array).peekable();
            // Beside its items a listing holds only counts, flags and paging.
            let has_texts = fields.values().any(Value::is_string);
            fields.is_empty() || (lists.peek().is_some() && lists.all(Vec::is_empty) && !has_texts)
        }
        _ => false,
    }
}
