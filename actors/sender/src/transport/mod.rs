//! One HTTP exchange, with no retry, redirect or proxy that nobody asked for. Nothing here is masked yet.

mod body;
mod connector;
mod failure;
mod idle;
mod limits;
mod redirect;
mod reuse;
mod simulated;
mod tls;
mod upload;

use std::sync::{Mutex, MutexGuard, PoisonError};

use http::header::{ACCEPT, CONTENT_LENGTH, HOST, TRANSFER_ENCODING, USER_AGENT};
use http::{HeaderValue, Method};
use percent_encoding::percent_decode_str;
use reqwest::{Client, Proxy, Response};
use restest_case::{Ending, HttpRequest};
use restest_config::Settings;
use tokio::time::{Instant, timeout_at};
use url::Url;

use self::connector::Connector;
use self::failure::{ending_of, late, not_connected_in_time};
use self::idle::IdleConnections;
pub(crate) use self::limits::Limits;
pub(crate) use self::redirect::{MOST_REDIRECTS, redirected};
pub use self::simulated::SimulatedNetwork;
pub use self::tls::SetupError;
use self::upload::{Progress, Upload};
use crate::Masker;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Connection {
    Kept,
    /// Opened for this request alone, so that a failure cannot be due to an earlier one.
    Fresh,
}

pub(crate) struct Transport {
    connector: Connector,
    user_agent: HeaderValue,
    idle: Mutex<IdleConnections>,
    simulated: Option<SimulatedNetwork>,
}

impl Transport {
    pub fn new(settings: &Settings, masker: &Masker, simulated: Option<SimulatedNetwork>) -> Result<Self, SetupError> {
        let engine = &settings.engine;
        let connector = Connector {
            proxy: engine.proxy.as_deref().map(|address| proxy(address, masker)).transpose()?,
            tls: tls::configure(
                engine.ca_certificate.as_deref(),
                engine.client_certificate.as_deref(),
                engine.verify_tls,
            )?,
            connect_timeout: engine.connect_timeout,
        };
        let user_agent = HeaderValue::from_bytes(engine.user_agent.as_bytes())
            .map_err(|_| SetupError("engine.userAgent holds a character that a header cannot carry".to_owned()))?;
        Ok(Self { connector, user_agent, idle: Mutex::default(), simulated })
    }

    /// Adds the headers that would otherwise be added unseen, and takes the framing into our own hands.
    pub fn complete(&self, request: &mut HttpRequest) {
        let headers = &mut request.headers;
        headers.entry(ACCEPT).or_insert(HeaderValue::from_static("*/*"));
        headers.entry(USER_AGENT).or_insert_with(|| self.user_agent.clone());
        headers.remove(HOST);
        headers.remove(TRANSFER_ENCODING);
        let length = request.body.as_ref().map_or(0, |body| body.len());
        if length > 0 || matches!(request.method, Method::POST | Method::PUT | Method::PATCH) {
            headers.insert(CONTENT_LENGTH, length.into());
        } else {
            headers.remove(CONTENT_LENGTH);
        }
    }

    /// `url` is `request.url`, parsed.
    pub async fn exchange(&self, request: HttpRequest, url: Url, connection: Connection, limits: &Limits) -> Ending {
        if let Some(network) = &self.simulated {
            return Box::pin(simulated::exchange(network, request, url, limits)).await;
        }
        let began = Instant::now();
        let is_kept = connection == Connection::Kept;
        let idle = is_kept.then(|| self.idle().take(began)).flatten();
        let status_before = idle.as_ref().map(|(_, status)| *status);
        let client = match idle.map_or_else(|| self.connector.client(), |(client, _)| Ok(client)) {
            Ok(client) => client,
            Err(error) => return ending_of(error),
        };
        let (ending, is_ready) = match await_head(&client, request, url, began, limits).await {
            Ok(response) => {
                let (reply, is_ready) = body::read(response, limits, began + limits.call).await;
                (Ending::Answered(reply), is_ready)
            }
            Err(ending) => (*ending, false),
        };
        if is_kept {
            self.idle().give_back(is_ready.then_some(client), status_before, &ending);
        }
        ending
    }

    fn idle(&self) -> MutexGuard<'_, IdleConnections> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The upload's time starts once there is a connection, and the wait for a status line after the upload.
fn await_head(
    client: &Client,
    request: HttpRequest,
    url: Url,
    began: Instant,
    limits: &Limits,
) -> impl Future<Output = Result<Response, Box<Ending>>> {
    let (upload, body) = Upload::of(request.body);
    let mut outgoing = reqwest::Request::new(request.method, url);
    (*outgoing.headers_mut(), *outgoing.body_mut()) = (request.headers, Some(body));
    let mut head = client.execute(outgoing);
    async move {
        let (latest, mut now) = (began + limits.call, began);
        loop {
            let progress = upload.progress();
            // While it is still connecting or uploading, look again before the next wait could be over.
            let due = match progress {
                Progress::Connecting => now + limits.upload.min(limits.silence),
                Progress::Uploading { since } => (since + limits.upload).min(now + limits.silence),
                Progress::Uploaded { at } => at + limits.silence,
            };
            if due.min(latest) <= now {
                return Err(Box::new(match progress {
                    Progress::Connecting => not_connected_in_time(),
                    Progress::Uploading { .. } => late(true, due >= latest),
                    Progress::Uploaded { .. } => late(false, due >= latest),
                }));
            }
            if let Ok(outcome) = timeout_at(due.min(latest), &mut head).await {
                return outcome.map_err(|error| Box::new(ending_of(error)));
            }
            now = Instant::now();
        }
    }
}

fn proxy(address: &str, masker: &Masker) -> Result<Proxy, SetupError> {
    let unusable = || SetupError("engine.proxy must be an address such as http://proxy.example:3128".to_owned());
    let url = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(unusable)?;
    if let Some(password) = url.password() {
        masker.learn(password);
        masker.learn(&percent_decode_str(password).decode_utf8_lossy());
    }
    Proxy::all(url).map_err(|_| unusable())
}
