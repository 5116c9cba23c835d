//! Writing a new version of a file where `git add -A` cannot see it, and putting it in place.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::git_activity::git_dir_for;
use crate::cache::digest;

/// Starts the name of an unfinished file that lies beside the one it replaces.
pub(crate) const UNFINISHED: &str = ".forewarn-unfinished-";

/// Where a file for `folder` can be staged, best first, each with the start of its name there.
///
/// The git folder may be read-only or on another disk. git also passes over any folder called
/// `.git` that holds no repository.
fn places(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut places = Vec::new();
    if let Some(git_dir) = git_dir_for(folder) {
        let prefix = format!("unfinished-{:x}-", digest(folder));
        places
            .extend([git_dir.join("forewarn"), folder.join(".git")].map(|at| (at, prefix.clone())));
    }
    places.push((folder.to_owned(), UNFINISHED.to_owned()));
    places
}

/// Only for the holder of the lock on `folder`.
pub(super) fn remove_leftovers(folder: &Path) {
    for (place, prefix) in places(folder) {
        for entry in fs::read_dir(&place).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(&prefix) {
                fs::remove_file(entry.path()).ok();
                leave(&place, folder);
            }
        }
    }
}

/// Removes a staging folder that is empty.
fn leave(place: &Path, folder: &Path) {
    if place == folder.join(".git") {
        fs::remove_dir(place).ok();
    }
}

/// Writes `bytes` with the permissions of `path`, or else with `mode`, and has `finish` move them.
pub(super) fn stage<T>(
    path: &Path,
    bytes: &[u8],
    mode: Option<u32>,
    finish: impl Fn(TempPath) -> io::Result<T>,
) -> io::Result<T> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let attempt = |place: &Path, prefix: &str| {
        fs::create_dir_all(place)?;
        let create = |name: &Path| File::create_new(name);
        let file = tempfile::Builder::new().prefix(prefix).make_in(place, create)?;
        let old = fs::metadata(path).ok().map(|old| old.permissions());
        if let Some(permissions) = old.or_else(|| permissions_of(mode?)) {
            file.as_file().set_permissions(permissions)?;
        }
        file.as_file().write_all(bytes)?;
        file.as_file().sync_all()?;
        finish(file.into_temp_path())
    };
    fs::create_dir_all(folder)?;
    let mut outcome = Err(io::ErrorKind::NotFound.into());
    for (place, prefix) in places(folder) {
        outcome = attempt(&place, &prefix);
        leave(&place, folder);
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// Moves `staged` to `path`, provided that this holds `old`. Says whether it did.
pub(super) fn swap(staged: TempPath, path: &Path, old: Option<&[u8]>) -> io::Result<bool> {
    let is_old = |file: &Path| fs::read(file).ok().as_deref() == old;
    if !is_old(path) {
        return Ok(false);
    }
    // Either way, what another program has written since that look is not overwritten.
    let staged = if old.is_none() {
        match staged.persist_noclobber(path) {
            Ok(()) => return Ok(true),
            Err(failed) if failed.error.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
            Err(failed) => failed.path,
        }
    } else if exchange(&staged, path).is_ok() {
        return if is_old(&staged) { Ok(true) } else { exchange(&staged, path).map(|()| false) };
    } else {
        staged
    };
    // The file system can do neither.
    staged.persist(path)?;
    Ok(true)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "other systems have no modes")]
fn permissions_of(mode: u32) -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn permissions_of(_mode: u32) -> Option<fs::Permissions> {
    None
}
