//! Finding and opening a repository.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use gix::odb::pack::cache::lru::MemoryCappedHashmap;

use super::jj::Workspace;
use super::objects::TreeCache;
use super::packs::Packs;
use super::program::GRACE;
use super::recent::Recent;
use super::{ObjectId, Person, failed};
use crate::files::real_path;
use crate::{Environment, Error, Result};

/// For the packs that gix reads for us, such as those of an alternate.
const DELTA_CACHE_BYTES: usize = 16 << 20;

/// An open repository, seen from one work tree.
pub struct Repo {
    pub(super) gix: gix::Repository,
    root: PathBuf,
    common_dir: PathBuf,
    environment: Environment,
    deadline: Cell<Option<Instant>>,
    shallow: Vec<ObjectId>,
    /// Why the list of shallow commits cannot be read.
    pub(super) damage: Option<String>,
    pub(super) workspace: Option<Workspace>,
    pub(super) trees: RefCell<TreeCache>,
    pub(super) root_trees: RefCell<Recent<ObjectId, ObjectId, { 64 << 10 }>>,
    pub(super) packs: RefCell<Option<Packs>>,
}

impl Repo {
    /// Opens the repository around `path`, which need not exist, or the bare one at `path`.
    pub(crate) fn discover(path: &Path, environment: &Environment) -> Result<Self> {
        let start = real_path(&environment.cwd.join(path));
        let is_bare = || start.join("HEAD").is_file() && start.join("objects").is_dir();
        let Some(root) = work_tree_of(&start).or_else(|| is_bare().then_some(&start)) else {
            return Err(Error::NoRepository(start));
        };
        let options = gix::open::Options::default().lossy_config(true);
        let workspace = if is_work_tree(root) { None } else { Workspace::at(root) };
        let opened = workspace.as_ref().map_or(root, |workspace| &workspace.git_dir);
        let mut gix = gix::open_opts(opened, options).map_err(failed)?;
        // Caches take an id to stand for its content, and other clones lack `git replace` refs.
        gix.objects.ignore_replacements = true;
        gix.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        // A linked worktree names it as `../..`.
        let common = gix.common_dir();
        let common_dir =
            if common == gix.git_dir() { common.to_owned() } else { real_path(common) };
        let (cut, damage) = match gix.shallow_commits().map_err(failed) {
            Err(Error::Git(cause)) => (None, Some(cause)),
            cut => (cut?, None),
        };
        let mut shallow: Vec<_> =
            cut.iter().flat_map(|commits| commits.iter().copied().map(ObjectId)).collect();
        shallow.sort_unstable();
        Ok(Self {
            gix,
            common_dir,
            root: root.to_owned(),
            environment: environment.clone(),
            deadline: Cell::new(None),
            shallow,
            damage,
            workspace,
            trees: RefCell::default(),
            root_trees: RefCell::default(),
            packs: RefCell::default(),
        })
    }

    /// The same repository with caches of its own.
    pub(super) fn for_another_thread(&self) -> Self {
        Self {
            gix: self.gix.clone(),
            root: self.root.clone(),
            common_dir: self.common_dir.clone(),
            environment: self.environment.clone(),
            deadline: self.deadline.clone(),
            shallow: self.shallow.clone(),
            damage: self.damage.clone(),
            workspace: self.workspace.clone(),
            trees: RefCell::default(),
            root_trees: RefCell::default(),
            packs: RefCell::default(),
        }
    }

    /// The top of the work tree.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Whether there are working files here, as there are not in a bare repository.
    pub fn has_work_tree(&self) -> bool {
        self.gix.workdir().is_some() || self.workspace.is_some()
    }

    /// The environment that it was opened in.
    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// The folder that all work trees share.
    pub fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// A value of git's configuration.
    pub fn config(&self, key: &str) -> Option<String> {
        self.gix.config_snapshot().string(key).map(|value| value.to_string())
    }

    pub(crate) fn is_enabled(&self, key: &str) -> bool {
        self.gix.config_snapshot().boolean(key).unwrap_or(false)
    }

    /// Whether the network may be used: not with `FOREWARN_FETCH=0`, nor where git's
    /// `forewarn.fetch` is false.
    pub fn may_fetch(&self) -> bool {
        self.environment.may_fetch()
            && self.gix.config_snapshot().boolean("forewarn.fetch").unwrap_or(true)
    }

    /// git's configured user: the author that a commit made now would have.
    pub fn user(&self) -> Option<Person> {
        let field = |variable, key: &str| {
            let given = self.environment.var(variable).map(str::to_owned);
            given.or_else(|| {
                ["author", "user"].iter().find_map(|at| self.config(&format!("{at}.{key}")))
            })
        };
        let name = field("GIT_AUTHOR_NAME", "name");
        let email = field("GIT_AUTHOR_EMAIL", "email")
            .or_else(|| self.environment.var("EMAIL").map(str::to_owned));
        (name.is_some() || email.is_some())
            .then(|| Person { name: name.unwrap_or_default(), email: email.unwrap_or_default() })
    }

    /// Whether history is cut off.
    pub fn is_shallow(&self) -> bool {
        !self.shallow_commits().is_empty()
    }

    /// The commits whose parents were cut off, sorted.
    pub(crate) fn shallow_commits(&self) -> &[ObjectId] {
        &self.shallow
    }

    /// Makes long reads fail with [`Error::Deadline`] after `deadline`, and never ask the network.
    pub fn set_deadline(&self, deadline: Instant) {
        self.deadline.set(Some(deadline));
    }

    /// Runs `step`, in which git gets at most `limit`.
    pub(crate) fn hurried<T>(&self, limit: Duration, step: impl FnOnce() -> T) -> T {
        let usual = self.deadline();
        let sooner = (Instant::now() + limit).checked_sub(GRACE);
        self.deadline.set(sooner.into_iter().chain(usual).min());
        let outcome = step();
        self.deadline.set(usual);
        outcome
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.deadline.get()
    }

    pub(super) fn has_deadline(&self) -> bool {
        self.deadline.get().is_some()
    }

    /// Fails once the deadline has passed.
    pub(crate) fn check_deadline(&self) -> Result<()> {
        match self.deadline.get() {
            Some(deadline) if Instant::now() > deadline => Err(Error::Deadline),
            _ => Ok(()),
        }
    }
}

/// The top of the work tree that holds `path`, which must be absolute.
pub fn work_tree_of(path: &Path) -> Option<&Path> {
    let folders = || path.ancestors().filter(|folder| folder.is_absolute());
    let of_git = folders().find(|folder| is_work_tree(folder));
    // A clone can bring a `.jj` that leads to a git configuration of its own making, which names
    // programs to run. It cannot bring a folder called `.git`.
    let is_trusted = |one: Workspace| of_git.is_none() || one.git_dir.ends_with(".git");
    let mut nearer = folders().take_while(|folder| Some(*folder) != of_git);
    nearer.find(|folder| Workspace::at(folder).is_some_and(is_trusted)).or(of_git)
}

/// Sandboxes leave empty `.git` folders about, which git passes over too.
fn is_work_tree(folder: &Path) -> bool {
    let dot_git = folder.join(".git");
    dot_git.metadata().is_ok_and(|found| found.is_file() || dot_git.join("HEAD").exists())
}
