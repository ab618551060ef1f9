//! `--auth-file`: the Web Fuzzing Commons format, with `${NAME}`, `secret: false` and `oauth2` added.

mod model;
mod oauth;
mod payload;
mod profiles;
mod reader;
#[cfg(test)]
mod tests;
mod variables;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use self::model::{Entry, File};
use self::reader::{Environment, Reader};
use super::profile::Profile;
use crate::small_file::read_small_file;
use crate::{KeyError, Masker};

/// An identity holds a user's position in one byte.
const MOST_USERS: usize = 256;
/// The YAML scanner's time grows with the square of this.
const DEEPEST_NESTING: usize = 128;
/// A user that gives one of a pair takes neither from the template.
const ALTERNATIVES: [[&str; 2]; 2] = [["endpoint", "externalEndpointURL"], ["payloadRaw", "payloadUserPwd"]];

#[derive(Debug)]
struct Mistake {
    line: usize,
    what: String,
}

#[derive(Default)]
pub(crate) struct AuthFile {
    pub profiles: Vec<Profile>,
    /// Sentences about the parts that are ignored.
    pub remarks: Vec<String>,
}

pub(crate) fn read_file(path: &Path, environment: Environment, masker: &Masker) -> Result<AuthFile, KeyError> {
    let name = path.display();
    let text = read_small_file(path).map_err(|error| KeyError(format!("cannot read the auth file {name}: {error}")))?;
    read(&text, environment, masker).map_err(|Mistake { line, what }| KeyError(format!("{name}, line {line}: {what}")))
}

fn read(text: &str, environment: Environment, masker: &Masker) -> Result<AuthFile, Mistake> {
    refuse_deep_nesting(text)?;
    let mut with_unknown_keys = BTreeSet::new();
    // A mistyped line can make a key of a password, so only the place is named.
    let mut note = |key: serde_ignored::Path| {
        if let serde_ignored::Path::Map { parent, .. } = key {
            with_unknown_keys.insert(parent.to_string().replace(".?", ""));
        }
    };
    // YAML reads all JSON but its escapes for characters beyond the basic plane.
    let file = serde_ignored::deserialize(&mut serde_json::Deserializer::from_str(text), &mut note)
        .or_else(|_| serde_ignored::deserialize(serde_yaml::Deserializer::from_str(text), &mut note));
    let File { auth, auth_template } = file.map_err(|error| without_values(&error))?;
    if auth.len() > MOST_USERS {
        return Err(Mistake {
            line: line_of_user(text, MOST_USERS),
            what: format!("`auth` lists more than {MOST_USERS} users"),
        });
    }
    let template = serde_json::to_value(auth_template).unwrap_or_default();
    let mut profiles: Vec<Profile> = Vec::new();
    for (index, entry) in auth.into_iter().enumerate() {
        let mistake =
            |what: String| Mistake { line: line_of_user(text, index), what: format!("auth[{index}]: {what}") };
        let entry = completed(entry, &template).map_err(|_| mistake("it does not fit the template".to_owned()))?;
        let profile = Reader { environment, masker }.profile(entry).map_err(mistake)?;
        if profiles.iter().any(|earlier| earlier.name == profile.name) {
            return Err(mistake("an earlier user has the same `name`".to_owned()));
        }
        profiles.push(profile);
    }
    let places = Vec::from_iter(with_unknown_keys.into_iter().filter(|place| place != ".")).join(", ");
    let remark = format!("The auth file has keys that restest does not know, and ignores, under {places}.");
    Ok(AuthFile { profiles, remarks: (!places.is_empty()).then_some(remark).into_iter().collect() })
}

fn completed(entry: Entry, template: &Value) -> serde_json::Result<Entry> {
    let mut entry = serde_json::to_value(entry)?;
    fill_gaps(&mut entry, template);
    serde_json::from_value(entry)
}

fn fill_gaps(value: &mut Value, template: &Value) {
    match value {
        Value::Null => *value = template.clone(),
        Value::Object(fields) => {
            let is_given = |name: &&str| fields.get(*name).is_some_and(|field| !field.is_null());
            let chosen: Vec<_> = ALTERNATIVES.iter().filter(|pair| pair.iter().any(is_given)).flatten().collect();
            for (name, field) in fields.iter_mut().filter(|(name, _)| !chosen.contains(&&name.as_str())) {
                fill_gaps(field, &template[name]);
            }
        }
        _ => {}
    }
}

fn refuse_deep_nesting(text: &str) -> Result<(), Mistake> {
    let mut depth = 0_usize;
    for (line, byte) in (1..).zip(text.lines()).flat_map(|(line, text)| text.bytes().map(move |byte| (line, byte))) {
        depth = match byte {
            b'[' | b'{' => depth + 1,
            b']' | b'}' => depth.saturating_sub(1),
            _ => depth,
        };
        if depth > DEEPEST_NESTING {
            return Err(Mistake { line, what: format!("brackets are nested deeper than {DEEPEST_NESTING}") });
        }
    }
    Ok(())
}

/// The parser quotes what it found, and that may be a password.
fn without_values(error: &serde_yaml::Error) -> Mistake {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    let quoting = [("invalid type", "the wrong kind of value"), ("invalid value", "a wrong value")];
    let found = quoting.iter().filter_map(|(start, what)| Some((message.find(start)?, what))).min();
    let what = match (found, message.rsplit_once(", expected ")) {
        (Some((at, what)), Some((_, expected))) => format!("{}{what}; expected {expected}", &message[..at]),
        (Some((at, what)), None) => format!("{}{what}", &message[..at]),
        (None, _) => message.to_owned(),
    };
    Mistake { line: error.location().map_or(1, |location| location.line()), what }
}

/// The parser tells a position only with an error, so this reads the text again and fails at the user.
fn line_of_user(text: &str, index: usize) -> usize {
    let stopped = serde_yaml::Deserializer::from_str(text).deserialize_map(StopAtUser(index));
    stopped.err().and_then(|error| error.location()).map_or(1, |location| location.line())
}

struct StopAtUser(usize);

impl<'de> Visitor<'de> for StopAtUser {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an auth file")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut file: A) -> Result<(), A::Error> {
        while file.next_key::<String>()?.is_some_and(|key| key != "auth") {
            file.next_value::<IgnoredAny>()?;
        }
        file.next_value_seed(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut users: A) -> Result<(), A::Error> {
        for _ in 0..self.0 {
            users.next_element::<IgnoredAny>()?;
        }
        users.next_element::<bool>().map(drop)
    }
}

impl<'de> DeserializeSeed<'de> for StopAtUser {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, users: D) -> Result<(), D::Error> {
        users.deserialize_seq(self)
    }
}
