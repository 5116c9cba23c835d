//! The files that hold records. They quote what they forbid, so no pattern applies to them.

use super::Rules;
use crate::format::{Search, Tree};
use crate::{Checkout, RepoPath, Result, Source, ledger};

impl Rules<'_> {
    /// Whether it holds a record that is loaded, or has a name that only records have.
    pub(super) fn is_record(&self, path: &RepoPath) -> bool {
        // mneme keeps a copy of its rules there.
        path.is_within(ledger::FOLDER)
            || path.is_within(".mneme")
            || self.records.contains(path.as_str())
            || self.checkout.sources().any(|source| source.format().is_landmark(path, &|| None))
    }
}

impl Checkout {
    /// Whether a format would take `path` for one of its files, were `text` written there.
    pub(crate) fn would_be_record(&self, path: &RepoPath, text: &str) -> bool {
        let tree = Written { path, text, others: self.tree() };
        let (root, settings, environment) = (self.root(), self.settings(), self.environment());
        let search = Search { tree: &tree, root, settings, environment, landmarks: &[] };
        self.sources().skip(Source::BUILT_IN.len()).map(Source::format).any(|format| {
            format.is_landmark(path, &|| Some(text.into()))
                || format.find(&search).is_ok_and(|found| found.contains(path))
        })
    }
}

/// A tree that lists one file alone. It also has the dot files at the top, which configure formats.
struct Written<'a, T> {
    path: &'a RepoPath,
    text: &'a str,
    others: T,
}

impl<T: Tree> Tree for Written<'_, T> {
    fn read(&self, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        if path == self.path { Ok(Some(self.text.into())) } else { self.others.read(path) }
    }

    fn list(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        Ok(Vec::from_iter(self.path.is_within(folder.as_str()).then(|| self.path.clone())))
    }

    fn files_in(&self, folder: &RepoPath) -> Result<Vec<RepoPath>> {
        Ok(Vec::from_iter((self.path.parent() == *folder).then(|| self.path.clone())))
    }

    fn exists(&self, path: &RepoPath) -> bool {
        let is_dot_file = path.as_str().starts_with('.') && !path.as_str().contains('/');
        self.path.is_within(path.as_str()) || is_dot_file && self.others.exists(path)
    }
}
