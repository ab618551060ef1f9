//! Replies that are endless, broken or no HTTP at all.

use std::io::{self, Read, Write};
use std::sync::mpsc;
use std::thread::sleep;
use std::time::Duration;

use flate2::Compression;
use flate2::write::{DeflateEncoder, GzEncoder, ZlibEncoder};
use restest_case::{Ending, Extent, FailureKind, Interaction, MASK, Purpose, TestCase};
use restest_fixtures::{RawConnection, RawServer, Server};

use crate::Rig;

const KEY: &str = "0123456789abcdef";

async fn answered_by(
    settings: &[(&str, &str)],
    answer: impl Fn(&mut RawConnection) -> io::Result<()> + Send + Sync + 'static,
) -> Interaction {
    let api = RawServer::start(answer);
    let settings = [&[("engine.maxRetainedResponseBytes", "100")], settings].concat();
    Rig::new(&api.url(), &settings, &[KEY]).get("/").await
}

async fn with_body(header: &'static str, body: Vec<u8>) -> Interaction {
    let head = format!("HTTP/1.1 200 OK\r\n{header}\r\ncontent-length: {}\r\n\r\n", body.len());
    answered_by(&[], move |connection| connection.send([head.as_bytes(), &body].concat())).await
}

fn extent(interaction: &Interaction) -> Extent {
    interaction.reply().unwrap().extent
}

fn failure(interaction: &Interaction) -> Option<FailureKind> {
    if let Ending::Failed(failure) = &interaction.ending { Some(failure.kind) } else { None }
}

fn stay_silent(connection: &mut RawConnection) -> io::Result<()> {
    connection.stream.read_to_end(&mut Vec::new()).map(drop)
}

fn gzip(plain: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(plain).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_long_body_is_cut_and_a_key_across_the_cut_is_masked() {
    let interaction = with_body("x: y", format!("{}{KEY}{}", "a".repeat(95), "b".repeat(9889)).into()).await;
    assert_eq!(extent(&interaction), Extent::CutShort { wire_length: 10_000 });
    assert_eq!(interaction.reply().unwrap().body, format!("{}{MASK}", "a".repeat(95)));
    assert_eq!(extent(&with_body("x: y", vec![b'a'; 100]).await), Extent::Whole);
    assert_eq!(extent(&with_body("x: y", vec![b'a'; 101]).await), Extent::CutShort { wire_length: 101 });
}

#[tokio::test]
async fn compressed_bodies_are_opened_and_masked() {
    let (mut zlib, mut raw) =
        (ZlibEncoder::new(Vec::new(), Compression::fast()), DeflateEncoder::new(Vec::new(), Compression::fast()));
    zlib.write_all(KEY.as_bytes()).and_then(|()| raw.write_all(KEY.as_bytes())).unwrap();
    for (header, body) in [
        ("content-encoding: gzip", gzip(KEY.as_bytes())),
        ("content-encoding: deflate", zlib.finish().unwrap()),
        ("content-encoding: deflate", raw.finish().unwrap()),
    ] {
        let interaction = with_body(header, body).await;
        assert_eq!((&interaction.reply().unwrap().body[..], extent(&interaction)), (MASK.as_bytes(), Extent::Whole));
    }
    for header in ["content-encoding: gzip", "content-encoding: br"] {
        let interaction = with_body(header, KEY.into()).await;
        assert_eq!((interaction.reply().unwrap().body.len(), extent(&interaction)), (0, Extent::ReadInPart));
    }
}

#[tokio::test]
async fn a_compression_bomb_is_opened_only_as_far_as_is_kept() {
    let interaction = with_body("content-encoding: gzip", gzip(&[b'a'; 1 << 16]).repeat(2000)).await;
    assert_eq!(interaction.reply().unwrap().body.len(), 100);
    assert!(matches!(extent(&interaction), Extent::CutShort { .. }));
}

#[tokio::test]
async fn a_stream_is_left_long_before_any_timeout() {
    let waits = [("engine.readTimeout", "1h"), ("engine.streamPatience", "200ms")];
    for media_type in ["text/event-stream", "application/json"] {
        let interaction = answered_by(&waits, move |connection| {
            connection.send(format!("HTTP/1.1 200 OK\r\ncontent-type: {media_type}\r\n\r\ndata: 1\n\n"))?;
            stay_silent(connection)
        });
        let interaction = interaction.await;
        assert_eq!(
            (&interaction.reply().unwrap().body[..], extent(&interaction)),
            (&b"data: 1\n\n"[..], Extent::ReadInPart)
        );
    }
}

#[tokio::test]
async fn a_flood_a_drip_and_a_short_body_are_read_in_part() {
    let flood = answered_by(&[("engine.readTimeout", "1h")], |connection| {
        connection.send("HTTP/1.1 200 OK\r\ncontent-length: 999999999999999\r\n\r\n")?;
        loop {
            connection.send([b'a'; 1 << 16])?;
        }
    });
    let drip = answered_by(&[("engine.callTimeout", "1s")], |connection| {
        connection.send("HTTP/1.1 200 OK\r\ncontent-length: 99999\r\n\r\n")?;
        loop {
            connection.send("a")?;
            sleep(Duration::from_millis(20));
        }
    });
    let short = answered_by(&[], |connection| connection.send("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"));
    for interaction in <[_; 3]>::from(tokio::join!(flood, drip, short)) {
        assert_eq!(extent(&interaction), Extent::ReadInPart);
        assert!(interaction.reply().unwrap().body.len() <= 100);
    }
}

#[tokio::test]
async fn each_failure_is_recorded_as_what_it_was() {
    let garbage = answered_by(&[], |connection| connection.send("SSH-2.0-OpenSSH\r\n\r\n")).await;
    assert!(matches!(garbage.ending, Ending::Malformed { .. }));
    assert_eq!(failure(&answered_by(&[], |_| Ok(())).await), Some(FailureKind::Dropped));
    assert_eq!(failure(&answered_by(&[], |connection| connection.reset()).await), Some(FailureKind::Dropped));
    let silent = answered_by(&[("engine.readTimeout", "100ms")], stay_silent).await;
    assert_eq!(failure(&silent), Some(FailureKind::ReplyTimedOut));
    assert_eq!(failure(&Rig::new(&Server::vacant_url(), &[], &[]).get("/").await), Some(FailureKind::NoConnection));
    let endless_head = answered_by(&[], |connection| {
        connection.send("HTTP/1.1 200 OK\r\nx: ")?;
        loop {
            connection.send([b'a'; 1 << 16])?;
        }
    });
    assert_eq!(failure(&endless_head.await), Some(FailureKind::Other));
}

#[tokio::test]
async fn a_connection_that_is_never_made_is_no_late_reply() {
    // It takes connections and never reads, so a TLS handshake does not end.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    for waits in [
        [("engine.readTimeout", "50ms"), ("engine.connectTimeout", "300ms")],
        [("engine.readTimeout", "300ms"), ("engine.connectTimeout", "50ms")],
    ] {
        assert_eq!(failure(&Rig::new(&url, &waits, &[]).get("/").await), Some(FailureKind::ConnectionTimedOut));
    }
}

#[tokio::test]
async fn a_connection_is_kept_except_after_an_unread_body_or_for_a_confirmation() {
    let (opened, connections) = mpsc::channel();
    let api = RawServer::start(move |connection| {
        opened.send(()).unwrap();
        let mut head = connection.head.clone().into_bytes();
        loop {
            let status = String::from_utf8_lossy(&head[5..8]).into_owned();
            connection.send(format!("HTTP/1.1 {status} X\r\ncontent-length: 0\r\n\r\n"))?;
            connection.stream.read_exact(&mut head)?;
        }
    });
    let rig = Rig::new(&api.url(), &[], &[]);
    for (status, purpose, new_connections) in [
        (200, Purpose::Explore, 1),
        (404, Purpose::Explore, 0),
        (200, Purpose::Confirm, 1),
        (415, Purpose::Explore, 0),
        (200, Purpose::Explore, 1),
    ] {
        let interaction =
            rig.send(TestCase { purpose, ..TestCase::default() }, rig.request(&format!("/{status}"))).await;
        assert_eq!((interaction.unwrap().status(), connections.try_iter().count()), (Some(status), new_connections));
    }
}
