//! Telling from its stat whether a file may have changed.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::RepoPath;
use crate::cache::digest;

/// A file changed this recently could change again without its times moving.
const RACY_WINDOW: Duration = Duration::from_secs(2);

/// Stamps the files below one folder.
pub(crate) struct Stamps<'a> {
    root: &'a Path,
    now: SystemTime,
    /// Following the path to `root` again for each of a thousand files takes most of a hook.
    #[cfg(target_os = "linux")]
    open_root: Option<std::fs::File>,
}

impl<'a> Stamps<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self {
            root,
            now: SystemTime::now(),
            #[cfg(target_os = "linux")]
            open_root: std::fs::File::open(root).ok(),
        }
    }

    /// While this is unchanged, so is the file. `None` if a stat cannot vouch for that.
    pub fn of(&self, path: &RepoPath) -> Option<[u8; 16]> {
        let Some((changed, rest)) = self.stat(path) else { return Some([0; 16]) };
        let has_settled = self.now.duration_since(changed?).is_ok_and(|age| age > RACY_WINDOW);
        has_settled.then(|| digest(&(changed, rest)).to_le_bytes())
    }

    /// When the file was last changed, and its time of modification and size.
    #[cfg(target_os = "linux")]
    fn stat(&self, path: &RepoPath) -> Option<(Option<SystemTime>, impl std::hash::Hash)> {
        use rustix::fs::{AtFlags, stat, statat};
        let found = match &self.open_root {
            Some(root) => statat(root, path.as_str(), AtFlags::EMPTY_PATH).ok()?,
            None => stat(self.root.join(path.as_str())).ok()?,
        };
        let changed = found.st_ctime.try_into().ok().zip(found.st_ctime_nsec.try_into().ok());
        let changed = changed.and_then(|(seconds, nanoseconds)| {
            SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds, nanoseconds))
        });
        Some((changed, (found.st_mtime, found.st_mtime_nsec, found.st_size)))
    }

    #[cfg(not(target_os = "linux"))]
    fn stat(&self, path: &RepoPath) -> Option<(Option<SystemTime>, impl std::hash::Hash)> {
        let found = self.root.join(path.as_str()).metadata().ok()?;
        Some((super::changed_at(&found), (found.modified().ok(), found.len())))
    }
}
