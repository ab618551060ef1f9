//! What is done about a problem once it is sighted: confirm it, find its trigger, and make its steps small and whole.

mod grade;
mod job;
mod plain;
mod queue;
mod reduction;
mod scope;
mod smaller;
mod subject;
mod trigger;

pub(crate) use self::queue::FollowUps;
pub(crate) use self::smaller::{shrunk, without_options};
