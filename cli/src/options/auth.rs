//! `--auth`, `--auth-file` and `RESTEST_AUTH`.

use std::path::PathBuf;

#[derive(Clone, Default, clap::Args)]
pub struct AuthOptions {
    /// A key: <key>, <scheme>=<key>, or header:<name>=<key> and likewise query: and cookie: (repeatable)
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub auth: Vec<String>,
    /// Logins and fixed headers, in the Web Fuzzing Commons format
    #[arg(long, value_name = "FILE")]
    pub auth_file: Option<PathBuf>,
}
