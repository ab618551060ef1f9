//! The reporter's files in the output directory.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use restest_actor::panic_text;
use restest_config::Settings;
use restest_report::{NotAReport, Report};
use restest_run::ToolFailures;

use crate::formats::{FORMATS, Format, JSON};

const CHECKPOINT: &str = "checkpoint.json";
const PARTIAL: &str = ".partial";

/// Every name that the reporter can leave in a directory.
pub fn file_names() -> Vec<String> {
    let names = FORMATS.iter().map(|format| format.file).chain([CHECKPOINT, restest_learned::FILE_NAME]);
    names.flat_map(|name| [name.to_owned(), format!("{name}{PARTIAL}")]).collect()
}

/// The files that a run with these settings ends with, the store aside.
pub fn files_written(settings: &Settings) -> Vec<&'static str> {
    Format::wanted_by(settings).map(|format| format.file).collect()
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("there is no {} or {CHECKPOINT} in {}", JSON.file, .0.display())]
    Missing(PathBuf),
    #[error("{} cannot be read: {}", .0.display(), .1)]
    Unreadable(PathBuf, io::Error),
    #[error("{} cannot be used: {}", .0.display(), .1)]
    NotAReport(PathBuf, NotAReport),
}

/// Reads a report's file, or a directory's report or else its checkpoint.
pub fn load(path: &Path) -> Result<Report, LoadError> {
    let file = match [JSON.file, CHECKPOINT].map(|name| path.join(name)).into_iter().find(|file| file.exists()) {
        Some(file) => file,
        None if path.is_dir() || matches!(path.try_exists(), Ok(false)) => {
            return Err(LoadError::Missing(path.to_owned()));
        }
        None => path.to_owned(),
    };
    let text = read_text(&file).map_err(|error| LoadError::Unreadable(file.clone(), error))?;
    Report::from_json(&text).map_err(|error| LoadError::NotAReport(file, error))
}

/// UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn read_text(path: &Path) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(&fs::read(path)?) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8 text; save it in that encoding")),
    }
}

/// Writes every format that can be written, adds what failed to the report, and returns the files.
pub(crate) fn write_all(report: &mut Report, out: &Path, settings: &Settings) -> Vec<PathBuf> {
    let failures = ToolFailures::default();
    let mut saved: Vec<_> = Format::wanted_by(settings).collect();
    saved.retain(|format| save(report, format, &out.join(format.file), &failures));
    report.tool_failures.extend(failures.list());
    // Those that were written must not show a pass.
    if !failures.list().is_empty() {
        saved.retain(|format| save(report, format, &out.join(format.file), &failures));
    }
    if saved.iter().any(|format| format.file == JSON.file) {
        let _ = fs::remove_file(out.join(CHECKPOINT));
    }
    saved.iter().map(|format| out.join(format.file)).collect()
}

pub(crate) fn write_checkpoint(report: &Report, out: &Path, failures: &ToolFailures) {
    let path = out.join(CHECKPOINT);
    if let Err(error) = write_atomically(&path, |out| (JSON.write)(report, out)) {
        failures.record("a checkpoint could not be written", format!("{}: {error}", path.display()));
    }
}

fn save(report: &Report, format: &Format, path: &Path, failures: &ToolFailures) -> bool {
    let saved = write_atomically(path, |out| {
        let written = catch_unwind(AssertUnwindSafe(|| (format.write)(report, out)));
        written.unwrap_or_else(|panic| Err(io::Error::other(panic_text(&*panic))))
    });
    let record = |error| failures.record("a report could not be written", format!("{}: {error}", path.display()));
    saved.map_err(record).is_ok()
}

/// A reader sees the old file or the whole new one, even after a crash.
pub(crate) fn write_atomically(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut partial = path.as_os_str().to_owned();
    partial.push(PARTIAL);
    let written = File::create(&partial).and_then(|file| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        fs::rename(&partial, path)
    });
    if written.is_err() {
        let _ = fs::remove_file(&partial);
    }
    written
}
