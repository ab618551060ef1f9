//! Users, their logins, and the tokens that these yield.

mod account;
mod call;
mod file;
mod forbidden;
mod oauth;
mod profile;
mod renewal;
mod role;
mod token;
mod unaided;

pub(crate) use account::{Account, Grant, name_in};
pub(crate) use call::Caller;
pub(crate) use file::read_file;
pub(crate) use profile::Profile;
pub(crate) use role::{Role, tokens_issued_in};
pub(crate) use unaided::sign_up_unaided;

/// A user could not sign in. It repeats no secret.
#[derive(Debug, thiserror::Error)]
#[error("the user '{}' could not sign in: {cause}", user.escape_debug())]
pub struct LoginError {
    user: String,
    cause: Cause,
}

impl LoginError {
    /// The server was not reached, as opposed to having refused.
    pub fn is_unreachable(&self) -> bool {
        matches!(self.cause, Cause::Unreachable(_))
    }
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Refused(String),
}
