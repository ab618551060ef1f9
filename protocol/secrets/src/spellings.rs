//! The encodings in which a secret can come back.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A form that is derived from a secret must be this long, or it would match by chance.
const SHORTEST_DERIVED: usize = 8;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const RESERVED_IN_A_PATH: &AsciiSet = &RESERVED.remove(b'/');

/// The fixed byte strings, other than itself, that give `secret` away.
pub fn spellings(secret: &str) -> Vec<Vec<u8>> {
    let mut utf16: Vec<u8> = secret.encode_utf16().flat_map(u16::to_le_bytes).collect();
    // Without its last zero it matches either byte order.
    utf16.pop_if(|byte| *byte == 0);
    let escaped = |text: &str, set| utf8_percent_encode(text, set).to_string();
    let base64 = STANDARD.encode(secret);
    let digit = |half: u8| char::from_digit(half.into(), 16);
    let hex: String = secret.bytes().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(digit).collect();
    let mut forms = vec![secret.to_lowercase(), secret.to_uppercase(), hex.to_uppercase(), hex];
    forms.extend([escaped(&base64, RESERVED), base64.replace('/', "\\/"), STANDARD_NO_PAD.encode(&base64)]);
    forms.retain(|form| form.len() >= SHORTEST_DERIVED && form != secret);
    let mut inner = vec![secret.to_owned(), escaped(secret, RESERVED), escaped(secret, RESERVED_IN_A_PATH)];
    inner.dedup();
    forms.extend(inner.iter().flat_map(|text| base64_forms(text)));
    forms.sort();
    forms.dedup();
    forms.into_iter().map(String::into_bytes).chain([utf16]).collect()
}

/// The text's own Base64, and the characters that it alone decides at each offset inside longer text.
fn base64_forms(text: &str) -> Vec<String> {
    let mut forms = Vec::new();
    for alphabet in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
        forms.push(alphabet.encode(text));
        for offset in 0..3_usize {
            let encoded = alphabet.encode([&vec![0; offset], text.as_bytes()].concat());
            let decided = (offset * 8).div_ceil(6)..(offset + text.len()) * 8 / 6;
            forms.extend(encoded.get(decided).filter(|form| form.len() >= SHORTEST_DERIVED).map(String::from));
        }
    }
    forms
}
