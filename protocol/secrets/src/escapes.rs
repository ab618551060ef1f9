//! Reading text through the escapes of URLs, JSON and HTML, without losing track of where each byte stood.

use std::borrow::Cow;
use std::ops::Range;

/// A link inside JSON inside JSON has three.
const MOST_LAYERS: usize = 3;
const LONGEST_ENTITY: usize = 10;

pub(crate) struct Layer<'a> {
    pub text: Cow<'a, [u8]>,
    /// For each byte, and for the end, its offset in the written text. Empty for that text itself.
    offsets: Vec<usize>,
}

impl Layer<'_> {
    pub fn is_as_written(&self) -> bool {
        self.offsets.is_empty()
    }

    /// Where a part of this layer is in the written text.
    pub fn source_of(&self, range: Range<usize>) -> Range<usize> {
        self.offset(range.start)..self.offset(range.end)
    }

    fn offset(&self, at: usize) -> usize {
        self.offsets.get(at).copied().unwrap_or(at)
    }

    fn unescaped(&self) -> Option<Self> {
        let first = (0..self.text.len()).find(|at| escape_at(&self.text[*at..]).is_some())?;
        let (mut text, mut at) = (self.text[..first].to_vec(), first);
        let mut offsets: Vec<_> = (0..first).map(|at| self.offset(at)).collect();
        while let Some(&byte) = self.text.get(at) {
            let escape = escape_at(&self.text[at..]);
            match escape {
                Some((Escaped::Character(it), _)) => text.extend(it.encode_utf8(&mut [0; 4]).bytes()),
                Some((Escaped::Byte(byte), _)) => text.push(byte),
                None => text.push(byte),
            }
            offsets.resize(text.len(), self.offset(at));
            at += escape.map_or(1, |(_, length)| length);
        }
        offsets.push(self.offset(at));
        Some(Self { text: text.into(), offsets })
    }
}

/// The text as it is written, and then with one more layer of escapes undone each time.
pub(crate) fn layers(text: &[u8]) -> impl Iterator<Item = Layer<'_>> {
    std::iter::successors(Some(Layer { text: text.into(), offsets: Vec::new() }), Layer::unescaped)
        .take(1 + MOST_LAYERS)
}

#[derive(Clone, Copy)]
enum Escaped {
    Byte(u8),
    Character(char),
}

/// What the escape at the start of `text` stands for, and its length.
fn escape_at(text: &[u8]) -> Option<(Escaped, usize)> {
    let number = |digits: &[u8], radix| u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    let character = |code| char::from_u32(code).map(Escaped::Character);
    match text {
        [b'%', ..] => Some((Escaped::Byte(number(text.get(1..3)?, 16)? as u8), 3)),
        [b'\\', b'u', ..] => Some((character(number(text.get(2..6)?, 16)?)?, 6)),
        [b'\\', byte @ (b'"' | b'\'' | b'/' | b'\\'), ..] => Some((Escaped::Byte(*byte), 2)),
        [b'\\', letter @ (b'n' | b'r'), ..] => Some((Escaped::Byte(if *letter == b'n' { b'\n' } else { b'\r' }), 2)),
        [b'&', rest @ ..] => {
            let name = &rest[..rest.iter().take(LONGEST_ENTITY).position(|byte| *byte == b';')?];
            let code = match name {
                b"amp" => '&'.into(),
                b"lt" => '<'.into(),
                b"gt" => '>'.into(),
                b"quot" => '"'.into(),
                b"apos" => '\''.into(),
                [b'#', b'x' | b'X', digits @ ..] => number(digits, 16)?,
                [b'#', digits @ ..] => number(digits, 10)?,
                _ => return None,
            };
            Some((character(code)?, name.len() + 2))
        }
        _ => None,
    }
}
