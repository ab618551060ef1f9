//! The listing for people. What needs attention comes last, where it stays on the screen.

use std::fmt::{self, Display, Formatter};

use super::listing::{ListedOperation, Listing};

impl Display for Listing<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let title = if self.api.title.is_empty() { "An untitled API" } else { self.api.title };
        match &self.api.base_url {
            Some(address) => line(out, format_args!("{title} at {address}"))?,
            None => line(out, format_args!("{title}; the document gives no address, so a run needs --url"))?,
        }
        self.operations.iter().try_for_each(|operation| write_operation(out, operation))?;

        heading(out, "Keys", self.keys.len())?;
        for key in &self.keys {
            let (place, users) = (key.location.name(), counted(key.operations, "operation"));
            line(out, format_args!("  {} ({place} {}, {users}): {}", key.scheme, key.name, key.option))?;
        }
        heading(out, "Document issues", self.document_issues.len())?;
        for issue in self.document_issues {
            line(out, format_args!("  {}", issue.location))?;
            line(out, format_args!("    {}", issue.message))?;
        }
        let testable = self.operations.iter().filter(|operation| operation.reason.is_none()).count();
        let (operations, issues) = (self.operations.len(), self.document_issues.len());
        writeln!(
            out,
            "\n{}, {testable} testable; {}.",
            counted(operations, "operation"),
            counted(issues, "document issue")
        )
    }
}

fn write_operation(out: &mut Formatter<'_>, listed: &ListedOperation<'_>) -> fmt::Result {
    let place = format!("{} {}", listed.method, listed.path);
    writeln!(out)?;
    if listed.operation == place {
        line(out, place)?;
    } else {
        line(out, format_args!("{place} ({})", listed.operation))?;
    }
    if let Some(reason) = &listed.reason {
        line(out, format_args!("  cannot be tested: {reason}"))?;
    }
    if let Some(sample) = &listed.sample {
        line(out, format_args!("  {}", sample.curl))?;
    }
    for links in listed.links.chunk_by(|one, next| one.input == next.input) {
        let sources: Vec<String> = links.iter().map(|link| format!("{} of {}", link.field, link.operation)).collect();
        line(out, format_args!("  {} <- {}", links[0].input, sources.join(", ")))?;
    }
    Ok(())
}

fn heading(out: &mut Formatter<'_>, text: &str, entries: usize) -> fmt::Result {
    if entries == 0 { Ok(()) } else { writeln!(out, "\n{text}") }
}

/// Text from the document cannot start a line of its own.
fn line(out: &mut Formatter<'_>, text: impl Display) -> fmt::Result {
    writeln!(out, "{}", text.to_string().replace('\n', " "))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
