//! `--overlay`.

use std::path::PathBuf;

use restest_openapi::Overlay;

use crate::failure::Failure;
use crate::text_file;

#[derive(Clone, Default, clap::Args)]
pub struct OverlayOptions {
    /// Corrections to the document, as an OpenAPI Overlay (repeatable)
    #[arg(long, value_name = "FILE")]
    pub overlay: Vec<PathBuf>,
}

impl OverlayOptions {
    pub fn read(&self) -> Result<Vec<Overlay>, Failure> {
        let read = |path: &PathBuf| {
            let name = path.to_string_lossy();
            let text = text_file::read(path)
                .map_err(|error| Failure::mistake(format!("the overlay {name} cannot be read: {error}")))?;
            Overlay::read(&name, &text).map_err(Failure::mistake)
        };
        self.overlay.iter().map(read).collect()
    }
}
