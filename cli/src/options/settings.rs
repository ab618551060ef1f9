//! `--settings` and `--set`.

use restest_config::SettingSource;
use std::path::PathBuf;

use restest_config::{Layer, Settings};

use crate::context::Context;
use crate::failure::Failure;
use crate::text_file;

/// The setting that `--disposable` turns off.
pub const PROTECTION: &str = "memory.changeOnlyWhatTheRunMade";

#[derive(Clone, Debug, Default, clap::Args)]
pub struct SettingsOptions {
    /// A YAML file of settings
    #[arg(long = "settings", value_name = "FILE")]
    pub settings_file: Option<PathBuf>,
    /// One setting, which wins over the file and the variables (repeatable)
    #[arg(long, value_name = "GROUP.KEY=VALUE")]
    pub set: Vec<String>,
}

impl SettingsOptions {
    pub fn read(&self, context: &Context) -> Result<Settings, Failure> {
        Ok(Settings::layered(self.layers(context)?)?)
    }

    /// The same, for a command that has `--disposable`.
    pub fn layers_with(&self, is_disposable: bool, context: &Context) -> Result<Vec<Layer>, Failure> {
        let disposable = is_disposable.then(|| Layer::pairs(SettingSource::CommandLine, &[(PROTECTION, "false")]));
        Ok(self.layers(context)?.into_iter().chain(disposable.transpose()?).collect())
    }

    /// The file, the variables and `--set`, the weakest first.
    pub fn layers(&self, context: &Context) -> Result<Vec<Layer>, Failure> {
        let mut layers = Vec::new();
        if let Some(path) = &self.settings_file {
            let name = path.to_string_lossy();
            let text = text_file::read(path)
                .map_err(|error| Failure::mistake(format!("the settings file {name} cannot be read: {error}")))?;
            layers.push(Layer::file(&name, &text)?);
        }
        layers.push(Layer::environment(context.environment.iter())?);
        layers.push(Layer::assignments(&self.set)?);
        Ok(layers)
    }
}
