//! Reading and replacing files in a work tree that may be hostile, shared or interrupted.

mod git_activity;
mod lock;
mod staging;
mod stamps;
mod update;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub(crate) use git_activity::wait_for_git;
pub use lock::Lock;
pub(crate) use staging::UNFINISHED;
pub(crate) use stamps::Stamps;
pub use update::{Update, edit, replace};

use crate::{Error, RepoPath, Result};

/// The largest file of records that is read.
pub const MAX_BYTES: u64 = 64 << 20;
/// Parsed Markdown takes many times its size in memory, for each line and each mark.
const MAX_MARKDOWN_BYTES: usize = 16 << 20;
const MAX_MARKDOWN_LINES: usize = 500_000;
const MAX_PATH_BYTES: usize = 4096;
/// How many links to files that do not exist are followed for one path.
const MAX_LINKS: usize = 8;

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
        std::time::Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_epoch)
}

#[cfg(not(unix))]
pub(crate) fn changed_at(file: &fs::Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// How messages name `file`: from `root` if it lies there, and with `/` as git would.
pub(crate) fn shown(file: &Path, root: &Path) -> String {
    let shown = file.strip_prefix(root).unwrap_or(file).display().to_string();
    shown.replace(std::path::MAIN_SEPARATOR, "/")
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
