//! A large body, handed to the connection piece by piece, so that the end of its upload can be seen.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Body, Frame, SizeHint};
use tokio::time::Instant;

/// A body of this size fits into the socket's buffer, so that uploading it takes no time.
const PIECE: usize = 64 * 1024;

/// How far a request's body has got.
pub(super) struct Upload {
    /// When the connection took the last piece. None for a body that needs no watching.
    ended: Option<Arc<OnceLock<Instant>>>,
}

impl Upload {
    pub fn of(body: Option<Bytes>) -> (Self, Option<reqwest::Body>) {
        match body {
            Some(rest) if rest.len() > PIECE => {
                let ended = Arc::default();
                (Self { ended: Some(Arc::clone(&ended)) }, Some(reqwest::Body::wrap(Pieces { rest, ended })))
            }
            small => (Self { ended: None }, small.map(Into::into)),
        }
    }

    /// When an upload that could begin at `connected` ended, if it has.
    pub fn end(&self, connected: Instant) -> Option<Instant> {
        self.ended.as_ref().map_or(Some(connected), |ended| ended.get().copied())
    }
}

struct Pieces {
    rest: Bytes,
    ended: Arc<OnceLock<Instant>>,
}

impl Body for Pieces {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let length = self.rest.len().min(PIECE);
        let piece = self.rest.split_to(length);
        if self.rest.is_empty() {
            self.ended.get_or_init(Instant::now);
        }
        Poll::Ready((!piece.is_empty()).then(|| Ok(Frame::data(piece))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.rest.len() as u64)
    }
}
