//! Finding the checkouts that an event concerns, and its paths within each.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use super::{Action, Event, EventKind, prompt};
use crate::activity::store::{self, StateKey};
use crate::files::{self, real_path};
use crate::git::work_tree_of;
use crate::{Checkout, Environment, RepoPath, text};

/// A checkout that has opted in, with the event's paths that lie in it.
pub(super) struct TouchedCheckout {
    pub checkout: Checkout,
    /// Files that are read, or named in a prompt.
    pub reads: Vec<RepoPath>,
    pub writes: Vec<RepoPath>,
    /// Those of `writes` that are only deleted.
    pub removals: Vec<RepoPath>,
    /// Whether the event's shell command runs here.
    pub runs_commands: bool,
}

/// Work trees in the order met, before any is opened.
#[derive(Default)]
struct Found {
    order: Vec<PathBuf>,
    paths: BTreeMap<PathBuf, [Vec<RepoPath>; 3]>,
}

const READS: usize = 0;
const WRITES: usize = 1;
const REMOVALS: usize = 2;

impl Found {
    fn work_tree(&mut self, root: &Path) -> &mut [Vec<RepoPath>; 3] {
        if !self.paths.contains_key(root) {
            self.order.push(root.to_owned());
        }
        self.paths.entry(root.to_owned()).or_default()
    }

    fn add_folder(&mut self, folder: &Path) -> Option<PathBuf> {
        files::check_path_length(&folder.to_string_lossy()).ok()?;
        let root = work_tree_of(&real_path(folder))?.to_owned();
        self.work_tree(&root);
        Some(root)
    }

    /// A link is governed both where it is and where it leads.
    fn add_path(&mut self, path: &Path, list: usize) {
        if files::check_path_length(&path.to_string_lossy()).is_err() {
            return;
        }
        let (given, real) = (folded(path), real_path(path));
        if given != real {
            self.add_spelling(&given, list, real_path);
        }
        self.add_spelling(&real, list, Path::to_owned);
    }

    fn add_spelling(&mut self, path: &Path, list: usize, resolve: fn(&Path) -> PathBuf) {
        let mut work_tree = work_tree_of(path);
        while let Some(root) = work_tree {
            if let Some(path) = below(root, path) {
                self.work_tree(&resolve(root))[list].push(path);
            }
            work_tree = superproject_of(root);
        }
    }
}

/// The checkouts that have opted in, the session's own first.
pub(super) fn concerned(
    event: &Event,
    environment: &Environment,
    deadline: Instant,
) -> Vec<TouchedCheckout> {
    let folder = environment.cwd.join(event.folder());
    let mut found = Found::default();
    let mut shell_roots = Vec::new();
    if let EventKind::Before(call) | EventKind::After(call) = &event.kind
        && call.action != Action::default()
    {
        if !call.action.commands.is_empty() {
            let others = call.action.script_folders.iter().filter(|other| **other != folder);
            let folders = [&folder].into_iter().chain(others);
            shell_roots.extend(folders.filter_map(|folder| found.add_folder(folder)));
        }
        let Action { reads, writes, .. } = &call.action;
        for (paths, list) in
            [(reads, READS), (writes, WRITES), (&only_removed(&call.action), REMOVALS)]
        {
            for path in paths {
                found.add_path(&folder.join(path), list);
            }
        }
    } else {
        let elsewhere = visited(event, environment).map(|entry| entry.read());
        for folder in event.folders.iter().chain(&elsewhere.unwrap_or_default()) {
            found.add_folder(&environment.cwd.join(folder));
        }
    }
    if let EventKind::Prompt(words) = &event.kind {
        for path in prompt::named_paths(words, &folder) {
            found.add_path(&path, READS);
        }
    }
    let Found { order, mut paths } = found;
    let places = order.into_iter().filter_map(|root| {
        let checkout = open(&root, environment, deadline)?;
        let [reads, writes, removals] = paths.remove(&root)?.map(|paths| {
            let as_tracked = |path| checkout.repo().as_tracked(checkout.tip(), path);
            let mut paths: Vec<_> = paths.into_iter().map(as_tracked).collect();
            paths.sort();
            paths.dedup();
            paths
        });
        Some(TouchedCheckout {
            checkout,
            reads,
            writes,
            removals,
            runs_commands: shell_roots.contains(&root),
        })
    });
    places.collect()
}

/// The paths that `action` deletes and writes in no other way.
fn only_removed(action: &Action) -> Vec<PathBuf> {
    let mut balance: BTreeMap<&PathBuf, isize> = BTreeMap::new();
    for (paths, step) in [(&action.writes, 1), (&action.removals, -1)] {
        for path in paths {
            *balance.entry(path).or_default() += step;
        }
    }
    balance.into_iter().filter(|(_, left)| *left == 0).map(|(path, _)| path.clone()).collect()
}

pub(super) fn open(root: &Path, environment: &Environment, deadline: Instant) -> Option<Checkout> {
    Checkout::for_hook(root, environment, deadline).ok().filter(Checkout::is_opted_in)
}

/// The work tree that has `root` as a submodule.
fn superproject_of(root: &Path) -> Option<&Path> {
    let modules_in = |parent: &Path| files::read(&parent.join(".gitmodules")).ok()?;
    let (parent, modules) =
        root.ancestors().skip(1).find_map(|one| Some((one, modules_in(one)?)))?;
    let path = below(parent, root)?;
    let names_it = |line: &str| {
        line.split_once('=').is_some_and(|(key, value)| {
            key.trim() == "path" && value.trim().trim_matches('"') == path.as_str()
        })
    };
    let is_named = text::decode(&modules).lines().any(names_it);
    (is_named && work_tree_of(parent) == Some(parent)).then_some(parent)
}

/// `None` for git's own files.
pub(super) fn below(root: &Path, path: &Path) -> Option<RepoPath> {
    let names = path.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy());
    let names: Vec<_> = names.collect();
    names.iter().all(|name| name != ".git").then(|| RepoPath::new(names.join("/")))
}

/// `path` without `.` and `..`, and with its links left alone.
fn folded(path: &Path) -> PathBuf {
    let mut folded = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(folded.pop()),
            name => folded.push(name),
        }
    }
    folded
}

/// Notes that the session has worked in `checkout`. Events such as the end of a turn name only
/// the session's folder, and could not find another checkout without this.
pub(super) fn remember(event: &Event, checkout: &Checkout) {
    let root = checkout.root();
    let is_its_own = |home: &PathBuf| home == root || work_tree_of(&real_path(home)) == Some(root);
    if !event.folders.last().is_some_and(is_its_own)
        && let Some(entry) = visited(event, checkout.environment())
        && !entry.read::<PathBuf>().iter().any(|known| known == root)
    {
        entry.append(&[root]);
        store::prune_beside(&entry);
    }
}

/// In the user's cache, because the session's folder need not be a repository at all.
fn visited(event: &Event, environment: &Environment) -> Option<StateKey> {
    let sessions = environment.cache_folder()?.join("sessions");
    Some(StateKey::new(&sessions, "visited", &event.session, ""))
}
