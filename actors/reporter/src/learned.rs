//! Writes `learned.json`.

use std::io;
use std::path::{Path, PathBuf};

use restest_learned::{FILE_NAME, Learned};
use restest_secrets::Mask;
use serde::Serialize;

use crate::files::write_atomically;

/// Drops whatever holds a known secret: with a mask in its place it would not work.
pub(crate) fn without_secrets(mut learned: Learned, mask: &Mask) -> Learned {
    fn is_clean(mask: &Mask, part: &impl Serialize) -> bool {
        serde_json::to_string(part)
            .is_ok_and(|json| mask.text(&json).is_none() && !json.contains(restest_secrets::MASKED))
    }
    learned.retain_recipes(|_, recipe| is_clean(mask, recipe));
    learned.rules.retain(|rule| is_clean(mask, rule));
    learned.links.retain(|link| is_clean(mask, link));
    learned
}

pub fn save_learned(learned: &Learned, out: &Path) -> io::Result<PathBuf> {
    let path = out.join(FILE_NAME);
    let written = write_atomically(&path, |out| writeln!(out, "{}", learned.to_json()?));
    written.map_err(|error| io::Error::other(format!("{}: {error}", path.display())))?;
    Ok(path)
}
