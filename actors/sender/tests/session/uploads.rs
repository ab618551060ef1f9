//! Bodies that take time to send.

use std::net::TcpListener;

use http::Method;
use restest_case::{Ending, FailureKind, HttpRequest, Interaction, TestCase};
use restest_fixtures::{Reply, Server};

use crate::Rig;

async fn upload(url: &str, length: usize, settings: &[(&str, &str)]) -> Interaction {
    let rig = Rig::new(url, settings, &[]);
    let request = HttpRequest { method: Method::POST, body: Some(vec![b'a'; length].into()), ..rig.request("/open") };
    rig.send(TestCase::default(), request).await.unwrap()
}

#[track_caller]
fn assert_fails(interaction: &Interaction, kind: FailureKind, setting: &str) {
    let Ending::Failed(failure) = &interaction.ending else { panic!("{:?}", interaction.ending) };
    assert!(failure.kind == kind && failure.reason.contains(setting), "{failure:?}");
}

#[tokio::test]
async fn a_large_body_arrives_whole() {
    let api = Server::start(|_| Reply::status(200));
    assert_eq!(upload(&api.url(), 300_001, &[]).await.status(), Some(200));
    let received = &api.received()[0];
    assert_eq!((received.body.len(), received.header("content-length")), (300_001, Some("300001")));
}

#[tokio::test]
async fn an_upload_that_nobody_reads_ends_at_the_write_timeout() {
    let deaf = TcpListener::bind("127.0.0.1:0").unwrap();
    let settings = [("engine.writeTimeout", "200ms"), ("engine.readTimeout", "1h")];
    let interaction = upload(&format!("http://{}", deaf.local_addr().unwrap()), 64 << 20, &settings).await;
    assert_fails(&interaction, FailureKind::Other, "engine.writeTimeout");
}

#[tokio::test]
async fn the_wait_for_a_reply_begins_when_the_upload_ends() {
    let api = Server::start(|_| Reply::never());
    let settings = [("engine.writeTimeout", "1h"), ("engine.readTimeout", "200ms")];
    assert_fails(&upload(&api.url(), 100_000, &settings).await, FailureKind::ReplyTimedOut, "engine.readTimeout");
}
