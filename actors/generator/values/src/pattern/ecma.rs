//! ECMAScript's patterns in the syntax of `regex-syntax`, without what that cannot say.

use std::iter::Peekable;
use std::str::Chars;

type Rest<'a> = Peekable<Chars<'a>>;

const LOOK_AROUNDS: [&str; 4] = ["?=", "?!", "?<=", "?<!"];

pub(super) fn translate(source: &str) -> String {
    let mut rest = source.chars().peekable();
    let mut text = String::new();
    // For each open group: where it starts in `text`, if it is to be dropped.
    let mut groups = Vec::new();
    while let Some(character) = rest.next() {
        match character {
            '\\' => text.push_str(&escape(&mut rest, false)),
            '[' => text.push_str(&class(&mut rest)),
            '(' => {
                let look_around = LOOK_AROUNDS.iter().any(|opening| skip(&mut rest, opening));
                groups.push(look_around.then_some(text.len()));
                if skip(&mut rest, "?<") {
                    rest.find(|character| *character == '>');
                }
                text.push('(');
            }
            ')' => match groups.pop().flatten() {
                Some(start) => text.replace_range(start.., "(?:)"),
                None => text.push(')'),
            },
            '{' if !opens_a_count(rest.clone()) => text.push_str("\\{"),
            other => text.push(other),
        }
    }
    text
}

fn skip(rest: &mut Rest<'_>, prefix: &str) -> bool {
    let found = rest.clone().take(prefix.len()).eq(prefix.chars());
    if found {
        rest.nth(prefix.len() - 1);
    }
    found
}

fn opens_a_count(mut rest: Rest<'_>) -> bool {
    rest.peek().is_some_and(char::is_ascii_digit)
        && rest.find(|next| !next.is_ascii_digit() && *next != ',') == Some('}')
}

fn class(rest: &mut Rest<'_>) -> String {
    if skip(rest, "^]") {
        return ".".to_owned();
    }
    let mut text = String::from(if skip(rest, "^") { "[^" } else { "[" });
    let mut can_start_a_range = false;
    while let Some(character) = rest.next().filter(|character| *character != ']') {
        if character == '-' && can_start_a_range && !ends_no_range(rest.clone()) {
            text.push('-');
            text.push_str(&rest.next().map(|end| member(end, rest)).unwrap_or_default());
            can_start_a_range = false;
        } else {
            let member = member(character, rest);
            can_start_a_range = !member.starts_with('[');
            text.push_str(&member);
        }
    }
    text + "]"
}

fn ends_no_range(mut rest: Rest<'_>) -> bool {
    match rest.next() {
        Some('\\') => rest.next().is_some_and(|next| "dDwWsSpP".contains(next)),
        next => next == Some(']'),
    }
}

fn member(character: char, rest: &mut Rest<'_>) -> String {
    if character == '\\' { escape(rest, true) } else { literal(character) }
}

fn literal(character: char) -> String {
    format!("\\x{{{:x}}}", u32::from(character))
}

fn escape(rest: &mut Rest<'_>, in_class: bool) -> String {
    let Some(character) = rest.next() else { return literal('\\') };
    match character {
        'd' => "[0-9]".to_owned(),
        'D' => "[^0-9]".to_owned(),
        'w' => "[0-9A-Za-z_]".to_owned(),
        'W' => "[^0-9A-Za-z_]".to_owned(),
        's' => "[ \\t\\r\\n]".to_owned(),
        'S' => "[^ \\t\\r\\n]".to_owned(),
        'n' | 'r' | 't' | 'f' | 'v' => format!("\\{character}"),
        '0' => literal('\0'),
        'b' if in_class => literal('\u{8}'),
        'b' | 'B' | 'A' | 'z' | 'Z' | '1'..='9' if !in_class => "(?:)".to_owned(),
        'c' => literal(rest.next().map_or('c', |letter| char::from(letter as u8 % 32))),
        'p' | 'P' => format!("[\\{character}{{{}}}]", braced_or(1, rest)),
        'x' | 'u' => {
            let digits = braced_or(if character == 'x' { 2 } else { 4 }, rest);
            // Half of a surrogate pair is no character: the nearest one stands in for it.
            literal(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).unwrap_or('\u{d7ff}'))
        }
        other => literal(other),
    }
}

/// What stands in braces, or else the next `length` characters.
fn braced_or(length: usize, rest: &mut Rest<'_>) -> String {
    if skip(rest, "{") { rest.take_while(|next| *next != '}').collect() } else { rest.take(length).collect() }
}
