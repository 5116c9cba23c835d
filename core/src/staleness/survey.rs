//! Every flag at one commit.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{Dependencies, History, Node};
use super::judge::{Judge, lines};
use super::records::{Addition, Presence};
use super::reversals::{ReversalId, Reversals};
use super::timeline::Timeline;
use super::{Cited, Flag, Report, Selection, Verdict};
use crate::cache::CacheKind;
use crate::git::ObjectId;
use crate::{
    Checkout, Decision, DecisionSet, Error, ProblemKind, RepoPath, Result, Source, Sources, View,
};

const REPORTS: CacheKind = CacheKind { name: "report", slots: 64 };

impl Checkout {
    /// The flagged files. Fails with an error that `is_cannot_tell` rather than guess.
    pub fn stale(&self, selection: &Selection) -> Result<Report> {
        let mut report = self.flags_at(self.tip(), selection)?;
        // A push or a pull request is the team's business, and one session's decisions are not.
        if !self.view().private || selection.changed_since.is_some() {
            for flags in [&mut report.flags, &mut report.behind] {
                flags.retain(|flag| !flag.now.source.format().is_per_session());
            }
        }
        if !selection.include_uncommitted {
            self.leave_out_uncommitted(&mut report)?;
        }
        Ok(report)
    }

    /// Takes the files with uncommitted changes out of `report`: they are being worked on. One
    /// that a pattern flags stays while it matches.
    pub fn leave_out_uncommitted(&self, report: &mut Report) -> Result<()> {
        let Some(head) = self.tip().filter(|_| self.view().commit.is_none()) else { return Ok(()) };
        let mut paths: Vec<_> =
            report.flags.iter().chain(&report.behind).map(|flag| &flag.path).collect();
        paths.dedup();
        let modified = self.repo().modified(head, &paths)?;
        report.flags.retain_mut(|flag| {
            modified.binary_search(&flag.path).is_err() || self.still_matches(flag)
        });
        report.behind.retain(|flag| modified.binary_search(&flag.path).is_err());
        Ok(())
    }

    /// By history, which is remembered, and by content.
    pub(crate) fn flags_at(&self, tip: Option<ObjectId>, selection: &Selection) -> Result<Report> {
        let (mut report, _) = self.surveyed(tip, selection)?;
        tip.map(|tip| self.judge_content(tip, selection, &mut report)).transpose()?;
        Ok(report)
    }

    /// Fetches the pull requests that squashes and rebases among the selected files came from, so
    /// that their own commits are judged. Returns the cause if the remote does not answer.
    pub fn fetch_requests(&self, selection: &Selection) -> Result<Option<String>> {
        if !self.repo().may_fetch() {
            return Ok(None);
        }
        let default = self.default_branch().map(|own| own.upstream().unwrap_or(own));
        let Some(remote) = default.and_then(|default| default.remote.as_deref()) else {
            return Ok(None);
        };
        let (_, Dependencies { wanted, .. }) = self.surveyed(self.tip(), selection)?;
        Ok(self.repo().fetch_requests(self.cache(), remote, &wanted).err())
    }

    fn surveyed(
        &self,
        tip: Option<ObjectId>,
        selection: &Selection,
    ) -> Result<(Report, Dependencies)> {
        let Selection { within, changed_since, under_new_reversals, leading_to, .. } = selection;
        let subject = (within, changed_since, under_new_reversals, leading_to);
        let other_tip = if tip == self.tip() { None } else { tip };
        self.memoised(REPORTS, &(subject, other_tip), || {
            self.survey(tip, selection).map(|(report, rests_on)| (report, tip.and(Some(rests_on))))
        })
    }

    /// `None` if there is nothing to judge: no reversal, or no commit yet.
    pub(super) fn tip_to_judge(
        &self,
        tip: Option<ObjectId>,
        reversals: &Reversals<'_>,
    ) -> Result<Option<ObjectId>> {
        if reversals.is_empty() {
            return Ok(None);
        }
        // git takes a HEAD that is cut short, or whose ref is lost, for a branch not yet born.
        let repo = self.repo();
        if tip.is_none() && !(repo.all_refs()?.is_empty() && repo.reflogs()?.commits.is_empty()) {
            return Err(Error::NoHead);
        }
        Ok(tip)
    }

    /// With no cache, the search for trailers reads all of history on one core. Meanwhile another
    /// judges by the records that need no search, and so fills the caches for the real survey.
    fn decision_set_meanwhile_surveying(
        &self,
        tip: Option<ObjectId>,
        selection: &Selection,
    ) -> Result<&DecisionSet> {
        let is_worth_it = self.view().sources == Sources::Found
            && self.is_opted_in()
            && !self.settings().sources.contains(&Source::Trailers)
            && self.decision_set_key().is_none()
            && !History::is_saved(self.repo(), self.cache());
        let (root, environment) = (self.root(), self.environment());
        let view = View { sources: Sources::Configured, ..self.view() };
        std::thread::scope(|scope| {
            if is_worth_it {
                // The real survey meets any error again.
                scope.spawn(|| {
                    Self::discover(root, environment, view)
                        .and_then(|other| other.survey(tip, selection))
                        .is_ok()
                });
            }
            self.decision_set()
        })
    }

    /// Judges the files of `tip` by this checkout's records.
    fn survey(
        &self,
        tip: Option<ObjectId>,
        selection: &Selection,
    ) -> Result<(Report, Dependencies)> {
        let decision_set = self.decision_set_meanwhile_surveying(tip, selection)?;
        if let Some(gap) =
            decision_set.problems.iter().find(|problem| problem.kind == ProblemKind::Incomplete)
        {
            return Err(Error::Incomplete(Box::new(gap.clone())));
        }
        let reversals = Reversals::all_in(decision_set);
        let Some(tip) = self.tip_to_judge(tip, &reversals)? else { return Ok(Default::default()) };
        let timeline = Timeline::read(self, decision_set, reversals, tip)?;
        let mut judge = Judge::new(&timeline);
        judge.tracer.remember_steps(self.cache())?;
        let change = selection
            .changed_since
            .map(|base| BranchChange::since(base, &judge))
            .transpose()?
            .flatten();
        let is_asked_for = |now: &Decision| {
            selection.leading_to.is_empty() || selection.leading_to.contains(&now.id)
        };
        let mut selected = timeline.reversals.ids();
        selected.retain(|reversal| timeline.reversals[*reversal].heads().any(is_asked_for));
        let mut judged_whole = selected.clone();
        judged_whole.retain(|one| {
            change
                .as_ref()
                .is_none_or(|change| selection.under_new_reversals && change.adds.contains(one))
        });

        let mut report = Report::default();
        let mut candidates = candidates(&judge, &judged_whole)?;
        let base = change.as_ref().map(|change| change.base);
        for path in change.into_iter().flat_map(|change| change.paths) {
            candidates.insert(path, selected.clone());
        }
        for (path, reversals) in candidates {
            if !selection.holds(&path) {
                continue;
            }
            let mut cases = judge.cases(&path, &reversals)?;
            for case in cases.iter_mut().filter(|case| case.verdict == Verdict::Flagged) {
                if let Some(base) = base.filter(|_| !judged_whole.contains(&case.reversal))
                    && judge.is_inherited(case, &path, base)?
                {
                    case.verdict = Verdict::Clear;
                }
            }
            for line in
                lines(&timeline.reversals, &cases).iter().filter(|one| is_asked_for(one.now))
            {
                let list = match line.decisive.verdict {
                    Verdict::Clear => continue,
                    Verdict::CannotTell => return Err(Error::Shallow),
                    Verdict::Flagged => &mut report.flags,
                    Verdict::Behind => &mut report.behind,
                };
                let (was, now) = (Cited::from(line.decisive.reach.was), Cited::from(line.now));
                let reversal = timeline.reversals[line.decisive.reversal].new.id.clone();
                list.push(Flag { path: path.clone(), was, now, reversal, lines: Vec::new() });
            }
        }
        judged_whole.iter().try_for_each(|reversal| judge.require_history_since(*reversal))?;
        Ok((report, timeline.dependencies.take()))
    }
}

/// What a branch does that its base does not have.
struct BranchChange {
    /// The merge base.
    base: Node,
    paths: BTreeSet<RepoPath>,
    adds: BTreeSet<ReversalId>,
}

impl BranchChange {
    /// `None` if the two share no history, so that everything is new.
    fn since(base: ObjectId, judge: &Judge<'_>) -> Result<Option<Self>> {
        let (timeline, history) = (judge.timeline, &judge.timeline.history);
        let tip = history.id(judge.tracer.tip);
        let Some(base) = history.repo.merge_base(tip, base)? else {
            return if history.repo.is_shallow() { Err(Error::Shallow) } else { Ok(None) };
        };
        let mut adds = BTreeSet::new();
        for record in timeline.reversals.ids() {
            let is_uncommitted_here = |one: &Addition| {
                !one.is_committed
                    && one.node == judge.tracer.tip
                    && one.presence == Presence::Binding
            };
            let is_here = timeline.presence(judge.tracer.tip, record)? == Presence::Binding
                || timeline.additions(record)?.iter().any(is_uncommitted_here);
            if is_here && timeline.presence(history.node(base), record)? != Presence::Binding {
                adds.insert(record);
            }
        }
        let paths = history.repo.changed(Some(base), tip)?.into_iter().collect();
        Ok(Some(Self { base: history.node(base), paths, adds }))
    }
}

/// The files that may be under one of `reversals`, each with those to try.
fn candidates(
    judge: &Judge<'_>,
    reversals: &[ReversalId],
) -> Result<BTreeMap<RepoPath, Vec<ReversalId>>> {
    let (timeline, history) = (judge.timeline, &judge.timeline.history);
    let mut by_root: BTreeMap<&str, BTreeSet<ReversalId>> = BTreeMap::new();
    for &reversal in reversals {
        for root in timeline.reversals[reversal].roots() {
            by_root.entry(root).or_default().insert(reversal);
        }
    }
    let mut found: BTreeMap<RepoPath, Vec<ReversalId>> = BTreeMap::new();
    for (root, near) in by_root {
        for file in history.repo.files_in_tree(history.tree(judge.tracer.tip)?, root)? {
            let all = found.entry(file).or_default();
            all.extend(&near);
            all.sort();
            all.dedup();
        }
    }
    if !reversals.is_empty() {
        found.extend(history.move_targets().into_iter().map(|path| (path, reversals.to_vec())));
    }
    Ok(found)
}
