//! A request's body, watched as the connection takes it. This tells a server that accepts no connection, or reads no
//! request, from one that gives no answer.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, SizeHint};
use tokio::time::Instant;

/// This much fits into the socket's buffer, so that uploading it takes no time.
const PIECE: usize = 64 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Connecting,
    Uploading { since: Instant },
    Uploaded { at: Instant },
}

#[derive(Default)]
pub(super) struct Upload {
    began: OnceLock<Instant>,
    ended: OnceLock<Instant>,
}

impl Upload {
    pub fn of(body: Option<Bytes>) -> (Arc<Self>, reqwest::Body) {
        let upload = Arc::default();
        (Arc::clone(&upload), reqwest::Body::wrap(Pieces { rest: body.unwrap_or_default(), upload }))
    }

    pub fn progress(&self) -> Progress {
        match (self.began.get(), self.ended.get()) {
            (_, Some(&at)) => Progress::Uploaded { at },
            (Some(&since), None) => Progress::Uploading { since },
            (None, None) => Progress::Connecting,
        }
    }
}

struct Pieces {
    rest: Bytes,
    upload: Arc<Upload>,
}

impl Body for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let length = self.rest.len().min(PIECE);
        let piece = self.rest.split_to(length);
        if self.rest.is_empty() { &self.upload.ended } else { &self.upload.began }.get_or_init(Instant::now);
        Poll::Ready((!piece.is_empty()).then(|| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.rest.len() as u64)
    }
}

/// An empty body is never polled: the connection drops it as it takes the request's head.
impl Drop for Pieces {
    fn drop(&mut self) {
        self.upload.ended.get_or_init(Instant::now);
    }
}
