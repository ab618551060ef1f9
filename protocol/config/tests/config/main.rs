#![cfg(test)]

mod dictionaries;
mod durations;
mod plans;
mod printed;
mod settings;

use restest_openapi::Api;

fn clinic() -> Api {
    restest_openapi::from_text(include_str!("clinic.yaml")).unwrap()
}
