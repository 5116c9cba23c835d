//! Every match in one tree. It is remembered, and carried to the next tree by their difference.

use std::collections::BTreeMap;

use aho_corasick::{AhoCorasick, MatchKind};
use serde::{Deserialize, Serialize};

use super::rule::{Hit, Rule, as_text};
use crate::cache::CacheKind;
use crate::git::{ChangedBlob, ObjectId, Repo};
use crate::{Checkout, RepoPath, Result};

const SCANS: CacheKind = CacheKind { name: "matches", slots: 16 };

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Scan {
    /// `None` is the empty tree.
    pub tree: Option<ObjectId>,
    /// The files with a match, and in each the hits of the rule at that position.
    pub files: BTreeMap<RepoPath, Vec<(usize, Vec<Hit>)>>,
}

impl Scan {
    /// Of at least the files `within` those paths, where none means all.
    pub fn of(
        checkout: &Checkout,
        rules: &[Rule],
        tree: ObjectId,
        within: &[RepoPath],
    ) -> Result<Self> {
        let subject = (checkout.root(), postcard::to_stdvec(rules).unwrap_or_default());
        let slot = checkout.cache().slot(SCANS, &subject, &());
        let mut scan: Self = slot.load().unwrap_or_default();
        if scan.tree != Some(tree) {
            scan.advance(checkout.repo(), rules, tree, within)?;
            if within.is_empty() {
                slot.store(&scan);
            }
        }
        Ok(scan)
    }

    /// Searches what differs in `tree`, and gives those files.
    pub fn advance(
        &mut self,
        repo: &Repo,
        rules: &[Rule],
        tree: ObjectId,
        within: &[RepoPath],
    ) -> Result<Vec<ChangedBlob>> {
        let roots = Roots::new(rules.iter().flat_map(Rule::roots));
        let asked =
            Roots::new(within.iter().map(RepoPath::as_str).chain(within.is_empty().then_some("")));
        let changed =
            repo.changed_blobs(self.tree, tree, &|path| roots.meet(path) && asked.meet(path))?;
        for file in changed.iter().filter(|file| file.old.is_some()) {
            self.files.remove(&file.path);
        }
        let is_covered = |path: &RepoPath| rules.iter().any(|rule| rule.covers(path));
        let sieve = Sieve::new(rules);
        let search = |path: &RepoPath, bytes: &[u8]| {
            let text = as_text(bytes)?;
            let hits =
                sieve.pass(&text).map(|number| (number, rules[number].hits(path, &text, None)));
            Some(hits.filter(|(_, hits)| !hits.is_empty()).collect::<Vec<_>>())
                .filter(|hits| !hits.is_empty())
        };
        self.files.extend(repo.search_blobs(&changed, is_covered, search)?);
        self.tree = Some(tree);
        Ok(changed)
    }
}

/// Tells in one pass over a text which rules are worth trying.
struct Sieve {
    needles: Option<AhoCorasick>,
    /// By rule, whether it has a pattern without needles.
    always: Vec<bool>,
}

impl Sieve {
    fn new(rules: &[Rule]) -> Self {
        let needles =
            rules.iter().flat_map(|rule| &rule.matchers).flat_map(|one| &one.lines.needles);
        let needles =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(needles).ok();
        let always =
            rules.iter().map(|rule| rule.matchers.iter().any(|one| one.lines.needles.is_empty()));
        Self { needles, always: always.collect() }
    }

    fn pass(&self, text: &str) -> impl Iterator<Item = usize> {
        let has_needle = self.needles.as_ref().is_none_or(|needles| needles.is_match(text));
        (0..self.always.len()).filter(move |&number| has_needle || self.always[number])
    }
}

/// Paths to search within, sorted.
struct Roots<'a>(Vec<&'a str>);

impl<'a> Roots<'a> {
    fn new(roots: impl Iterator<Item = &'a str>) -> Self {
        let mut roots: Vec<_> = roots.collect();
        roots.sort_unstable();
        Self(roots)
    }

    /// True if `path` is within a root or on the way to one, and for a few others.
    fn meet(&self, path: &str) -> bool {
        let next = self.0.get(self.0.partition_point(|root| *root < path));
        let mut parents = path.match_indices('/').map(|(end, _)| &path[..end]);
        self.0.first() == Some(&"")
            || next.is_some_and(|root| root.starts_with(path))
            || parents.any(|parent| self.0.binary_search(&parent).is_ok())
    }
}
