//! Telling from its folder whether git is changing a work tree.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::git::work_tree_of;
use crate::{Error, Result};

/// An index lock that is older was left by a crash.
const LONGEST_CHECKOUT: Duration = Duration::from_secs(10);
/// The same for the lock of a stash, which may have gigabytes to store.
const LONGEST_STASH: Duration = Duration::from_mins(10);
/// The longest wait on a mere sign that git may go on.
const LONGEST_GUESS: Duration = Duration::from_millis(500);
/// How long git takes from one lock to the next within a command.
const PAUSE: Duration = Duration::from_millis(40);

/// The git folder of the work tree that holds `path`. A path within `.git` is in none.
pub(super) fn git_dir_for(path: &Path) -> Option<PathBuf> {
    let root = work_tree_of(path)?;
    let dot_git = root.join(".git");
    let git_dir = match fs::read_to_string(&dot_git) {
        Ok(link) => root.join(link.strip_prefix("gitdir: ")?.trim_end()),
        Err(_) => dot_git,
    };
    (git_dir.join("HEAD").exists() && !path.starts_with(&git_dir)).then_some(git_dir)
}

/// How long ago a file was written. One from the future counts as old.
pub(super) fn age_of(file: &Metadata) -> Duration {
    file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or(Duration::MAX)
}

/// Waits, for a bounded time, until no git command seems to be changing the work tree of `file`.
/// Fails if `git stash` is still at work then, since it ends by undoing what it has not seen.
///
/// Taking git's own lock would make `git add` fail beside us, and a kill would leave it behind.
pub(crate) fn wait_for_git(file: &Path) -> Result<()> {
    let Some(git_dir) = git_dir_for(file) else { return Ok(()) };
    let common_dir = fs::read_to_string(git_dir.join("commondir")).unwrap_or_default();
    let stashes = Path::new(common_dir.trim_end()).join("logs/refs/stash");
    let look = |name: &Path| git_dir.join(name).metadata().ok();
    let age = |name: &dyn AsRef<Path>| look(name.as_ref()).map_or(Duration::MAX, |it| age_of(&it));
    // The lock is empty until the files are written. A full one is `git commit` at its editor.
    let is_writing = || {
        let index_lock = look("index.lock".as_ref());
        index_lock.is_some_and(|lock| lock.len() == 0 && age_of(&lock) < LONGEST_CHECKOUT)
    };
    // A stash has an index of its own, which is locked while it stores the changed files.
    let is_stashing = || {
        let names = fs::read_dir(&git_dir).into_iter().flatten().flatten();
        names.filter_map(|entry| entry.file_name().into_string().ok()).any(|name| {
            let is_storing = Path::new(&name).extension().is_some_and(|end| end == "lock");
            name.starts_with("index.stash.")
                && age(&name) < if is_storing { LONGEST_STASH } else { LONGEST_GUESS }
        })
    };
    // git finds a file unchanged under one lock, and overwrites it under the next. Each lock
    // touches the folder. A merge also starts with `ORIG_HEAD`, a stash resets once it is stored,
    // and both end with the reflog.
    let may_go_on = || {
        let ended = age(&"logs/HEAD").min(age(&"MERGE_HEAD"));
        age(&"") < PAUSE || age(&"ORIG_HEAD").min(age(&stashes)) < ended.min(LONGEST_GUESS)
    };
    let started = Instant::now();
    let mut last_seen = started;
    loop {
        let is_overdue = started.elapsed() >= LONGEST_CHECKOUT;
        if is_overdue && is_stashing() {
            return Err(Error::Overtaken(file.to_owned()));
        } else if !is_overdue && (is_writing() || is_stashing()) {
            last_seen = Instant::now();
        } else if last_seen.elapsed() >= LONGEST_GUESS || !may_go_on() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}
