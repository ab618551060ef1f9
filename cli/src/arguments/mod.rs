//! From the words of a command line to a command.

mod complaint;
mod words;

use std::ffi::OsString;

use clap::builder::StyledStr;
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches, Parser, value_parser};

use crate::commands::Command;
use crate::failure::Failure;

const STRAY_WORDS: &str = "stray words";

/// Tests a REST API from its OpenAPI document.
#[derive(Parser)]
#[command(name = "restest", version, propagate_version = true, after_help = "Try it first with: restest demo")]
pub struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

pub enum Parsed {
    Command(Box<Command>),
    Help(StyledStr),
}

/// `typed` is without the program's name.
pub fn parse(typed: impl IntoIterator<Item = OsString>) -> Result<Parsed, Failure> {
    let words = words::expand(typed)?;
    let grammar = CommandLine::command().mut_subcommands(gathering_stray_words);
    complaint::refuse_an_option_as_a_key(&words, &grammar)?;
    let matches = match grammar.try_get_matches_from(std::iter::once("restest".into()).chain(words)) {
        Ok(matches) => matches,
        Err(error) if error.kind() == ErrorKind::DisplayHelp => return Ok(Parsed::Help(error.render())),
        Err(error) if error.kind() == ErrorKind::DisplayVersion => return Ok(Parsed::Command(Command::Version.into())),
        Err(error) => return Err(complaint::about(&error)),
    };
    if let Some(stray) = matches.subcommand().and_then(|(_, matches)| matches.try_get_raw(STRAY_WORDS).ok()?) {
        return Err(complaint::about_stray_words(stray.len()));
    }
    let line = CommandLine::from_arg_matches(&matches).map_err(|error| complaint::about(&error))?;
    Ok(Parsed::Command(line.command.into()))
}

/// clap would quote the first stray word, which could be half of a key. Gathered, they can be counted instead.
fn gathering_stray_words(command: clap::Command) -> clap::Command {
    if command.get_positionals().any(|positional| matches!(positional.get_action(), ArgAction::Append)) {
        return command;
    }
    command.arg(Arg::new(STRAY_WORDS).action(ArgAction::Append).value_parser(value_parser!(OsString)).hide(true))
}
