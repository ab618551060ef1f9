//! Keeps text from giving commands to a CI runner, which reads them from a job's log.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// In turn: GitHub and Buildkite at the start of a line; Azure, TeamCity and their like; GitLab and Travis.
static COMMAND: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let commands = [
        r"^[^\S\n]*::",
        r"^(?:---|\+\+\+|~~~|\^\^\^) ",
        r"##[a-z]*\[",
        r"(?:section_(?:start|end)|travis_(?:fold|time)):",
    ];
    Regex::new(&format!("(?im){}", commands.join("|"))).ok()
});

/// The first sign of each command is spelt as a JSON escape, so that JSON keeps its meaning.
pub fn without_ci_commands(text: &str) -> Cow<'_, str> {
    let spell = |found: &Captures| {
        let (indent, command) = found[0].split_at(found[0].len() - found[0].trim_start().len());
        let at = command.find(|sign: char| sign.is_ascii_punctuation()).unwrap_or(0);
        // Of two hashes it is the second, or a third before them would take the place of the first.
        let at = at + usize::from(command.starts_with('#'));
        format!("{indent}{}\\u{:04x}{}", &command[..at], command.as_bytes()[at], &command[at + 1..])
    };
    COMMAND.as_ref().map_or(Cow::Borrowed(text), |command| command.replace_all(text, spell))
}
