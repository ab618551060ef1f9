//! A request as one line for a POSIX shell.

use http::{Method, header};
use restest_case::HttpRequest;

/// Linux refuses an argument of 128 KiB; `printf` is built into the shell and has no such limit.
const LONGEST_ARGUMENT: usize = 100_000;
/// From this size on curl would add `Expect: 100-continue`.
const LARGE_BODY: usize = 1 << 20;

/// A shell line that sends the same request. It holds no control characters.
pub fn curl(request: &HttpRequest) -> String {
    let body = request.body.as_deref();
    let mut words = vec!["curl".to_owned()];
    match request.method {
        Method::GET if body.is_none() => {}
        Method::HEAD if body.is_none() => words.push("--head".to_owned()),
        _ => words.extend(["-X".to_owned(), word(request.method.as_str().as_bytes())]),
    }
    words.extend(request.url.contains(['[', ']', '{', '}']).then(|| "--globoff".to_owned()));
    words.push(word(request.url.as_bytes()));
    words.extend(request.headers.contains_key(header::ACCEPT_ENCODING).then(|| "--compressed".to_owned()));
    words.extend(header_lines(request).flat_map(|line| ["-H".to_owned(), word(&line)]));
    match body {
        None => words.join(" "),
        Some(body) if body.len() <= LONGEST_ARGUMENT && as_plain_text(body).is_some() => {
            format!("{} --data-raw {}", words.join(" "), word(body))
        }
        Some(body) => format!("{} | {} --data-binary @-", printf(body), words.join(" ")),
    }
}

/// curl works out `Host` and a body's length itself. To it `name;` is an empty header, and `name:` none at all.
fn header_lines(request: &HttpRequest) -> impl Iterator<Item = Vec<u8>> {
    let is_worked_out = |name| name == header::HOST || (name == header::CONTENT_LENGTH && request.body.is_some());
    let sent = request.headers.iter().filter(move |(name, _)| !is_worked_out(*name)).map(|(name, value)| {
        [name.as_str().as_bytes(), if value.is_empty() { b";" } else { b": " }, value.as_bytes()].concat()
    });
    let is_unlabelled = request.body.is_some() && !request.headers.contains_key(header::CONTENT_TYPE);
    let is_large = request.body.as_ref().is_some_and(|body| body.len() >= LARGE_BODY);
    sent.chain(is_unlabelled.then(|| b"content-type:".to_vec())).chain(is_large.then(|| b"expect:".to_vec()))
}

/// Text that survives a terminal and a clipboard.
fn as_plain_text(bytes: &[u8]) -> Option<&str> {
    let is_ascii_text = || bytes.iter().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    std::str::from_utf8(bytes).ok().filter(|text| is_ascii_text() || text.chars().all(is_visible))
}

fn is_visible(character: char) -> bool {
    let is_format = matches!(
        character,
        '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fffd}'..='\u{ffff}'
    );
    !character.is_control() && !is_format
}

fn word(bytes: &[u8]) -> String {
    match as_plain_text(bytes) {
        Some(text) if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric()) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("\"$({})\"", printf(bytes)),
    }
}

/// A command that writes exactly `bytes`.
fn printf(bytes: &[u8]) -> String {
    let mut command = "printf '".to_owned();
    for (index, byte) in bytes.iter().enumerate() {
        match byte {
            b'%' => command.push_str("%%"),
            b'\\' => command.push_str(r"\\"),
            b'\n' => command.push_str(r"\n"),
            b'\r' => command.push_str(r"\r"),
            // A leading dash would be an option, and an interactive shell expands `!`.
            b' '..=b'~' if !matches!((index, byte), (0, b'-') | (_, b'\'' | b'!')) => command.push(char::from(*byte)),
            _ => command.push_str(&format!("\\{byte:03o}")),
        }
    }
    command + "'"
}
