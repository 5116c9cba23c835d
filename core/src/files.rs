//! Reading and replacing files in a work tree that may be hostile, shared or interrupted.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::{Error, RepoPath, Result};

/// The largest file of records that is read.
pub const MAX_BYTES: u64 = 64 << 20;
/// Parsed Markdown takes many times its size in memory, for each line and each mark.
const MAX_MARKDOWN_BYTES: usize = 16 << 20;
const MAX_MARKDOWN_LINES: usize = 500_000;
/// How [`replace`] names a file that it has not finished.
pub(crate) const UNFINISHED: &str = ".forewarn-unfinished-";
const MAX_PATH_BYTES: usize = 4096;
/// How many links to files that do not exist are followed for one path.
const MAX_LINKS: usize = 8;
const LOCK_PATIENCE: Duration = Duration::from_secs(30);

/// `path` with every link resolved, even one to a file that does not exist yet. If its links form
/// a ring, it stays as it is.
pub fn real_path(path: &Path) -> PathBuf {
    resolved(path, &mut { MAX_LINKS }).unwrap_or_else(|| path.to_owned())
}

fn resolved(path: &Path, links_left: &mut usize) -> Option<PathBuf> {
    if let Ok(real) = dunce::canonicalize(path) {
        return Some(real);
    }
    let Some(parent) = path.parent() else { return Some(path.to_owned()) };
    let folder = resolved(parent, links_left)?;
    let Some(name) = path.file_name() else {
        // It ends in `..`.
        return Some(folder.parent().unwrap_or(&folder).to_owned());
    };
    let file = folder.join(name);
    let Ok(target) = fs::read_link(&file) else { return Some(file) };
    *links_left = links_left.checked_sub(1)?;
    resolved(&folder.join(target), links_left)
}

/// Where `path` really is. A cloned link may not lead out of `root` or into `.git`, nor give
/// the private ledger a second name.
pub fn inside(root: &Path, path: &RepoPath) -> Result<PathBuf> {
    let refusal = || Error::UnsafeLink(path.clone());
    let real = resolved(&root.join(path.as_str()), &mut { MAX_LINKS }).ok_or_else(refusal)?;
    let is_safe = real
        .strip_prefix(root)
        .is_ok_and(|below| below.iter().all(|name| !name.eq_ignore_ascii_case(".git")));
    let is_private = |name: &std::ffi::OsStr| name.eq_ignore_ascii_case("private.yml");
    let is_exposed = if is_private(path.name().as_ref()) {
        real != root.join(path.as_str())
    } else {
        real.file_name().is_some_and(is_private)
    };
    if is_safe && !is_exposed { Ok(real) } else { Err(refusal()) }
}

/// The bytes of a regular file, or `None` if there is none.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let size = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        Err(error) if !is_absence(&error) => return Err(Error::io("read", path)(error)),
        _ => return Ok(None),
    };
    check_size(&path.display(), size)?;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(Error::io("read", path))?;
    check_content(path, &bytes)?;
    Ok(Some(bytes))
}

/// Refuses a `size` above [`MAX_BYTES`].
pub fn check_size(file: &dyn std::fmt::Display, size: u64) -> Result<()> {
    if size <= MAX_BYTES {
        return Ok(());
    }
    Err(Error::Limit {
        what: format!("the size of {file}"),
        limit: format!("{} MiB", MAX_BYTES >> 20),
    })
}

/// Refuses what would be too large to parse, or to read back.
pub(crate) fn check_content(file: &Path, bytes: &[u8]) -> Result<()> {
    if !file.extension().is_some_and(|end| end.eq_ignore_ascii_case("md")) {
        return check_size(&file.display(), bytes.len() as u64);
    }
    let has_too_many = |end| bytes.split(|&byte| byte == end).nth(MAX_MARKDOWN_LINES + 1).is_some();
    let limit = if bytes.len() > MAX_MARKDOWN_BYTES {
        format!("{} MiB", MAX_MARKDOWN_BYTES >> 20)
    } else if bytes.len() > MAX_MARKDOWN_LINES && (has_too_many(b'\n') || has_too_many(b'\r')) {
        format!("{MAX_MARKDOWN_LINES} lines")
    } else {
        return Ok(());
    };
    Err(Error::Limit { what: format!("the size of {}", file.display()), limit })
}

/// Bounds the depth to which folders are followed.
pub(crate) fn check_path_length(path: &str) -> Result<()> {
    if path.len() <= MAX_PATH_BYTES {
        return Ok(());
    }
    let what = format!("the path {}", crate::text::clipped(path, 60));
    Err(Error::Limit { what, limit: format!("{MAX_PATH_BYTES} bytes") })
}

/// When a file was last written, renamed or replaced. Unlike the time of modification, no program
/// can set this back.
#[cfg(unix)]
pub(crate) fn changed_at(file: &fs::Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since_epoch =
        Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

#[cfg(not(unix))]
pub(crate) fn changed_at(file: &fs::Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Replaces a file in one step, keeping its permissions and any link to it.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_or_create(path, bytes, None)
}

/// As [`replace`]. On Unix, a file that is new has `mode` from its first moment.
pub fn replace_or_create(path: &Path, bytes: &[u8], mode: Option<u32>) -> Result<()> {
    let path = real_path(path);
    let write = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        let create = |name: &Path| File::create_new(name);
        let file = tempfile::Builder::new().prefix(UNFINISHED).make_in(folder, create)?;
        let old = fs::metadata(&path).ok().map(|old| old.permissions());
        if let Some(permissions) = old.or_else(|| permissions_of(mode?)) {
            file.as_file().set_permissions(permissions)?;
        }
        file.as_file().write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(Error::io("write", &path))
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

/// Keeps other writers out of a folder until it is dropped.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `folder`, creating it if need be, and removes what a killed writer left there.
    pub fn folder(folder: &Path) -> Result<Self> {
        let file = fs::create_dir_all(folder).and_then(|()| lockable(folder));
        let lock = Self::file(file.map_err(Error::io("lock", folder))?, folder, LOCK_PATIENCE)?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
                fs::remove_file(entry.path()).ok();
            }
        }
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
    let name = xxhash_rust::xxh3::xxh3_64(real_path(folder).as_os_str().as_encoded_bytes());
    File::create(std::env::temp_dir().join(format!("forewarn-{name:x}.lock")))
}

/// Under the lock of its folder, replaces a file by what `change` makes of its bytes.
///
/// `change` sees an absent file as empty. Nothing is written if it fails or changes nothing.
pub fn edit<T, E: From<Error>>(
    path: &Path,
    change: impl FnOnce(&mut Vec<u8>) -> Result<T, E>,
) -> Result<T, E> {
    let _lock = Lock::folder(path.parent().unwrap_or(path))?;
    let old = read(path)?.unwrap_or_default();
    let mut new = old.clone();
    let outcome = change(&mut new)?;
    if new != old {
        check_content(path, &new)?;
        replace(path, &new)?;
    }
    Ok(outcome)
}

/// The line end that a file uses.
pub fn line_end(bytes: &[u8]) -> &'static str {
    let first_line = bytes.split(|&byte| byte == b'\n').next();
    if first_line.is_some_and(|line| line.ends_with(b"\r")) { "\r\n" } else { "\n" }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn folder_with_links(links: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let root = real_path(folder.path());
        for (name, target) in links {
            std::os::unix::fs::symlink(target, root.join(name)).unwrap();
        }
        (folder, root)
    }

    #[test]
    fn a_link_to_a_file_that_does_not_exist_yet_stays_a_link() {
        let (_folder, root) = folder_with_links(&[("link", "docs/real")]);
        replace(&root.join("link"), b"text").unwrap();
        assert!(root.join("link").is_symlink());
        assert_eq!(fs::read(root.join("docs/real")).unwrap(), b"text");
    }

    #[test]
    fn a_link_to_nothing_may_not_lead_outside_or_in_a_ring() {
        let links =
            [("out", "../absent"), ("up", ".."), ("round", "absent/../up/x"), ("ring", "ring")];
        let (_folder, root) = folder_with_links(&links);
        for path in ["out", "out/below", "round", "ring"] {
            let outcome = inside(&root, &RepoPath::new(path));
            assert!(matches!(outcome, Err(Error::UnsafeLink(_))), "{path}: {outcome:?}");
        }
    }
}
