//! Why a command could not do its job, with the exit code that says so.

use std::fmt::Display;

use restest_actor::SpawnError;
use restest_config::{PlanError, SettingsError};
use restest_sender::{KeyError, LoginError};
use restest_signals::Signal;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// A mistake in the arguments, a plan, a setting or a key.
    #[error("{0}")]
    Mistake(String),
    /// No usable input, address or output directory.
    #[error("{0}")]
    Unusable(String),
    /// restest itself failed.
    #[error("{0}")]
    Tool(String),
    /// The API refused a login.
    #[error("{0}")]
    Refused(String),
    #[error("stopped before testing began")]
    Stopped(Signal),
}

impl Failure {
    pub fn mistake(sentence: impl Display) -> Self {
        Self::Mistake(sentence.to_string())
    }

    pub fn unusable(sentence: impl Display) -> Self {
        Self::Unusable(sentence.to_string())
    }

    pub fn tool(sentence: impl Display) -> Self {
        Self::Tool(sentence.to_string())
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Mistake(_) => 2,
            Self::Unusable(_) => 3,
            Self::Tool(_) => 4,
            Self::Refused(_) => 5,
            Self::Stopped(signal) => signal.exit_code(),
        }
    }
}

impl From<SettingsError> for Failure {
    fn from(error: SettingsError) -> Self {
        Self::mistake(error)
    }
}

impl From<PlanError> for Failure {
    fn from(error: PlanError) -> Self {
        Self::mistake(error)
    }
}

impl From<SpawnError> for Failure {
    fn from(error: SpawnError) -> Self {
        Self::tool(error)
    }
}

impl From<KeyError> for Failure {
    fn from(error: KeyError) -> Self {
        Self::mistake(error)
    }
}

impl From<LoginError> for Failure {
    fn from(error: LoginError) -> Self {
        if error.is_unreachable() { Self::unusable(error) } else { Self::Refused(error.to_string()) }
    }
}
