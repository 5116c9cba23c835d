//! Which files a scope covers, without matching it against every file.

use crate::{Checkout, RepoPath, Result, Scope};

/// A sorted list of files.
#[derive(Clone, Debug, Default)]
pub struct Files(Vec<RepoPath>);

impl Files {
    /// Sorts `paths` and drops repeats.
    pub fn new(mut paths: Vec<RepoPath>) -> Self {
        paths.sort();
        paths.dedup();
        Self(paths)
    }

    /// The tracked files, or where there is no work tree in view, those of the judged commit.
    pub fn tracked_in(checkout: &Checkout) -> Result<Self> {
        let repo = checkout.repo();
        let of_commit = |commit| repo.files(commit, &RepoPath::default());
        checkout.view().commit.map_or_else(|| repo.tracked(), of_commit).map(Self::new)
    }

    /// At least the tracked files in those of `paths` that are folders.
    pub fn in_folders(checkout: &Checkout, paths: &[RepoPath]) -> Result<Self> {
        let repo = checkout.repo();
        let mut files = Vec::new();
        if let Some(commit) = checkout.view().commit {
            for path in paths {
                files.extend(repo.files(commit, path)?);
            }
        } else if paths.iter().any(|path| checkout.root().join(path.as_str()).is_dir()) {
            files = repo.tracked_within(paths.iter().map(RepoPath::as_str))?;
        }
        Ok(Self::new(files))
    }

    /// Whether `scope` covers `path` or, if that is a folder, starts in it or covers a file there.
    pub fn reaches(&self, scope: &Scope, path: &RepoPath) -> bool {
        let covers_a_file = || self.below(path.as_str()).iter().any(|file| scope.covers(file));
        scope.covers(path)
            || scope.roots().any(|root| RepoPath::new(root).is_within(path.as_str()))
            || (scope.roots().any(|root| path.is_within(root)) && covers_a_file())
    }

    /// Every file.
    pub fn all(&self) -> &[RepoPath] {
        &self.0
    }

    /// The files in `scope`, sorted.
    pub fn covered_by(&self, scope: &Scope) -> Vec<&RepoPath> {
        let mut covered: Vec<_> = self.matches(scope).collect();
        covered.sort();
        covered.dedup();
        covered
    }

    /// The files in `scope`, lazily. Entries that overlap yield a file more than once.
    pub(super) fn matches(&self, scope: &Scope) -> impl Iterator<Item = &RepoPath> {
        let mut roots: Vec<&str> = scope.roots().collect();
        roots.sort_unstable();
        roots.dedup();
        let near =
            roots.into_iter().flat_map(|root| self.named(root).into_iter().chain(self.below(root)));
        near.filter(|path| scope.covers(path))
    }

    /// A number that the count of files in `scope` cannot exceed.
    pub(super) fn at_most(&self, scope: &Scope) -> usize {
        scope.roots().map(|root| self.below(root).len().max(1)).sum()
    }

    pub(super) fn named(&self, path: &str) -> Option<&RepoPath> {
        self.0.binary_search_by(|file| file.as_str().cmp(path)).ok().map(|found| &self.0[found])
    }

    pub(super) fn below(&self, folder: &str) -> &[RepoPath] {
        if folder.is_empty() {
            return &self.0;
        }
        let prefix = format!("{folder}/");
        let rest = &self.0[self.0.partition_point(|file| file.as_str() < prefix.as_str())..];
        &rest[..rest.partition_point(|file| file.as_str().starts_with(&prefix))]
    }

    /// `entry` as a scope in which brackets that name one of these paths are literal.
    pub(super) fn scope_of(&self, entry: &str) -> Scope {
        let mut scope = Scope::new([entry]);
        scope.resolve_brackets(|path| {
            self.named(path.as_str()).is_some() || !self.below(path.as_str()).is_empty()
        });
        scope
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_what_matching_every_file_finds() {
        let names = ["a", "a-b/x.ts", "a.ts", "a0/x.ts", "b/a/x.ts", "b/a.ts", "b/a/y.rs", "b/c"];
        let files = Files::new(names.map(RepoPath::new).into());
        let scopes: [&[&str]; 7] =
            [&["a"], &["b/a/"], &["b", "b/a"], &["**/*.ts"], &["b/*"], &["."], &["z", "a.ts"]];
        for scope in scopes.map(|entries| Scope::new(entries.iter().copied())) {
            let expected: Vec<_> = files.all().iter().filter(|path| scope.covers(path)).collect();
            assert!(!expected.is_empty() && expected.len() <= files.at_most(&scope), "{scope}");
            assert_eq!(files.covered_by(&scope), expected, "{scope}");
        }
    }
}
