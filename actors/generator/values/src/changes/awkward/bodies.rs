//! Bodies whose bytes or media type are malformed.

use bytes::Bytes;
use restest_openapi::{MediaKind, media_essence};
use restest_run::Pcg;

use crate::changes::edit::Edit;
use crate::changes::survey::{Scene, Site};
use crate::draw::{between, one_of, pick};

const NOT_JSON: &[&[u8]] =
    &[b"", b" ", b"null", b"[]", b"[null]", b"\"\"", b"0", b"{", b"{\"a\":\"\xff\"}", b"\xff\xfe{\0}\0", b"\0"];
const NOT_A_FORM: &[&[u8]] = &[b"", b"%", b"a=%zz", b"a=%ff%fe", b"=&=&", b"a;b=c", b"a[=1&a[]=2&a[b]=3", b"\xff=\xfe"];
const NOT_XML: &[&[u8]] = &[b"", b"<", b"<a>", b"<a></b>", b"<a/>", b"<a>&unknown;</a>", b"<a>\xff</a>", b"<a>\0</a>"];
const NOT_A_FILE: &[&[u8]] =
    &[b"", b"\0", b"\xff\xfe\xfd", b"\x1f\x8b\x08\0", b"PK\x03\x04", b"\x89PNG\r\n\x1a\n", b"{}", b"\n"];
const MEDIA_TYPES: &[&str] = &[
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
    "multipart/form-data; boundary=",
    "application/xml",
    "application/yaml",
    "application/octet-stream",
    "text/plain",
    "*/*",
    "json",
    ";",
];
const PARAMETERS: &[&str] = &["; charset=utf-16", "; charset=unknown", "; charset=", "; charset"];

pub(super) fn malformed(site: &Site<'_>, scene: &Scene<'_>, rng: &mut Pcg) -> Option<Edit> {
    let (bytes, media_type) = site.is_whole_body().then(|| scene.encoded_body())??;
    let (bytes, media_type) = match (between(0, 9, rng), scene.media?) {
        (0 | 1, _) => (bytes, one_of(MEDIA_TYPES, rng).to_owned()),
        (2, _) => (bytes, [media_essence(&media_type), one_of(PARAMETERS, rng)].concat()),
        (3, _) => (bytes.slice(..between(0, bytes.len().saturating_sub(1), rng)), media_type),
        (4, _) => (with_a_stray_byte(&bytes, rng), media_type),
        (5, MediaKind::Json) => {
            (pick(&[[b"\xef\xbb\xbf", &*bytes], [&bytes, &bytes]], rng)?.concat().into(), media_type)
        }
        (5..=8, MediaKind::Multipart) => (with_a_spoiled_part(&bytes, rng)?, media_type),
        (_, kind) => {
            let samples = match kind {
                MediaKind::Json | MediaKind::Stream => NOT_JSON,
                MediaKind::Form => NOT_A_FORM,
                MediaKind::Xml => NOT_XML,
                MediaKind::Multipart | MediaKind::Text | MediaKind::Binary => NOT_A_FILE,
            };
            (Bytes::from_static(pick(samples, rng)?), media_type)
        }
    };
    Some(Edit::Send(bytes, Some(media_type)))
}

/// Frameworks often parse a multipart body before any handler has asked for one.
pub(super) fn as_broken_multipart(site: &Site<'_>, scene: &Scene<'_>, _rng: &mut Pcg) -> Option<Edit> {
    let (bytes, _) = site.is_whole_body().then(|| scene.encoded_body())??;
    Some(Edit::Send(bytes, Some("multipart/form-data; boundary=absent".to_owned())))
}

fn with_a_stray_byte(bytes: &[u8], rng: &mut Pcg) -> Bytes {
    let (start, end) = bytes.split_at(between(0, bytes.len(), rng));
    [start, b"\xff", end].concat().into()
}

/// A part without its name or its file name, or with an odd one.
fn with_a_spoiled_part(bytes: &[u8], rng: &mut Pcg) -> Option<Bytes> {
    let long_name = format!("filename=\"{}", "n".repeat(300));
    let swaps = [
        ("filename=\"", "x=\""),
        ("filename=\"", "filename=\"\"; x=\""),
        ("filename=\"", "filename=\"\0"),
        ("filename=\"", "filename=\"a/b/"),
        ("filename=\"", &long_name),
        ("; name=\"", "; x=\""),
        ("; name=\"", "; filename=\"a.txt\"; name=\""),
        ("; name=\"", "; name=\"other"),
        ("form-data", ""),
    ];
    let (old, new) = pick(&swaps, rng)?;
    let start = bytes.windows(old.len()).position(|window| window == old.as_bytes())?;
    Some([&bytes[..start], new.as_bytes(), &bytes[start + old.len()..]].concat().into())
}
