//! Reading a reply at a bounded cost, whatever the server sends.

mod codings;

use std::time::Duration;

use bytes::Bytes;
use reqwest::Response;
use restest_case::{Extent, Reply};
use restest_openapi::MediaKind;
use tokio::time::{Instant, timeout_at};

use super::limits::Limits;

/// Past the kept part, this much is read and dropped before the connection is given up instead.
const MOST_BYTES_DROPPED: u64 = 32 << 20;
/// A body that calls itself a stream gets this long for its first events.
const GLANCE_AT_A_STREAM: Duration = Duration::from_millis(100);

/// The reply, and whether its connection is ready for another request.
pub(super) async fn read(mut response: Response, limits: &Limits, deadline: Instant) -> (Reply, bool) {
    let mut reply = Reply {
        status: response.status().as_u16(),
        version: response.version(),
        headers: std::mem::take(response.headers_mut()),
        ..Reply::default()
    };
    let deadline = match response.content_length() {
        Some(_) => deadline,
        None => deadline.min(Instant::now() + patience(&reply, limits)),
    };
    let mut body = Collected::default();
    let ended = loop {
        let now = Instant::now();
        if now >= deadline || body.wire_length > limits.kept as u64 + MOST_BYTES_DROPPED {
            break false;
        }
        match timeout_at(deadline.min(now + limits.silence), response.chunk()).await {
            Ok(Ok(Some(chunk))) => body.add(chunk, limits.room()),
            Ok(Ok(None)) => break true,
            Ok(Err(_)) | Err(_) => break false,
        }
    };
    let Collected { bytes, wire_length } = body;
    let all_held = bytes.len() as u64 == wire_length;
    let (bytes, decoded) = codings::undo(&reply.headers, bytes, limits.room());
    reply.extent = if !ended || (all_held && !decoded) {
        Extent::ReadInPart
    } else if !all_held || bytes.len() > limits.kept {
        Extent::CutShort { wire_length }
    } else {
        Extent::Whole
    };
    reply.body = Bytes::from(bytes);
    (reply, ended)
}

/// How long a body of unstated length may stay open.
fn patience(reply: &Reply, limits: &Limits) -> Duration {
    let plain_json = |media_type: &&str| media_type.starts_with("application/json") && !media_type.contains("stream");
    match reply.media_type().filter(|media_type| !plain_json(media_type)).map(MediaKind::of) {
        Some(MediaKind::Stream) if limits.leaves_streams => limits.open_ended.min(GLANCE_AT_A_STREAM),
        _ => limits.open_ended,
    }
}

/// A copy, since a chunk would keep the connection's whole buffer alive.
#[derive(Default)]
struct Collected {
    bytes: Vec<u8>,
    wire_length: u64,
}

impl Collected {
    fn add(&mut self, chunk: Bytes, room: usize) {
        self.wire_length += chunk.len() as u64;
        self.bytes.extend_from_slice(&chunk[..chunk.len().min(room - self.bytes.len())]);
    }
}
