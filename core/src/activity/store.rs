//! Small state files that many hook processes share. None is renamed or synced: a damaged one
//! reads as empty, which costs the agent a repeated notice at worst.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::files::Lock;
use crate::{Error, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);

/// A JSON value in a file that stays locked until this is dropped.
pub(crate) struct Stored<T> {
    pub value: T,
    file: File,
    saved: Vec<u8>,
    _lock: Lock,
}

impl<T: Default + Serialize + DeserializeOwned> Stored<T> {
    pub fn open(path: &Path) -> Result<Self> {
        let opened = open_creating(path, File::options().read(true).write(true).truncate(false));
        let mut file = opened.map_err(Error::io("write", path))?;
        let handle = file.try_clone().map_err(Error::io("lock", path))?;
        let lock = Lock::file(handle, path, LOCK_PATIENCE)?;
        let mut saved = Vec::new();
        file.read_to_end(&mut saved).map_err(Error::io("read", path))?;
        if saved.is_empty() {
            prune_beside(path);
        }
        let value = serde_json::from_slice(&saved).unwrap_or_default();
        Ok(Self { value, file, saved, _lock: lock })
    }

    /// Takes the room on disk that [`save`](Self::save) will need, and leaves the old value there.
    pub fn reserve(&mut self) -> io::Result<()> {
        let missing = serde_json::to_vec(&self.value)?.len().saturating_sub(self.saved.len());
        self.file.write_all(&vec![b' '; missing])?;
        self.saved.resize(self.saved.len() + missing, b' ');
        Ok(())
    }

    /// Writes in place, and only if the value has changed.
    pub fn save(mut self) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(&self.value)?;
        // Padding spares the call that would shorten the file.
        bytes.resize(bytes.len().max(self.saved.len()), b' ');
        if bytes != self.saved {
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
        }
        Ok(())
    }
}

/// The value in a file of [`Stored`], without waiting for its lock.
pub(crate) fn peek<T: Default + DeserializeOwned>(path: &Path) -> T {
    serde_json::from_slice(&fs::read(path).unwrap_or_default()).unwrap_or_default()
}

/// Adds lines of JSON in one write, so that racing writers do not interleave.
pub(crate) fn append<T: Serialize>(path: &Path, entries: &[T]) {
    let lines = entries.iter().filter_map(|entry| serde_json::to_string(entry).ok());
    // Each line opens with a break, which keeps it apart from a torn one.
    let lines = lines.fold(String::new(), |all, line| all + "\n" + &line);
    if !lines.is_empty() {
        let file = open_creating(path, File::options().append(true));
        file.and_then(|mut file| file.write_all(lines.as_bytes())).ok();
    }
}

/// The entries that [`append`] wrote and that can still be read.
pub(crate) fn appended<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let bytes = fs::read(path).unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

/// Opens a file, creating it and, only if that fails, its folders.
pub(crate) fn open_creating(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).open(path).or_else(|error| {
        fs::create_dir_all(path.parent().ok_or(error)?)?;
        options.open(path)
    })
}

/// Whether a file was written within the last `age`.
pub(crate) fn is_younger(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|file| file.modified());
    modified.is_ok_and(|at| at.elapsed().unwrap_or_else(|ahead| ahead.duration()) < age)
}

/// Once a day, deletes the files in the folder of `path` that have not changed for a week.
pub(crate) fn prune_beside(path: &Path) {
    let stamp = path.with_file_name(".pruned");
    if is_younger(&stamp, PRUNED_EVERY) || fs::write(&stamp, "\n").is_err() {
        return;
    }
    let entries = fs::read_dir(path.with_file_name("")).into_iter().flatten().flatten();
    for old in entries.map(|entry| entry.path()).filter(|file| !is_younger(file, KEPT_FOR)) {
        fs::remove_file(old).ok();
    }
}
