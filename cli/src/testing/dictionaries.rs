//! Finds and reads the files of `--dictionary`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use restest_config::Dictionaries;

use crate::text_file;

const ENDINGS: [&str; 3] = ["json", "yaml", "yml"];

pub(super) fn read(named: &[PathBuf]) -> Dictionaries {
    let mut dictionaries = Dictionaries::default();
    for path in named {
        let files = files_of(path).unwrap_or_else(|error| {
            dictionaries.refuse(&path.to_string_lossy(), error.to_string());
            Vec::new()
        });
        for file in files {
            match text_file::read(&file) {
                Ok(text) => dictionaries.add(&file.to_string_lossy(), &text),
                Err(error) => dictionaries.refuse(&file.to_string_lossy(), error.to_string()),
            }
        }
    }
    dictionaries
}

fn files_of(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    let has_an_ending = |file: &Path| {
        file.extension().is_some_and(|found| ENDINGS.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
    };
    files.retain(|file| has_an_ending(file) && file.is_file());
    files.sort();
    if files.is_empty() { Err(io::Error::other("it holds no .json, .yaml or .yml file")) } else { Ok(files) }
}
