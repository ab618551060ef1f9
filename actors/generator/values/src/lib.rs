//! Internal to restest, with no stable interface: values that fit a schema, and changes to them.

mod alike;
mod build;
mod cache;
mod changes;
mod draw;
mod footing;
mod guide;
mod kinds;
mod pattern;
mod resend;
mod values;

pub use changes::{Changes, Part, parts_of, put, remove, rewrite};
pub use footing::{guesses_in_its_path, guesses_its_path, is_a_guess, is_the_target, only_found};
pub use guide::{Built, Guide, Slot};
pub use resend::{Resending, is_an_idempotency_key};
pub use values::{Unbuildable, Values};
