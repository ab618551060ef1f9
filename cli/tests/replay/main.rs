#![allow(clippy::unwrap_used, clippy::panic)]

mod circumstances;
mod demo;
mod notes;
mod released;
mod shrinking;
mod verdicts;
