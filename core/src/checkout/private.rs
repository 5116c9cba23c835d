//! Where private rows are kept: in the git folder, which no clean, pull or `git add` touches.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Checkout, View};
use crate::files::{self, Update};
use crate::git::Repo;
use crate::ledger::{self, edit};
use crate::{Error, Problem, RepoPath, Result, Source, text};

/// From git's common folder, and outside the one that is safe to delete.
const PATH: &str = "forewarn-private/private.yml";
/// A hook does not wait long, since the next one can try again.
const PATIENCE: Duration = Duration::from_millis(200);

impl Checkout {
    /// The private ledger's file, which may not exist.
    pub fn private_ledger(&self) -> Result<PathBuf> {
        let (folder, path) = self.private_place();
        files::inside(&folder, &path)
    }

    fn private_place(&self) -> (PathBuf, RepoPath) {
        if let Some(chosen) = &self.environment().options.private_ledger {
            let file = files::real_path(&self.environment().cwd.join(chosen));
            let name = RepoPath::new(file.file_name().unwrap_or_default().to_string_lossy());
            return (file.parent().unwrap_or(&file).to_owned(), name);
        }
        (files::real_path(self.repo.common_dir()), RepoPath::new(PATH))
    }

    pub(super) fn has_private_ledger(&self) -> bool {
        self.repo.common_dir().join(PATH).exists()
    }

    /// The folders that may hold [`ledger::PRIVATE_PATH`]: from trailstone, from an older version,
    /// or from a sandbox in which the git folder is read-only.
    pub(crate) fn interim_private_roots(&self) -> Vec<PathBuf> {
        if self.environment().options.private_ledger.is_some() {
            return Vec::new();
        }
        let own = self.repo.has_work_tree().then(|| self.root().to_owned());
        // A linked worktree cannot find a main one that has its git folder elsewhere.
        let common = self.repo.common_dir().to_owned();
        let mut roots: Vec<_> =
            self.repo.main_root().into_iter().chain(own).chain([common]).collect();
        roots.dedup();
        roots
    }

    fn roots_with_private_rows(&self) -> impl Iterator<Item = PathBuf> {
        self.interim_private_roots().into_iter().filter(|root| has_private_rows(root))
    }

    /// Every file of private rows, as a folder and a path from there. The ledger is last, so that
    /// a reader misses no row that is being carried over.
    pub(crate) fn private_places(&self) -> Vec<(PathBuf, RepoPath)> {
        let interim = self.roots_with_private_rows();
        let interim = interim.map(|root| (root, RepoPath::new(ledger::PRIVATE_PATH)));
        interim.chain([self.private_place()]).collect()
    }

    /// A file that cannot be carried over stays, and is read where it is.
    pub(super) fn carry_private_rows_over(&self) {
        for root in self.roots_with_private_rows() {
            self.carry_over(&root).ok();
        }
        if self.view != View::HOOK {
            self.carry_over_from_linked_worktrees();
        }
    }

    /// `git worktree remove` would delete their rows. Too many looks for each tool call.
    pub(crate) fn carry_over_from_linked_worktrees(&self) {
        if self.environment().options.private_ledger.is_some() {
            return;
        }
        let linked = std::fs::read_dir(self.repo.common_dir().join("worktrees"));
        let roots = linked.into_iter().flatten().flatten().filter_map(|entry| {
            let dot_git = std::fs::read_to_string(entry.path().join("gitdir")).ok()?;
            Some(entry.path().join(dot_git.trim_end()).parent()?.to_owned())
        });
        for root in roots.filter(|root| has_private_rows(root)) {
            // By now another repository may be where the worktree was.
            if let Ok(there) = Repo::discover(&root, self.environment())
                && there.common_dir() == files::real_path(self.repo.common_dir())
            {
                self.carry_over(there.root()).ok();
            }
        }
    }

    fn carry_over(&self, root: &Path) -> Result<()> {
        let from = files::inside(root, &RepoPath::new(ledger::PRIVATE_PATH))?;
        let to = self.private_ledger()?;
        // In a sandbox this fails at once, before git is started.
        let folder = to.parent().unwrap_or(&to);
        let probe = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        probe.map_err(Error::io("write", folder))?;
        // What git tracks may be a teammate's, and is not ours to delete.
        if root != self.repo.common_dir() && self.tracks(root, Path::new(ledger::PRIVATE_PATH))? {
            return Ok(());
        }
        let interim = Update::start_within(&from, PATIENCE)?;
        let lasting = Update::start_within(&to, PATIENCE)?;
        let Some(theirs) = interim.old() else { return Ok(()) };
        let is_readable = |bytes: &[u8]| {
            !ledger::parse(bytes, Source::Private, "").problems.iter().any(Problem::is_fatal)
        };
        let joined = match lasting.old().filter(|ours| !ours.is_empty()) {
            None => Some(theirs.to_vec()),
            Some(ours) => {
                edit::absorb(&text::decode(ours), &[&text::decode(theirs)]).map(String::into_bytes)
            }
        };
        let Some(joined) = joined.filter(|joined| is_readable(joined)) else { return Ok(()) };
        lasting.write(&joined, None)?;
        interim.delete()
    }

    /// Whether git tracks `path` in the work tree at `root`.
    pub(crate) fn tracks(&self, root: &Path, path: &Path) -> Result<bool> {
        let listing = ["--literal-pathspecs", "ls-files", "--"].map(Path::new);
        let args = [Path::new("-C"), root].into_iter().chain(listing).chain([path]);
        Ok(!self.repo.run(args)?.is_empty())
    }
}

fn has_private_rows(root: &Path) -> bool {
    root.join(ledger::PRIVATE_PATH).symlink_metadata().is_ok()
}
