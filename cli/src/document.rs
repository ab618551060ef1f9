//! Loads a document from a file, an address or standard input.

use std::fs::File;
use std::io;
use std::path::Path;

use restest_config::Settings;
use restest_openapi::{Api, Fetch, Fetched, Limits, LoadError, Overlay, Source};
use restest_sender::{Client, FetchError};

use crate::context::Context;
use crate::failure::Failure;
use crate::patience::Patience;
use crate::text_file::read_at_most;

/// Keys go with a fetch only to the origin of `url`. Call it outside [`Context::block_on`].
pub fn load(
    spec: &str,
    overlays: &[Overlay],
    url: Option<&str>,
    settings: &Settings,
    client: &Client,
    context: &Context,
) -> Result<Api, Failure> {
    load_with(Patience::NONE, spec, overlays, url, settings, client, context)
}

/// [`load`], trying the document's address again for as long as `patience` lasts.
pub fn load_with(
    patience: Patience,
    spec: &str,
    overlays: &[Overlay],
    url: Option<&str>,
    settings: &Settings,
    client: &Client,
    context: &Context,
) -> Result<Api, Failure> {
    let root = Source::named(spec);
    // A mistyped address is not quoted as a missing file would be: its query or its password could be a key.
    if matches!(&root, Source::File(path) if !path.exists()) && (spec.contains('?') || spec.contains("://")) {
        return Err(Failure::unusable("the document is no file, and no address such as http://host:port/openapi.json"));
    }
    let limits =
        Limits { most_bytes: settings.document.most_bytes_read, fetch_references: settings.document.fetch_references };
    let mut fetcher = Fetcher { root: &root, url, client, context, patience, refused_login: None };
    let loaded = restest_openapi::load_with_overlays(&root, overlays, &mut fetcher, limits);
    loaded.map_err(|error| match error {
        LoadError::Overlay(_) => Failure::mistake(error),
        _ => fetcher.refused_login.unwrap_or_else(|| Failure::unusable(error)),
    })
}

struct Fetcher<'a> {
    root: &'a Source,
    url: Option<&'a str>,
    client: &'a Client,
    context: &'a Context,
    patience: Patience,
    refused_login: Option<Failure>,
}

impl Fetch for Fetcher<'_> {
    fn fetch(&mut self, source: &Source, most_bytes: usize) -> Result<Fetched, String> {
        tracing::debug!("reading {source}");
        let is_the_root = source == self.root;
        let read = match source {
            Source::Address(address) => return self.download(address.as_str(), is_the_root),
            Source::Stdin => read_at_most(io::stdin(), most_bytes),
            Source::File(path) => open(path, is_the_root).and_then(|file| read_at_most(file, most_bytes)),
        };
        read.map(|bytes| Fetched { bytes, address: None }).map_err(|error| error.to_string())
    }
}

impl Fetcher<'_> {
    fn download(&mut self, address: &str, is_the_root: bool) -> Result<Fetched, String> {
        let patience = if is_the_root { self.patience } else { Patience::NONE };
        let attempts = patience.keep_trying(async || self.client.fetch(address, self.url).await, is_still_starting);
        let ended = self.context.block_on(async { Ok(patience.bound(attempts).await) });
        let fetched = ended.map_err(|failure| failure.to_string())?.ok_or("it did not arrive within the budget")?;
        fetched.map_err(|error| {
            let clause = error.to_string();
            if let FetchError::Login(login) = error {
                self.refused_login = Some(login.into());
            }
            clause
        })
    }
}

/// The user may name a pipe. A document may not refer to one: reading it could wait for ever.
fn open(path: &Path, named_by_the_user: bool) -> io::Result<File> {
    if named_by_the_user || path.metadata()?.is_file() {
        File::open(path)
    } else {
        Err(io::Error::other("it is not a file"))
    }
}

/// Nothing is there yet, or only a gateway.
pub fn is_still_starting(error: &FetchError) -> bool {
    match error {
        FetchError::Unreachable(_) | FetchError::Status { status: 502..=504, .. } => true,
        FetchError::Login(login) => login.is_unreachable(),
        _ => false,
    }
}
