//! Text as Hurl reads it, so that none of it becomes a template, a comment or another line.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::plain;

/// An address, or a header's value.
pub(super) fn bare(text: &str) -> String {
    escaped(text, |character| character == '#')
}

/// Hurl takes `@cookie_storage_set` in a comment for a command.
pub(super) fn comment(text: &str) -> String {
    plain(text).replace("@cookie", "@ cookie")
}

pub(super) fn key(name: &str) -> String {
    escaped(name, |character| !character.is_ascii_alphanumeric() && !"-_.".contains(character))
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text, |character| character == '"'))
}

pub(super) fn json_query(path: &str) -> String {
    format!("jsonpath {}", quoted(path))
}

/// A JSON pointer's keys in JSONPath. A fresh server's lists are shorter than those that the run saw, so an index
/// becomes 0.
pub(super) fn selectors(pointer: &str) -> String {
    let step = |key: &str| match key.parse::<usize>() {
        Ok(_) => "[0]".to_owned(),
        Err(_) => selector(&key.replace("~1", "/").replace("~0", "~")),
    };
    pointer.split('/').skip(1).map(step).collect()
}

pub(super) fn selector(name: &str) -> String {
    let spelt = |character: char| match character {
        '\\' | '\'' => format!("\\{character}"),
        ..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("['{}']", name.chars().map(spelt).collect::<String>())
}

pub(super) fn body(bytes: &[u8]) -> String {
    match str::from_utf8(bytes) {
        Ok(text) => format!("`{}`", escaped(text, |character| character == '`')),
        Err(_) => format!("base64,{};", BASE64_STANDARD.encode(bytes)),
    }
}

fn escaped(text: &str, is_special: fn(char) -> bool) -> String {
    let mut written = String::new();
    for (offset, character) in text.char_indices() {
        let (itself, rest) = text[offset..].split_at(character.len_utf8());
        // Before a letter too, where a capture may come to stand.
        let could_open_a_template =
            character == '{' && rest.starts_with(|next: char| next == '{' || next.is_ascii_uppercase());
        match character {
            '\\' => written.push_str("\\\\"),
            '\n' => written.push_str("\\n"),
            '\r' => written.push_str("\\r"),
            _ if is_special(character) || could_open_a_template || plain(itself) != itself => {
                written.extend(character.escape_unicode());
            }
            _ => written.push(character),
        }
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_becomes_a_template_a_comment_or_a_line() {
        assert_eq!(bare("a#{{b}}\\"), r"a\u{23}\u{7b}{b}}\\");
        assert_eq!(body(b"{\"a\":\"`\"}\n\0"), r#"`{"a":"\u{60}"}\n\u{0}`"#);
        assert_eq!(comment("500: @cookie_storage_set: a"), "500: @ cookie_storage_set: a");
        assert_eq!(body(b"\xff"), "base64,/w==;");
    }
}
