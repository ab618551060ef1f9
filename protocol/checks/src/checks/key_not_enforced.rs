//! An operation that needs a key succeeded with none, or with a wrong one.

use http::header::AUTHORIZATION;
use restest_case::{Identity, Interaction, Reply, TestCase};
use restest_openapi::{Location, SchemeKind};
use restest_run::Run;
use serde_json::Value;

use crate::addresses;
use crate::prelude::*;

static KINDS: [FaultKind; 2] = [
    FaultKind {
        check: "keyNotEnforced",
        code: 311,
        id: "SECURITY_DECLARED_AUTH_NOT_ENFORCED",
        descriptive_name: "Declared Authentication Is Not Enforced",
        test_case_label: "declaredAuthNotEnforced",
        title: "Key not enforced",
        harm: Harm::OtherUsersData,
        advice: "Check the key on this operation, or declare that it needs none.",
    },
    FaultKind {
        check: "keyNotEnforced",
        code: 308,
        id: "SECURITY_ANONYMOUS_MODIFICATIONS",
        descriptive_name: "Anonymous Modifications",
        test_case_label: "anonymousModifications",
        title: "Write without a key",
        harm: Harm::OtherUsersData,
        advice: "Check the key before changing anything, or declare that the operation needs none.",
    },
];

pub(super) static CHECK: Check = Check::of_sequences(&KINDS, "refusedWithoutKey", scripts, verdict);

fn scripts(relatives: &Relatives) -> Vec<Script> {
    let (run, first) = (relatives.run, relatives.first);
    let operation = run.api.operation(first);
    // A client certificate goes with every request, whatever its identity.
    let is_a_certificate =
        |name: &String| run.api.security_schemes.iter().any(|it| it.name == *name && it.kind == SchemeKind::Other);
    let shows_a_certificate = run.settings.engine.client_certificate.is_some()
        && operation.security.iter().any(|schemes| schemes.iter().all(is_a_certificate));
    if !operation.needs_a_key() || run.roster.users.is_empty() || shows_a_certificate {
        return Vec::new();
    }
    let is_a_read = operation.method.is_safe();
    let script = Script::new(move |mut sequence| async move {
        let with_key = sequence.begin(first, "send it with the key").await?;
        for (identity, description) in
            [(Identity::Nobody, "send it with no key"), (Identity::WrongKey, "send it with a wrong key")]
        {
            // A write cannot be repeated: its thing may be gone, or its name taken.
            let mut case =
                if is_a_read { TestCase::clone(&with_key.case) } else { sequence.driver.best_guess(first)? };
            addresses::remove_keys(&sequence.run.api, &mut case);
            if !sequence.send(step(case, description).by(identity).judged()).await?.is_refused() {
                break;
            }
        }
        Some(())
    });
    // Endless wrong keys could get the run's address banned, and would show nothing new.
    vec![script.brief()]
}

fn verdict<'a>(subject: &Subject<'a>) -> Option<Verdict<'a>> {
    let (with_key, probe) = (subject.earlier().first()?, subject.interaction);
    let sent = match probe.case.identity {
        Identity::Nobody => "no key",
        Identity::WrongKey => "a wrong key",
        Identity::User(_) => return None,
    };
    if !subject.operation.needs_a_key() || !with_key.succeeded() {
        return None;
    }
    let is_an_empty_read = probe.request.method.is_safe() && probe.json().is_some_and(is_an_empty_listing);
    if !probe.succeeded() || !answered_alike(with_key, probe) || is_an_empty_read {
        return (probe.is_refused() || probe.succeeded()).then_some(Verdict::Passed);
    }
    // On some servers any name and password are an account. Only the user's own thing must be closed to that one.
    let may_be_an_account = probe.case.identity == Identity::WrongKey && is_basic(probe);
    if may_be_an_account && !names_a_made_thing(subject.run, &probe.case) {
        return Some(Verdict::Passed);
    }
    let [not_enforced, anonymous_write] = &KINDS;
    let is_anonymous_write = probe.case.identity == Identity::Nobody && !probe.request.method.is_safe();
    let kind = if is_anonymous_write { anonymous_write } else { not_enforced };
    let is_a_public_read = probe.case.identity == Identity::Nobody && !is_anonymous_write;
    Fault::error(kind, format!("succeeds with {sent}"), move || {
        WriteUp::new(format!("The document says that the operation needs a key, and it succeeded with {sent}"))
            .with_steps(probe)
            .caused_by(is_a_public_read.then(|| "Reads succeed without the key that the document demands".to_owned()))
            .fixed_when([Assertion::REFUSED])
    })
    .an_error_if(subject.run.roster.from_auth_file && !may_be_an_account)
    .into()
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

fn is_basic(probe: &Interaction) -> bool {
    probe.request.headers.get(AUTHORIZATION).is_some_and(|value| value.as_bytes().starts_with(b"Basic "))
}

fn names_a_made_thing(run: &Run, case: &TestCase) -> bool {
    let mut in_the_path = case.derivations.iter().filter(|it| it.place.location == Location::Path);
    in_the_path
        .any(|it| run.resources.made_by(it.from.case.operation).is_some() && it.from.case.identity != case.identity)
}
