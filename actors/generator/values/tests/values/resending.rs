use std::sync::Arc;
use std::time::Duration;

use restest_case::{CaseId, Derivation, Ending, HttpRequest, Interaction, Place, Provenance, Reply, Spot, TestCase};
use restest_openapi::{Location, OperationId};
use restest_run::Run;
use restest_values::Resending;
use serde_json::{Value, json};

use crate::support::{body_of, order, rng};

/// The path's id after an update, when the request that it came from is now answered with `status` and `body`.
fn carried(spot: Spot, status: u16, body: &Value) -> Option<Value> {
    let (run, case) = order(&[], "");
    carried_from(&run, case.clone(), case, spot, status, body)
}

fn carried_from(
    run: &Run,
    source: TestCase,
    mut case: TestCase,
    spot: Spot,
    status: u16,
    body: &Value,
) -> Option<Value> {
    let source = Arc::new(TestCase { id: CaseId(3), ..source });
    let place = Place::parameter(Location::Path, "id");
    case.derivations.push(Derivation { place: place.clone(), from: Provenance { case: Arc::clone(&source), spot } });
    let mut reply = Reply { status, body: body.to_string().into(), ..Reply::default() };
    reply.headers.insert("location", "/things/55/?view=full".parse().unwrap());
    let (sent, elapsed, request) = (Duration::ZERO, Duration::ZERO, HttpRequest::default());
    let mut resending = Resending::default();
    resending.note(
        CaseId(3),
        Arc::new(Interaction { twin: None, case: source, sent, elapsed, request, ending: Ending::Answered(reply) }),
    );
    let stale = resending.update(run, &mut case, &mut rng(1));
    case.value_at(&place).filter(|_| stale.is_empty()).cloned()
}

#[test]
fn a_derived_value_is_read_from_the_same_spot_of_the_new_reply() {
    let in_body = |pointer: &str| Spot::ReplyBody(pointer.into());
    assert_eq!(carried(in_body("/id"), 201, &json!({"id": 41})), Some(json!(41)));
    assert_eq!(carried(in_body("/items/9/id"), 200, &json!({"items": [{"id": 42}]})), Some(json!(42)));
    assert_eq!(carried(Spot::ReplyLocation, 201, &json!({})), Some(json!(55)));
    assert_eq!(carried(in_body("/id"), 409, &json!({"id": 41})), None);
    assert_eq!(carried(in_body("/0/id"), 200, &json!([])), None);
}

#[test]
fn fresh_values_change_everywhere_and_keep_their_make() {
    let (run, mut case) = order(&[], "");
    let old = "abcd3fgh@example.com";
    *case.body.as_mut().unwrap().value_mut() =
        json!({"code": "ABCD", "tenant": old, "copy": old, "link": "https://a.example.com"});
    case.fresh = ["/code", "/tenant", "/link"].map(Place::in_body).into();
    Resending::default().update(&run, &mut case, &mut rng(1));
    let text = |name: &str| body_of(&case)[name].as_str().unwrap();
    assert!(text("tenant") != old && text("tenant").ends_with("@example.com") && text("copy") == text("tenant"));
    assert!(text("code") != "ABCD" && text("code").bytes().all(|byte| byte.is_ascii_uppercase()));
    assert_eq!(text("link"), "https://a.example.com");
}

#[test]
fn renaming_changes_only_the_names_at_the_top() {
    let (run, mut case) = order(&[], "");
    let refusal = |text: &'static str| Reply { status: 422, body: text.into(), ..Reply::default() };
    *case.body.as_mut().unwrap().value_mut() = json!({"userName": "AL", "tenant": "acme", "team": {"name": "blue"}});
    assert!(!Resending::rename(&run, &mut case, &refusal("Too short"), &mut rng(1)));
    assert!(Resending::rename(&run, &mut case, &refusal("Already there"), &mut rng(1)));
    let body = body_of(&case);
    assert!(body["userName"] != "AL" && body["tenant"] == "acme" && body["team"]["name"] == "blue");
}

#[test]
fn a_deletion_is_not_moved_to_whatever_a_list_now_shows() {
    let document = "{openapi: 3.0.3, paths: {/users: {get: {}}, '/users/{id}': {delete: {}}}}";
    let run = Run::new(Arc::new(restest_openapi::from_text(document).unwrap()), "http://127.0.0.1:1");
    let deletion = TestCase { operation: OperationId(1), ..order(&[], "").1 };
    let from_list = |id: u32| {
        carried_from(&run, TestCase::default(), deletion.clone(), Spot::ReplyBody("/0".into()), 200, &json!([id]))
    };
    assert_eq!((from_list(1), from_list(7)), (None, Some(json!(7))));
}
