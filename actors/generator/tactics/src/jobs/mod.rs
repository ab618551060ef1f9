//! Work of several requests. A job reads as one function from top to bottom, and the agenda gives it its turns.

mod agenda;
mod context;

pub(crate) use self::agenda::{Agenda, Outgoing};
pub(crate) use self::context::{Class, Context, Job, Shared};
