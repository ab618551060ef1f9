//! `restest inspect`: what a run would make of a document, with nothing sent to the API.

mod listing;
mod text;

use std::sync::Arc;

use listing::Listing;
use restest_openapi::{AddressError, base_url};
use restest_run::Run;

use crate::context::Context;
use crate::document;
use crate::failure::Failure;
use crate::options::{AuthOptions, OverlayOptions, SettingsOptions};

/// Stands in the samples when neither the document nor `--url` names a machine.
const PLACEHOLDER: &str = "http://localhost";

#[derive(clap::Args)]
pub struct Arguments {
    /// The OpenAPI document: a file, an http(s) address, or - for standard input
    spec: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Where the API is, for the sample requests
    #[arg(long, value_name = "BASE")]
    url: Option<String>,
    #[command(flatten)]
    overlays: OverlayOptions,
    #[command(flatten)]
    auth: AuthOptions,
    #[command(flatten)]
    settings: SettingsOptions,
}

pub fn execute(arguments: Arguments, context: &Context) -> Result<u8, Failure> {
    let mut settings = arguments.settings.read(context)?;
    let client = arguments.auth.client(&settings, context)?;
    let url = arguments.url.as_deref();
    let api = document::load(&arguments.spec, &arguments.overlays.read()?, url, &settings, &client, context)?;
    let address = match base_url(&api, url) {
        Err(AddressError::NoneDeclared) => None,
        found => Some(found.map_err(Failure::unusable)?),
    };
    let base = address.clone().map_or_else(|| base_url(&api, Some(PLACEHOLDER)), Ok).map_err(Failure::unusable)?;
    // Nothing is sent, so every operation gets its sample.
    settings.memory.change_only_what_the_run_made = false;
    let run = Arc::new(Run { settings, ..Run::new(Arc::new(api), &base) });

    let listing = Listing::of(&run, address);
    if arguments.json {
        context.console.say_json(&serde_json::to_value(&listing).map_err(Failure::tool)?);
    } else {
        context.console.say(listing);
    }
    Ok(0)
}
