//! What the steps of a sequence must show, and what must not be held against an API.

use serde_json::{Value, json};

use crate::bench::{Draft, NOTHING, call, sequence};

pub fn note() -> Value {
    json!({"id": 7, "text": "milk", "folder": "home", "tags": ["a", "b"], "likes": 1, "version": 1})
}

/// The note with some fields changed.
pub fn note_with(changes: &Value) -> Value {
    let mut note = note();
    note.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    note
}

pub fn creation(status: u16) -> Draft {
    call("create", status).sending(note()).json(note()).header("location", "/notes/7")
}

pub fn read(changes: &Value) -> Draft {
    call("read", 200).json(note_with(changes))
}

#[test]
fn a_new_thing_is_missing_only_on_404_after_a_finished_creation() {
    assert_eq!(sequence("exists", || vec![creation(201), call("read", 404)]), [122]);
    assert_eq!(sequence("locationWorks", || vec![creation(201), call("read", 404)]), [120]);
    for (created, status) in [(202, 404), (400, 404), (201, 400), (201, 403)] {
        assert_eq!(sequence("exists", || vec![creation(created), call("read", status)]), NOTHING);
    }
}

#[test]
fn a_delete_is_survived_only_by_the_same_thing_read_with_success() {
    let after =
        |deleted, last: &dyn Fn() -> Draft| sequence("gone", || vec![creation(201), call("delete", deleted), last()]);
    assert_eq!(after(204, &|| read(&json!({"version": 2, "deleted": false, "deletedAt": null}))), [113]);
    assert_eq!(after(204, &|| call("read", 200).json(json!({"data": note()}))), [113]);
    assert_eq!(after(202, &|| read(&json!({}))), NOTHING);
    assert_eq!(after(409, &|| read(&json!({}))), NOTHING);
    assert_eq!(after(204, &|| call("read", 400)), NOTHING);
    assert_eq!(after(204, &|| read(&json!({"text": "another note with the same id"}))), NOTHING);
    for nothing in [json!(null), json!({}), json!([]), json!({"error": "none"})] {
        assert_eq!(after(204, &|| call("read", 200).json(nothing.clone())), NOTHING);
    }
}

#[test]
fn a_soft_delete_is_a_delete() {
    for mark in [
        json!({"deleted": true}),
        json!({"deleted_at": "2026-01-01T00:00:00Z"}),
        json!({"status": "CANCELLED"}),
        json!({"isActive": false}),
        json!({"metadata": {"deletionTimestamp": 5}}),
    ] {
        assert_eq!(sequence("gone", || vec![creation(201), call("delete", 204), read(&mark)]), NOTHING, "{mark}");
    }
}

#[test]
fn a_write_below_a_deleted_thing_counts_only_if_the_thing_is_gone() {
    let with = |read, write| {
        sequence("refusedUnderDeleted", || {
            vec![creation(201), call("delete", 204), call("read", read), call("tag", write)]
        })
    };
    assert_eq!(with(404, 201), [924]);
    assert_eq!(with(404, 200), NOTHING, "a dry run");
    assert_eq!([with(200, 201), with(404, 202), with(404, 404)].concat(), NOTHING);
}

#[test]
fn a_second_put_may_move_counters_times_ids_and_order() {
    let put = || call("put", 200).sending(note_with(&json!({"seen": "2026-01-01T00:00:00Z"})));
    let first = json!({"seen": "2026-01-01T00:00:00Z"});
    let then = |changes: Value| {
        sequence("sameAfterSecondPut", || vec![creation(201), put(), read(&first), put(), read(&changes)])
    };
    assert_eq!(then(json!({"tags": ["a", "b", "a", "b"]})), [118]);
    assert_eq!(then(json!({"likes": 2})), [118]);
    assert_eq!(then(json!({"text": "milkmilk"})), [118]);
    assert_eq!(
        then(json!({"id": 8, "version": 2, "seen": "2026-01-01T00:00:09Z", "tags": ["b", "a"], "unsent": 1})),
        NOTHING
    );
}

#[test]
fn reads_may_move_numbers_and_what_the_client_never_set() {
    let then = |changes: Value| {
        sequence("sameAfterReads", || vec![creation(201), read(&json!({"mood": "calm"})), read(&changes)])
    };
    assert_eq!(then(json!({"text": "read"})), [925]);
    assert_eq!(then(json!({"likes": 9, "mood": "busy"})), NOTHING);
}

#[test]
fn a_refused_write_counts_only_if_its_own_value_shows() {
    let then = |status, text: &str| {
        let write = || call("put", status).sending(json!({"text": "tea", "tags": 5}));
        sequence("sameAfterRefusal", || vec![creation(201), read(&json!({})), write(), read(&json!({"text": text}))])
    };
    assert_eq!(then(422, "tea"), [114]);
    assert_eq!([then(200, "tea"), then(422, "milk"), then(422, "coffee")].concat(), NOTHING);
}

#[test]
fn a_patch_may_change_what_it_names_and_what_follows_from_that() {
    let patch = || call("patch", 200).sending(json!({"text": null}));
    let then =
        |changes: Value| sequence("restKeptByPatch", || vec![creation(201), read(&json!({})), patch(), read(&changes)]);
    assert_eq!(then(json!({"text": null, "tags": []})), [119]);
    assert_eq!(then(json!({"text": null, "folder": "untitled", "version": 0})), NOTHING);
}
