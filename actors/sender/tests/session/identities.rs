//! What goes out, as whom, and what the record says of it.

use http::Method;
use restest_case::{HttpRequest, Identity, Intent, MASK, Mutation, Origin, ParameterValue, Place, TestCase};
use restest_fixtures::{Reply, Server};
use restest_openapi::{Location, OperationId};
use restest_sender::NotSent;

use crate::Rig;

#[tokio::test]
async fn the_record_is_what_arrived_with_its_keys_masked() {
    let api = Server::start(|_| Reply::status(204));
    let rig = Rig::new(&api.url(), &[], &["abcd-header", "query:k=abcd/query"]);
    let request = HttpRequest { method: Method::POST, ..rig.request("/secured?q=it's&k=generated") };
    let recorded = rig.send(TestCase::default(), request).await.unwrap().request;

    let mut arrived = api.received().remove(0);
    assert_eq!(arrived.query, "q=it%27s&k=abcd%2Fquery");
    assert_eq!(recorded.url, format!("{}/secured?q=it%27s&k={MASK}.k", api.url()));
    assert_eq!(arrived.headers.insert("x-key", format!("{MASK}.X-Key").parse().unwrap()).unwrap(), "abcd-header");
    assert_eq!(recorded.headers, arrived.headers);
    assert_eq!(arrived.header("content-length"), Some("0"));
}

#[tokio::test]
async fn each_identity_carries_its_own_keys() {
    let api = Server::start(|_| Reply::status(204));
    let rig = Rig::new(&api.url(), &[], &["abcd-header", "cookie:sid=abcd-cookie"]);
    for (operation, identity) in
        [(0, Identity::User(0)), (1, Identity::User(0)), (0, Identity::Nobody), (0, Identity::WrongKey)]
    {
        let mut request = rig.request("/");
        request.headers.insert("x-key", "generated".parse().unwrap());
        rig.send(TestCase { operation: OperationId(operation), identity, ..TestCase::default() }, request)
            .await
            .unwrap();
    }
    let arrived = api.received();
    let keys = |index: usize| (arrived[index].header("x-key"), arrived[index].header("cookie"));
    assert_eq!(keys(0), (Some("abcd-header"), Some("sid=abcd-cookie")));
    assert_eq!(keys(1), (Some("generated"), Some("sid=abcd-cookie")));
    assert_eq!(keys(2), (None, None));
    assert!(matches!(keys(3), (Some(key), Some(cookie)) if key.contains("wrong") && cookie.contains("wrong")));
}

#[tokio::test]
async fn a_mutation_that_a_key_overwrote_expects_no_refusal() {
    let api = Server::start(|_| Reply::status(204));
    let mutation = Mutation {
        of: Default::default(),
        operator: "dropRequired".into(),
        place: Place::parameter(Location::Header, "x-key"),
        description: String::new(),
        coercible: false,
    };
    let case = TestCase { mutation: Some(Box::new(mutation)), intent: Intent::RefusalExpected, ..TestCase::default() };
    for (keys, intent) in [(&["abcd"][..], Intent::Unknown), (&[], Intent::RefusalExpected)] {
        let rig = Rig::new(&api.url(), &[], keys);
        assert_eq!(rig.send(case.clone(), rig.request("/")).await.unwrap().case.intent, intent);
    }
}

#[tokio::test]
async fn a_generated_value_that_equals_a_key_is_masked_in_the_case_too() {
    let api = Server::start(|_| Reply::status(204));
    let rig = Rig::new(&api.url(), &[], &["special-key"]);
    let parameter = ParameterValue {
        name: "q".into(),
        location: Location::Query,
        value: "special-key".into(),
        origin: Origin::RANDOM,
    };
    let case = TestCase { parameters: vec![parameter], ..TestCase::default() };
    let interaction = rig.send(case, rig.request("/?q=special-key")).await.unwrap();
    assert!(!format!("{interaction:?}").contains("special-key"));
}

#[tokio::test]
async fn nothing_goes_outside_the_plan_or_the_origin() {
    let [api, other] = [(); 2].map(|()| Server::start(|_| Reply::status(204)));
    let mut rig = Rig::new(&api.url(), &[], &["abcd"]);
    rig.run.allowed.remove(OperationId(1));
    let left_alone = TestCase { operation: OperationId(1), ..TestCase::default() };
    assert_eq!(rig.send(left_alone, rig.request("/open")).await.unwrap_err(), NotSent::NotAllowed);
    for url in [other.url(), format!("{}@127.0.0.1:{}/", api.url(), other.port())] {
        let request = HttpRequest { url, ..HttpRequest::default() };
        assert_eq!(rig.send(TestCase::default(), request).await.unwrap_err(), NotSent::Elsewhere);
    }
    assert_eq!(api.count() + other.count(), 0);
}

#[tokio::test]
async fn redirects_are_followed_only_when_asked_and_never_for_ever() {
    let api = Server::start(|request| match request.path.as_str() {
        "/old" => Reply::status(302).header("location", "/new"),
        "/loop" => Reply::status(307).header("location", "/loop"),
        _ => Reply::status(if request.parameter("k").is_some() { 200 } else { 401 }),
    });
    assert_eq!(Rig::new(&api.url(), &[], &[]).get("/old").await.status(), Some(302));
    let rig = Rig::new(&api.url(), &[("engine.followRedirects", "true")], &["query:k=abcd"]);
    assert_eq!(rig.get("/old").await.status(), Some(200));
    assert_eq!(rig.get("/loop").await.status(), Some(307));
    assert_eq!(api.count(), 1 + 2 + 11);
}
