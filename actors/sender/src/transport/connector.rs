//! A client for one request at a time, and so one connection: dropping it closes just that connection.

use std::time::Duration;

use reqwest::{Client, Proxy, redirect, retry};
use rustls::ClientConfig;

pub(super) struct Connector {
    pub tls: ClientConfig,
    pub proxy: Option<Proxy>,
    pub connect_timeout: Duration,
}

impl Connector {
    pub fn client(&self) -> reqwest::Result<Client> {
        let builder = Client::builder()
            .tls_backend_preconfigured(self.tls.clone())
            .redirect(redirect::Policy::none())
            // Without the count it would copy each request, just in case.
            .retry(retry::never().max_retries_per_request(0))
            .no_gzip()
            .no_deflate()
            .no_brotli()
            .no_zstd()
            .pool_idle_timeout(None)
            .pool_max_idle_per_host(2)
            .connect_timeout(self.connect_timeout)
            .no_proxy();
        self.proxy.iter().cloned().fold(builder, reqwest::ClientBuilder::proxy).build()
    }
}
