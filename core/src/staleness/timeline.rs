//! A decision set's reversals and validations, with the stretch of history that bears on them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;
use once_cell::unsync::OnceCell;

use super::changes::IGNORED_REVISIONS;
use super::index::{Author, Dependencies, History, Horizon, Key, Node, Window};
use super::index::{RecordFiles, RowSearch, Tracked, ValidationIndex, ledger_keys};
use super::records::{Presence, RecordMemos};
use super::reversals::{ReversalId, Reversals};
use crate::git::{Mailmap, ObjectId};
use crate::{Checkout, Decision, DecisionSet, RepoPath, Result, Source, files, ledger};

const MAILMAP: &str = ".mailmap";

pub(super) struct Timeline<'a> {
    pub checkout: &'a Checkout,
    pub decision_set: &'a DecisionSet,
    pub reversals: Reversals<'a>,
    pub history: History<'a>,
    /// The judged commit.
    pub tip: Node,
    pub window: Window<'static>,
    pub record_files: RecordFiles<'a>,
    pub memos: RecordMemos<'a>,
    /// What has been read that commit ids do not fix.
    pub dependencies: RefCell<Dependencies>,
    /// No commit before this second can have known of any of the records.
    since: i64,
    row_search: RowSearch<'a>,
    validations: OnceCell<ValidationIndex<'a>>,
    mailmap: OnceCell<Mailmap>,
}

impl<'a> Timeline<'a> {
    /// Reads the history behind `tip` and the checkout's other tips, as far back as matters.
    pub fn read(
        checkout: &'a Checkout,
        decision_set: &'a DecisionSet,
        reversals: Reversals<'a>,
        tip: ObjectId,
    ) -> Result<Self> {
        let history = History::open(checkout.repo(), checkout.cache());
        let (mut rows, mut tracked) = (Vec::new(), Vec::new());
        for (id, reversal) in reversals.iter() {
            let new = reversal.new;
            let validations =
                reversal.candidate_validations().map(|(_, one)| (one.source, &one.id));
            let records = validations.chain([(new.source, &new.id)]);
            rows.extend(records.filter(|one| one.0 == Source::Ledger).map(|one| one.1.as_str()));
            if let Some(file) = committed_file(checkout, new) {
                let linked = reversal.old.iter().filter_map(|old| committed_file(checkout, old));
                let record = Tracked {
                    source: new.source,
                    id: new.id.clone(),
                    fingerprint: new.source.format().fingerprint(new),
                    own_files: vec![file],
                    linked_files: linked.collect(),
                };
                tracked.push((id, record));
            }
        }
        let mut timeline = Self {
            checkout,
            decision_set,
            reversals,
            tip: history.node(tip),
            history,
            window: Window::default(),
            record_files: RecordFiles::new(checkout.cache(), &tracked, &decision_set.parse_options),
            memos: RecordMemos::default(),
            dependencies: RefCell::default(),
            since: i64::MAX,
            row_search: RowSearch::new(checkout.cache(), &rows),
            validations: OnceCell::new(),
            mailmap: OnceCell::new(),
        };
        let outcome =
            timeline.lay_out(tracked).and_then(|()| timeline.drop_premature_validations());
        let needed = if outcome.is_ok() { timeline.window.nodes().count() } else { usize::MAX };
        timeline.history.save(needed);
        outcome.map(|()| timeline)
    }

    /// Dating a record by its commit, or finding that its file has moved, can widen the window.
    fn lay_out(&mut self, mut tracked: Vec<(ReversalId, Tracked)>) -> Result<()> {
        let others = self.checkout.joined_tips().into_iter().map(|(tip, _)| self.history.node(tip));
        let tips: Vec<_> = [self.tip].into_iter().chain(others).collect();
        let mut undated = self.reversals.ids();
        undated.retain(|reversal| self.reversals[*reversal].made.is_none());
        self.since = self.earliest_date()?;
        loop {
            self.window = self.window_behind(&tips, None)?;
            self.memos = RecordMemos::default();
            if self.add_former_names(&mut tracked) {
                self.record_files = RecordFiles::new(
                    self.checkout.cache(),
                    &tracked,
                    &self.decision_set.parse_options,
                );
                continue;
            }
            for &reversal in &undated {
                self.reversals[reversal].made = self.first_binding(reversal)?;
            }
            let needed = if undated.is_empty() { self.since } else { self.earliest_date()? };
            if needed >= self.since {
                return Ok(());
            }
            self.since = needed;
        }
    }

    fn window_behind<'w>(&self, tips: &[Node], base: Option<&'w Window<'w>>) -> Result<Window<'w>> {
        let holds_a_record = |node| {
            Ok(self.record_files.holds_any(&self.history, node)?
                || self.row_search.finds_one(&self.history, node)?)
        };
        let files = self.record_files.files().map(|file| Key::of(file.as_str()));
        let record_files: Vec<_> = files.chain(ledger_keys()).collect();
        let horizon = Horizon {
            since: self.since,
            holds_a_record: &holds_a_record,
            record_files: &record_files,
        };
        Window::behind(&self.history, tips, &horizon, base)
    }

    /// The window of a commit that the tips need not lead to.
    pub fn aside(&self, head: Node) -> Result<Window<'_>> {
        self.window_behind(&[head], Some(&self.window))
    }

    /// A validation that was committed where a reversal did not bind yet says nothing of it.
    ///
    /// Say JWT became cookies, and a move on to passkeys is proposed. A validation that names
    /// cookies then means "keeps the cookie rule". Its name and its date would also make it one of
    /// the passkey reversal, once that is ratified.
    fn drop_premature_validations(&mut self) -> Result<()> {
        for reversal in self.reversals.ids() {
            let mut premature = HashSet::new();
            for validation in self.reversals[reversal].doubtful_validations() {
                let additions = self.additions(validation)?;
                let mut is_premature = !additions.is_empty();
                for addition in additions.iter() {
                    is_premature &= addition.is_committed
                        && self.presence(addition.node, reversal)? != Presence::Binding;
                }
                premature.extend(is_premature.then_some(validation));
            }
            self.reversals[reversal].disown_validations(&premature);
        }
        Ok(())
    }

    fn earliest_date(&self) -> Result<i64> {
        let mut earliest = i64::MAX;
        for (_, reversal) in self.reversals.iter() {
            let validated = reversal.validations().map(|(_, validation)| validation.at.as_second());
            earliest = validated.chain([earliest, reversal.second()]).min().unwrap_or(earliest);
            // A re-scope that follows a moved folder is no news to the files that were moved.
            let Some((old, at)) = reversal.rescoped().and_then(|old| Some((old, old.at?))) else {
                continue;
            };
            for root in old.scope.roots() {
                if self.history.repo.entry(self.history.tree(self.tip)?, root)?.is_none() {
                    earliest = earliest.min(at.as_second());
                }
            }
        }
        Ok(earliest)
    }

    /// Adds the former names that the window shows of the records' files, and says if there were any.
    fn add_former_names(&self, tracked: &mut [(ReversalId, Tracked)]) -> bool {
        let mut has_found = false;
        for (_, record) in tracked {
            for files in [&mut record.own_files, &mut record.linked_files] {
                let moves = files.iter().flat_map(|file| self.history.moves_to(file));
                let new = moves
                    .filter(|(node, from)| self.window.contains(*node) && !files.contains(from));
                let names: BTreeSet<_> = new.map(|(_, from)| from).collect();
                has_found |= !names.is_empty();
                files.extend(names);
            }
        }
        has_found
    }

    fn first_binding(&self, reversal: ReversalId) -> Result<Option<Timestamp>> {
        let second = self.first_binding_second(&self.additions(reversal)?)?;
        Ok(second.and_then(|second| Timestamp::from_second(second).ok()))
    }

    /// The files and folders that bear on the verdict of every path.
    pub fn files_read(&self) -> impl Iterator<Item = RepoPath> {
        let always = [ledger::FOLDER, MAILMAP, IGNORED_REVISIONS].map(RepoPath::new);
        self.record_files.files().map(RepoPath::parent).chain(always)
    }

    pub fn validations(&self) -> &ValidationIndex<'a> {
        self.validations.get_or_init(|| ValidationIndex::new(&self.decision_set.validations))
    }

    pub fn is_ancestor(&self, ancestor: Node, descendant: Node) -> Result<bool> {
        self.window.is_ancestor(&self.history, ancestor, descendant)
    }

    /// A commit that no tip need lead to, unless git has pruned it.
    pub fn if_present(&self, commit: ObjectId) -> Option<Node> {
        let is_there = self.history.repo.has_object(commit);
        self.dependencies.borrow_mut().objects.insert((commit, is_there));
        is_there.then(|| self.history.node(commit))
    }

    pub fn user(&self) -> Option<Author> {
        self.history.repo.user().map(|user| self.history.author(user))
    }

    /// Nobody is the same as an unknown author.
    pub fn are_one_person(&self, one: Option<Author>, other: Option<Author>) -> Result<bool> {
        let (Some(one), Some(other)) = (one, other) else { return Ok(false) };
        if one == other {
            return Ok(true);
        }
        let history = &self.history;
        let mailmap = self.mailmap.get_or_try_init(|| {
            let bytes = history.repo.read_in_tree(history.tree(self.tip)?, MAILMAP)?;
            Ok::<_, crate::Error>(Mailmap::parse(&bytes.unwrap_or_default()))
        })?;
        Ok(mailmap.identity(&history.person(one)) == mailmap.identity(&history.person(other)))
    }
}

/// Where commits keep a format's record. The working files may have reached it through a link.
fn committed_file(checkout: &Checkout, decision: &Decision) -> Option<RepoPath> {
    let (Source::Format(_), Some(location)) = (decision.source, &decision.location) else {
        return None;
    };
    let real = files::real_path(&checkout.root().join(&location.file));
    Some(checkout.path(&real).unwrap_or_else(|_| RepoPath::new(&location.file)))
}
