//! Every flag at one commit.

use std::collections::{BTreeMap, BTreeSet};

use super::additions::Addition;
use super::judge::{Judge, lines};
use super::record_presence::Presence;
use super::reversals::Reversal;
use super::timeline::Timeline;
use super::{Cited, Flag, Report, Selection, Verdict};
use crate::cache::CacheKind;
use crate::git::ObjectId;
use crate::{Checkout, Decision, Error, ProblemKind, RepoPath, Result};

const REPORTS: CacheKind = CacheKind { name: "report", slots: 32 };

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

    /// Takes the files with uncommitted changes out of `report`: they are being worked on.
    pub fn leave_out_uncommitted(&self, report: &mut Report) -> Result<()> {
        let Some(head) = self.tip().filter(|_| self.view().commit.is_none()) else { return Ok(()) };
        let mut paths: Vec<_> =
            report.flags.iter().chain(&report.behind).map(|flag| &flag.path).collect();
        paths.dedup();
        let modified = self.repo().modified(head, &paths)?;
        report.flags.retain(|flag| modified.binary_search(&flag.path).is_err());
        report.behind.retain(|flag| modified.binary_search(&flag.path).is_err());
        Ok(())
    }

    /// As [`survey`](Self::survey), remembered.
    pub(super) fn flags_at(&self, tip: Option<ObjectId>, selection: &Selection) -> Result<Report> {
        let subject = (&selection.within, selection.changed_since, &selection.leading_to);
        let other_tip = tip.filter(|_| tip != self.tip());
        self.memoised(REPORTS, &(subject, other_tip), || Ok((self.survey(tip, selection)?, true)))
    }

    /// Judges the files of `tip` by this checkout's records.
    fn survey(&self, tip: Option<ObjectId>, selection: &Selection) -> Result<Report> {
        let decision_set = self.decision_set()?;
        if let Some(gap) =
            decision_set.problems.iter().find(|problem| problem.kind == ProblemKind::Incomplete)
        {
            return Err(Error::Incomplete(Box::new(gap.clone())));
        }
        let reversals = Reversal::all_in(decision_set);
        let Some(tip) = tip.filter(|_| !reversals.is_empty()) else { return Ok(Report::default()) };
        let timeline = Timeline::read(self, decision_set, reversals, tip)?;
        let mut judge = Judge::new(&timeline, tip);
        judge.tracer.remember_steps(self.cache())?;
        let change = selection
            .changed_since
            .map(|base| BranchChange::since(base, &judge))
            .transpose()?
            .flatten();
        let is_asked_for = |now: &Decision| {
            selection.leading_to.is_empty() || selection.leading_to.contains(&now.id)
        };
        let is_selected = |reversal: usize| timeline.reversals[reversal].heads().any(is_asked_for);
        let is_judged_whole = |reversal: usize| {
            is_selected(reversal) && change.as_ref().is_none_or(|change| change.adds[reversal])
        };

        let mut report = Report::default();
        for (path, reached_by) in candidates(&judge, &is_judged_whole, change.as_ref())? {
            if !selection.within.is_empty()
                && !selection.within.iter().any(|folder| path.is_within(folder.as_str()))
            {
                continue;
            }
            let is_changed = change.as_ref().is_some_and(|change| change.paths.contains(&path));
            let wanted = |reversal| {
                (is_changed && is_selected(reversal) || is_judged_whole(reversal))
                    && reached_by.as_ref().is_none_or(|some| some.contains(&reversal))
            };
            let cases = judge.cases(&path, &wanted)?;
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
                list.push(Flag { path: path.clone(), was, now, reversal });
            }
        }
        for reversal in (0..timeline.reversals.len()).filter(|reversal| is_judged_whole(*reversal))
        {
            judge.require_history_since(reversal)?;
        }
        Ok(report)
    }
}

/// What a branch does that its base does not have.
struct BranchChange {
    paths: BTreeSet<RepoPath>,
    /// By reversal.
    adds: Vec<bool>,
}

impl BranchChange {
    /// `None` if the two share no history, so that everything is new.
    fn since(base: ObjectId, judge: &Judge<'_>) -> Result<Option<Self>> {
        let (timeline, history) = (judge.timeline, &judge.timeline.history);
        let tip = history.id(judge.tracer.tip);
        let Some(base) = history.repo.merge_base(tip, base)? else {
            return if history.repo.is_shallow() { Err(Error::Shallow) } else { Ok(None) };
        };
        let is_added = |record| {
            let is_uncommitted_here = |one: &Addition| {
                !one.is_committed
                    && one.node == judge.tracer.tip
                    && one.presence == Presence::Binding
            };
            let is_here = timeline.presence(judge.tracer.tip, record)? == Presence::Binding
                || timeline.additions(record)?.iter().any(is_uncommitted_here);
            Ok(is_here && timeline.presence(history.node(base), record)? != Presence::Binding)
        };
        Ok(Some(Self {
            paths: history.repo.changed(Some(base), tip)?.into_iter().collect(),
            adds: (0..timeline.reversals.len()).map(is_added).collect::<Result<_>>()?,
        }))
    }
}

/// The files that may be under a reversal, each with the reversals to try; `None` means all.
fn candidates(
    judge: &Judge<'_>,
    is_judged_whole: &dyn Fn(usize) -> bool,
    change: Option<&BranchChange>,
) -> Result<BTreeMap<RepoPath, Option<Vec<usize>>>> {
    let (timeline, history) = (judge.timeline, &judge.timeline.history);
    let mut by_root: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (number, reversal) in timeline.reversals.iter().enumerate() {
        for root in reversal.roots().filter(|_| is_judged_whole(number)) {
            by_root.entry(root).or_default().push(number);
        }
    }
    let mut found: BTreeMap<RepoPath, Option<Vec<usize>>> = BTreeMap::new();
    for (root, reversals) in by_root {
        for file in history.repo.files_in_tree(history.tree(judge.tracer.tip)?, root)? {
            found.entry(file).or_default().get_or_insert_default().extend(&reversals);
        }
    }
    let changed = change.into_iter().flat_map(|change| change.paths.iter().cloned());
    found.extend(history.move_targets().into_iter().chain(changed).map(|path| (path, None)));
    Ok(found)
}
