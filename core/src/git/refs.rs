//! Refs and work trees. gix cannot read a reftable, so there the git program answers.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use gix::refs::Target;

use super::{ObjectId, Repo, failed};
use crate::files::real_path;
use crate::{Error, Result};

const BRANCHES: &str = "refs/heads/";

/// One work tree of a repository.
#[derive(Clone, Debug)]
pub struct Worktree {
    /// Its top folder.
    pub root: PathBuf,
    /// Its commit.
    pub head: Option<ObjectId>,
    /// Its branch, unless HEAD is detached.
    pub branch: Option<String>,
}

/// Looks up refs by their full names.
pub(super) enum Refs<'a> {
    /// With the first failure to read a ref, which would otherwise pass for a missing one.
    Files(&'a gix::Repository, OnceCell<Error>),
    Listed(BTreeMap<String, Target>),
}

impl Refs<'_> {
    fn target(&self, name: &str) -> Option<Target> {
        match self {
            Self::Files(gix, damage) => {
                gix::validate::reference::name(name.into()).ok()?;
                Some(
                    gix.refs
                        .try_find(name)
                        .map_err(|error| damage.set(failed(error)))
                        .ok()??
                        .target,
                )
            }
            Self::Listed(refs) => refs.get(name).cloned(),
        }
    }

    pub fn id(&self, name: &str) -> Option<ObjectId> {
        let follow = |target: &Target| self.target(&target.try_name()?.to_string());
        let mut chain = std::iter::successors(self.target(name), follow).take(5);
        chain.find_map(|target| target.try_id().map(|id| ObjectId(id.to_owned())))
    }

    /// Fails if a ref that was looked up is damaged.
    pub fn check(self) -> Result<()> {
        match self {
            Self::Files(_, damage) => damage.into_inner().map_or(Ok(()), Err),
            Self::Listed(_) => Ok(()),
        }
    }

    /// What a symbolic ref names, less `prefix`.
    pub fn pointee(&self, name: &str, prefix: &str) -> Option<String> {
        Some(self.target(name)?.try_name()?.to_string().strip_prefix(prefix)?.to_owned())
    }
}

impl Repo {
    pub(super) fn has_reftable(&self) -> bool {
        self.config("extensions.refStorage").is_some_and(|format| format.starts_with("reftable"))
    }

    pub(super) fn refs(&self) -> Result<Refs<'_>> {
        if !self.has_reftable() {
            return Ok(Refs::Files(&self.gix, OnceCell::new()));
        }
        let format = "--format=%(refname) %(objectname) %(symref)";
        let listing = self.run_for_text(&[
            "for-each-ref",
            format,
            BRANCHES,
            "refs/remotes/",
            "refs/forewarn/",
        ])?;
        let entry = |line: &str| {
            let mut words = line.split_whitespace();
            let (name, id) = (words.next()?, ObjectId::parse(words.next()?)?);
            let symbolic = words.next().and_then(|name| name.try_into().ok());
            Some((name.to_owned(), symbolic.map_or(Target::Object(id.0), Target::Symbolic)))
        };
        Ok(Refs::Listed(listing.lines().filter_map(entry).collect()))
    }

    /// HEAD's commit, and its branch's short name.
    pub fn head(&self) -> Result<(Option<ObjectId>, Option<String>)> {
        let short = |name: String| name.strip_prefix(BRANCHES).map(str::to_owned);
        if let Some(cause) = &self.damage {
            return Err(Error::Git(cause.clone()));
        }
        if let Some(head) = self.workspace_head() {
            return Ok((Some(head), None));
        }
        if self.has_reftable() {
            let branch = self.run_for_text(&["symbolic-ref", "--quiet", "HEAD"]).ok();
            return Ok((self.resolve("HEAD").ok(), branch.and_then(short)));
        }
        match self.gix.refs.find("HEAD").map_err(failed)?.target {
            Target::Object(id) => Ok((Some(ObjectId(id)), None)),
            Target::Symbolic(name) => {
                // A ref that cannot be read is an error, unlike one that is not born yet.
                let branch = self.gix.refs.try_find(&name).map_err(failed)?;
                let id = branch.and_then(|branch| match branch.target {
                    Target::Object(id) => Some(ObjectId(id)),
                    Target::Symbolic(next) => {
                        Refs::Files(&self.gix, OnceCell::new()).id(&next.to_string())
                    }
                });
                Ok((id, short(name.to_string())))
            }
        }
    }

    /// What HEAD would be in a jj workspace.
    pub(super) fn workspace_head(&self) -> Option<ObjectId> {
        let working = self.raw_commit(self.workspace.as_ref()?.working_commit()?).ok()?;
        working.parents.first().copied()
    }

    /// The commit that a name such as `MERGE_HEAD` stands for just now.
    pub(crate) fn pseudo_ref(&self, name: &str) -> Option<ObjectId> {
        let file = fs::read_to_string(self.gix.git_dir().join(name));
        (file.ok().and_then(|lines| ObjectId::parse(lines.lines().next()?)))
            .or_else(|| self.has_reftable().then(|| self.resolve(name).ok())?)
    }

    /// The last commits that HEAD was moved to, newest first, each with the reflog's words for how.
    pub(crate) fn moves_of_head(&self) -> Vec<(ObjectId, String)> {
        let log = ["log", "--walk-reflogs", "--no-show-signature", "-n100", "--format=%H %gs"];
        let log = self.run_for_text(&log).unwrap_or_default();
        let entries = log.lines().filter_map(|line| line.split_once(' '));
        entries.filter_map(|(id, how)| Some((ObjectId::parse(id)?, how.to_owned()))).collect()
    }

    /// The branch that a detached HEAD will become again, during a rebase.
    pub(crate) fn branch_being_rebased(&self) -> Option<String> {
        let name = ["rebase-merge/head-name", "rebase-apply/head-name"]
            .iter()
            .find_map(|file| fs::read_to_string(self.gix.git_dir().join(file)).ok())?;
        Some(name.trim_end().strip_prefix(BRANCHES)?.to_owned())
    }

    /// The tip of each remote-tracking branch, its remote, and its name there.
    pub(crate) fn remote_branches(&self) -> Result<Vec<(ObjectId, String, String)>> {
        let branch = |(full, tip): (String, ObjectId)| {
            let (remote, name) = full.strip_prefix("refs/remotes/")?.split_once('/')?;
            (name != "HEAD").then(|| (tip, remote.to_owned(), name.to_owned()))
        };
        Ok(self.all_refs()?.into_iter().filter_map(branch).collect())
    }

    /// Every work tree, the main one first.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        let listing = self.run_for_text(&["worktree", "list", "--porcelain", "-z"])?;
        let worktree = |record: &str| {
            let field = |name| record.split('\0').find_map(|line| line.strip_prefix(name));
            if field("bare").or(field("prunable")).is_some() {
                return None;
            }
            Some(Worktree {
                root: real_path(field("worktree ")?.as_ref()),
                head: field("HEAD ").and_then(ObjectId::parse).filter(|id| !id.0.is_null()),
                branch: field("branch refs/heads/").map(str::to_owned),
            })
        };
        Ok(listing.split("\0\0").filter_map(worktree).collect())
    }

    /// The top of the main work tree. A bare repository has none.
    pub fn main_root(&self) -> Option<PathBuf> {
        if let Some(workspace) = &self.workspace {
            return workspace.main_root().map(Path::to_owned);
        }
        let common = self.common_dir();
        if self.gix.git_dir() == common {
            return self.has_work_tree().then(|| self.root().to_owned());
        }
        if let Some(configured) = self.config("core.worktree") {
            return Some(real_path(&common.join(configured)));
        }
        let is_in_work_tree = common.ends_with(".git") && !self.is_enabled("core.bare");
        common.parent().filter(|_| is_in_work_tree).map(Path::to_owned)
    }

    /// The top of the work tree that has `branch` checked out. Hooks ask on every call, so this
    /// reads the HEAD files and starts no program.
    pub(crate) fn worktree_on(&self, branch: &str) -> Option<PathBuf> {
        if self.has_reftable() {
            let is_on = |worktree: &Worktree| worktree.branch.as_deref() == Some(branch);
            return self.worktrees().ok()?.into_iter().find(is_on).map(|worktree| worktree.root);
        }
        let is_on = |git_dir: &Path| branch_of(git_dir).as_deref() == Some(branch);
        let main = is_on(self.common_dir()).then(|| self.main_root()).flatten();
        main.or_else(|| {
            let linked = fs::read_dir(self.common_dir().join("worktrees")).ok()?;
            let git_dir =
                linked.flatten().map(|entry| entry.path()).find(|folder| is_on(folder))?;
            let dot_git = git_dir.join(fs::read_to_string(git_dir.join("gitdir")).ok()?.trim_end());
            dunce::canonicalize(dot_git.parent()?).ok()
        })
    }
}

/// The branch that the HEAD file in `git_dir` names.
pub(super) fn branch_of(git_dir: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    Some(head.trim_end().strip_prefix("ref: ")?.strip_prefix(BRANCHES)?.to_owned())
}
