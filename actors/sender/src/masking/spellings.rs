//! The forms in which a secret can travel.

use std::fmt::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;

/// Shorter text would match ordinary words and numbers.
pub(crate) const SHORTEST_SECRET: usize = 4;
/// A form that is derived from a secret must be this long, or it would match by chance.
const SHORTEST_DERIVED: usize = 8;

/// The user name and password inside `Basic …`.
pub(crate) fn basic_credentials(value: &str) -> Option<(String, String)> {
    let (_, encoded) = value.split_once(' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("basic"))?;
    let decoded = String::from_utf8(STANDARD_PAD_INDIFFERENT.decode(encoded.trim()).ok()?).ok()?;
    decoded.split_once(':').map(|(name, password)| (name.to_owned(), password.to_owned()))
}

/// `value`, and each part of it that a server may take out and show alone.
pub(crate) fn secrets_in(value: &str) -> Vec<String> {
    let mut secrets = vec![value.to_owned()];
    if let Some((scheme, token)) = value.split_once(' ')
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    {
        secrets.push(token.trim().to_owned());
    }
    if let Some((name, password)) = basic_credentials(value) {
        secrets.push(format!("{name}:{password}"));
        // A key in the name's place comes with no password to speak of.
        if password.len() < SHORTEST_SECRET && name.len() >= 2 * SHORTEST_DERIVED {
            secrets.push(name);
        } else if password != name {
            secrets.push(password);
        }
    }
    let assigned = value.split([';', ',']).filter_map(|pair| pair.split_once('='));
    let assigned = assigned.map(|(_, part)| part.trim().trim_matches('"').to_owned());
    let unescaped = percent_encoding::percent_decode_str(value).decode_utf8().map(String::from);
    secrets.extend(assigned.chain(unescaped).filter(|part| part.len() >= SHORTEST_DERIVED));
    secrets.retain(|secret| secret.chars().count() >= SHORTEST_SECRET);
    secrets.sort();
    secrets.dedup();
    secrets
}

/// A pattern for `secret` under any mix of URL, JSON and HTML escapes, or `None` if nothing in it is ever escaped.
pub(super) fn escaped_pattern(secret: &str) -> Option<String> {
    let plain = |character: char| character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '.');
    if secret.chars().all(plain) {
        return None;
    }
    let spell = |character: char| match character {
        _ if character.is_ascii_alphanumeric() => character.to_string(),
        _ => format!("(?:{})", escapes_of(character).join("|")),
    };
    Some(secret.chars().map(spell).collect())
}

/// Longer forms come first, so that a match takes in a whole escape.
fn escapes_of(character: char) -> Vec<String> {
    let code = u32::from(character);
    let (mut percent, mut unicode, mut bytes, mut latin1) = <(String, String, String, String)>::default();
    for byte in character.to_string().bytes() {
        let _ = write!(percent, "%(?:25){{0,2}}{byte:02x}");
        let _ = write!(bytes, r"\\{{1,2}}x{byte:02x}");
        let _ = write!(latin1, r"(?:\x{byte:02x}|\\u00{byte:02x})");
    }
    for unit in character.encode_utf16(&mut [0; 2]) {
        let _ = write!(unicode, r"\\{{1,4}}u{unit:04x}");
    }
    let mut forms = vec![format!("(?i-u:{percent}|{unicode}|{bytes}|&#x0*{code:x};|&#0*{code};)")];
    forms.extend(
        match character {
            '&' => Some("&amp;"),
            '<' => Some("&lt;"),
            '>' => Some("&gt;"),
            '"' => Some("&quot;"),
            '\'' => Some("&apos;"),
            // Forms write a space as a plus, and careless decoders read a plus as a space.
            ' ' => Some(r"\+|%2[bB]"),
            '+' => Some(" |%20"),
            _ => None,
        }
        .map(String::from),
    );
    if !character.is_ascii() {
        forms.push(format!("(?i:{latin1})"));
    }
    let backslashes = if matches!(character, '"' | '\'' | '\\' | '/') { r"\\{0,3}" } else { "" };
    forms.push(format!("{backslashes}{}", regex::escape(&character.to_string())));
    forms
}
