#![allow(clippy::unwrap_used, clippy::panic)]

mod demo;
mod notes;
mod shrinking;
mod verdicts;
