//! Reading a file of keys or certificates.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MOST_FILE_BYTES: u64 = 1 << 20;

pub(crate) fn read_small_file(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MOST_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MOST_FILE_BYTES {
        return Err(io::Error::other("it is longer than 1 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (.., true) => Err(io::Error::other("it is not UTF-8 text")),
    }
}
