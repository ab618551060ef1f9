//! Requests without a key, and by another user.

use restest_case::Identity::{Nobody, User, WrongKey};
use restest_messages::Severity;
use restest_run::{Roster, Run};
use serde_json::{Value, json};

use crate::bench::{Draft, NOTHING, call, run, sequence, sequence_in};
use crate::sequences::{creation, read};

#[test]
fn an_operation_that_needs_a_key_must_refuse_none_and_a_wrong_one() {
    let probed = |operation, identity, status| {
        sequence("refusedWithoutKey", || vec![call(operation, 200), call(operation, status).by(identity)])
    };
    assert_eq!(probed("read", Nobody, 200), [311]);
    assert_eq!(probed("read", WrongKey, 200), [311]);
    assert_eq!(probed("delete", Nobody, 204), [308]);
    assert_eq!(probed("read", Nobody, 401), NOTHING);
    assert_eq!(probed("put", Nobody, 200), NOTHING, "its key is optional");
    assert_eq!(probed("strict", Nobody, 302), NOTHING, "an undeclared refusal of a probe");
}

#[test]
fn a_login_page_or_an_error_in_a_200_is_a_refusal() {
    let answered = |probe: &dyn Fn() -> Draft| {
        sequence("refusedWithoutKey", || vec![read(&json!({"ok": true})), probe().by(Nobody)])
    };
    assert_eq!(answered(&|| read(&json!({"ok": true}))), [311]);
    assert_eq!(answered(&|| read(&json!({"ok": false}))), NOTHING);
    assert_eq!(answered(&|| call("read", 200).body("text/html", "<form>")), NOTHING);
    assert_eq!(answered(&|| call("read", 200).json(json!({"message": "Sign in"}))), NOTHING);
}

#[test]
fn a_listing_that_shows_nothing_without_a_key_enforces_it() {
    let listed = |items: Value| {
        let listing = || call("read", 200).json(items.clone());
        sequence("refusedWithoutKey", || vec![listing(), listing().by(Nobody)])
    };
    assert_eq!(listed(json!({"data": [1], "total": 1})), [311]);
    for nothing in [json!([]), json!(null), json!({"data": [], "total": 0})] {
        assert_eq!(listed(nothing), NOTHING);
    }
}

#[test]
fn it_is_an_error_only_with_an_auth_file() {
    for (from_auth_file, severity) in [(false, Severity::Warning), (true, Severity::Error)] {
        let run = Run { roster: Roster { from_auth_file, ..Roster::default() }, ..run() };
        let judged = sequence_in(run, "refusedWithoutKey", || vec![call("read", 200), call("read", 200).by(Nobody)]);
        assert_eq!(judged.findings[0].severity, severity);
    }
}

#[test]
fn another_users_write_counts_if_they_may_not_read_and_the_owner_sees_it() {
    let with = |their_read, write: fn() -> Draft, after: fn() -> Draft| {
        let theirs = |draft: Draft| draft.by(User(1));
        sequence("safeFromOtherUser", || {
            vec![creation(201), read(&json!({})), theirs(call("read", their_read)), theirs(write()), after()]
        })
    };
    let (delete, put) = (|| call("delete", 204), || call("put", 200).sending(json!({"text": "mine"})));
    assert_eq!(with(403, delete, || call("read", 404)), [306]);
    assert_eq!(with(404, put, || read(&json!({"text": "mine"}))), [306]);
    assert_eq!(with(200, delete, || call("read", 404)), NOTHING, "the thing is shared");
    assert_eq!(with(404, delete, || read(&json!({}))), NOTHING, "deleting nothing succeeds");
    assert_eq!(with(404, put, || read(&json!({}))), NOTHING, "each user has a thing of that name");
}

#[test]
fn a_made_up_name_and_password_may_be_an_account() {
    let with = |scheme: &str| {
        let mut probe = call("read", 200).by(WrongKey);
        probe.request.headers.insert("authorization", format!("{scheme} d3Jvbmc=").parse().unwrap());
        probe
    };
    assert_eq!(sequence("refusedWithoutKey", || vec![call("read", 200), with("Basic")]), NOTHING);
    assert_eq!(sequence("refusedWithoutKey", || vec![call("read", 200), with("Bearer")]), [311]);
}
