//! Everything secret that the user handed over.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::Masker;
use crate::keys::GivenKeys;
use crate::login::{self, Profile};

const MOST_FILE_BYTES: u64 = 1 << 20;

/// A mistake in a key or an auth file. It repeats no secret.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct KeyError(pub(crate) String);

/// The default holds no key.
#[derive(Default)]
pub struct Credentials {
    pub(crate) given: GivenKeys,
    pub(crate) profiles: Vec<Profile>,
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
        let profiles = auth_file.map(|path| login::read_file(path, environment, masker)).transpose()?;
        Ok(Self { given, profiles: profiles.unwrap_or_default(), masker: masker.clone() })
    }
}

/// The text of a file of keys or certificates.
pub(crate) fn read_small_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_FILE_BYTES {
        return Err(io::Error::other("it is longer than 1 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (.., true) => Err(io::Error::other("it is not UTF-8 text")),
    }
}
