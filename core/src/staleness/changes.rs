//! A file's latest changes, and the names that it has had.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use super::index::{DeepSearch, History, Node, Steps, Window};
use crate::cache::Cache;
use crate::git::{ObjectId, Person, TreeEntry};
use crate::symbols::Extent;
use crate::{RepoPath, Result, text};

pub(super) const IGNORED_REVISIONS: &str = ".git-blame-ignore-revs";
/// Programs that bump versions. Other bots may be coding agents, whose changes count.
const DEPENDENCY_BOTS: [&str; 11] = [
    "dependabot",
    "dependabotpreview",
    "renovate",
    "selfhostedrenovate",
    "mendforgithubcom",
    "precommitci",
    "snyk",
    "greenkeeper",
    "depfu",
    "pyup",
    "scalasteward",
];

/// A commit that last changed what a file says.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LastChange {
    pub node: Node,
    /// The file's name there.
    pub path: RepoPath,
    /// If not, the walk stopped here, and the change is this commit or one of its ancestors.
    pub is_exact: bool,
    /// It only adds definitions to those in focus, so the change before it still speaks for those.
    pub only_adds: bool,
    /// The file was edited when the commit was amended, so the committer date says when.
    pub is_amendment: bool,
}

impl LastChange {
    pub fn exactly(node: Node, path: &RepoPath) -> Self {
        Self { node, path: path.clone(), is_exact: true, only_adds: false, is_amendment: false }
    }

    /// Whether the changes behind it no longer count.
    pub fn hides_earlier(&self) -> bool {
        self.is_exact && !self.only_adds
    }
}

/// Where the version of a file in one commit came from.
enum Provenance {
    Inherited(Node),
    Moved(Node, RepoPath),
    Edited {
        parent: Node,
        old: TreeEntry,
        new: TreeEntry,
    },
    /// A merge that matches none of these parents.
    Blended(Vec<Node>),
    Added,
}

/// The symbols of a file whose changes alone count.
pub(super) struct Focus<'a> {
    pub symbols: Vec<&'a str>,
    pub cache: &'a Cache,
}

type Moves = Rc<BTreeMap<RepoPath, RepoPath>>;

/// Traces files back from one tip.
pub(super) struct Tracer<'a> {
    history: &'a History<'a>,
    window: &'a Window<'a>,
    pub tip: Node,
    /// Set when even a change that is too old to have known is to be found exactly.
    pub deep: Option<DeepSearch<'a>>,
    steps: Option<Steps>,
    origins: Option<Steps>,
    ignored: once_cell::unsync::OnceCell<HashSet<ObjectId>>,
    moves: RefCell<HashMap<(Node, Node, bool), Moves>>,
    reverts: RefCell<HashMap<Node, Vec<ObjectId>>>,
}

impl<'a> Tracer<'a> {
    pub fn new(history: &'a History<'a>, window: &'a Window<'a>, tip: Node) -> Self {
        Self {
            history,
            window,
            tip,
            deep: None,
            steps: None,
            origins: None,
            ignored: once_cell::unsync::OnceCell::new(),
            moves: RefCell::default(),
            reverts: RefCell::default(),
        }
    }

    /// Worth it when many files are traced; for one, its own objects are quicker to read.
    pub fn remember_steps(&mut self, cache: &Cache) -> Result<()> {
        let ignored = self.history.file(self.tip, &RepoPath::new(IGNORED_REVISIONS))?;
        self.steps = Some(Steps::open(cache, self.history, ignored.map(|file| file.id)));
        self.origins = Some(Steps::open_origins(cache, self.history));
        Ok(())
    }

    /// The latest changes of a file at `start`. Outside `window`, the walk ends where it `may_stop`.
    pub fn latest_changes(
        &self,
        (window, start): (&Window<'_>, Node),
        path: &RepoPath,
        focus: Option<&Focus<'_>>,
        may_stop: &dyn Fn(Node) -> Result<bool>,
    ) -> Result<Vec<LastChange>> {
        let mut changes = Vec::new();
        self.walk((window, start), path, |mut node, path| {
            if let Some(deep) = &self.deep
                && !window.contains(node)
            {
                node = deep.last_touch(self.history, node, path)?;
            }
            let is_exact =
                !self.history.header(node)?.is_cut && (window.contains(node) || !may_stop(node)?);
            let step = || self.stepped_over(node, path, focus);
            let next = match self.steps.as_ref().filter(|_| focus.is_none()) {
                _ if !is_exact => Vec::new(),
                Some(steps) => steps.memoised(self.history, (node, path), step)?,
                None => step()?,
            };
            if !next.is_empty() {
                return Ok(next);
            }
            let before = self.before_adding(focus.filter(|_| is_exact), node, path)?;
            let only_adds = before.is_some();
            changes.push(LastChange { is_exact, only_adds, ..LastChange::exactly(node, path) });
            Ok(before.map(|parent| (parent, path.clone())).into_iter().collect())
        })?;
        changes.sort_unstable();
        changes.dedup();
        let mut latest = Vec::new();
        'changes: for change in &changes {
            for other in
                changes.iter().filter(|other| other.hides_earlier() && other.node != change.node)
            {
                if window.is_ancestor(self.history, change.node, other.node)? {
                    continue 'changes;
                }
            }
            latest.push(change.clone());
        }
        Ok(latest)
    }

    /// The names that a file has had within the window, each with the commit that moved it on.
    pub fn former_names(&self, path: &RepoPath) -> Result<Vec<(RepoPath, Node)>> {
        let mut names = Vec::new();
        if self.history.moves_to(path).is_empty() || self.history.file(self.tip, path)?.is_none() {
            return Ok(names);
        }
        self.walk((self.window, self.tip), path, |node, path| {
            if !self.window.contains(node) || self.history.moves_to(path).is_empty() {
                return Ok(Vec::new());
            }
            let step = || self.came_from(node, path);
            let next = match &self.origins {
                Some(origins) => origins.memoised(self.history, (node, path), step)?,
                None => step()?,
            };
            let others = next.iter().filter(|(_, name)| name != path);
            names.extend(others.map(|(_, name)| (name.clone(), node)));
            Ok(next)
        })?;
        Ok(names)
    }

    /// The parents that had the file, each with its name there.
    fn came_from(&self, node: Node, path: &RepoPath) -> Result<Vec<(Node, RepoPath)>> {
        let here = |parent| (parent, path.clone());
        Ok(match self.provenance(node, path)? {
            Provenance::Inherited(parent) | Provenance::Edited { parent, .. } => vec![here(parent)],
            Provenance::Moved(parent, from) => vec![(parent, from)],
            Provenance::Blended(parents) => parents.into_iter().map(here).collect(),
            Provenance::Added => Vec::new(),
        })
    }

    /// Calls `visit` once on each commit that may have changed the file. It says where to go on.
    fn walk(
        &self,
        (window, start): (&Window<'_>, Node),
        path: &RepoPath,
        mut visit: impl FnMut(Node, &RepoPath) -> Result<Vec<(Node, RepoPath)>>,
    ) -> Result<()> {
        let mut pending = vec![(start, path.clone())];
        let mut seen = HashSet::new();
        while let Some((start, path)) = pending.pop() {
            let node = window.first_of(&self.history.touching(&path), start);
            if seen.insert((node, path.clone())) {
                self.history.repo.check_deadline()?;
                pending.extend(visit(node, &path)?);
            }
        }
        Ok(())
    }

    /// Where to look next, or nothing if this commit changed what the file says.
    fn stepped_over(
        &self,
        node: Node,
        path: &RepoPath,
        focus: Option<&Focus<'_>>,
    ) -> Result<Vec<(Node, RepoPath)>> {
        let here = |parent| (parent, path.clone());
        Ok(match self.provenance(node, path)? {
            Provenance::Inherited(parent) => vec![here(parent)],
            _ if !self.history.honors(node).is_empty() => Vec::new(),
            Provenance::Moved(parent, from) => vec![(parent, from)],
            Provenance::Edited { parent, old, new }
                if self.is_ignored(node)? || self.say_the_same(focus, path, [old, new])? =>
            {
                vec![here(parent)]
            }
            Provenance::Blended(holders) => {
                match self.edited_under_another_name(node, path, &holders)? {
                    Some(side) => vec![side],
                    None => holders.into_iter().map(here).collect(),
                }
            }
            Provenance::Edited { .. } | Provenance::Added => Vec::new(),
        })
    }

    fn provenance(&self, node: Node, path: &RepoPath) -> Result<Provenance> {
        let parents = self.history.parents(node)?;
        let (Some(new), Some(&first)) = (self.history.file(node, path)?, parents.first()) else {
            return Ok(Provenance::Added);
        };
        let mut holders = Vec::new();
        for &parent in &parents {
            match self.history.file(parent, path)? {
                Some(old) if old == new || parents.len() > 1 && old.id == new.id => {
                    return Ok(Provenance::Inherited(parent));
                }
                Some(old) if parents.len() == 1 => {
                    return Ok(Provenance::Edited { parent, old, new });
                }
                Some(_) => holders.push(parent),
                None => {}
            }
        }
        if !holders.is_empty() {
            return Ok(Provenance::Blended(holders));
        }
        let from = if self.history.header(node)?.is_diffed {
            self.history
                .moves_to(path)
                .into_iter()
                .find(|(mover, _)| *mover == node)
                .map(|(_, from)| from)
        } else {
            self.moves_between(first, node, parents.len() == 1)?.get(path).cloned()
        };
        Ok(from.map_or(Provenance::Added, |from| Provenance::Moved(first, from)))
    }

    /// When one side of a merge moved the file and the other edited it, the content is the editor's.
    fn edited_under_another_name(
        &self,
        merge: Node,
        path: &RepoPath,
        holders: &[Node],
    ) -> Result<Option<(Node, RepoPath)>> {
        for parent in
            self.history.parents(merge)?.into_iter().filter(|parent| !holders.contains(parent))
        {
            if let Some(from) = self.moves_between(parent, merge, true)?.get(path) {
                return Ok(Some((parent, from.clone())));
            }
        }
        Ok(None)
    }

    fn moves_between(&self, old: Node, new: Node, through_formatting: bool) -> Result<Moves> {
        if let Some(moves) = self.moves.borrow().get(&(old, new, through_formatting)) {
            return Ok(Rc::clone(moves));
        }
        let moves = Rc::new(self.history.repo.moves(
            [self.history.tree(old)?, self.history.tree(new)?],
            through_formatting,
            |_, _| {},
        )?);
        self.moves.borrow_mut().insert((old, new, through_formatting), Rc::clone(&moves));
        Ok(moves)
    }

    /// Whether nobody who made this commit had the code in mind.
    fn is_ignored(&self, node: Node) -> Result<bool> {
        let ignored = self.ignored.get_or_try_init(|| {
            let bytes =
                self.history.repo.read_in_tree(self.history.tree(self.tip)?, IGNORED_REVISIONS)?;
            let listed = |line: &str| ObjectId::parse(line.split('#').next()?.trim());
            Ok::<_, crate::Error>(
                text::decode(&bytes.unwrap_or_default()).lines().filter_map(listed).collect(),
            )
        })?;
        let author = self.history.person(self.history.header(node)?.author);
        Ok(ignored.contains(&self.history.id(node)) || is_dependency_bot(&author))
    }

    /// What `focus` takes up in a version of a file, if that can be told.
    pub fn extent(
        &self,
        focus: &Focus<'_>,
        path: &RepoPath,
        file: TreeEntry,
    ) -> Result<Option<Extent>> {
        let bytes = file
            .is_regular_file()
            .then(|| self.history.repo.bounded_blob(file.id))
            .transpose()?
            .flatten();
        Ok(bytes.and_then(|bytes| {
            Extent::of(Some(focus.cache), path, &super::as_text(&bytes)?, &focus.symbols)
        }))
    }

    /// The code of each definition in `focus`, in two versions.
    fn definitions(
        &self,
        focus: Option<&Focus<'_>>,
        path: &RepoPath,
        [old, new]: [TreeEntry; 2],
    ) -> Result<Option<(Vec<u128>, Vec<u128>)>> {
        let Some(focus) = focus else { return Ok(None) };
        let (old, new) = (self.extent(focus, path, old)?, self.extent(focus, path, new)?);
        Ok(old.zip(new).map(|(old, new)| (old.code, new.code)))
    }

    /// Whether two versions differ only in mode, in what a formatter changes, or outside `focus`.
    pub fn say_the_same(
        &self,
        focus: Option<&Focus<'_>>,
        path: &RepoPath,
        [old, new]: [TreeEntry; 2],
    ) -> Result<bool> {
        let repo = self.history.repo;
        Ok(old.id == new.id
            || repo.gist(old)?.zip(repo.gist(new)?).is_some_and(|(old, new)| old == new)
            || self.definitions(focus, path, [old, new])?.is_some_and(|(old, new)| old == new))
    }

    /// The parent of a change that leaves each of its definitions in `focus` as it was.
    fn before_adding(
        &self,
        focus: Option<&Focus<'_>>,
        node: Node,
        path: &RepoPath,
    ) -> Result<Option<Node>> {
        if focus.is_some()
            && self.history.honors(node).is_empty()
            && let Provenance::Edited { parent, old, new } = self.provenance(node, path)?
            && let Some((old, new)) = self.definitions(focus, path, [old, new])?
            && !old.is_empty()
            && old.iter().all(|code| new.contains(code))
        {
            return Ok(Some(parent));
        }
        Ok(None)
    }

    /// The commit that `change` reverts and that commit's parent, if the file is again as it was there.
    pub fn reverted_by(
        &self,
        change: &LastChange,
        focus: Option<&Focus<'_>>,
    ) -> Result<Option<[Node; 2]>> {
        let (history, LastChange { node, path, .. }) = (self.history, change);
        let mut reverts = self.reverts.borrow_mut();
        let named = match reverts.entry(*node) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => {
                let commit = history.repo.raw_commit(history.id(*node))?;
                free.insert(commit.reverted().collect())
            }
        };
        for id in named.iter().filter(|id| history.repo.has_object(**id)) {
            let reverted = history.node(*id);
            if let Ok(Some(parent)) = history.header(reverted).map(|header| header.first_parent)
                && let (Some(old), Some(new)) =
                    (history.file(parent, path)?, history.file(*node, path)?)
                && self.say_the_same(focus, path, [old, new])?
                && self.window.is_ancestor(history, reverted, *node)?
            {
                return Ok(Some([reverted, parent]));
            }
        }
        Ok(None)
    }
}

/// Each is spelt in several ways, such as `renovate[bot]`, `Renovate Bot` and `renovate-bot`.
fn is_dependency_bot(author: &Person) -> bool {
    let name = author.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    DEPENDENCY_BOTS.iter().any(|bot| matches!(name.strip_prefix(bot), Some("" | "bot")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::without_formatting;

    #[test]
    fn a_formatter_changes_nothing_that_counts() {
        let same = |old: &str, new: &str| {
            without_formatting(old.as_bytes()) == without_formatting(new.as_bytes())
        };
        assert!(same(r"say('it\'s', x => x)", "say(\r\n\t\"it's\",\r\n\t(x) => x,\r\n);"));
        assert!(!same(r"say('a\n')", "say('an')"));
        assert!(!same("a[b]", "a(b)"));
    }

    #[test]
    fn only_dependency_bots_are_stepped_over() {
        let is_bot =
            |name: &str| is_dependency_bot(&Person { name: name.into(), ..Person::default() });
        assert!(
            ["dependabot[bot]", "Renovate Bot", "renovate[bot]", "snyk-bot"]
                .into_iter()
                .all(is_bot)
        );
        assert!(!["copilot-swe-agent[bot]", "Talbot", "Renovate Jones"].into_iter().any(is_bot));
    }
}
