//! Why a login failed.

/// A user could not sign in. It repeats no secret.
#[derive(Debug, thiserror::Error)]
#[error("the user '{}' could not sign in: {cause}", user.escape_debug())]
pub struct LoginError {
    pub(super) user: String,
    pub(super) cause: Cause,
}

impl LoginError {
    /// The server was not reached or was busy, as opposed to having refused.
    pub fn is_unreachable(&self) -> bool {
        matches!(self.cause, Cause::Unreachable(_))
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Cause {
    #[error("{0}")]
    Unreachable(String),
    #[error("{0}")]
    Refused(String),
}
