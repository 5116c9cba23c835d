//! The way into the engine: one work tree, seen through one view.

mod memos;
mod paths;
mod private;
mod replicas;
mod team_settings;
mod view;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use once_cell::unsync::OnceCell;

pub use view::{Sources, View};

use crate::cache::{Cache, CacheKind};
use crate::decisions::Loaded;
use crate::git::{DefaultBranch, ObjectId, Repo};
use crate::settings::Settings;
use crate::{Decision, DecisionSet, Environment, Error, Result, Source};

const ANCESTRY: CacheKind = CacheKind { name: "ancestry", slots: 16 };

/// A work tree and the decisions that it answers from. It keeps what it has read, so
/// [`reopen`](Self::reopen) it after a write.
pub struct Checkout {
    repo: Rc<Repo>,
    view: View,
    cache: Cache,
    tip: Option<ObjectId>,
    branch: Option<String>,
    /// Whether HEAD cannot be read, which only a hook goes on from.
    is_damaged: bool,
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
            .inspect(Self::carry_private_rows_over)
    }

    /// For a hook, which waits neither for the network nor past `deadline`.
    pub(crate) fn for_hook(
        path: &Path,
        environment: &Environment,
        deadline: Instant,
    ) -> Result<Self> {
        let repo = Repo::discover(path, environment)?;
        repo.set_deadline(deadline);
        Self::open(Rc::new(repo), View::HOOK).inspect(Self::carry_private_rows_over)
    }

    fn open(repo: Rc<Repo>, mut view: View) -> Result<Self> {
        let head = repo.head();
        let is_damaged = head.is_err() && view == View::HOOK;
        let (head, branch) = if is_damaged { (None, None) } else { head? };
        let branch = branch.or_else(|| repo.branch_being_rebased());
        if !repo.has_work_tree() {
            view.commit = view.commit.or(head);
        }
        let mut checkout = Self {
            cache: Cache::new(&state_folder(&repo), repo.environment().formats()),
            repo,
            view,
            tip: view.commit.or(head),
            branch: branch.filter(|_| view.commit.is_none()),
            is_damaged,
            default_branch: None,
            settings: None,
            default_settings: OnceCell::new(),
            unchanged_key: OnceCell::new(),
            loaded: OnceCell::new(),
        };
        checkout.settings = checkout.settings_in(checkout.own_places());
        let Settings { default_branch, remote, .. } = checkout.settings();
        match checkout.repo.default_branch(default_branch.as_deref(), remote.as_deref()) {
            Err(_) if view == View::HOOK => checkout.is_damaged = true,
            found => checkout.default_branch = found?,
        }
        checkout.adopt_the_teams_settings();
        // Where nobody has opted in, no history is read and no memo may be written.
        if checkout.is_opted_in() && checkout.leave_upstream_unless_behind() {
            checkout.settings = checkout.settings_in(checkout.own_places());
            checkout.adopt_the_teams_settings();
        }
        if checkout.settings.is_none() && checkout.has_private_ledger() {
            checkout.settings = Some(Settings::default());
        }
        Ok(checkout)
    }

    fn adopt_the_teams_settings(&mut self) {
        if self.lacks_the_teams_settings() {
            let places = self.default_places().into_iter().map(|(place, _)| place);
            let theirs =
                self.settings_in(places.filter(|place| !self.own_places().contains(place)));
            self.settings = theirs.or(self.settings.take());
        }
    }

    fn leave_upstream_unless_behind(&mut self) -> bool {
        let Self { repo, cache, default_branch: Some(branch), .. } = self else { return false };
        branch.leave_upstream_unless_behind(|ours, theirs| {
            let slot = cache.slot(ANCESTRY, &(ours, theirs), &repo.shallow_commits());
            slot.memoise(|| Ok(repo.merge_base(ours, theirs)? == Some(ours))).unwrap_or(false)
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

    /// Every source that it can read, in reading order.
    pub fn sources(&self) -> impl Iterator<Item = Source> + Clone + use<> {
        self.environment().formats().sources()
    }

    /// The commit being judged. `None` before the first commit.
    pub fn tip(&self) -> Option<ObjectId> {
        self.tip
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.is_damaged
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

    /// Whether a default branch is known, and something else is checked out.
    pub fn is_off_default_branch(&self) -> bool {
        self.default_branch
            .as_ref()
            .is_some_and(|default| Some(&default.name) != self.branch.as_ref())
    }

    /// Whether there is a `.trailstone/` here or on the default branch, or a private ledger.
    pub fn is_opted_in(&self) -> bool {
        self.settings.is_some()
    }

    /// The team's settings; the defaults if they cannot be read, which [`decision_set`](Self::decision_set) reports.
    pub fn settings(&self) -> &Settings {
        self.settings
            .as_ref()
            .unwrap_or_else(|| self.default_settings.get_or_init(Settings::default))
    }

    /// `<git common dir>/forewarn`: caches, session state and logs. It may not exist or be writable.
    pub fn state_folder(&self) -> PathBuf {
        state_folder(&self.repo)
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    /// A digest of all that goes into the decision set, if that is known without joining it.
    pub(crate) fn decision_set_key(&self) -> Option<u128> {
        match self.loaded.get() {
            Some(loaded) => loaded.key,
            None => *self.unchanged_key.get_or_init(|| self.loader().unchanged_key()),
        }
    }

    fn loaded(&self) -> Result<&Loaded> {
        let key = self.decision_set_key();
        self.loaded.get_or_try_init(|| self.loader().load(key))
    }

    /// The joined records. Fails if this checkout's ledgers or settings cannot be read.
    pub fn decision_set(&self) -> Result<&DecisionSet> {
        let decision_set = self.readable_decision_set()?;
        match decision_set.problems.iter().find(|problem| problem.is_fatal()) {
            Some(problem) => Err(Error::Unreadable(Box::new(problem.clone()))),
            None => Ok(decision_set),
        }
    }

    /// The joined records of whatever can be read; the rest is among its problems.
    pub fn readable_decision_set(&self) -> Result<&DecisionSet> {
        Ok(&self.loaded()?.decision_set)
    }
}

fn state_folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("forewarn")
}
