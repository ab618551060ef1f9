//! Users, their logins, and the tokens that these yield.

mod account;
mod call;
mod cookies;
mod error;
mod file;
mod forbidden;
mod oauth;
mod profile;
mod renewal;
mod role;
mod token;
mod unaided;

pub(crate) use account::{Account, Grant, Role, name_in};
pub(crate) use call::Caller;
pub use error::LoginError;
pub(crate) use file::{AuthFile, read_file};
pub(crate) use role::tokens_issued_in;
pub(crate) use unaided::sign_up_unaided;
