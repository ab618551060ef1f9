//! The layers of settings, and how a later one wins.

use figment::value::{Dict, Map, Value};
use figment::{Figment, Metadata, Profile, Provider};

use super::declaration::{DECLARATIONS, is_a_group};
use super::{SettingSource, Settings, SettingsError, file};
use crate::nearest::nearest;

/// The keys that one source names, each with its text.
#[derive(Clone, Debug)]
pub struct Layer {
    source: SettingSource,
    file: Option<String>,
    texts: Vec<(&'static str, String)>,
}

impl Layer {
    /// A settings file, of nested groups or dotted keys.
    pub fn file(name: &str, text: &str) -> Result<Self, SettingsError> {
        let texts = file::read(text).map_err(|reason| SettingsError::File { file: name.to_owned(), reason })?;
        Ok(Self { source: SettingSource::File, file: Some(name.to_owned()), texts })
    }

    /// The `RESTEST_<GROUP>_<KEY>` variables. Others are left alone, since Kubernetes injects names like them.
    pub fn environment<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Result<Self, SettingsError> {
        let ours = variables.into_iter().filter(|(name, _)| is_in_a_group(name));
        let texts = ours.map(|(name, text)| Ok((key_of_variable(name)?, text.to_owned()))).collect::<Result<_, _>>()?;
        Ok(Self { source: SettingSource::Environment, file: None, texts })
    }

    /// The values of `--set`.
    pub fn assignments(assignments: &[String]) -> Result<Self, SettingsError> {
        let pairs: Option<Vec<_>> = assignments.iter().map(|assignment| assignment.split_once('=')).collect();
        Self::pairs(SettingSource::CommandLine, &pairs.ok_or(SettingsError::NotAnAssignment)?)
    }

    pub fn pairs<K: AsRef<str>, V: AsRef<str>>(source: SettingSource, pairs: &[(K, V)]) -> Result<Self, SettingsError> {
        let texts = pairs.iter().map(|(key, text)| Ok((known_key(key.as_ref().trim())?, text.as_ref().to_owned())));
        Ok(Self { source, file: None, texts: texts.collect::<Result<_, _>>()? })
    }
}

impl Provider for Layer {
    fn metadata(&self) -> Metadata {
        Metadata::named(self.source.as_str())
    }

    fn data(&self) -> Result<Map<Profile, Dict>, figment::Error> {
        let mut groups: Map<&str, Dict> = Map::new();
        for (key, text) in &self.texts {
            let (group, name) = key.split_once('.').unwrap_or_default();
            groups.entry(group).or_default().insert(name.to_owned(), Value::from(text.clone()));
        }
        let groups = groups.into_iter().map(|(group, keys)| (group.to_owned(), Value::from(keys)));
        Ok(Profile::Default.collect(groups.collect()))
    }
}

impl Settings {
    /// The defaults under `layers`, of which the later wins.
    pub fn layered(layers: impl IntoIterator<Item = Layer>) -> Result<Self, SettingsError> {
        let layers: Vec<_> = layers.into_iter().collect();
        let merged = layers.iter().fold(Figment::new(), Figment::merge);
        let mut settings = Self { file: layers.iter().rev().find_map(|layer| layer.file.clone()), ..Self::default() };
        for (key, declaration) in DECLARATIONS.iter() {
            let Ok(value) = merged.find_value(key) else { continue };
            let winner = merged.get_metadata(value.tag()).map(|metadata| metadata.name.as_ref());
            let from = layers.iter().map(|layer| layer.source).find(|source| Some(source.as_str()) == winner);
            let from = from.unwrap_or(SettingSource::Default);
            (declaration.set)(&mut settings, value.as_str().unwrap_or_default())
                .map_err(|complaint| SettingsError::Value { key, from, complaint })?;
            settings.named.insert(key, from);
        }
        settings.work_out();
        settings.refuse_contradictions()?;
        Ok(settings)
    }
}

pub(super) fn known_key(key: &str) -> Result<&'static str, SettingsError> {
    if let Some((known, _)) = DECLARATIONS.get_key_value(key) {
        return Ok(known);
    }
    // A right name in the wrong group, or in none, is nearer than any spelling.
    let name = key.rsplit('.').next().unwrap_or(key);
    let misplaced = DECLARATIONS.iter().find(|(_, declaration)| declaration.name().eq_ignore_ascii_case(name));
    let nearest = misplaced.map(|(known, _)| known).or_else(|| nearest(key, DECLARATIONS.keys()));
    Err(SettingsError::UnknownKey { key: key.to_owned(), nearest: nearest.cloned().unwrap_or_default() })
}

fn is_in_a_group(variable: &str) -> bool {
    let group = variable.strip_prefix("RESTEST_").and_then(|rest| rest.split_once('_'));
    group.is_some_and(|(group, _)| is_a_group(&group.to_ascii_lowercase()))
}

fn key_of_variable(name: &str) -> Result<&'static str, SettingsError> {
    let found = DECLARATIONS.iter().find(|(_, declaration)| declaration.variable() == name);
    found.map(|(key, _)| key.as_str()).ok_or_else(|| {
        let nearest = nearest(name, DECLARATIONS.values().map(|declaration| declaration.variable()));
        SettingsError::UnknownKey { key: name.to_owned(), nearest: nearest.unwrap_or_default() }
    })
}
