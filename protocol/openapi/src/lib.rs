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
mod read;
mod rivals;
mod route;
mod source;

pub use address::{AddressError, base_url};
pub use decode::{DecodeError, decode};
pub use encoding::{Encoding, Encodings};
pub use lines::SourceLine;
pub use load::{LoadError, from_text, load};
pub use media::{MediaKind, media_essence};
pub use model::*;
pub use operation_set::OperationSet;
pub use read::is_reserved_header;
pub use route::{Piece, Route};
pub use source::{Fetch, Fetched, Limits, Source};
