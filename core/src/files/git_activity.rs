//! Telling from its folder whether git is changing a work tree.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::git::work_tree_of;

/// An index lock that is older was left by a crash.
const LONGEST_CHECKOUT: Duration = Duration::from_secs(10);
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
///
/// Taking git's own lock would make `git add` fail beside us, and a kill would leave it behind.
pub(super) fn wait_for_git(file: &Path) {
    let Some(git_dir) = git_dir_for(file) else { return };
    let look = |name| git_dir.join(name).metadata().ok();
    let age = |name| look(name).map_or(Duration::MAX, |file| age_of(&file));
    // The lock is empty until the files are written. A full one is `git commit` at its editor.
    let is_writing = || {
        look("index.lock").is_some_and(|lock| lock.len() == 0 && age_of(&lock) < LONGEST_CHECKOUT)
    };
    // git finds a file unchanged under one lock, and overwrites it under the next. Each lock
    // touches the folder. A merge also starts with `ORIG_HEAD`, and ends with the reflog.
    let may_go_on = || {
        let ended = age("logs/HEAD").min(age("MERGE_HEAD"));
        age("") < PAUSE || age("ORIG_HEAD") < ended.min(LONGEST_GUESS)
    };
    let started = Instant::now();
    while started.elapsed() < LONGEST_CHECKOUT && is_writing()
        || started.elapsed() < LONGEST_GUESS && may_go_on()
    {
        std::thread::sleep(Duration::from_millis(2));
    }
}
