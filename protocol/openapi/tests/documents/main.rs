//! Reading documents into the model.
#![cfg(test)]

mod addresses;
mod decoding;
mod excerpts;
mod operations;
mod references;

use restest_openapi::{Api, from_text};

/// An OpenAPI 3.0 document with these YAML lines.
fn openapi(rest: &str) -> Api {
    from_text(&format!("openapi: 3.0.3\n{rest}")).unwrap()
}

fn swagger(rest: &str) -> Api {
    from_text(&format!("swagger: '2.0'\n{rest}")).unwrap()
}

fn locations(api: &Api) -> Vec<&str> {
    api.issues.iter().map(|issue| issue.location.as_str()).collect()
}
