//! The history of a decision set's reversals and validations: who added each, and which commits hold it.

use std::collections::HashMap;

use jiff::Timestamp;
use once_cell::unsync::OnceCell;

use super::additions::{Addition, RecordChanges};
use super::history::{Author, History, Node};
use super::record_presence::{Presence, RecordPresence, Standings, Tracked};
use super::reversals::Reversal;
use super::window::{Horizon, Window};
use crate::git::ObjectId;
use crate::{Checkout, Decision, DecisionId, DecisionSet, RepoPath, Result, Source, files, ledger};

/// Records are numbered: first the reversals, then the validations that may concern them.
pub(super) struct Timeline<'a> {
    pub checkout: &'a Checkout,
    pub decision_set: &'a DecisionSet,
    pub reversals: Vec<Reversal<'a>>,
    pub history: History<'a>,
    pub window: Window,
    /// By position in the decision set.
    pub validation_records: HashMap<usize, usize>,
    pub record_presence: RecordPresence,
    /// By record, the commits that it names: a trailer's own, or the one a private row sits on.
    pub anchors: Vec<Vec<Node>>,
    pub changes: OnceCell<RecordChanges>,
}

impl<'a> Timeline<'a> {
    /// Reads the history behind `tip` and the checkout's other tips, as far back as matters.
    pub fn read(
        checkout: &'a Checkout,
        decision_set: &'a DecisionSet,
        reversals: Vec<Reversal<'a>>,
        tip: ObjectId,
    ) -> Result<Self> {
        let history = History::open(checkout.repo(), checkout.cache());
        let (mut tracked, mut anchors, mut validation_records) =
            (Vec::new(), Vec::new(), HashMap::new());
        let present = |ids: &[String]| {
            let ids = ids
                .iter()
                .filter_map(|hex| ObjectId::parse(hex))
                .filter(|id| checkout.repo().has_object(*id));
            ids.map(|id| history.node(id)).collect::<Vec<_>>()
        };
        for reversal in &reversals {
            let linked = reversal.old.iter().filter_map(|old| committed_file(checkout, old));
            let new = reversal.new;
            tracked.push(Tracked {
                fingerprint: new.source.format().fingerprint(new),
                ..track(new.source, &new.id, committed_file(checkout, new), linked)
            });
            anchors.push(present(&reversal.new.commits));
        }
        for (position, validation) in reversals.iter().flat_map(Reversal::candidate_validations) {
            validation_records.entry(position).or_insert_with(|| {
                let file =
                    (validation.source == Source::Ledger).then(|| RepoPath::new(ledger::PATH));
                tracked.push(track(validation.source, &validation.id, file, []));
                anchors.push(present(validation.head.as_slice()));
                tracked.len() - 1
            });
        }
        let other_tips = checkout.joined_tips().into_iter().map(|(tip, _)| tip);
        let tips: Vec<_> =
            [tip].into_iter().chain(other_tips).map(|tip| history.node(tip)).collect();
        let record_presence =
            RecordPresence::open(&history, checkout.cache(), tracked, &decision_set.parse_options);
        let (window, changes) = (Window::default(), OnceCell::new());
        let mut timeline = Self {
            checkout,
            decision_set,
            reversals,
            history,
            window,
            validation_records,
            record_presence,
            anchors,
            changes,
        };
        let outcome = timeline.lay_out(&tips).and_then(|()| timeline.drop_premature_validations());
        timeline.history.save(if outcome.is_ok() { timeline.window.len() } else { usize::MAX });
        outcome.map(|()| timeline)
    }

    /// Dating a record by its commit, or finding that its file has moved, can widen the window.
    fn lay_out(&mut self, tips: &[Node]) -> Result<()> {
        let undated: Vec<_> = (0..self.reversals.len())
            .filter(|record| self.reversals[*record].made.is_none())
            .collect();
        let mut since = self.earliest_date(tips[0])?;
        loop {
            let holds_a_record = |node| {
                Ok(self
                    .record_presence
                    .at(&self.history, node)?
                    .iter()
                    .any(|held| *held != Presence::Absent))
            };
            let horizon = Horizon {
                since,
                holds_a_record: &holds_a_record,
                record_files: &self.record_presence.files,
            };
            self.window = Window::behind(&self.history, tips, &horizon)?;
            self.changes.take();
            if let Some(tracked) = self.with_former_files() {
                self.record_presence = RecordPresence::open(
                    &self.history,
                    self.checkout.cache(),
                    tracked,
                    &self.record_presence.options,
                );
                continue;
            }
            for &record in &undated {
                self.reversals[record].made = self.first_binding(record)?;
            }
            let needed = if undated.is_empty() { since } else { self.earliest_date(tips[0])? };
            if needed >= since {
                return Ok(());
            }
            since = needed;
        }
    }

    /// A validation that was committed where a reversal did not bind yet says nothing of it.
    fn drop_premature_validations(&mut self) -> Result<()> {
        for reversal in 0..self.reversals.len() {
            let doubtful: Vec<_> = self.reversals[reversal].doubtful_validations().collect();
            for position in doubtful {
                let additions = self.additions(self.validation_records[&position])?;
                let mut is_blind = !additions.is_empty();
                for addition in additions {
                    is_blind &= addition.is_committed
                        && self.presence(addition.node, reversal)? != Presence::Binding;
                }
                if is_blind {
                    self.reversals[reversal].disown_validation(position);
                }
            }
        }
        Ok(())
    }

    fn earliest_date(&self, tip: Node) -> Result<i64> {
        let mut earliest = i64::MAX;
        for reversal in &self.reversals {
            let validated = reversal.validations().map(|(_, validation)| validation.at.as_second());
            earliest = validated.chain([earliest, reversal.second()]).min().unwrap_or(earliest);
            // A re-scope that follows a moved folder is no news to the files that were moved.
            let Some((old, at)) = reversal.rescoped().and_then(|old| Some((old, old.at?))) else {
                continue;
            };
            for root in old.scope.roots() {
                if self.history.repo.entry(self.history.tree(tip)?, root)?.is_none() {
                    earliest = earliest.min(at.as_second());
                }
            }
        }
        Ok(earliest)
    }

    /// The tracked records with the former names of their files, if the window shows new ones.
    fn with_former_files(&self) -> Option<Vec<Tracked>> {
        let new_names = |files: &[RepoPath]| {
            let moves = files.iter().flat_map(|file| self.history.moves_to(file));
            let moves =
                moves.filter(|(node, from)| self.window.contains(*node) && !files.contains(from));
            moves.map(|(_, from)| from).collect::<std::collections::BTreeSet<_>>()
        };
        let has_moved = |record: &Tracked| {
            !record.source.is_ledger()
                && [&record.own_files, &record.linked_files]
                    .iter()
                    .any(|files| !new_names(files).is_empty())
        };
        let mut tracked = self
            .record_presence
            .tracked
            .iter()
            .any(has_moved)
            .then(|| self.record_presence.tracked.clone())?;
        for record in tracked.iter_mut().filter(|record| !record.source.is_ledger()) {
            record.own_files.extend(new_names(&record.own_files));
            record.linked_files.extend(new_names(&record.linked_files));
        }
        Some(tracked)
    }

    fn first_binding(&self, record: usize) -> Result<Option<Timestamp>> {
        let binding = self
            .additions(record)?
            .iter()
            .filter(|one| one.is_committed && one.presence == Presence::Binding);
        let dates = binding
            .map(|one| Ok(self.history.header(one.node)?.authored))
            .collect::<Result<Vec<_>>>()?;
        Ok(dates.into_iter().min().and_then(|second| Timestamp::from_second(second).ok()))
    }

    pub fn additions(&self, record: usize) -> Result<&[Addition]> {
        Ok(&self.record_changes()?.additions[record])
    }

    /// Whether a private row says which commit it was written on, and that commit is still here.
    pub fn is_anchored(&self, record: usize) -> bool {
        !self.anchors[record].is_empty()
    }

    pub fn presence(&self, node: Node, record: usize) -> Result<Presence> {
        if self.record_presence.tracked[record].source != Source::Trailers {
            return Ok(self.standings(&self.record_changes()?.commits, node)?[record]);
        }
        for &anchor in &self.anchors[record] {
            if self.is_ancestor(anchor, node)? {
                return Ok(Presence::Binding);
            }
        }
        Ok(Presence::Absent)
    }

    pub fn is_ancestor(&self, ancestor: Node, descendant: Node) -> Result<bool> {
        self.window.is_ancestor(&self.history, ancestor, descendant)
    }

    pub fn user(&self) -> Option<Author> {
        self.history.repo.user().map(|user| self.history.author(user))
    }

    pub fn standings(&self, changing: &[Node], node: Node) -> Result<Standings> {
        self.record_presence.at(&self.history, self.window.first_of(changing, node))
    }
}

/// Where commits keep a record. The working files may have reached it through a link.
fn committed_file(checkout: &Checkout, decision: &Decision) -> Option<RepoPath> {
    match decision.source {
        Source::Ledger => Some(RepoPath::new(ledger::PATH)),
        Source::Private | Source::Trailers => None,
        Source::Format(_) => decision.location.as_ref().map(|location| {
            let real = files::real_path(&checkout.root().join(&location.file));
            checkout.path(&real).unwrap_or_else(|_| RepoPath::new(&location.file))
        }),
    }
}

fn track(
    source: Source,
    id: &DecisionId,
    file: Option<RepoPath>,
    linked: impl IntoIterator<Item = RepoPath>,
) -> Tracked {
    let linked_files = linked.into_iter().collect();
    let own_files = file.into_iter().collect();
    Tracked { source, id: id.clone(), fingerprint: None, own_files, linked_files }
}
