//! The generator's logic alone: what it reaches, what it learns, and what it leaves alone.
#![cfg(test)]

mod bench;
mod learning;
mod plans;
mod restraint;
mod things;
