//! Everything secret that the user handed over.

use std::path::Path;

use crate::Masker;
use crate::keys::{GivenKeys, KeyError};
use crate::login::{self, AuthFile};

/// The default holds no key.
#[derive(Default)]
pub struct Credentials {
    pub(crate) given: GivenKeys,
    pub(crate) file: AuthFile,
    pub(crate) masker: Masker,
}

impl Credentials {
    /// Reads the values of `--auth`, `RESTEST_AUTH` and `--auth-file`, and teaches `masker` their secrets.
    pub fn read(
        typed: &[String],
        variable: Option<&str>,
        auth_file: Option<&Path>,
        environment: &dyn Fn(&str) -> Option<String>,
        masker: &Masker,
    ) -> Result<Self, KeyError> {
        let given = GivenKeys::read(typed, variable, masker)?;
        let file = auth_file.map(|path| login::read_file(path, environment, masker)).transpose()?;
        Ok(Self { given, file: file.unwrap_or_default(), masker: masker.clone() })
    }
}
