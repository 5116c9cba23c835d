//! Questions for the git program: those that involve the index, filters or revision syntax.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{ObjectId, Repo};
use crate::{Error, RepoPath, Result};

/// git compares every file with every pathspec, and a command line on Windows is short.
const MAX_PATHSPECS: usize = 64;

impl Repo {
    /// The git program, at the root, with no input.
    pub(crate) fn program(&self) -> Command {
        let mut git = self.environment().command("git");
        git.current_dir(self.root()).stdin(Stdio::null());
        // Inside a git hook these name the repository that ran it, which may be another.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        if self.has_deadline() || !self.environment().may_fetch() {
            git.env("GIT_NO_LAZY_FETCH", "1");
        }
        git.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        git
    }

    /// Runs git and returns its output. For what is rare and that gix does not do.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let output =
            self.program().args(args).output().map_err(Error::io("run", "git".as_ref()))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        Err(Error::Git(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
    }

    pub(super) fn run_for_text(&self, args: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// The folder in which git looks for hooks, `core.hooksPath` included.
    pub fn hooks_folder(&self) -> Result<PathBuf> {
        Ok(self.root().join(self.run_for_text(&["rev-parse", "--git-path", "hooks"])?))
    }

    /// The commit that a revision such as `origin/main~2` names.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        let commit = format!("{revision}^{{commit}}");
        match self.run_for_text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
        {
            Err(error @ Error::Io { .. }) => Err(error),
            answer => (answer.ok().and_then(|hex| ObjectId::parse(&hex)))
                .ok_or_else(|| Error::UnknownRevision(revision.to_owned())),
        }
    }

    /// The author date of each local branch's tip, in seconds.
    pub(crate) fn branch_dates(&self) -> Result<Vec<i64>> {
        let listing =
            self.run_for_text(&["for-each-ref", "--format=%(authordate:unix)", "refs/heads/"])?;
        Ok(listing.lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// The files in the index, sorted.
    pub fn tracked(&self) -> Result<Vec<RepoPath>> {
        self.tracked_within([""])
    }

    /// The files in the index that lie within `roots`, sorted, and maybe others near them.
    pub fn tracked_within<'a>(
        &self,
        roots: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<RepoPath>> {
        let pathspecs = pathspecs(roots.into_iter());
        let mut args = vec!["--literal-pathspecs", "ls-files", "-z", "--"];
        args.extend(pathspecs.iter().map(String::as_str));
        Ok(sorted(self.run_for_text(&args)?.split_terminator('\0')))
    }

    /// The files within `roots` that differ from HEAD: staged, unstaged, or untracked and not
    /// ignored. No roots means none; the empty path means all.
    pub fn uncommitted(&self, roots: &[RepoPath]) -> Result<Vec<RepoPath>> {
        self.status(roots, "--untracked-files=all")
    }

    /// Those of `files`, which `head` holds, that have uncommitted changes.
    pub(crate) fn modified(&self, head: ObjectId, files: &[&RepoPath]) -> Result<Vec<RepoPath>> {
        self.status(&self.maybe_modified(head, files)?, "--untracked-files=no")
    }

    fn status(&self, roots: &[RepoPath], untracked: &str) -> Result<Vec<RepoPath>> {
        if roots.is_empty() || !self.has_work_tree() {
            return Ok(Vec::new());
        }
        let roots = sorted(roots.iter().map(RepoPath::as_str));
        let pathspecs = pathspecs(roots.iter().map(RepoPath::as_str));
        let mut args = vec!["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"];
        args.extend([untracked, "--ignore-submodules=dirty", "--"]);
        args.extend(pathspecs.iter().map(String::as_str));
        let listing = self.run_for_text(&args)?;
        let mut paths = sorted(listing.split_terminator('\0').filter_map(|entry| entry.get(3..)));
        paths.retain(|path| path.and_parents().any(|folder| roots.binary_search(&folder).is_ok()));
        Ok(paths)
    }
}

/// Few paths that hold all of `roots`, or none if that takes the whole tree. git refuses a path
/// that leaves the repository.
pub(super) fn pathspecs<'a>(roots: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut paths: BTreeSet<_> = roots.filter_map(|root| RepoPath::default().join(root)).collect();
    while paths.len() > MAX_PATHSPECS {
        paths = paths.iter().map(RepoPath::parent).collect();
    }
    if paths.contains(&RepoPath::default()) {
        paths.clear();
    }
    paths.iter().map(ToString::to_string).collect()
}

fn sorted<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<RepoPath> {
    let mut paths: Vec<_> = paths.map(RepoPath::new).collect();
    paths.sort_unstable();
    paths.dedup();
    paths
}
