//! The way into the engine: one work tree, seen through one view.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use once_cell::unsync::OnceCell;

use crate::cache::Cache;
use crate::decisions::{Library, Loaded, Place, working_file};
use crate::git::{DefaultBranch, ObjectId, Repo};
use crate::settings::{self, Settings};
use crate::sources::{Tree, ledger};
use crate::{Book, Decision, Environment, Error, RepoPath, Result, files};

/// Which sources to read. The ledgers are always read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sources {
    /// All that can be found, as commands do.
    Found,
    /// Those named in the settings, as hooks do.
    Configured,
}

/// Which records to answer from, and which commit to judge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// Judge this commit and read nothing uncommitted. `None` means HEAD and the working files.
    pub commit: Option<ObjectId>,
    /// Whether the default branch's records count too.
    pub joined: bool,
    /// Whether the private ledger counts.
    pub private: bool,
    /// Which sources to read.
    pub sources: Sources,
}

impl View {
    /// What a command sees.
    pub const COMMAND: Self =
        Self { commit: None, joined: true, private: true, sources: Sources::Found };
    /// What a hook sees.
    pub const HOOK: Self = Self { sources: Sources::Configured, ..Self::COMMAND };
    /// What may go into a report, an exported page or CI output.
    pub const PUBLIC: Self = Self { private: false, ..Self::COMMAND };

    /// What `commit` alone held.
    pub fn as_of(commit: ObjectId) -> Self {
        Self { commit: Some(commit), joined: false, ..Self::PUBLIC }
    }
}

/// A work tree and the decisions that it answers from. It keeps what it has read, so
/// [`reopen`](Self::reopen) it after a write.
pub struct Checkout {
    repo: Rc<Repo>,
    view: View,
    cache: Cache,
    tip: Option<ObjectId>,
    branch: Option<String>,
    default_branch: Option<DefaultBranch>,
    /// `None` if the repository has not opted in.
    settings: Option<Settings>,
    default_settings: OnceCell<Settings>,
    unchanged_key: OnceCell<Option<u128>>,
    loaded: OnceCell<Loaded>,
}

impl Checkout {
    /// Opens the checkout that holds `path`, which need not exist.
    pub fn discover(path: &Path, environment: &Environment, view: View) -> Result<Self> {
        Self::open(Rc::new(Repo::discover(path, environment)?), view)
    }

    fn open(repo: Rc<Repo>, mut view: View) -> Result<Self> {
        let (head, branch) = repo.head()?;
        if !repo.has_work_tree() {
            view.commit = view.commit.or(head);
        }
        let mut checkout = Self {
            cache: Cache::new(&state_folder(&repo)),
            repo,
            view,
            tip: view.commit.or(head),
            branch: branch.filter(|_| view.commit.is_none()),
            default_branch: None,
            settings: None,
            default_settings: OnceCell::new(),
            unchanged_key: OnceCell::new(),
            loaded: OnceCell::new(),
        };
        checkout.settings = checkout.settings_in(checkout.own_places());
        let Settings { default_branch, remote, .. } = checkout.settings();
        checkout.default_branch =
            checkout.repo.default_branch(default_branch.as_deref(), remote.as_deref())?;
        if checkout.settings.is_none() && view.joined {
            let places = checkout.default_places().into_iter().map(|(place, _)| place);
            checkout.settings =
                checkout.settings_in(places.filter(|place| !checkout.own_places().contains(place)));
        }
        Ok(checkout)
    }

    /// The settings of the first of `places` that has opted in.
    fn settings_in(&self, places: impl IntoIterator<Item = Place>) -> Option<Settings> {
        places.into_iter().find_map(|place| {
            let tree = place.open(&self.repo);
            tree.exists(&RepoPath::new(ledger::FOLDER)).then(|| {
                let bytes = tree.read(&RepoPath::new(settings::PATH)).ok().flatten();
                bytes.and_then(|bytes| Settings::parse(&bytes).ok()).unwrap_or_default()
            })
        })
    }

    /// The same checkout through another view, with files and refs read afresh.
    pub fn viewed(&self, view: View) -> Result<Self> {
        Self::open(Rc::clone(&self.repo), view)
    }

    /// The same checkout, with files and refs read afresh.
    pub fn reopen(&self) -> Result<Self> {
        self.viewed(self.view)
    }

    /// This checkout as it would be with `decision` added to its ledger.
    pub fn supposing(&self, decision: Decision) -> Result<Self> {
        Ok(Self { loaded: self.loaded()?.with(decision).into(), ..self.reopen()? })
    }

    /// Counts the viewed commit as the tip of `branch`, which may be an independent one.
    pub fn on_branch(self, branch: &str) -> Self {
        Self { branch: Some(branch.to_owned()), ..self }
    }

    /// The repository.
    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// The view that it answers from.
    pub fn view(&self) -> View {
        self.view
    }

    /// The top of the work tree, with links resolved.
    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    /// The environment that it was opened in.
    pub fn environment(&self) -> &Environment {
        self.repo.environment()
    }

    /// The commit being judged. `None` before the first commit.
    pub fn tip(&self) -> Option<ObjectId> {
        self.tip
    }

    /// The default branch, if one can be found.
    pub fn default_branch(&self) -> Option<&DefaultBranch> {
        self.default_branch.as_ref()
    }

    /// The default branch, unless this view or this branch goes its own way.
    pub(crate) fn followed_branch(&self) -> Option<&DefaultBranch> {
        let default = self.default_branch.as_ref().filter(|_| self.view.joined)?;
        let branch = self.branch.as_ref().filter(|branch| **branch != default.name);
        (!branch.is_some_and(|branch| self.settings().is_independent(branch))).then_some(default)
    }

    /// Whether there is a `.trailstone/` here or on the default branch.
    pub fn is_opted_in(&self) -> bool {
        self.settings.is_some()
    }

    /// The team's settings; the defaults if they cannot be read, which [`book`](Self::book) reports.
    pub fn settings(&self) -> &Settings {
        self.settings
            .as_ref()
            .unwrap_or_else(|| self.default_settings.get_or_init(Settings::default))
    }

    /// `<git common dir>/forewarn`: caches, session state and logs. It may not exist or be writable.
    pub fn state_folder(&self) -> PathBuf {
        state_folder(&self.repo)
    }

    /// The private ledger's file, which may not exist.
    pub fn private_ledger(&self) -> Result<PathBuf> {
        let (folder, path) = self.private_place();
        files::inside(&folder, &path)
    }

    fn private_place(&self) -> (PathBuf, RepoPath) {
        if let Some(chosen) = self.environment().option("PRIVATE") {
            let file = files::real_path(&self.environment().cwd.join(chosen));
            let name = RepoPath::new(file.file_name().unwrap_or_default().to_string_lossy());
            return (file.parent().unwrap_or(&file).to_owned(), name);
        }
        let folder = self.repo.main_root().unwrap_or_else(|| self.repo.common_dir().to_owned());
        (folder, RepoPath::new(ledger::PRIVATE_PATH))
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The path that a person means by `typed`: absolute, or relative to the current directory.
    /// Links in its folders are resolved, and `\` parts names unless a file is so called.
    pub fn path(&self, typed: &Path) -> Result<RepoPath> {
        let mut full = self.environment().cwd.join(typed);
        if let Some(typed) = typed.to_str().filter(|_| full.symlink_metadata().is_err()) {
            full = self.environment().cwd.join(typed.replace('\\', "/"));
        }
        let is_link_here = |real: &PathBuf| real.starts_with(self.root()) && !real.is_dir();
        let as_named = full
            .parent()
            .zip(full.file_name())
            .map(|(folder, name)| files::real_path(folder).join(name));
        let real = as_named.filter(is_link_here).unwrap_or_else(|| files::real_path(&full));
        let below = real
            .strip_prefix(self.root())
            .map_err(|_| Error::OutsideRepository(typed.to_owned()))?;
        let names: Vec<_> = below.iter().map(|name| name.to_string_lossy()).collect();
        Ok(self.repo.as_tracked(self.tip, RepoPath::new(names.join("/"))))
    }

    /// Where `path` is on disk, refusing a link that leads outside. A bare repository has no
    /// such place.
    pub fn file(&self, path: &RepoPath) -> Result<PathBuf> {
        if !self.repo.has_work_tree() {
            return Err(Error::NoRepository(self.root().to_owned()));
        }
        working_file(self.root(), path)
    }

    /// The working files, or those of the viewed commit.
    pub fn tree(&self) -> impl Tree {
        self.own_place().open(&self.repo)
    }

    fn own_place(&self) -> Place {
        self.view.commit.map_or_else(|| Place::Folder(self.root().to_owned()), Place::Commit)
    }

    /// A sparse checkout may leave the records out of its working files.
    fn own_places(&self) -> Vec<Place> {
        let is_sparse = self.view.commit.is_none() && self.repo.is_enabled("core.sparseCheckout");
        [self.own_place()]
            .into_iter()
            .chain(self.tip.filter(|_| is_sparse).map(Place::Commit))
            .collect()
    }

    /// The default branch's copies of the records, each with a name for people.
    fn default_places(&self) -> Vec<(Place, String)> {
        let Some(default) = self.followed_branch() else { return Vec::new() };
        let mut places: Vec<_> =
            default.tips().into_iter().map(|(tip, name)| (Place::Commit(tip), name)).collect();
        if self.view.commit.is_none() && self.branch.as_ref() != Some(&default.name) {
            let root = self.repo.worktree_on(&default.name);
            places.extend(
                root.map(|root| (Place::Folder(root), format!("{} (uncommitted)", default.name))),
            );
        }
        places
    }

    /// The judged commit, then each other tip of the default branch with its name.
    pub(crate) fn joined_tips(&self) -> Vec<(ObjectId, Option<String>)> {
        let others = self.followed_branch().into_iter().flat_map(DefaultBranch::tips);
        let others =
            others.filter(|(tip, _)| Some(*tip) != self.tip).map(|(tip, name)| (tip, Some(name)));
        self.tip.map(|tip| (tip, None)).into_iter().chain(others).collect()
    }

    fn library(&self) -> Library<'_> {
        let mut library =
            Library::new(&self.repo, &self.cache, self.view.sources, self.joined_tips());
        for place in self.own_places() {
            library.add(place, None);
        }
        for (place, origin) in self.default_places() {
            library.add(place, Some(origin));
        }
        if self.view.private && self.view.commit.is_none() {
            let (folder, path) = self.private_place();
            library.add_private(folder, path);
        }
        library
    }

    /// A digest of all that goes into the book, if that is known without joining it.
    pub(crate) fn book_key(&self) -> Option<u128> {
        match self.loaded.get() {
            Some(loaded) => loaded.key,
            None => *self.unchanged_key.get_or_init(|| self.library().unchanged_key()),
        }
    }

    fn loaded(&self) -> Result<&Loaded> {
        let key = self.book_key();
        self.loaded.get_or_try_init(|| self.library().load(key))
    }

    /// The joined records. Fails if this checkout's ledgers or settings cannot be read.
    pub fn book(&self) -> Result<&Book> {
        let book = self.readable_book()?;
        match book.problems.iter().find(|problem| problem.is_fatal()) {
            Some(problem) => Err(Error::Unreadable(Box::new(problem.clone()))),
            None => Ok(book),
        }
    }

    /// The joined records of whatever can be read; the rest is among its problems.
    pub fn readable_book(&self) -> Result<&Book> {
        Ok(&self.loaded()?.book)
    }
}

fn state_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("forewarn")
}
