//! From a file to the validations that cover it, without trying every scope.

use std::collections::HashMap;

use crate::staleness::reversals::ValidationId;
use crate::{RepoPath, Validation};

pub struct ValidationIndex<'a> {
    validations: &'a [Validation],
    /// By the literal start of a scope's entry and a name that its glob spells out, if any. With
    /// each is whether all that lies within that start is covered.
    by_start: HashMap<(&'a str, &'a str), Vec<(ValidationId, bool)>>,
}

impl<'a> ValidationIndex<'a> {
    pub fn new(validations: &'a [Validation]) -> Self {
        let mut by_start: HashMap<_, Vec<_>> = HashMap::new();
        for (id, Validation { scope, .. }) in ValidationId::number(validations) {
            let has_exceptions = scope.patterns().any(|(excludes, ..)| excludes);
            let everything = scope.is_empty().then_some((false, "", ""));
            for (_, root, glob) in scope.patterns().chain(everything) {
                let keys = plain_names(glob).chain([""]).map(|name| (root, name));
                let rarest =
                    keys.min_by_key(|key| (key.1.is_empty(), by_start.get(key).map(Vec::len)));
                let is_sure = glob.is_empty() && !has_exceptions;
                by_start.entry(rarest.unwrap_or_default()).or_default().push((id, is_sure));
            }
        }
        Self { validations, by_start }
    }

    /// Those that cover a file under any of its `names`, in the order written.
    pub fn covering(&self, names: &[&RepoPath]) -> Vec<ValidationId> {
        let mut found = Vec::new();
        for name in names {
            let text = name.as_str();
            let ends = text.match_indices('/').map(|(end, _)| end).chain([0, text.len()]);
            let keys = ends.flat_map(|end| {
                text[end..]
                    .split('/')
                    .filter(|name| !name.is_empty())
                    .chain([""])
                    .map(move |name| (&text[..end], name))
            });
            let near = keys.filter_map(|key| self.by_start.get(&key)).flatten();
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

/// Names that every path has which `glob` matches. A group or a class may hold a `/`.
fn plain_names(glob: &str) -> impl Iterator<Item = &str> {
    let ungrouped = if glob.contains(['{', '(', '[', '\\']) { "" } else { glob };
    ungrouped.split('/').filter(|name| !(name.is_empty() || name.contains(['*', '?'])))
}
