//! The report formats. Each is one file here and one entry in [`FORMATS`].

mod captures;
mod har;
mod html;
mod hurl;
mod json;
mod junit;
mod markdown;
mod sarif;
pub(crate) mod shell;
mod wfc;

use std::io::{self, Write};

use restest_config::Settings;
use restest_report::Report;

pub(crate) use json::FORMAT as JSON;

pub(crate) const FORMATS: &[Format] =
    &[JSON, html::FORMAT, junit::FORMAT, sarif::FORMAT, har::FORMAT, markdown::FORMAT, wfc::FORMAT, hurl::FORMAT];

pub(crate) struct Format {
    pub file: &'static str,
    /// The setting that turns it on; none for one that is always written.
    pub switch: Option<&'static str>,
    pub write: fn(&Report, &mut dyn Write) -> io::Result<()>,
}

impl Format {
    pub fn wanted_by(settings: &Settings) -> impl Iterator<Item = &'static Self> {
        FORMATS.iter().filter(|format| format.switch.is_none_or(|key| settings.is_on(key)))
    }
}

fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    // Each token is one write, which is slow through `dyn`.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}
