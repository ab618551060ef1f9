//! Reads the text files that people write by hand.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_MIB: usize = 16;

/// Reads once and to the end, so that a pipe works. A byte order mark is obeyed and dropped.
pub fn read(path: &Path) -> io::Result<String> {
    let bytes = read_at_most(File::open(path)?, MOST_MIB << 20)?;
    if bytes.len() > MOST_MIB << 20 {
        return Err(io::Error::other(format!("it is longer than {MOST_MIB} MiB")));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if !text.contains('\0') => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8 text; save it in that encoding")),
    }
}

/// Reads one byte more than `most` if there is one, which shows that the input is too long.
pub fn read_at_most(input: impl Read, most: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take((most as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    Ok(bytes)
}
