#![allow(clippy::unwrap_used, clippy::panic)]

mod circumstances;
mod demo;
mod notes;
mod shrinking;
mod verdicts;
