//! Puts the words of each `@file` in its place.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::Path;

use crate::failure::Failure;
use crate::text_file;

const MOST_WORDS: usize = 100_000;
const MOST_BYTES: usize = 16 << 20;
const DEEPEST: usize = 8;

pub(super) fn expand(typed: impl IntoIterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut expansion = Expansion::default();
    expansion.add(typed.into_iter().collect(), true, 0)?;
    Ok(expansion.words)
}

#[derive(Default)]
struct Expansion {
    words: Vec<OsString>,
    /// Each file is read once, since it can be a pipe.
    files: HashMap<String, Vec<OsString>>,
    words_seen: usize,
    bytes_seen: usize,
}

impl Expansion {
    /// A `--` ends the look-out for glued keys, but only to the end of the list that it stands in.
    fn add(&mut self, words: Vec<OsString>, mut looks_out: bool, depth: usize) -> Result<(), Failure> {
        for word in words {
            self.count(&word)?;
            looks_out &= word != "--";
            if looks_out && is_a_glued_key(&word.to_string_lossy()) {
                return Err(Failure::mistake(
                    "an argument starts with --auth but is neither --auth nor --auth-file; put a space before the key",
                ));
            }
            if let Some(escaped) = word.to_str().filter(|word| word.starts_with("@@")) {
                self.words.push(escaped[1..].into());
                continue;
            }
            let Some(name) = word.to_str().and_then(|word| word.strip_prefix('@')).filter(|name| is_there(name)) else {
                self.words.push(word);
                continue;
            };
            if depth == DEEPEST {
                return Err(refusal(name, format!("argument files name each other more than {DEEPEST} deep")));
            }
            let inner = self.words_of(name)?;
            self.add(inner, looks_out, depth + 1)?;
        }
        Ok(())
    }

    fn count(&mut self, word: &OsString) -> Result<(), Failure> {
        self.words_seen += 1;
        self.bytes_seen += word.len();
        if self.words_seen > MOST_WORDS || self.bytes_seen > MOST_BYTES {
            let limits = format!("{MOST_WORDS} words or {} MiB", MOST_BYTES >> 20);
            return Err(Failure::mistake(format!("the command line is longer than {limits}")));
        }
        Ok(())
    }

    fn words_of(&mut self, name: &str) -> Result<Vec<OsString>, Failure> {
        if !self.files.contains_key(name) {
            let text = text_file::read(Path::new(name)).map_err(|error| refusal(name, error))?;
            let words = split(&text).ok_or_else(|| refusal(name, "a quote in it is never closed"))?;
            self.files.insert(name.to_owned(), words.into_iter().map(OsString::from).collect());
        }
        Ok(self.files[name].clone())
    }
}

fn refusal(name: &str, reason: impl std::fmt::Display) -> Failure {
    Failure::mistake(format!("the argument file {name} cannot be read: {reason}"))
}

/// A word that names no file stays as it is: a key can start with `@`.
fn is_there(name: &str) -> bool {
    Path::new(name).try_exists().unwrap_or_else(|error| error.kind() == io::ErrorKind::PermissionDenied)
}

fn is_a_glued_key(word: &str) -> bool {
    let option = word.split('=').next().unwrap_or(word);
    option.get(.."--auth".len()).is_some_and(|start| start.eq_ignore_ascii_case("--auth"))
        && !matches!(option, "--auth" | "--auth-file")
}

/// None if a quote is left open. Within quotes `\\` is one backslash. Any other is ordinary, like a `#` inside a word.
fn split(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        match character {
            '"' | '\'' => {
                let (quoted, after) = rest.split_once(character)?;
                word.get_or_insert_default().push_str(&quoted.replace(r"\\", r"\"));
                rest = after;
            }
            '#' if word.is_none() => rest = rest.split_once(['\n', '\r']).map_or("", |(_, after)| after),
            space if space.is_whitespace() => words.extend(word.take()),
            other => word.get_or_insert_default().push(other),
        }
    }
    words.extend(word);
    Some(words)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn words_are_split_at_white_space_outside_quotes() {
        let text = "run  'a b'\r\n--set=k=\"it's\" '' # a 'comment\r\n\tkey#1 C:\\x\r#last";
        assert_eq!(split(text).unwrap(), ["run", "a b", "--set=k=it's", "", "key#1", "C:\\x"]);
        assert_eq!(split(r#"'a\\b\c' "\\" a\\b"#).unwrap(), [r"a\b\c", r"\", r"a\\b"]);
        assert_eq!(split("run 'open"), None);
    }
}
