//! Holds the reference pages to the program.

use std::collections::BTreeSet;
use std::{env, fs};

use restest_config::Settings;

use crate::{assert_holds, scratch};

fn path_of(page: &str) -> String {
    format!("{}/../docs/{page}", env!("CARGO_MANIFEST_DIR"))
}

/// The YAML block of the plan's page whose first line names this file.
pub fn example(file: &str) -> String {
    let page = fs::read_to_string(path_of("plan.md")).unwrap();
    page.split_once(&format!("```yaml\n# {file}\n")).unwrap().1.split_once("```").unwrap().0.to_owned()
}

/// What is quoted in the first column of the table under a heading of the command line's page.
fn documented(heading: &str) -> Vec<String> {
    let page = fs::read_to_string(path_of("command-line.md")).unwrap();
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1.split("\n#").next().unwrap();
    let cells = section.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

/// The lines under a heading of the help.
fn in_help(command: &[&str], heading: &str) -> Vec<String> {
    let help = scratch().run(&[&["help"], command].concat()).exits(0).stdout;
    let section = help.split_once(&format!("{heading}:\n")).unwrap().1.split("\n\n").next().unwrap();
    section.lines().map(|line| line.trim().to_owned()).collect()
}

fn column(lines: &[String], index: usize) -> BTreeSet<&str> {
    lines.iter().filter_map(|line| line.split_whitespace().nth(index)).collect()
}

#[test]
fn the_page_lists_the_commands_options_variables_and_codes_of_the_help() {
    assert_eq!(column(&documented("Commands"), 1), column(&in_help(&[], "Commands"), 0));
    let mut options = in_help(&["run"], "Options");
    options.retain(|line| line.starts_with("--"));
    assert_eq!(column(&documented("Options of `run`"), 0), column(&options, 0));
    for heading in ["Variables", "Exit codes"] {
        assert_eq!(column(&documented(heading), 0), column(&in_help(&["run"], heading), 0));
    }
}

#[test]
fn the_examples_of_the_help_parse() {
    for example in in_help(&["run"], "Examples") {
        // With this option a command line is checked, and nothing is fetched or sent.
        let line = example.replace(" --print-settings", "") + " --print-settings";
        let words = shlex::split(&line).unwrap();
        let finished = scratch().run(&words.iter().skip(1).map(String::as_str).collect::<Vec<_>>());
        assert_holds(&finished.exits(0).stdout, "engine:");
    }
}

#[test]
fn the_settings_page_is_what_the_declarations_give() {
    const HEADING: &str = "## All settings\n";
    let page = fs::read_to_string(path_of("settings.md")).unwrap();
    let expected = format!("{}{HEADING}{}", page.split_once(HEADING).unwrap().0, Settings::reference());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path_of("settings.md"), expected).unwrap();
    } else {
        assert!(page == expected, "docs/settings.md is stale: UPDATE_DOCS=1 cargo test --test contract settings_page");
    }
}
