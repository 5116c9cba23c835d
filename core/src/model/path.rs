//! Paths as git stores them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A path from the repository root, with `/` between names and no `.` or `..`. The root is empty.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct RepoPath(String);

impl RepoPath {
    /// Wraps a path that is already in this form: a constant, or one from git.
    pub fn new(path: impl Into<String>) -> Self {
        Self(path.into())
    }

    /// Follows `relative` from here, folding `.` and `..`. `None` if it leaves the repository.
    pub fn join(&self, relative: &str) -> Option<Self> {
        let mut names: Vec<&str> = self.0.split('/').filter(|name| !name.is_empty()).collect();
        for name in relative.split('/') {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()?),
                name => names.push(name),
            }
        }
        Some(Self(names.join("/")))
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The folder that holds this path; the root for a top-level name.
    pub fn parent(&self) -> Self {
        Self::new(self.0.rsplit_once('/').map_or("", |(folder, _)| folder))
    }

    /// This path, then each folder above it, ending with the root.
    pub fn and_parents(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), |path| {
            (!path.0.is_empty()).then(|| path.parent())
        })
    }

    /// The last name.
    pub fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    /// Whether this path is `folder` or lies below it.
    pub fn is_within(&self, folder: &str) -> bool {
        let rest = self.0.strip_prefix(folder);
        folder.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(if self.0.is_empty() { "." } else { &self.0 })
    }
}
