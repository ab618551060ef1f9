//! The scheduler's decisions, against a simulated API and clock.
#![cfg(test)]

mod credits;
mod ending;
mod lap;
mod outages;
mod rests;
mod world;
