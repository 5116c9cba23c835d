//! Finding who added each record, and where.

use std::collections::{HashMap, HashSet};

use super::history::{Author, Node};
use super::record_presence::Presence;
use super::timeline::Timeline;
use crate::{Error, Result, Source};

/// One time that a record was added, or ratified.
#[derive(Clone, Copy)]
pub(super) struct Addition {
    /// The commit that adds it; for an uncommitted or private row, the commit that it sits on.
    pub node: Node,
    pub is_committed: bool,
    /// `None` if git has no configured user.
    pub author: Option<Author>,
    pub presence: Presence,
}

pub(super) struct RecordChanges {
    /// The commits in the window that changed a file of records.
    pub commits: Vec<Node>,
    /// By record.
    pub additions: Vec<Vec<Addition>>,
}

impl Timeline<'_> {
    pub fn record_changes(&self) -> Result<&RecordChanges> {
        self.changes.get_or_try_init(|| {
            let touching =
                self.record_presence.files.iter().flat_map(|file| self.history.touching(*file));
            let roots = self.window.chains.iter().filter(|chain| chain.below.is_none());
            let mut commits: Vec<_> =
                touching.chain(roots.filter_map(|chain| chain.nodes.last().copied())).collect();
            let mut seen = HashSet::new();
            commits.retain(|node| self.window.contains(*node) && seen.insert(*node));
            // Neighbours in history are stored as deltas of each other, and quickest read in turn.
            commits.sort_by_key(|node| self.window.place_of(*node));

            let mut additions = vec![Vec::new(); self.record_presence.tracked.len()];
            self.find_committed(&commits, &mut additions)?;
            self.find_uncommitted(&commits, &mut additions)?;
            Ok::<_, Error>(RecordChanges { commits, additions })
        })
    }

    fn find_committed(&self, changing: &[Node], additions: &mut [Vec<Addition>]) -> Result<()> {
        let committed = |node, presence| {
            Ok::<_, Error>(Addition {
                node,
                is_committed: true,
                author: Some(self.history.header(node)?.author),
                presence,
            })
        };
        for &node in changing {
            let here = self.record_presence.at(&self.history, node)?;
            let parents = self
                .history
                .parents(node)?
                .into_iter()
                .map(|parent| self.standings(changing, parent));
            let before = parents.collect::<Result<Vec<_>>>()?;
            for (record, &presence) in here.iter().enumerate() {
                if presence != Presence::Absent
                    && before.iter().all(|parent| parent[record] != presence)
                {
                    additions[record].push(committed(node, presence)?);
                }
            }
        }
        for (record, _) in self
            .record_presence
            .tracked
            .iter()
            .enumerate()
            .filter(|(_, one)| one.source == Source::Trailers)
        {
            for &anchor in &self.anchors[record] {
                additions[record].push(committed(anchor, Presence::Binding)?);
            }
        }
        Ok(())
    }

    fn find_uncommitted(&self, changing: &[Node], additions: &mut [Vec<Addition>]) -> Result<()> {
        let author = self.user();
        let on_top = |node, presence| Addition { node, is_committed: false, author, presence };
        let tracked = &self.record_presence.tracked;
        let records: HashMap<_, usize> =
            tracked.iter().map(|one| (one.source, &one.id)).zip(0..).collect();
        let holders = [
            self.checkout.tip(),
            self.checkout.followed_branch().and_then(|default| default.local),
        ];
        let holder = |tip| {
            let node = self.history.node(tip);
            Ok::<_, Error>((node, self.standings(changing, node)?))
        };
        let [here, elsewhere] = holders.map(|tip| tip.map(holder).transpose());
        let holders = [here?, elsewhere?];
        for worktree_record in &self.decision_set.worktree_records {
            let record = records.get(&(worktree_record.source, &worktree_record.id));
            let Some((&record, (node, held))) =
                record.zip(holders[usize::from(worktree_record.is_elsewhere)].as_ref())
            else {
                continue;
            };
            let presence = Presence::of(worktree_record.status);
            if presence != Presence::Absent && held[record] != presence {
                additions[record].push(on_top(*node, presence));
            }
        }
        for (record, _) in
            tracked.iter().enumerate().filter(|(_, one)| one.source == Source::Private)
        {
            additions[record]
                .extend(self.anchors[record].iter().map(|head| on_top(*head, Presence::Binding)));
        }
        Ok(())
    }
}
