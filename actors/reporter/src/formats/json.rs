//! The whole report, for programs.

use super::{Format, write_json};

pub const FORMAT: Format = Format { file: "report.json", switch: None, write: write_json };
