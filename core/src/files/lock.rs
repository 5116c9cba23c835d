//! Taking turns with other forewarn processes.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use super::staging;
use crate::{Error, Result};

pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// Keeps other writers out of a folder until it is dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `folder`, creating it if need be, and removes what a killed writer left.
    pub fn folder(folder: &Path) -> Result<Self> {
        Self::folder_within(folder, PATIENCE)
    }

    pub(super) fn folder_within(folder: &Path, patience: Duration) -> Result<Self> {
        fs::create_dir_all(folder).map_err(Error::io("create the folder", folder))?;
        let file = lockable(folder).map_err(Error::io("lock", folder))?;
        let lock = Self::file(file, folder, patience)?;
        staging::remove_leftovers(&super::real_path(folder));
        Ok(lock)
    }

    /// Locks an open file, waiting at most `patience`.
    pub fn file(file: File, path: &Path, patience: Duration) -> Result<Self> {
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
                Err(TryLockError::WouldBlock) if started.elapsed() > patience => {
                    return Err(Error::Locked(path.to_owned()));
                }
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}

/// The folder itself: that leaves no file behind and works where `.git` is read-only.
#[cfg(unix)]
fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder, so a file in the temporary folder stands for it.
#[cfg(not(unix))]
fn lockable(folder: &Path) -> io::Result<File> {
    let name = crate::cache::digest(&super::real_path(folder));
    File::create(std::env::temp_dir().join(format!("forewarn-{name:x}.lock")))
}
