//! A connection keeps the buffer that its longest reply needed, up to 400 KiB. Only closing it gives that back.

/// Beside a reply of this length, one more connection costs little.
const LONG_REPLY: usize = 128 * 1024;
const SHORT_REPLIES_BEFORE_CLOSING: u8 = 4;

/// The short replies since a connection's last long one, if it had one.
#[derive(Clone, Copy, Default)]
pub(super) struct Swelling(Option<u8>);

impl Swelling {
    /// None when the connection is no longer worth its buffer.
    pub fn after(self, reply_length: usize) -> Option<Self> {
        let short_replies = if reply_length >= LONG_REPLY { Some(0) } else { self.0.map(|count| count + 1) };
        (short_replies != Some(SHORT_REPLIES_BEFORE_CLOSING)).then_some(Self(short_replies))
    }
}
