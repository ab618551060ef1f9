//! An interaction comes back from its JSON as it was.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method};
use jiff::Timestamp;
use restest_case::*;
use restest_openapi::{Api, Location, Operation};
use restest_report::{InteractionRecord, Verdict};
use serde_json::{Value, json};

const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn api() -> Api {
    Api { operations: vec![Operation { name: "addPet".to_owned(), ..Operation::default() }], ..Api::default() }
}

fn exchange(case: TestCase, ending: Ending) -> Interaction {
    let mut headers = HeaderMap::new();
    headers.append("x-tag", HeaderValue::from_static("a"));
    headers.append("x-tag", HeaderValue::from_bytes("é".as_bytes()).unwrap());
    let body = Some(Bytes::from_static(b"\xff\x00"));
    Interaction {
        twin: None,
        case: Arc::new(case),
        sent: Duration::from_millis(1500),
        elapsed: Duration::from_millis(10_400),
        request: HttpRequest { method: Method::POST, url: "http://api.test/pets/7".to_owned(), headers, body },
        ending,
    }
}

fn answered(extent: Extent) -> Ending {
    Ending::Answered(Reply { status: 500, body: Bytes::from_static(b"oops"), extent, ..Reply::default() })
}

fn case_after(creation: &Arc<Interaction>) -> TestCase {
    let id = Place::parameter(Location::Path, "id");
    let from = Provenance { case: Arc::clone(&creation.case), spot: Spot::ReplyBody("/id".into()) };
    let origin = Origin::Derived(creation.case.id);
    TestCase {
        id: CaseId(9),
        parameters: vec![ParameterValue { name: "id".into(), location: Location::Path, value: json!(7), origin }],
        body: Some(BodyValue {
            media_type: "application/json".into(),
            value: json!({"name": null, "weight": 0.1}).into(),
            origin: Origin::Declared(Stated::Example),
            sent_as: Some(Bytes::from_static(b"\xff\x00")),
        }),
        derivations: vec![Derivation { place: id, from }],
        fresh: vec![Place::in_body("/name")],
        intent: Intent::RefusalExpected,
        purpose: Purpose::Shrink,
        identity: Identity::User(1),
        mutation: Some(Box::new(Mutation {
            of: CaseId(2),
            operator: "sendNull".into(),
            place: Place::in_body("/name"),
            description: "null".to_owned(),
            coercible: true,
        })),
        step: Some(Box::new(Step {
            shape: "readAfterDelete".into(),
            number: 2,
            description: "read".into(),
            earlier: vec![Arc::clone(creation)],
            expectation: Some(Expectation { name: "gone".into(), about: json!({"field": "/a"}) }),
            is_needed: true,
            is_patient: true,
            ..Step::default()
        })),
        ..TestCase::default()
    }
}

fn creation() -> Arc<Interaction> {
    Arc::new(exchange(TestCase { id: CaseId(3), ..TestCase::default() }, answered(Extent::Whole)))
}

#[test]
fn every_ending_and_every_part_of_a_case_comes_back() {
    let (api, creation) = (api(), creation());
    let endings = [
        answered(Extent::Whole),
        answered(Extent::ReadInPart),
        answered(Extent::CutShort { wire_length: 99 }),
        Ending::Malformed { reason: "garbage".to_owned() },
        Ending::Failed(Failure { kind: FailureKind::Dropped, reason: "reset".to_owned() }),
    ];
    for ending in endings {
        let original = exchange(case_after(&creation), ending);
        let text = serde_json::to_string(&InteractionRecord::of(&api, START, &original)).unwrap();
        let record: InteractionRecord = serde_json::from_str(&text).unwrap();
        let back = record.to_interaction(&api, START, &|_| Some(Arc::clone(&creation))).unwrap();
        assert_eq!(format!("{back:?}"), format!("{original:?}"));
    }
}

#[test]
fn it_is_spelt_as_readers_expect() {
    let timeout = Ending::Failed(Failure { kind: FailureKind::ReplyTimedOut, reason: "silence".to_owned() });
    let (api, interaction) = (api(), exchange(case_after(&creation()), timeout));
    let written: Value = serde_json::to_value(InteractionRecord::of(&api, START, &interaction)).unwrap();
    assert_eq!(written["sentAt"], "2027-01-15T08:00:01.5Z");
    assert_eq!(written["elapsed"], "PT10.4S");
    let origin = json!({"kind": "derived", "from": "3", "description": "/id in the reply to addPet"});
    assert_eq!(written["testCase"]["parameters"][0], json!({"name": "id", "in": "PATH", "value": 7, "origin": origin}));
    assert_eq!(written["testCase"]["mutation"]["path"], "body.name");
    assert_eq!(written["request"]["body"]["base64"], "/wA=");
    assert_eq!(written["outcome"]["timedOutWaitingFor"], "reply");
}

#[test]
fn a_clipped_body_keeps_its_length_and_stays_readable() {
    let (api, interaction) = (api(), creation());
    let record = InteractionRecord::of(&api, START, &interaction);
    for (body, kept, length) in [(record.outcome.body, &b"o"[..], 4), (record.request.body, b"", 2)] {
        let mut body = body.unwrap();
        body.clip(1);
        assert_eq!((&*body.bytes().unwrap(), body.wire_length), (kept, Some(length)));
    }
}

#[test]
fn a_signal_outranks_a_tool_failure_which_outranks_every_verdict() {
    assert_eq!(Verdict::ErrorsFound.exit_code(Some(143), true), 143);
    assert_eq!(Verdict::Unauthorized.exit_code(None, true), 4);
    let verdicts = [Verdict::LockedOut, Verdict::NothingAnswered, Verdict::FailedOnWarnings, Verdict::NoErrorsFound];
    assert_eq!(verdicts.map(|verdict| verdict.exit_code(None, false)), [5, 3, 1, 0]);
}
