//! Internal to restest, with no stable interface: which request to send next.

mod job;
mod sequences;
mod shrinking;
