//! Reading a saved report.

use serde::Deserialize;

use crate::{FORMAT_VERSION, Report};

#[derive(Debug, thiserror::Error)]
pub enum NotAReport {
    #[error("it is not a report of restest: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it has the format version {0}, and this restest reads version {FORMAT_VERSION}")]
    OtherVersion(u32),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versioned {
    format_version: u32,
}

impl Report {
    pub fn from_json(text: &str) -> Result<Self, NotAReport> {
        let text = text.trim_start_matches('\u{feff}');
        match serde_json::from_str::<Versioned>(text)?.format_version {
            FORMAT_VERSION => {
                let mut report: Self = serde_json::from_str(text)?;
                report.find_causes();
                Ok(report)
            }
            other => Err(NotAReport::OtherVersion(other)),
        }
    }
}
