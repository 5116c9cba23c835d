//! Questions for the git program: those that involve the index, filters or revision syntax.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::process::Process;
use super::{ObjectId, Repo};
use crate::{Error, RepoPath, Result};

/// git compares every file with every pathspec, and a command line on Windows is short.
const MAX_PATHSPECS: usize = 64;
/// What git gets past a hook's deadline, which the history may have used up.
pub(super) const GRACE: Duration = Duration::from_secs(1);
const HUNG: Duration = Duration::from_mins(10);

impl Repo {
    /// A program that runs git, at the root, with no input.
    pub(super) fn command(&self, program: &str) -> Command {
        let mut command = self.environment().command(program);
        command.current_dir(self.root()).stdin(Stdio::null());
        // Inside a git hook these name the repository that ran it, which may be another.
        command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
        if let Some(workspace) = &self.workspace {
            command.env("GIT_DIR", &workspace.git_dir).env("GIT_WORK_TREE", self.root());
            command.env("GIT_INDEX_FILE", self.root().join(".jj/forewarn-index"));
        }
        if self.has_deadline() || !self.may_fetch() {
            command.env("GIT_NO_LAZY_FETCH", "1");
        }
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0");
        command
    }

    /// Starts `git`, to be ended soon after a hook's deadline, or else when it must have hung.
    pub(super) fn start(&self, git: &mut Command) -> Result<Process> {
        let end = self.deadline().map_or_else(|| Instant::now() + HUNG, |at| at + GRACE);
        Process::start(git, end)
    }

    /// Runs git and returns its output. For what is rare and that gix does not do.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Result<Vec<u8>> {
        let (mut git, mut output) = (self.start(self.command("git").args(args))?, Vec::new());
        git.read_to_end(&mut output).map_err(|_| Error::Deadline)?;
        git.finish().map(|()| output)
    }

    /// A jj workspace has no index, so git is given one that holds the workspace's HEAD.
    fn prepare_index(&self) -> Result<()> {
        if self.workspace.is_some() {
            let head = self.head()?.0.map_or_else(|| "--empty".to_owned(), |id| id.to_string());
            // Another hook may be writing the same just now.
            self.run(["read-tree", "--reset", &head]).ok();
        }
        Ok(())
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
        let mut commit = format!("{revision}^{{commit}}");
        if let Some(rest) = commit.strip_prefix("HEAD").filter(|rest| rest.starts_with(['^', '~']))
            && let Some(head) = self.workspace_head()
        {
            commit = format!("{head}{rest}");
        }
        match self.run_for_text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
        {
            Err(error @ (Error::Io { .. } | Error::Deadline)) => Err(error),
            // Of a name that it does not know, git says nothing.
            Err(Error::Git(cause)) if cause.contains("fatal:") => Err(Error::Git(cause)),
            answer => (answer.ok().and_then(|hex| ObjectId::parse(&hex)))
                .ok_or_else(|| Error::UnknownRevision(revision.to_owned())),
        }
    }

    /// The author date of each local branch's tip, in seconds.
    pub(crate) fn branch_dates(&self) -> Result<Vec<i64>> {
        let branches =
            self.all_refs()?.into_iter().filter(|(name, _)| name.starts_with("refs/heads/"));
        Ok(branches
            .filter_map(|(_, tip)| Some(self.commit(tip).ok()?.authored.as_second()))
            .collect())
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
        self.prepare_index()?;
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
        self.prepare_index()?;
        let roots = sorted(roots.iter().map(RepoPath::as_str));
        let pathspecs = pathspecs(roots.iter().map(RepoPath::as_str));
        let mut args = vec!["--literal-pathspecs", "status", "--porcelain", "-z", "--no-renames"];
        args.extend([untracked, "--ignore-submodules=dirty", "--"]);
        args.extend(pathspecs.iter().map(String::as_str));
        let listing = self.run_for_text(&args)?;
        // The first column compares with git's HEAD, which is not a jj workspace's.
        let counts = |entry: &&str| {
            self.workspace.is_none()
                || !(entry.get(1..2) == Some(" ") || entry.starts_with("?? .jj/"))
        };
        let entries = listing.split_terminator('\0').filter(counts);
        let mut paths = sorted(entries.filter_map(|entry| entry.get(3..)));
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
