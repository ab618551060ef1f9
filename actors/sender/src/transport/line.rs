//! A client for one request at a time, and so one connection: dropping it closes just that connection.

use std::pin::Pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use reqwest::{Client, Proxy, redirect, retry};
use rustls::ClientConfig;
use tokio::time::Instant;
use tower_service::Service;

pub(super) struct LineMaker {
    pub tls: ClientConfig,
    pub proxy: Option<Proxy>,
    pub connect_timeout: Duration,
}

pub(super) struct Line {
    pub client: Client,
    connected: Connected,
}

impl LineMaker {
    pub fn make(&self) -> reqwest::Result<Line> {
        let connected = Connected { at: Arc::new(Mutex::new(Instant::now())), timeout: self.connect_timeout };
        let watcher = connected.clone();
        let builder = Client::builder()
            .tls_backend_preconfigured(self.tls.clone())
            .redirect(redirect::Policy::none())
            .retry(retry::never())
            .no_gzip()
            .no_deflate()
            .no_brotli()
            .no_zstd()
            .pool_idle_timeout(None)
            .pool_max_idle_per_host(2)
            .connect_timeout(self.connect_timeout)
            .connector_layer(tower_layer::layer_fn(move |inner| Watched { inner, connected: watcher.clone() }))
            .no_proxy();
        let client = self.proxy.iter().cloned().fold(builder, reqwest::ClientBuilder::proxy).build()?;
        Ok(Line { client, connected })
    }
}

impl Line {
    /// When it last connected or, while it is connecting, the latest moment at which it may.
    /// This tells a server that accepts no connection from one that gives no answer.
    pub fn connected_at(&self) -> Instant {
        *self.connected.at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
struct Connected {
    at: Arc<Mutex<Instant>>,
    timeout: Duration,
}

impl Connected {
    fn set(&self, from_now: Duration) {
        *self.at.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now() + from_now;
    }
}

#[derive(Clone)]
struct Watched<S> {
    inner: S,
    connected: Connected,
}

impl<S: Service<Target, Future: Send + 'static>, Target> Service<Target> for Watched<S> {
    type Response = S::Response;
    type Error = S::Error;
    type Future = Pin<Box<dyn Future<Output = Result<S::Response, S::Error>> + Send>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, target: Target) -> Self::Future {
        let connected = self.connected.clone();
        connected.set(connected.timeout);
        let connecting = self.inner.call(target);
        Box::pin(async move { connecting.await.inspect(|_| connected.set(Duration::ZERO)) })
    }
}
