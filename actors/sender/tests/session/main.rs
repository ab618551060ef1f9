//! Single requests through a session, against real sockets, and the pool on a simulated network.
#![cfg(test)]

mod connections;
mod fetching;
mod hostile;
mod identities;
mod pool;
mod uploads;

use std::sync::Arc;

use restest_case::{HttpRequest, Interaction, TestCase};
use restest_config::Settings;
use restest_run::Run;
use restest_sender::{Client, Credentials, Masker, NotSent, Session};

const DOCUMENT: &str = "
openapi: 3.0.3
info: {title: Test, version: '1'}
paths:
  /secured: {get: {security: [{key: []}], responses: {default: {description: Anything}}}}
  /open: {get: {responses: {default: {description: Anything}}}}
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
";

fn client(settings: &[(&str, &str)], keys: &[&str]) -> Client {
    let keys: Vec<_> = keys.iter().map(ToString::to_string).collect();
    let credentials = Credentials::read(&keys, None, None, &|_| None, &Masker::default()).unwrap();
    Client::new(&Settings::with(settings).unwrap(), credentials, None).unwrap()
}

struct Rig {
    run: Run,
    session: Session,
}

impl Rig {
    fn new(url: &str, settings: &[(&str, &str)], keys: &[&str]) -> Self {
        let api = Arc::new(restest_openapi::from_text(DOCUMENT).unwrap());
        let session = client(settings, keys).session(Arc::clone(&api), url).unwrap();
        Self { run: Run { settings: Settings::with(settings).unwrap(), ..Run::new(api, url) }, session }
    }

    fn request(&self, target: &str) -> HttpRequest {
        HttpRequest { url: format!("{}{target}", self.run.base_url), ..HttpRequest::default() }
    }

    async fn send(&self, case: TestCase, request: HttpRequest) -> Result<Interaction, NotSent> {
        self.session.send(&self.run, Arc::new(case), request).await
    }

    async fn get(&self, target: &str) -> Interaction {
        self.send(TestCase::default(), self.request(target)).await.unwrap()
    }
}
