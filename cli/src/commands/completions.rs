//! `restest completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::arguments::CommandLine;
use crate::context::Context;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will read them
    shell: Shell,
}

pub fn execute(arguments: &Arguments, context: &Context) -> u8 {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut CommandLine::command(), "restest", &mut script);
    context.console.say(String::from_utf8_lossy(&script));
    0
}
