//! Confirming a problem, and reducing its requests while the same problem is sighted.

mod ancestry;
mod attempt;
mod episode;
mod history;
mod job;
mod plain;
mod queue;
mod reduction;
mod scope;
mod stand_ins;

pub(crate) use job::Shrinking;
pub(crate) use queue::FollowUps;
