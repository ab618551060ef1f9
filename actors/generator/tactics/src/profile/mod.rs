//! What has been learned about one operation: its inputs, the requests that it accepted, and its kinds of answer.

mod all;
mod blame;
mod choice;
mod meaning;
mod mentions;
mod novelty;
mod operation;
mod pairs;
mod slot;

pub(crate) use self::all::Profiles;
pub(crate) use self::choice::{Accepted, Arm, Choice, Precedent, SlotId};
pub(crate) use self::operation::Profile;
pub(crate) use self::pairs::bit;
pub(crate) use self::slot::{DEMANDED, SlotProfile};
