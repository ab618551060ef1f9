//! `--learn-from`: finds and reads what earlier runs have learned, and HAR files.

mod har;
mod har_requests;

use std::fs::File;
use std::path::{Path, PathBuf};

use restest_learned::{FILE_NAME, Learned};
use restest_run::Run;

use crate::failure::Failure;
use crate::text_file::read_at_most;

/// A browser saves every reply's body.
const MOST_MIB: usize = 256;

/// What fits the run's document, and a sentence on each input.
pub fn read(named: &[PathBuf], run: &Run, masker: &restest_sender::Masker) -> Result<(Learned, Vec<String>), Failure> {
    let (mut whole, mut remarks) = (Learned::default(), Vec::new());
    for path in named {
        let (mut learned, mut dropped) = (Learned::default(), 0);
        for file in files_of(path) {
            let text = text_of(&file).map_err(|reason| refusal(&file, reason))?;
            let is_a_har = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("har")) || har::is_one(&text);
            let mut part = if is_a_har {
                let (part, remark) = har::read(&text, run, masker).map_err(|reason| refusal(&file, reason))?;
                remarks.push(format!("{}: {remark}", file.display()));
                part
            } else {
                Learned::from_json(&text).map_err(|reason| refusal(&file, reason))?
            };
            dropped += part.fit_to(&run.api);
            learned.join(part);
        }
        let Learned { recipes, rules, links, walks, .. } = &learned;
        let counts =
            format!("recipes {}, rules {}, links {}, walks {}", recipes.len(), rules.len(), links.len(), walks.len());
        let dropped =
            if dropped > 0 { format!("; dropped {dropped} that no longer fit the document") } else { String::new() };
        remarks.push(format!("Learned from {}: {counts}{dropped}.", path.display()));
        whole.join(learned);
    }
    Ok((whole, remarks))
}

/// What the runs in these directories have learned, for `merge`. None if none of them says.
pub fn joined(dirs: &[&Path]) -> Result<Option<Learned>, Failure> {
    let mut whole: Option<Learned> = None;
    for file in dirs.iter().map(|dir| dir.join(FILE_NAME)).filter(|file| file.exists()) {
        let text = text_of(&file).map_err(|reason| refusal(&file, reason))?;
        whole.get_or_insert_default().join(Learned::from_json(&text).map_err(|reason| refusal(&file, reason))?);
    }
    Ok(whole)
}

/// A file, a run's directory, or one that holds runs: then the latest comes first, as it knows the most.
fn files_of(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.to_owned()];
    }
    let below = path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = [path.to_owned()].into_iter().chain(below).map(|dir| dir.join(FILE_NAME)).collect();
    files.retain(|file| file.exists());
    files.sort_by_cached_key(|file| {
        std::cmp::Reverse((file.metadata().and_then(|it| it.modified()).ok(), file.clone()))
    });
    files
}

fn text_of(file: &Path) -> Result<String, String> {
    let bytes = File::open(file).and_then(|it| read_at_most(it, MOST_MIB << 20)).map_err(|error| error.to_string())?;
    if bytes.len() > MOST_MIB << 20 {
        return Err(format!("it is longer than {MOST_MIB} MiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn refusal(file: &Path, reason: impl std::fmt::Display) -> Failure {
    Failure::mistake(format!("{} cannot be learned from: {reason}", file.display()))
}
