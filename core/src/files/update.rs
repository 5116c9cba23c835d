//! Changing a file that git or an editor may be changing too. Neither takes our lock, so a write
//! goes ahead only over the bytes that were read, and is checked once git has come to rest.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::git_activity::{age_of, wait_for_git};
use super::lock::{Lock, PATIENCE};
use super::{check_content, read, real_path, staging};
use crate::{Error, Result};

/// This much is appended by one system call, which leaves no time for a kill to cut it short.
const MAX_APPENDED: usize = 4096;
/// An editor that saves in place first empties the file.
const SAVING: Duration = Duration::from_millis(500);

/// A file that has been read under the lock of its folder, in order to change it.
#[derive(Debug)]
pub struct Update {
    path: PathBuf,
    old: Option<Vec<u8>>,
    _lock: Lock,
}

impl Update {
    /// Waits for other writers, and reads the file. A link to it stays a link.
    pub fn start(path: &Path) -> Result<Self> {
        Self::start_within(path, PATIENCE)
    }

    pub(crate) fn start_within(path: &Path, patience: Duration) -> Result<Self> {
        let path = real_path(path);
        let lock = Lock::folder_within(path.parent().unwrap_or(&path), patience)?;
        wait_for_git(&path)?;
        let is_being_saved = |file: fs::Metadata| file.len() == 0 && age_of(&file) < SAVING;
        let started = Instant::now();
        while path.metadata().is_ok_and(is_being_saved) && started.elapsed() < SAVING {
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(Self { old: read(&path)?, path, _lock: lock })
    }

    /// What the file held, if there is one.
    pub fn old(&self) -> Option<&[u8]> {
        self.old.as_deref()
    }

    /// Makes the file hold `new`, in one step. On Unix, a file that is new has `mode` from its
    /// first moment. Fails with [`Error::Overtaken`] if another program has written it meanwhile.
    pub fn write(self, new: &[u8], mode: Option<u32>) -> Result<()> {
        let path = &self.path;
        check_content(path, new)?;
        wait_for_git(path)?;
        let added = self.old().filter(|old| !old.is_empty()).and_then(|old| new.strip_prefix(old));
        // In place, so that a program which has the file open to append loses nothing either.
        let appending = added
            .filter(|added| (1..=MAX_APPENDED).contains(&added.len()))
            .and_then(|added| Some((File::options().append(true).open(path).ok()?, added)));
        let (is_written, ours) = if let Some((file, added)) = appending {
            (
                if self.is_unchanged()? { append(&file, added).map(|()| true) } else { Ok(false) },
                added,
            )
        } else {
            (staging::stage(path, new, mode, |staged| staging::swap(staged, path, self.old())), new)
        };
        if is_written.map_err(Error::io("write", path))? {
            // git may have looked at the file before, and be about to overwrite it.
            wait_for_git(path)?;
            let found = read(path)?.unwrap_or_default();
            if found == new || found.windows(ours.len().max(1)).rev().any(|part| part == ours) {
                return Ok(());
            }
        }
        Err(Error::Overtaken(self.path))
    }

    /// Deletes the file, unless another program has written it meanwhile.
    pub fn delete(self) -> Result<()> {
        if !self.is_unchanged()? {
            return Err(Error::Overtaken(self.path));
        }
        fs::remove_file(&self.path).map_err(Error::io("delete", &self.path))
    }

    fn is_unchanged(&self) -> Result<bool> {
        Ok(read(&self.path)? == self.old)
    }
}

fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    let written = file.write(bytes)?;
    if written < bytes.len() {
        file.set_len(file.metadata()?.len().saturating_sub(written as u64))?;
        return Err(io::ErrorKind::StorageFull.into());
    }
    file.sync_all()
}

/// Makes a file hold what `change` makes of its bytes; see [`Update`].
///
/// `change` sees an absent file as empty. Nothing is written if it fails or changes nothing.
pub fn edit<T, E: From<Error>>(
    path: &Path,
    change: impl FnOnce(&mut Vec<u8>) -> Result<T, E>,
) -> Result<T, E> {
    let update = Update::start(path)?;
    let mut new = update.old.clone().unwrap_or_default();
    let outcome = change(&mut new)?;
    if new != update.old().unwrap_or_default() {
        update.write(&new, None)?;
    }
    Ok(outcome)
}

/// Replaces a file in one step, whatever it holds, keeping its permissions and any link to it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let path = real_path(path);
    let finish = |staged: tempfile::TempPath| Ok(staged.persist(&path)?);
    staging::stage(&path, bytes, None, finish).map_err(Error::io("write", &path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_another_program_wrote_meanwhile_stays() {
        for (old, new) in [(Some("a"), "a, ours"), (Some("a"), "ours"), (None, "ours")] {
            let folder = tempfile::tempdir().unwrap();
            let file = folder.path().join("file");
            old.inspect(|old| fs::write(&file, old).unwrap());
            let update = Update::start(&file).unwrap();
            fs::write(&file, "theirs").unwrap();

            let outcome = update.write(new.as_bytes(), None);

            assert!(matches!(outcome, Err(Error::Overtaken(_))), "{outcome:?}");
            assert_eq!(fs::read_to_string(&file).unwrap(), "theirs");
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn a_program_that_has_the_file_open_to_append_loses_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("file");
        fs::write(&file, "a").unwrap();
        let mut theirs = File::options().append(true).open(&file).unwrap();
        Update::start(&file).unwrap().write(b"a, ours", None).unwrap();
        theirs.write_all(b", theirs").unwrap();
        assert_eq!(fs::read_to_string(&file).unwrap(), "a, ours, theirs");
    }

    #[test]
    fn no_unfinished_file_is_where_git_looks_even_if_its_folder_takes_none() {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        fs::create_dir(root.join(".git")).unwrap();
        fs::write(root.join(".git/HEAD"), "").unwrap();
        let staged_in = || {
            let finish = |staged: tempfile::TempPath| Ok(staged.parent().unwrap().to_owned());
            staging::stage(&root.join("docs/file"), b"text", None, finish).unwrap()
        };
        assert_eq!(staged_in(), root.join(".git/forewarn"));

        fs::remove_dir(root.join(".git/forewarn")).unwrap();
        fs::write(root.join(".git/forewarn"), "not a folder").unwrap();
        assert_eq!(staged_in(), root.join("docs/.git"));
        assert_eq!(fs::read_dir(root.join("docs")).unwrap().count(), 0);
    }
}
