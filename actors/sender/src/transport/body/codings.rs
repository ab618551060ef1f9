//! Undoing a reply's `Content-Encoding`, at a bounded cost.

use std::io::{self, Read};

use brotli_decompressor::{BrotliDecoderParameter, Decompressor};
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use http::HeaderMap;
use http::header::CONTENT_ENCODING;
use ruzstd::decoding::StreamingDecoder;

/// A proxy may compress what the server already has; more layers than this only make work.
const MOST_LAYERS: usize = 3;
/// RFC 9659's limit for HTTP. The decoder fills a whole window before it gives the first byte.
const LARGEST_ZSTD_WINDOW: u64 = 8 << 20;
const BROTLI_BUFFER: usize = 4096;

#[derive(Clone, Copy)]
enum Coding {
    Gzip,
    Deflate,
    Brotli,
    Zstd,
    Unsupported,
}

/// At most `room` bytes, and whether they came out without an error.
/// Bytes that cannot be decoded are dropped, as a key could hide in them.
pub(super) fn undo(headers: &HeaderMap, mut bytes: Vec<u8>, room: usize) -> (Vec<u8>, bool) {
    let lines = headers.get_all(CONTENT_ENCODING).iter().filter_map(|line| line.to_str().ok());
    let mut layers: Vec<Coding> = lines.flat_map(|line| line.split(',')).filter_map(Coding::named).collect();
    if layers.len() > MOST_LAYERS {
        return (Vec::new(), bytes.is_empty());
    }
    while let Some(coding) = layers.pop().filter(|_| !bytes.is_empty()) {
        let mut plain = Vec::new();
        if coding.decode(&bytes, room, &mut plain).is_err() {
            return (if layers.is_empty() { plain } else { Vec::new() }, false);
        }
        bytes = plain;
    }
    (bytes, true)
}

impl Coding {
    /// None for `identity`, and for a character set that was put here by mistake.
    fn named(name: &str) -> Option<Self> {
        Some(match name.trim().to_ascii_lowercase().trim_start_matches("x-") {
            "gzip" => Self::Gzip,
            "deflate" => Self::Deflate,
            "br" | "brotli" => Self::Brotli,
            "zstd" => Self::Zstd,
            "compress" | "dcb" | "dcz" | "aes128gcm" | "exi" | "bzip2" | "lz4" | "lzma" | "snappy" | "xz" => {
                Self::Unsupported
            }
            _ => return None,
        })
    }

    fn decode(self, bytes: &[u8], room: usize, plain: &mut Vec<u8>) -> io::Result<()> {
        match self {
            Self::Gzip => fill(plain, room, MultiGzDecoder::new(bytes)),
            // Servers send deflate both with and without its zlib header.
            Self::Deflate if bytes[0] & 0x0f == 8 => fill(plain, room, ZlibDecoder::new(bytes)),
            Self::Deflate => fill(plain, room, DeflateDecoder::new(bytes)),
            Self::Brotli => {
                let mut decoder = Decompressor::new(bytes, BROTLI_BUFFER);
                // Such a window is no part of HTTP's Brotli, and can take a gigabyte.
                decoder.set_parameter(BrotliDecoderParameter::BROTLI_DECODER_PARAM_LARGE_WINDOW, 0);
                fill(plain, room, decoder)
            }
            Self::Zstd => decode_zstd_frames(bytes, room, plain),
            Self::Unsupported => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

/// The library's reader stops after one frame.
fn decode_zstd_frames(mut bytes: &[u8], room: usize, plain: &mut Vec<u8>) -> io::Result<()> {
    while !bytes.is_empty() && plain.len() < room {
        let frame = StreamingDecoder::new_with_max_window_size(&mut bytes, LARGEST_ZSTD_WINDOW);
        fill(plain, room, frame.map_err(io::Error::other)?)?;
    }
    Ok(())
}

fn fill(plain: &mut Vec<u8>, room: usize, decoder: impl Read) -> io::Result<()> {
    decoder.take((room - plain.len()) as u64).read_to_end(plain).map(drop)
}

#[cfg(test)]
mod tests {
    use flate2::Compression;
    use flate2::read::GzEncoder;
    use http::HeaderValue;
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    const ROOM: usize = 100;
    const BROTLI_OF_HELLO: &[u8] = b"\x0b\x02\x80hello\x03";

    fn undone(lines: &[&'static str], bytes: &[u8]) -> (Vec<u8>, bool) {
        let headers = lines.iter().map(|line| (CONTENT_ENCODING, HeaderValue::from_static(line))).collect();
        undo(&headers, bytes.to_vec(), ROOM)
    }

    fn gzip(plain: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        GzEncoder::new(plain, Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    }

    fn zstd(plain: &[u8]) -> Vec<u8> {
        compress_to_vec(plain, CompressionLevel::Fastest)
    }

    #[test]
    fn every_layer_and_frame_is_opened() {
        let table: [(&[&str], Vec<u8>); 6] = [
            (&["BR"], BROTLI_OF_HELLO.to_vec()),
            (&["zstd"], zstd(b"hello")),
            (&["zstd"], [zstd(b"hel"), zstd(b"lo")].concat()),
            (&["br, identity, gzip"], gzip(BROTLI_OF_HELLO)),
            (&["x-gzip", "zstd"], zstd(&gzip(b"hello"))),
            (&["UTF-8"], b"hello".to_vec()),
        ];
        for (lines, bytes) in table {
            assert_eq!(undone(lines, &bytes), (b"hello".to_vec(), true), "{lines:?}");
        }
    }

    #[test]
    fn a_bomb_is_opened_only_as_far_as_there_is_room() {
        let brotli_of_16_mib = b"\x9f\xff\xff\xff\x00\x24\x40\xe2\xb1\x40\x72\xef\xff\x01";
        assert_eq!(undone(&["br"], brotli_of_16_mib), (vec![b' '; ROOM], true));
        assert_eq!(undone(&["zstd"], &zstd(&[b' '; 1 << 16]).repeat(20_000)), (vec![b' '; ROOM], true));
    }

    #[test]
    fn what_is_broken_or_too_costly_is_not_kept() {
        let table: [(&str, &[u8]); 6] = [
            ("zstd", b"plain"),
            ("compress", b"plain"),
            ("zstd, gzip", &gzip(b"plain")),
            ("gzip, gzip, gzip, gzip", &gzip(&gzip(&gzip(&gzip(b"deep"))))),
            // Both ask for a window of a gigabyte.
            ("br", b"\x11\x1e\x02\x00\x02{}\x03"),
            ("zstd", b"\x28\xb5\x2f\xfd\x00\xa0\x11\x00\x00{}"),
        ];
        for (line, bytes) in table {
            assert_eq!(undone(&[line], bytes), (Vec::new(), false), "{line}");
        }
        assert!(!undone(&["br"], &BROTLI_OF_HELLO[..6]).1 && !undone(&["zstd"], &zstd(b"hello")[..10]).1);
    }
}
