//! Finding the fields that have a masked name, in any syntax. Working on text keeps the layout, and serves a body that
//! is cut short or mislabelled.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use serde::de::IgnoredAny;

use crate::escapes::layers;

const LONGEST_NAME: usize = 80;
const LONGEST_ELEMENT: usize = 16 * 1024;

type Pattern = LazyLock<Option<Regex>>;

macro_rules! pattern {
    ($($part:literal),+) => {
        LazyLock::new(|| Regex::new(concat!("(?i-u)", $($part),+)).ok())
    };
}

/// What stands between a name and a value that may be JSON: `"name": `, or `"name", "value": ` in a list of pairs.
static BEFORE_JSON: Pattern = pattern!(r#"^(?:[^"\\\n]{0,80}"\s*(?::|=>)|"\s*,\s*"value"\s*:)\s*"#);
/// What follows a name, with the value as the one group that matches.
static VALUE: Pattern = pattern!(
    r#"^(?:'?\s{0,4}(?:=>|[=:])\s{0,4}(?:"([^"\r\n]*)|'([^'\r\n]*))"#,
    r#"|=((?:bearer |basic )?[^&;\s"'<>\\]*[^&;\s"'<>\\.,)])"#,
    // A field of an HTML form, an entry or the next cell of a table, and a part of a multipart body.
    r#"|["'][^<>{}\n]{0,80}?\s(?:value|content)=["']([^"'<>]+)"#,
    r#"|(?:["']>|</\w+>(?:\s*<\w[^<>]{0,80}>){1,2})([^\s<>]{8,})</"#,
    r#"|"(?:\r\n[^\r\n]{1,200}){0,3}\r\n\r\n([^\r\n]+))"#
);
static AFTER_A_COLON: Pattern = pattern!(r#"^:\s{0,80}((?:bearer |basic )?[^\s"'<>\\]*[^\s"'<>\\.,;)}])(\r?\n|$)?"#);
/// Secrets that error messages quote without a name: the password in an address, and a token after its scheme.
static UNNAMED: Pattern = pattern!(
    r#"://[^\s/:@"\\]{0,80}:([^\s/@"\\]{1,200})@"#,
    r"|\b(?:bearer|token) (?:is )?([\w.~+/-]{0,200}\d[\w.~+/-]{10,}[\w=]=*)"
);
static OPENING_TAG: Pattern = pattern!(r"^(?:\s[^<>]{0,400}[^<>/])?\s?>");
static TABLE_HEADING: Pattern = pattern!(r#"^(?:\xef\xbb\xbf)?[\w".-]+(?:([,;\t])[\w".-]+)+\r?\n"#);

pub(crate) struct Names(Option<Regex>);

pub(crate) struct Field {
    /// Of its value, as written.
    pub range: Range<usize>,
    /// The value is JSON, and no string: what replaces it needs quotes.
    pub needs_quotes: bool,
    /// Its name says that it is a secret, as `authToken` does, and not only about one, as `tokenType` does.
    pub is_the_secret: bool,
}

impl Names {
    /// `Set-Cookie`, `set_cookie` and `setCookie` are one name.
    pub fn new(names: &[String]) -> Self {
        let spell = |name: &String| {
            let letters = name.chars().filter(|letter| letter.is_alphanumeric());
            let letter = |it: char| if it.is_ascii() { it.to_string() } else { format!("(?u:{it})") };
            Some(letters.map(letter).collect::<Vec<_>>().join("[-_. ]?")).filter(|pattern| !pattern.is_empty())
        };
        let patterns: Vec<_> = names.iter().filter_map(spell).collect();
        Self(Regex::new(&format!("(?i-u){}", patterns.join("|"))).ok().filter(|_| !patterns.is_empty()))
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        self.0.as_ref().is_some_and(|names| names.is_match(text))
    }

    /// None if `name` is not masked, and otherwise [`Field::is_the_secret`].
    pub fn cover(&self, name: &[u8]) -> Option<bool> {
        let mut rest = name[self.0.as_ref()?.find_iter(name).last()?.end()..].to_ascii_lowercase();
        rest.retain(u8::is_ascii_alphanumeric);
        Some(matches!(&rest[..], b"" | b"s" | b"key" | b"value" | b"hash" | b"code"))
    }

    pub fn fields_in(&self, text: &[u8]) -> Vec<Field> {
        let unnamed = UNNAMED.as_ref().filter(|it| self.0.is_some() && it.is_match(text));
        let unnamed =
            unnamed.into_iter().flat_map(|it| it.captures_iter(text)).filter_map(|it| it.get(1).or(it.get(2)));
        let mut fields: Vec<_> =
            unnamed.map(|it| Field { range: it.range(), needs_quotes: false, is_the_secret: true }).collect();
        if !self.occur_in(text) {
            return fields;
        }
        let is_json = matches!(text.trim_ascii_start().first(), Some(b'{' | b'[' | b'"'));
        fields.extend(self.columns_in(text));
        for layer in layers(text) {
            let mut searched = 0;
            while let Some(found) = self.0.as_ref().and_then(|names| names.find_at(&layer.text, searched)) {
                let name = whole_name(&layer.text, found.range());
                searched = name.end;
                let json = json_value(&layer.text, name.end, layer.is_as_written());
                let is_outer_json = json.is_some() && layer.is_as_written();
                let Some(value) = json.or_else(|| other_value(&layer.text, &name)) else { continue };
                let is_a_string = layer.text[value.start] == b'"' && is_outer_json;
                searched = value.end;
                let range = layer.source_of(value);
                // Text inside a JSON string ends with that string.
                if is_outer_json || !is_json || !has_a_bare_quote(text, &range) {
                    let is_the_secret = self.cover(&layer.text[name]) == Some(true);
                    let range = if is_a_string { inside_quotes(text, range) } else { range };
                    fields.push(Field { range, needs_quotes: is_outer_json && !is_a_string, is_the_secret });
                }
            }
        }
        fields.retain(|field| !field.range.is_empty());
        fields
    }

    fn columns_in(&self, text: &[u8]) -> Vec<Field> {
        let Some(heading) = TABLE_HEADING.as_ref().and_then(|it| it.captures(text)) else { return Vec::new() };
        let separator = heading[1][0];
        let columns: Vec<_> = heading[0].split(|byte| *byte == separator).map(|name| self.cover(name)).collect();
        let (mut fields, mut start, mut column, mut is_quoted) = (Vec::new(), heading[0].len(), 0, false);
        for at in heading[0].len()..=text.len() {
            let byte = text.get(at).copied();
            is_quoted ^= byte == Some(b'"');
            if byte.is_none_or(|byte| !is_quoted && [separator, b'\r', b'\n'].contains(&byte)) {
                let field =
                    |is_the_secret| Field { range: inside_quotes(text, start..at), needs_quotes: false, is_the_secret };
                fields.extend(columns.get(column).copied().flatten().map(field));
                (start, column) = (at + 1, if byte == Some(separator) { column + 1 } else { 0 });
            }
        }
        fields
    }
}

fn whole_name(text: &[u8], part: Range<usize>) -> Range<usize> {
    let is_of_a_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.[]".contains(byte);
    let before = text[..part.start].iter().rev().take(LONGEST_NAME).take_while(is_of_a_name).count();
    part.start - before..part.end + text[part.end..].iter().take(LONGEST_NAME).take_while(is_of_a_name).count()
}

fn json_value(text: &[u8], name_end: usize, may_break_off: bool) -> Option<Range<usize>> {
    let start = name_end + BEFORE_JSON.as_ref()?.find(&text[name_end..])?.end();
    let first = *text.get(start).filter(|first| matches!(first, b'"' | b'{' | b'[' | b'-' | b'0'..=b'9'))?;
    let mut values = serde_json::Deserializer::from_slice(&text[start..]).into_iter::<IgnoredAny>();
    match values.next()? {
        Ok(_) => Some(start..start + values.byte_offset()),
        // A value that breaks off hides the rest.
        Err(_) => (may_break_off && matches!(first, b'"' | b'{' | b'[')).then_some(start..text.len()),
    }
}

fn other_value(text: &[u8], name: &Range<usize>) -> Option<Range<usize>> {
    let (before, rest) = (&text[..name.start], &text[name.end..]);
    let value = if let Some(found) = VALUE.as_ref()?.captures(rest) {
        found.iter().skip(1).flatten().next()?.range()
    } else if let Some(found) = AFTER_A_COLON.as_ref()?.captures(rest) {
        // A line of YAML or a header, or else a sentence whose next word is no word.
        let starts_a_line = before.iter().rev().find(|byte| !b" \t-".contains(byte)).is_none_or(|it| *it == b'\n');
        let is_a_code = found[1].len() >= 8 && found[1].iter().any(u8::is_ascii_digit);
        found.get(1).filter(|_| is_a_code || (starts_a_line && found.get(2).is_some()))?.range()
    } else {
        element_content(text, name)?
    };
    (!value.is_empty()).then(|| name.end + value.start..name.end + value.end)
}

/// Counted from the name's end.
fn element_content(text: &[u8], name: &Range<usize>) -> Option<Range<usize>> {
    let mut prefix = text[..name.start].iter().rev().take(LONGEST_NAME);
    prefix.find(|byte| !byte.is_ascii_alphanumeric() && **byte != b':').filter(|byte| **byte == b'<')?;
    let rest = &text[name.end..text.len().min(name.end + LONGEST_ELEMENT)];
    let start = OPENING_TAG.as_ref()?.find(rest)?.end();
    let closing = [&text[name.clone()], b">"].concat();
    let closed = rest[start..].windows(closing.len()).position(|it| it == closing);
    let end = closed.and_then(|at| rest[..start + at].iter().rposition(|byte| *byte == b'<'));
    Some(start..end.or_else(|| text.trim_ascii_start().starts_with(b"<").then_some(text.len() - name.end))?)
}

fn inside_quotes(text: &[u8], range: Range<usize>) -> Range<usize> {
    match &text[range.clone()] {
        [b'"', .., b'"'] => range.start + 1..range.end - 1,
        [b'"', ..] => range.start + 1..range.end,
        _ => range,
    }
}

/// In the range or just before it.
fn has_a_bare_quote(text: &[u8], range: &Range<usize>) -> bool {
    let is_escaped = |at: usize| text[..at].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    (range.start.saturating_sub(1)..range.end).any(|at| text[at] == b'"' && !is_escaped(at))
}
