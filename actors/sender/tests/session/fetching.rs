//! Fetching documents.

use restest_fixtures::{Reply, Server};
use restest_sender::FetchError;

use crate::client;

#[tokio::test]
async fn keys_go_to_the_apis_origin_and_no_further() {
    let other = Server::start(|_| Reply::text(200, "the document"));
    let elsewhere = other.url();
    let api = Server::start(move |request| {
        Reply::status(302).header("location", &format!("{elsewhere}/moved?{}", request.query))
    });
    let client = client(&[], &["header:X-Key=abcd-header", "query:k=abcd-query"]);

    let fetched = client.fetch(&format!("{}/api.json?v=2", api.url()), Some(&api.url())).await.unwrap();
    assert_eq!((&fetched.bytes[..], &*other.received()[0].query), (&b"the document"[..], "v=2"));
    assert_eq!(
        (api.received()[0].header("x-key"), &*api.received()[0].query),
        (Some("abcd-header"), "v=2&k=abcd-query")
    );

    client.fetch(&other.url(), Some(&api.url())).await.unwrap();
    client.fetch(&other.url(), None).await.unwrap();
    assert!(!format!("{:?}", other.received()).contains("abcd"));
}

#[tokio::test]
async fn each_failure_is_told_apart() {
    let api = Server::start(|request| match request.path.as_str() {
        "/long" => Reply::text(200, &"a".repeat(2001)),
        "/silent" => Reply::never(),
        _ => Reply::status(401),
    });
    let limited = client(&[("document.mostBytesRead", "2000")], &[]);
    assert!(matches!(limited.fetch(&format!("{}/long", api.url()), None).await, Err(FetchError::TooLong { .. })));
    assert!(matches!(limited.fetch(&api.url(), None).await, Err(FetchError::Status { status: 401, .. })));
    assert!(matches!(limited.fetch(&Server::vacant_url(), None).await, Err(FetchError::Unreachable(_))));
    let hurried = client(&[("document.fetchTimeout", "100ms")], &[]);
    let late = hurried.fetch(&format!("{}/silent", api.url()), None).await.err().unwrap();
    assert!(late.to_string().contains("document.fetchTimeout"));
}
