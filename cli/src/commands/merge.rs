//! `restest merge`.

use std::fs;
use std::path::{Path, PathBuf};

use restest_config::{Layer, SettingSource, Settings};
use restest_report::{MergeError, Report, SettingRow, merge};
use restest_reporter::LoadError;

use crate::context::Context;
use crate::failure::Failure;
use crate::options::SettingsOptions;
use crate::out_dir::OutDir;

#[derive(clap::Args)]
pub struct Arguments {
    /// The output directories of the runs, or a directory that holds them
    #[arg(value_name = "DIR", required = true)]
    dirs: Vec<PathBuf>,
    /// Write the joined reports into this directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let settings = settings_of(&arguments.settings, context)?;
    let mut out = OutDir::check_apart_from(&arguments.out, &arguments.dirs)?;
    let mut inputs = Inputs::default();
    arguments.dirs.iter().try_for_each(|dir| inputs.read(dir, &arguments.out))?;
    let Inputs { reports, without_report } = inputs;
    without_report.iter().for_each(|name| context.console.complain(format!("{name} holds no report or checkpoint")));
    let learned = crate::learning::joined(&Vec::from_iter(reports.iter().rev().map(|(dir, _)| Path::new(dir))))?;
    let mut report = merge(reports, without_report, &rows_that_apply(&settings)).map_err(|error| match error {
        MergeError::NoReport => Failure::unusable(error),
        MergeError::DifferentApis(..) | MergeError::Overlap(_) => Failure::mistake(error),
    })?;

    if let Some(deleted) = out.begin(context)? {
        context.console.say(deleted);
    }
    if let Some(learned) = learned {
        restest_reporter::save_learned(&learned, out.path()).map_err(Failure::tool)?;
    }
    restest_reporter::publish(&mut report, out.path(), &settings, context.console.screen());
    Ok(report.exit_code(None))
}

#[derive(Default)]
struct Inputs {
    reports: Vec<(String, Report)>,
    without_report: Vec<String>,
}

impl Inputs {
    /// Reads a run or, where there is none, the runs directly below.
    fn read(&mut self, dir: &Path, out: &Path) -> Result<(), Failure> {
        let report = report_in(dir)?;
        let below = if report.is_none() { directories_in(dir) } else { Vec::new() };
        if below.is_empty() {
            self.add(dir, report);
        }
        for dir in below {
            let is_out = dir.canonicalize().is_ok_and(|dir| out.canonicalize().is_ok_and(|out| dir == out));
            match report_in(&dir)? {
                // The result of an earlier merge of these very runs.
                Some(report) if report.merged.is_some() => {}
                Some(_) if is_out => {
                    return Err(Failure::mistake("--out holds one of the runs; name another directory"));
                }
                None if is_out => {}
                report => self.add(&dir, report),
            }
        }
        Ok(())
    }

    fn add(&mut self, dir: &Path, report: Option<Report>) {
        let name = dir.display().to_string();
        match report {
            Some(report) => self.reports.push((name, report)),
            None => self.without_report.push(name),
        }
    }
}

fn report_in(dir: &Path) -> Result<Option<Report>, Failure> {
    match restest_reporter::load(dir) {
        Ok(report) => Ok(Some(report)),
        Err(LoadError::Missing(_)) => Ok(None),
        Err(error) => Err(Failure::unusable(error)),
    }
}

/// Sorted, and without what a file system keeps for itself.
fn directories_in(dir: &Path) -> Vec<PathBuf> {
    let is_ordinary = |name: &str| !name.starts_with('.') && name != "lost+found";
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let paths = entries.filter(|entry| is_ordinary(&entry.file_name().to_string_lossy())).map(|entry| entry.path());
    let mut directories: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    directories.sort();
    directories
}

/// Every format is on, unless somebody turns it off.
fn settings_of(options: &SettingsOptions, context: &Context) -> Result<Settings, Failure> {
    let every_format: Vec<_> = restest_reporter::format_switches().map(|key| (key, "true")).collect();
    let mut layers = options.layers(context)?;
    layers.insert(0, Layer::pairs(SettingSource::WorkedOut, &every_format)?);
    Ok(Settings::layered(layers)?)
}

/// The named settings that still have an effect once the runs are over.
fn rows_that_apply(settings: &Settings) -> Vec<SettingRow> {
    let keys = ["checks.failOnWarnings", "checks.leastShareReached", "report.commonestStatusCodesListed"];
    let named =
        settings.rows().into_iter().filter(|row| row.source != SettingSource::Default && keys.contains(&row.key));
    named.map(|row| SettingRow { key: row.key.to_owned(), value: row.text, source: row.source.to_string() }).collect()
}
