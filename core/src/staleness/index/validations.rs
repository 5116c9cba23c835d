//! From a file to the validations that cover it, without trying every scope.

use std::collections::HashMap;

use crate::staleness::reversals::ValidationId;
use crate::{RepoPath, Validation};

pub struct ValidationIndex<'a> {
    validations: &'a [Validation],
    /// By the literal start of a scope's entry, with whether all that lies within it is covered.
    by_root: HashMap<&'a str, Vec<(ValidationId, bool)>>,
}

impl<'a> ValidationIndex<'a> {
    pub fn new(validations: &'a [Validation]) -> Self {
        let mut by_root: HashMap<_, Vec<_>> = HashMap::new();
        for (id, Validation { scope, .. }) in ValidationId::number(validations) {
            let has_exceptions = scope.patterns().any(|(excludes, ..)| excludes);
            let everything = scope.is_empty().then_some((false, "", ""));
            for (_, root, glob) in scope.patterns().chain(everything) {
                by_root.entry(root).or_default().push((id, glob.is_empty() && !has_exceptions));
            }
        }
        Self { validations, by_root }
    }

    /// Those that cover a file under any of its `names`, in the order written.
    pub fn covering(&self, names: &[&RepoPath]) -> Vec<ValidationId> {
        let mut found = Vec::new();
        for name in names {
            let text = name.as_str();
            let ends = text.match_indices('/').map(|(end, _)| end).chain([0, text.len()]);
            let near = ends.filter_map(|end| self.by_root.get(&text[..end])).flatten();
            let covers = |(id, is_sure): &&(ValidationId, bool)| {
                *is_sure || id.of(self.validations).scope.covers(name)
            };
            found.extend(near.filter(covers).map(|(id, _)| *id));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
