//! Finding a format's files anywhere in a repository, without listing the work tree.
//!
//! A commit's tree is searched once. After that only what differs from the last tree is looked at.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::DecisionLoader;
use crate::cache::{CacheKind, digest};
use crate::git::{ObjectId, TreeEntry};
use crate::{RepoPath, Result, Source};

const LANDMARKS: CacheKind = CacheKind { name: "landmarks", slots: 64 };

/// The landmarks of one root tree.
#[derive(Clone, Serialize, Deserialize)]
struct Survey {
    tree: ObjectId,
    paths: BTreeSet<RepoPath>,
}

/// The tips that were searched, and a digest of what each format found in them.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct LandmarksSeen {
    pub tips: u128,
    pub found: Vec<(Source, u128)>,
}

impl DecisionLoader<'_> {
    /// The landmarks of `source` in any of the tips, sorted.
    pub(super) fn landmarks(&self, source: Source) -> Result<Vec<RepoPath>> {
        let (mut all, mut last) = (BTreeSet::new(), None);
        for (tip, origin) in &self.tips {
            let tree = self.repo.root_tree(*tip)?;
            let slot = self.cache.slot(LANDMARKS, &(source, self.repo.root(), origin), &());
            let survey = match slot.load::<Survey>() {
                Some(known) if known.tree == tree => known,
                known => {
                    // git may have pruned the tree that was searched last.
                    let updated = known.or(last).map(|from| self.survey(source, Some(from), tree));
                    let survey = match updated {
                        Some(Ok(survey)) => survey,
                        _ => self.survey(source, None, tree)?,
                    };
                    // A repository that keeps no records is left without a cache.
                    if !survey.paths.is_empty() || self.cache.exists() {
                        slot.store(&survey);
                    }
                    survey
                }
            };
            all.extend(survey.paths.iter().cloned());
            last = Some(survey);
        }
        Ok(all.into_iter().collect())
    }

    fn survey(&self, source: Source, from: Option<Survey>, tree: ObjectId) -> Result<Survey> {
        let (repo, format) = (self.repo, source.format());
        let Survey { tree: old, mut paths } =
            from.unwrap_or(Survey { tree: tree.empty_tree(), paths: BTreeSet::new() });
        let visit = &mut |path: &str, _, new: Option<TreeEntry>| {
            let path = RepoPath::new(path);
            let is_landmark = new.filter(|new| new.is_regular_file()).is_some_and(|new| {
                // A partial clone would fetch each file that it lacks.
                let read =
                    || repo.has_object(new.id).then(|| repo.read_in_tree(tree, path.as_str()));
                format.is_landmark(&path, &|| read()?.ok()?)
            });
            if is_landmark {
                paths.insert(path);
            } else {
                paths.remove(&path);
            }
        };
        repo.diff([old, tree], &|_| true, visit)?;
        Ok(Survey { tree, paths })
    }

    /// Whether the tips, which have moved, still hold the landmarks that were `seen`.
    pub(super) fn has_same_landmarks(&self, seen: &LandmarksSeen) -> bool {
        let now = |source| self.landmarks(source).ok().map(|paths| digest(&paths));
        seen.found.iter().all(|(source, found)| now(*source) == Some(*found))
    }
}
