//! The records that the files at hand cite, or that name them.

use super::context::HookContext;
use crate::RepoPath;
use crate::analysis::{Related, RelatedIndex};

/// For one file, and in one notice.
pub(super) const MAX_RELATED: usize = 5;
/// Each file is read, and a script may have changed thousands.
const MAX_FILES: usize = 20;

pub(super) struct RelatedTo {
    pub path: RepoPath,
    /// The first few, so that the rest do not follow call by call.
    pub records: Vec<Related>,
    pub total: usize,
}

impl HookContext<'_> {
    pub(super) fn related_to(&self, paths: &[&[RepoPath]]) -> Vec<RelatedTo> {
        if paths.iter().all(|paths| paths.is_empty()) {
            return Vec::new();
        }
        let index = RelatedIndex::of(self.checkout).inspect_err(|error| self.note_failure(error));
        let related = |path: &RepoPath| {
            let found = index.as_ref().ok()?.related(self.checkout, path);
            let mut records = found.inspect_err(|error| self.note_failure(error)).ok()?;
            records.retain(|one| self.concerns(&one.decision));
            let total = records.len();
            records.truncate(MAX_RELATED);
            (total > 0).then(|| RelatedTo { path: path.clone(), records, total })
        };
        paths.iter().copied().flatten().take(MAX_FILES).filter_map(related).collect()
    }
}
