//! Fetching a document with the run's TLS settings, proxy and keys.

use std::sync::atomic::AtomicU64;

use http::HeaderValue;
use http::header::ACCEPT;
use restest_case::{Ending, Extent, HttpRequest, Reply};
use restest_openapi::Fetched;
use url::Url;

use crate::keys::{self, Key};
use crate::transport::{Connection, Limits, MOST_REDIRECTS, redirected};
use crate::{Client, LoginError};

const DOCUMENT_TYPES: &str = "application/json, application/yaml;q=0.9, */*;q=0.8";

/// Each is the end of a sentence that names the document. None repeats its address.
#[derive(Debug, thiserror::Error)]
pub enum FetchError {
    #[error("it is not an http or https address")]
    Address,
    #[error("{0}")]
    Unreachable(String),
    #[error("the server answered {status}{advice}")]
    Status { status: u16, advice: &'static str },
    #[error("it is longer than document.mostBytesRead ({most} bytes)")]
    TooLong { most: usize },
    #[error("{0}")]
    Broken(String),
    #[error(transparent)]
    Login(#[from] LoginError),
}

impl Client {
    /// Keys go along only to the origin of `api_address`.
    pub async fn fetch(&self, address: &str, api_address: Option<&str>) -> Result<Fetched, FetchError> {
        let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let api = api_address.and_then(|address| Url::parse(address).ok());
        self.in_time(self.follow(url.ok_or(FetchError::Address)?, api)).await
    }

    /// One GET without keys, of which only the status counts. No redirect is followed.
    pub async fn probe(&self, address: &str) -> Result<(), FetchError> {
        let request = HttpRequest { url: address.to_owned(), ..HttpRequest::default() };
        match self.in_time(self.get(request, &[])).await?.status {
            ..400 => Ok(()),
            status => Err(FetchError::Status { status, advice: "" }),
        }
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, FetchError>>) -> Result<T, FetchError> {
        let late = |_| FetchError::Unreachable("it did not arrive within document.fetchTimeout".to_owned());
        tokio::time::timeout(self.0.fetch_timeout, work).await.map_err(late)?
    }

    async fn follow(&self, mut url: Url, api: Option<Url>) -> Result<Fetched, FetchError> {
        for _ in 0..=MOST_REDIRECTS {
            url.set_fragment(None);
            let (keys, refused_login) = match api.as_ref().filter(|api| api.origin() == url.origin()) {
                Some(api) => self.keys_for_documents(api).await,
                None => (Vec::new(), None),
            };
            let request = HttpRequest { url: url.to_string(), ..HttpRequest::default() };
            let reply = self.get(request.clone(), &keys).await?;
            if let Some((_, next)) = redirected(&request, &reply) {
                url = without_keys(next, &keys);
                continue;
            }
            return match (reply.status, refused_login) {
                (200..=299, _) => Ok(Fetched { bytes: self.document_in(reply)?, address: Some(url) }),
                (401 | 403, Some(error)) => Err(error.into()),
                (status, _) => Err(FetchError::Status { status, advice: advice(status, !keys.is_empty()) }),
            };
        }
        Err(FetchError::Broken("it redirects without end".to_owned()))
    }

    /// A login that fails matters here only if the document turns out to need it.
    async fn keys_for_documents(&self, api: &Url) -> (Vec<Key>, Option<LoginError>) {
        let given = self.0.given.self_placed();
        let Some(account) = self.0.accounts.first() else { return (given, None) };
        let refused = account.sign_in(&self.caller(api, &given, &AtomicU64::new(0))).await;
        (account.grant().keys.iter().cloned().chain(given).collect(), refused.err())
    }

    async fn get(&self, mut request: HttpRequest, keys: &[Key]) -> Result<Reply, FetchError> {
        request.headers.insert(ACCEPT, HeaderValue::from_static(DOCUMENT_TYPES));
        self.0.transport.complete(&mut request);
        keys.iter().rev().for_each(|key| keys::put(&mut request, &key.slot, &key.value));
        let url = Url::parse(&request.url).map_err(|_| FetchError::Address)?;
        // Longer than the whole fetch may take, so that its limit is the one that is named.
        let wait = self.0.fetch_timeout * 2;
        let kept = self.0.most_document_bytes;
        let limits =
            Limits { silence: wait, call: wait, open_ended: wait, leaves_streams: false, kept, ..self.0.limits };
        match self.0.transport.exchange(request, url, Connection::Fresh, &limits).await {
            Ending::Answered(reply) => Ok(reply),
            Ending::Malformed { reason } => Err(FetchError::Broken(format!("the reply is not HTTP: {reason}"))),
            Ending::Failed(failure) => Err(FetchError::Unreachable(self.0.masker.mask(&failure.reason).into_owned())),
        }
    }

    fn document_in(&self, reply: Reply) -> Result<Vec<u8>, FetchError> {
        let most = self.0.most_document_bytes;
        if reply.body.len() > most {
            return Err(FetchError::TooLong { most });
        }
        if reply.extent != Extent::Whole {
            return Err(FetchError::Broken("the reply broke off, or could not be decompressed".to_owned()));
        }
        Ok(reply.body.into())
    }
}

fn advice(status: u16, had_keys: bool) -> &'static str {
    match status {
        401 | 403 if had_keys => ", refusing the run's keys",
        401 | 403 => "; a key given as --auth header:<name>=<key> goes along when --url has the same origin",
        _ => "",
    }
}

/// A redirect often repeats the query, and may lead to another origin.
fn without_keys(url: Url, keys: &[Key]) -> Url {
    let mut request = HttpRequest { url: url.to_string(), ..HttpRequest::default() };
    keys.iter().for_each(|key| keys::remove(&mut request, &key.slot));
    Url::parse(&request.url).unwrap_or(url)
}
