//! The settings as a file that reads back the same, and as the tables of the reference page.

use super::Settings;
use super::declaration::{DECLARATIONS, Declaration, Mark};
use super::kind::Form;

impl Settings {
    /// What `--print-settings` writes.
    pub fn to_file(&self) -> String {
        let mut file = "# Settings of restest. Edit this file and hand it back with --settings.\n".to_owned();
        let mut group = "";
        for (row, declaration) in self.rows().iter().zip(DECLARATIONS.values()) {
            if group != declaration.group {
                group = declaration.group;
                file += &format!("\n{group}:\n");
            }
            let comment = if declaration.is(Mark::Follower) && !self.is_named(row.key) { "# " } else { "" };
            let value = written(declaration.form, &(declaration.get)(self));
            file += &format!("  # {}\n", declaration.description);
            file += &format!("  {comment}{}: {value}  # {}\n", declaration.name(), row.source);
        }
        file
    }

    /// A Markdown table for each group.
    pub fn reference() -> String {
        let defaults = Self::default();
        let table = |group: &&[Declaration]| {
            let rows: String = group.iter().map(|declaration| reference_row(declaration, &defaults)).collect();
            let name = group.first().map_or("", |declaration| declaration.group);
            format!("\n### {name}\n\n| Key | Default | Range | Meaning |\n|---|---|---|---|\n{rows}")
        };
        Self::GROUPS.iter().map(table).collect()
    }
}

fn reference_row(declaration: &Declaration, defaults: &Settings) -> String {
    let default = match (declaration.get)(defaults).replace(env!("CARGO_PKG_VERSION"), "<version>") {
        text if text.is_empty() => "none".to_owned(),
        text => format!("`{text}`"),
    };
    let Declaration { group, description, .. } = declaration;
    let dagger = if declaration.is(Mark::ReplyDriven) { " †" } else { "" };
    let range = (declaration.range)().unwrap_or_default();
    format!("| `{group}.{}` | {default}{dagger} | {range} | {description} |\n", declaration.name())
}

fn written(form: Form, text: &str) -> String {
    match form {
        Form::Switch | Form::Number => text.to_owned(),
        Form::Duration | Form::Text => quoted(text),
        Form::List => format!("[{}]", text.split_terminator(',').map(quoted).collect::<Vec<_>>().join(", ")),
    }
}

/// A YAML scalar of printable ASCII alone, which no editor or terminal changes.
fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.to_string(),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
