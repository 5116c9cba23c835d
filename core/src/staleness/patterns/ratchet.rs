//! What a change does to the matches of each file, following moves.

use std::collections::HashSet;

use super::rule::{fingerprint, risen};
use super::{Rules, Scan};
use crate::git::ObjectId;
use crate::staleness::{Flag, Waiver};
use crate::{Error, RepoPath, Result};

impl Rules<'_> {
    /// The files whose matches have risen since `tip` left `base`, each with its new lines.
    pub(super) fn ratchet(
        &self,
        base: ObjectId,
        tip: ObjectId,
        waivers: &mut Vec<Waiver>,
    ) -> Result<Vec<Flag>> {
        let repo = self.checkout.repo();
        let base = match repo.merge_base(tip, base)? {
            None if repo.is_shallow() => return Err(Error::Shallow),
            base => base.map(|base| repo.root_tree(base)).transpose()?,
        };
        let (tree, mut scan) = (repo.root_tree(tip)?, Scan { tree: base, ..Scan::default() });
        let changed = scan.advance(repo, &self.all, tree, &[])?;
        let (mut flags, mut departed) = (Vec::new(), None);
        for file in &changed {
            let path = &file.path;
            let Some(found) = scan.files.get(path).filter(|_| !self.is_record(path)) else {
                continue;
            };
            let text_of =
                |id: Option<ObjectId>| id.map_or(Ok(None), |id| self.checkout.blob_text(id));
            let mut earlier = text_of(file.old)?;
            if file.old.is_none() {
                let departed = match &mut departed {
                    Some(departed) => departed,
                    None => departed.insert(self.departed(base, tree)?),
                };
                earlier = departed.origin_of(path, &text_of(file.new)?.unwrap_or_default());
            }
            for (number, hits) in found {
                let before =
                    self.all[*number].hits(path, earlier.as_deref().unwrap_or_default(), None);
                let open = self.open(*number, path, hits);
                let mut new = risen(&before, hits, |hit| !hit.is_waived);
                new.retain(|hit| open.iter().any(|one| one.fingerprint == hit.fingerprint));
                flags
                    .extend((!new.is_empty()).then(|| self.rule_records[*number].flag(path, &new)));

                let waived: Vec<_> = hits.iter().copied().filter(|hit| hit.is_waived).collect();
                let known = before.iter().filter(|hit| hit.is_waived).map(|hit| hit.fingerprint);
                waivers.extend(super::beyond(&waived, known).iter().map(|hit| Waiver {
                    path: path.clone(),
                    line: hit.line,
                    decision: self.all[*number].decision.clone(),
                }));
            }
        }
        Ok(flags)
    }

    fn departed(&self, base: Option<ObjectId>, tree: ObjectId) -> Result<Departed> {
        let mut departed = Departed::default();
        for file in self.checkout.repo().changed_blobs(base, tree, &|_| base.is_some())? {
            if let (Some(old), None) = (file.old, file.new) {
                departed.add(file.path, self.checkout.blob_text(old)?.unwrap_or_default());
            }
        }
        Ok(departed)
    }
}

/// Files that are gone, each of which one new file may stem from.
#[derive(Default)]
pub(crate) struct Departed(Vec<(RepoPath, String, HashSet<u32>)>);

impl Departed {
    pub fn add(&mut self, path: RepoPath, text: String) {
        let lines = lines_of(&text);
        self.0.push((path, text, lines));
    }

    /// The text of the one that was moved to `path`: it shares half its lines, as git asks of a
    /// rename, or has the same name and shares any.
    pub fn origin_of(&mut self, path: &RepoPath, text: &str) -> Option<String> {
        let lines = lines_of(text);
        let likeness =
            |(index, (name, _, old)): (usize, &(RepoPath, String, HashSet<u32>))| {
                let (shared, is_namesake) =
                    (old.intersection(&lines).count(), name.name() == path.name());
                let percent = 100 * shared / old.len().max(lines.len()).max(1);
                (percent > 50 || percent == 50 && shared > 1 || is_namesake && shared > 0)
                    .then_some((percent, is_namesake, index))
            };
        let same = self.0.iter().position(|(_, old, _)| old == text);
        let index =
            same.or_else(|| Some(self.0.iter().enumerate().filter_map(likeness).max()?.2))?;
        Some(self.0.swap_remove(index).1)
    }
}

/// Brackets and blank lines say nothing of where a file came from.
fn lines_of(text: &str) -> HashSet<u32> {
    text.lines().filter(|line| line.contains(char::is_alphanumeric)).map(fingerprint).collect()
}
