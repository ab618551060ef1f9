//! Printing that survives a closed stream, and that lets no text steer the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::Sender;

use restest_reporter::{Screen, without_ci_commands, write_to_stdout};

use crate::context::Environment;

#[derive(Clone, Debug)]
pub enum Console {
    /// Inside another program.
    Silent,
    Plain,
    /// Inside a test.
    Captured {
        stdout: Sender<String>,
        stderr: Sender<String>,
    },
    Terminal {
        colour: bool,
    },
}

enum Stream {
    Out,
    Error,
}

impl Console {
    pub fn of_this_process(environment: &Environment) -> Self {
        if io::stdout().is_terminal() && environment.get("TERM") != Some("dumb") {
            Self::Terminal { colour: environment.get("NO_COLOR").is_none_or(str::is_empty) }
        } else {
            Self::Plain
        }
    }

    pub fn screen(&self) -> Screen {
        match self {
            Self::Silent => Screen::Silent,
            Self::Plain => Screen::Plain,
            Self::Captured { stdout, .. } => Screen::Captured(stdout.clone()),
            &Self::Terminal { colour } => Screen::Terminal { colour },
        }
    }

    /// Prints one or more lines on stdout.
    pub fn say(&self, text: impl Display) {
        self.write(Stream::Out, &harmless(&text.to_string()));
    }

    /// Prints JSON on stdout, with each control character as an escape.
    pub fn say_json(&self, value: &serde_json::Value) {
        self.say(format_args!("{value:#}"));
    }

    /// Prints on stderr, after the program's name.
    pub fn complain(&self, text: impl Display) {
        self.write(Stream::Error, &harmless(&format!("restest: {text}")));
    }

    /// Prints on stderr what another process printed.
    pub fn relay(&self, text: &str) {
        self.write(Stream::Error, &harmless(text));
    }

    pub fn say_styled(&self, text: &clap::builder::StyledStr) {
        match self {
            Self::Terminal { colour: true } => self.write(Stream::Out, &text.ansi().to_string()),
            _ => self.say(text),
        }
    }

    /// Nobody is left to tell if stderr fails.
    fn write(&self, stream: Stream, text: &str) {
        let line = format!("{}\n", text.trim_end_matches('\n'));
        match (self, stream) {
            (Self::Silent, _) => {}
            (Self::Captured { stdout, .. }, Stream::Out) => drop(stdout.send(line)),
            (Self::Captured { stderr, .. }, Stream::Error) => drop(stderr.send(line)),
            (_, Stream::Out) => write_to_stdout(&line),
            (_, Stream::Error) => drop(io::stderr().write_all(line.as_bytes())),
        }
    }
}

/// Spells out control characters, other than line ends and tabs, and commands to a CI runner, the way that JSON does.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders_text || (character.is_control() && !matches!(character, '\n' | '\t')) {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    without_ci_commands(&shown).into_owned()
}
