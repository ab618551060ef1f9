//! Complaints about a command line. They repeat nothing that could be a mistyped secret.

use std::error::Error as _;
use std::ffi::OsString;

use clap::Arg;
use clap::error::{ContextKind, Error, ErrorKind};

use crate::failure::Failure;

pub(super) fn about(error: &Error) -> Failure {
    let context = |kind| error.get(kind).map(ToString::to_string).filter(|text| !text.is_empty());
    let argument = context(ContextKind::InvalidArg).unwrap_or_default();
    let suggestion = context(ContextKind::SuggestedArg).or_else(|| context(ContextKind::SuggestedSubcommand));
    let advice = suggestion.map_or("see `restest help`".to_owned(), |meant| format!("did you mean {meant}?"));
    Failure::Mistake(match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => format!("name a command\n\n{}", error.render()),
        ErrorKind::InvalidSubcommand => format!("there is no such command; {advice}"),
        ErrorKind::UnknownArgument => about_an_unknown_option(&argument, &advice),
        ErrorKind::ValueValidation => match error.source() {
            Some(reason) => format!("the value of {argument} cannot be used: {reason}"),
            None => format!("the value of {argument} cannot be used"),
        },
        ErrorKind::InvalidValue => match context(ContextKind::ValidValue) {
            Some(choices) => format!("{argument} must be one of {choices}"),
            None => format!("{argument} needs a value"),
        },
        ErrorKind::TooManyValues => format!("{argument} takes no value"),
        ErrorKind::MissingRequiredArgument => format!("this command needs {argument}; {advice}"),
        ErrorKind::ArgumentConflict => match context(ContextKind::PriorArg) {
            Some(other) if other != argument => format!("{argument} does not go with {other}"),
            _ => format!("{argument} can be given only once"),
        },
        kind => format!("{}; {advice}", kind.as_str().unwrap_or("the command line cannot be read")),
    })
}

fn about_an_unknown_option(word: &str, advice: &str) -> String {
    let name = word.split(|character: char| !character.is_ascii_alphanumeric() && character != '-').next();
    match name.filter(|name| name.starts_with('-')) {
        Some(name @ ("--header" | "-H")) => format!("there is no option {name}; use --auth header:<name>=<value>"),
        Some("--fuzzing") => "there is no option --fuzzing; the plan sets its share (see --print-campaign)".to_owned(),
        Some(name) => format!("there is no option {name}; {advice}"),
        None => format!("a word was not expected; {advice}"),
    }
}

pub(super) fn about_stray_words(count: usize) -> Failure {
    let words = if count == 1 { "1 word was".to_owned() } else { format!("{count} words were") };
    Failure::mistake(format!("{words} not expected; a value with a space in it needs quotes"))
}

/// A key may start with a dash, so clap would take `--auth $UNSET --store` for the key `--store`.
pub(super) fn refuse_an_option_as_a_key(words: &[OsString], grammar: &clap::Command) -> Result<(), Failure> {
    let options = || grammar.get_subcommands().flat_map(clap::Command::get_arguments).filter_map(Arg::get_long);
    let is_an_option = |word: &OsString| {
        let name = word.to_str().and_then(|word| word.strip_prefix("--")?.split('=').next());
        name.is_some_and(|name| name == "help" || options().any(|option| option == name))
    };
    if words.array_windows().any(|[word, next]| word == "--auth" && is_an_option(next)) {
        return Err(Failure::mistake("--auth <KEY> needs a value"));
    }
    Ok(())
}
