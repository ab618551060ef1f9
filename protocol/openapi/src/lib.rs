//! Internal to restest, with no stable interface: API documents in one model.

mod address;
mod decode;
mod encoding;
mod excerpt;
mod files;
mod lines;
mod load;
mod media;
mod model;
mod operation_set;
mod overlay;
mod read;
mod rivals;
mod route;
mod source;

pub use address::{AddressError, base_url};
pub use decode::{DecodeError, decode};
pub use encoding::{Encoding, Encodings};
pub use lines::SourceLine;
pub use load::{LoadError, from_text, load, load_with_overlays};
pub use media::{MediaKind, media_essence};
pub use model::*;
pub use operation_set::OperationSet;
pub use overlay::{Overlay, OverlayError};
pub use read::is_reserved_header;
pub use route::{Piece, Route};
pub use source::{Fetch, Fetched, Limits, Source};
