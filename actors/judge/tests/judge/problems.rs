//! Faults of one cause share a problem, and faults of two do not.

use std::collections::BTreeSet;

use proptest::prelude::*;
use restest_case::Place;
use restest_messages::{Finding, Harm, Severity};
use serde_json::json;

use crate::bench::{Draft, call, judge};
use crate::replies::mutated;

fn finding(draft: Draft) -> Finding {
    judge().judge(draft.done()).judged.findings.remove(0)
}

fn signature(media_type: &str, body: &str) -> String {
    finding(call("read", 500).body(media_type, body)).signature.to_string()
}

#[test]
fn an_id_never_changes() {
    assert_eq!(finding(call("read", 500).body("text/plain", "broke")).problem.to_string(), "6ef88340a893");
}

#[test]
fn ids_numbers_times_addresses_and_quoted_text_are_ignored() {
    for (body, expected) in [
        ("row 17 of 3f2a9c1e-0000-4000-8000-00000000002a failed at 2026-01-01T10:00:00Z", "500 row of failed at"),
        ("commit deadbeef missing, Mon Jan 5", "500 commit missing"),
        ("can't open /srv/data/x or http://db/y", "500 can't open or"),
        (r#"name "it's \"odd\" here" and 'other' taken"#, "500 name and taken"),
        ("Boom\n\tat a.First.call(First.java)", "500 Boom"),
        ("Traceback (most recent call last):\n  File x\nKeyError: missing", "500 KeyError missing"),
        ("<html><style>body {color: red}</style><h1>Server Error</h1></html>", "500 Server Error"),
        (
            "3 errors occurred:\n\t* Group failed:\n\t* No tasks\n\t* No name",
            "500 error occurred Group failed No tasks",
        ),
        ("", "500"),
    ] {
        assert_eq!(signature("text/plain", body), expected);
    }
}

#[test]
fn a_quoted_name_tells_problems_apart_unless_it_was_sent() {
    let found = |sent, said: &str| finding(call("create", 500).sending(sent).body("text/plain", said));
    let [title, text] = ["title", "text"].map(|it| found(json!({"text": null}), &format!("null in column \"{it}\"")));
    assert_eq!(
        [&*title.signature, &*text.signature],
        [r#"500 null in column "title""#, r#"500 null in column "text""#]
    );
    assert!(title.problem != text.problem && title.family == text.family);
    for sent in [json!({"text": "-walrus"}), json!({"labels": {"walrus": "x"}})] {
        assert_eq!(&*found(sent, "no column 'walrus'").signature, "500 no column");
    }
    assert_eq!(&*found(json!({}), "cannot render 'qzxwv'").signature, "500 cannot render");
}

#[test]
fn only_a_host_that_the_run_named_is_the_networks_fault() {
    let found = |text| {
        let said = "dial tcp: lookup qzxwv: no such host";
        finding(call("put", 500).sending(json!({"text": text})).body("text/plain", said))
    };
    let (named, own) = (found("https://qzxwv/feed"), found("plain"));
    assert_eq!((&*named.signature, named.harm), ("500 dial tcp lookup no such host", Harm::Environment));
    assert_eq!((named.severity, own.severity), (Severity::Warning, Severity::Error));
}

#[test]
fn a_version_number_is_no_message() {
    assert_eq!(finding(call("read", 500).json(json!({"version": "1.23.2"}))).details, [""; 0]);
}

#[test]
fn of_json_only_what_tells_of_the_cause_counts() {
    let body = json!({"timestamp": "today", "path": "notes", "requestId": "xyzzy", "user": "someone",
        "error": {"message": "disk full"}, "errors": [{"detail": "first"}, {"detail": "second"}]});
    assert_eq!(signature("application/json", &body.to_string()), "500 disk full first");
    assert_eq!(signature("application/json", r#"{"oops": "disk full", "traceId": "xyzzy"}"#), "500 disk full");
}

#[test]
fn an_echo_is_ignored_when_it_is_cut_short_or_in_capitals() {
    let long = "quite a lengthy remark about nothing";
    for (input, echo) in [("walrus", "WALRUS"), (long, &long[..24]), ("two words", "two words")] {
        let draft =
            call("put", 500).sending(json!({"text": input})).body("text/plain", format!("cannot save {echo} today"));
        assert_eq!(&*finding(draft).signature, "500 cannot save today");
    }
}

#[test]
fn an_input_that_is_a_word_of_a_known_message_does_not_split_it() {
    let mut judge = judge();
    let [one, other] = ["walrus", "save"].map(|input| {
        let draft = call("put", 500).sending(json!({"text": input})).body("text/plain", "cannot save");
        judge.judge(draft.done()).sightings[0].problem
    });
    assert_eq!(one, other);
}

#[test]
fn another_message_or_operation_is_another_problem() {
    let drafts = [("read", "disk full"), ("read", "null pointer"), ("put", "disk full")];
    let problems = drafts.map(|(operation, said)| finding(call(operation, 500).body("text/plain", said)).problem);
    assert_eq!(BTreeSet::from(problems).len(), 3);
}

#[test]
fn one_missing_validation_is_one_problem() {
    let problem = |operator, pointer| finding(mutated(200, operator, Place::in_body(pointer))).problem;
    assert_eq!(problem("outsideABound", "/text"), problem("oversize", "/text"));
    assert_eq!(problem("wrongType", "/labels/one"), problem("wrongType", "/labels/other"));
    let emptied = mutated(200, "sendEmpty", Place::in_body("")).sending(json!({}));
    assert_eq!(finding(emptied).problem, problem("dropRequired", "/text"));
    assert_ne!(problem("wrongType", "/text"), problem("wrongType", "/colour"));
}

#[test]
fn endless_messages_make_few_problems_and_are_all_counted() {
    let mut judge = judge();
    let word =
        |number: u32| number.to_string().bytes().map(|digit| char::from(digit + b'g' - b'0')).collect::<String>();
    let findings = (100..1000).map(|number| judge.judge(call("read", 500).body("text/plain", word(number)).done()));
    let problems: Vec<_> = findings.map(|ruling| ruling.judged.findings[0].problem).collect();
    assert_eq!((problems.len(), BTreeSet::from_iter(problems).len()), (900, 25));
}

#[test]
fn a_problem_is_written_up_only_as_often_as_a_report_keeps() {
    let mut judge = judge();
    let summaries = (0..9).map(|_| judge.judge(call("read", 500).done()).judged.findings.remove(0).summary);
    assert_eq!(summaries.filter(|summary| !summary.is_empty()).count(), 5);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_echoed_the_signature_is_the_same(input in "[^\\s]{3,20}( [^\\s]{1,20}){0,3}") {
        let said = json!({"message": format!("cannot save {input} today")});
        let draft = call("put", 500).sending(json!({"text": input})).json(said);
        prop_assert_eq!(&*finding(draft).signature, "500 cannot save today");
    }

    #[test]
    fn any_bytes_give_a_short_printable_signature(body: Vec<u8>, input: String) {
        let signature = finding(call("put", 500).sending(input.into()).body("text/html", body)).signature;
        prop_assert!(signature.len() < 2000 && !signature.contains(char::is_control));
    }
}
