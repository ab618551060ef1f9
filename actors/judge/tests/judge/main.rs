//! The judge alone: exchanges in, findings out.
#![cfg(test)]

mod access;
mod bench;
mod manual;
mod outages;
mod problems;
mod promises;
mod replies;
mod sequences;
