//! The output directory. Files of two runs never lie side by side in it.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::context::Context;
use crate::failure::Failure;

/// Keep it until the last file is written: it holds the lock.
pub struct OutDir {
    path: PathBuf,
    lock: Option<File>,
}

impl OutDir {
    /// Makes sure that the directory is free and can be written or made, without changing anything.
    pub fn check(path: &Path) -> Result<Self, Failure> {
        let mut out = Self { path: path.to_owned(), lock: None };
        out.lock_if_it_exists().and_then(|()| out.try_writing()).map_err(|error| out.unwritable(&error))?;
        Ok(out)
    }

    /// [`Self::check`], for a command that must not delete what it reads. An input is a file or a run's directory.
    pub fn check_apart_from<P: AsRef<Path>>(path: &Path, inputs: &[P]) -> Result<Self, Failure> {
        let holds = |out: &Path, input: &Path| {
            let Ok(input) = input.canonicalize() else { return false };
            input == out || (!input.is_dir() && input.parent() == Some(out))
        };
        let held = path.canonicalize().ok().and_then(|out| inputs.iter().find(|input| holds(&out, input.as_ref())));
        match held.map(|input| input.as_ref().display()) {
            Some(input) => Err(Failure::mistake(format!("--out holds the input {input}; name another directory"))),
            None => Self::check(path),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The point of no return, unless a signal came first: makes the directory and deletes an earlier run's files.
    /// Gives the sentence that says which those were.
    pub fn begin(&mut self, context: &Context) -> Result<Option<String>, Failure> {
        context.interruption.begin_testing()?;
        let deleted = self.clear().map_err(|error| self.unwritable(&error))?;
        let sentence = || format!("Deleted an earlier run's {} from {}.", deleted.join(", "), self.path.display());
        Ok((!deleted.is_empty()).then(sentence))
    }

    fn clear(&mut self) -> io::Result<Vec<String>> {
        fs::create_dir_all(&self.path)?;
        self.lock_if_it_exists()?;
        let mut deleted = Vec::new();
        for name in file_names() {
            match fs::remove_file(self.path.join(&name)) {
                Ok(()) => deleted.push(name),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error),
            }
        }
        Ok(deleted)
    }

    /// Locks the directory itself, so that no lock file is left behind, even by a hard kill.
    fn lock_if_it_exists(&mut self) -> io::Result<()> {
        if self.lock.is_none() && self.path.is_dir() {
            let directory = File::open(&self.path)?;
            // A file system that has no locks is used without one.
            if let Err(TryLockError::WouldBlock) = directory.try_lock() {
                return Err(io::Error::other("another run is using it"));
            }
            self.lock = Some(directory);
        }
        Ok(())
    }

    fn try_writing(&self) -> io::Result<()> {
        let is_a_directory = |name: &String| self.path.join(name).symlink_metadata().is_ok_and(|found| found.is_dir());
        if let Some(name) = file_names().into_iter().find(is_a_directory) {
            return Err(io::Error::other(format!("{name} in it is a directory")));
        }
        let nearest = self.path.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
        match nearest.unwrap_or(Path::new(".")) {
            directory if directory.is_dir() => {
                tempfile::tempfile_in(directory).map(drop).map_err(|error| cause_of(error.kind(), directory))
            }
            other => Err(io::Error::other(format!("{} is not a directory", other.display()))),
        }
    }

    fn unwritable(&self, error: &io::Error) -> Failure {
        Failure::unusable(format!("the output directory {} cannot be written: {error}", self.path.display()))
    }
}

/// In a container the usual cause is a volume that somebody else owns.
fn cause_of(kind: io::ErrorKind, directory: &Path) -> io::Error {
    #[cfg(unix)]
    if let (io::ErrorKind::PermissionDenied, Ok(found)) = (kind, directory.metadata()) {
        use std::os::unix::fs::MetadataExt;
        let (owner, group, mode) = (found.uid(), found.gid(), found.mode() & 0o7777);
        return io::Error::other(format!(
            "{} belongs to {owner}:{group} with mode {mode:o}, which shuts this user out. Change its owner or mode; \
             Kubernetes' fsGroup does not on NFS and many other shared volumes",
            directory.display()
        ));
    }
    kind.into()
}

/// Every file that any format or the store can write.
fn file_names() -> Vec<String> {
    restest_reporter::file_names().into_iter().chain(restest_store::FILE_NAMES.map(String::from)).collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_names_the_owner_and_the_mode() {
        let directory = tempfile::tempdir().unwrap();
        fs::set_permissions(&directory, std::os::unix::fs::PermissionsExt::from_mode(0o750)).unwrap();
        let cause = cause_of(io::ErrorKind::PermissionDenied, directory.path()).to_string();
        assert!(cause.contains("belongs to") && cause.contains("mode 750") && cause.contains("fsGroup"), "{cause}");
    }
}
