//! A second try at text that the parsers refuse for something in a description, or for how it was pasted.

const NO_BREAK_SPACE: char = '\u{a0}';

/// The text without stray control characters, surrogate escapes, odd blanks, code fences and `//` lines,
/// if it has any.
pub(super) fn repaired(text: &str) -> Option<String> {
    let printable = without_surrogate_escapes(text).replace(|one| one == NO_BREAK_SPACE || is_unprintable(one), " ");
    let lines =
        printable.split_inclusive('\n').filter(|line| !line.starts_with("```") && !line.trim_start().starts_with("//"));
    let repaired: String = lines.flat_map(without_leading_tabs).collect();
    (repaired != text).then_some(repaired)
}

/// YAML would take such indentation for the start of a key, and read another structure without complaint.
pub(super) fn is_indented_with_no_break_spaces(text: &str) -> bool {
    text.contains("\n\u{a0}")
}

fn is_unprintable(character: char) -> bool {
    let is_layout = matches!(character, '\t' | '\n' | '\r');
    (character.is_control() && !is_layout) || matches!(character, '\u{2028}' | '\u{2029}' | '\u{fffe}' | '\u{ffff}')
}

/// A tab after spaces starts a line of some text block; tabs alone are meant as indentation.
fn without_leading_tabs(line: &str) -> impl Iterator<Item = &str> {
    let content = line.trim_start_matches([' ', '\t']);
    let indentation = &line[..line.len() - content.len()];
    let (kept, levels) = match indentation.find('\t') {
        None => (indentation, 0),
        Some(_) if content.trim_end().is_empty() => ("", 0),
        Some(0) => {
            (indentation.trim_start_matches('\t'), indentation.len() - indentation.trim_start_matches('\t').len())
        }
        Some(first_tab) => (&indentation[..first_tab], 0),
    };
    std::iter::repeat_n("  ", levels).chain([kept, content])
}

fn without_surrogate_escapes(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(backslash) = rest.find('\\') {
        out.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let units: Vec<u16> = (0..).map_while(|index| surrogate_escape(rest.get(index * 6..index * 6 + 6)?)).collect();
        let taken = match units.len() {
            0 => 1 + usize::from(rest.starts_with(r"\\")),
            count => count * 6,
        };
        out.push_str(&if units.is_empty() { rest[..taken].to_owned() } else { String::from_utf16_lossy(&units) });
        rest = &rest[taken..];
    }
    out + rest
}

fn surrogate_escape(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix(r"\u")?, 16).ok().filter(|unit| (0xd800..0xe000).contains(unit))
}
