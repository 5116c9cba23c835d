//! The verdict on one path.

use once_cell::unsync::OnceCell;

use super::changes::{Focus, LastChange, Tracer};
use super::index::Node;
use super::knowledge::{Covering, Knowledge, Question};
use super::reversals::{Reach, ReversalId, Reversals};
use super::rewrites::{Judged, Rewrites};
use super::timeline::Timeline;
use super::{Finding, Verdict};
use crate::ledger;
use crate::{Error, RepoPath, Result, Scope};

/// One path against one reversal that reaches it.
pub(super) struct Case<'a> {
    pub reversal: ReversalId,
    pub reach: Reach<'a>,
    pub verdict: Verdict,
    /// The file's latest changes.
    pub changes: Vec<Judged>,
}

pub(super) struct Judge<'a> {
    pub timeline: &'a Timeline<'a>,
    knowledge: Knowledge<'a, 'a>,
    rewrites: Rewrites<'a>,
    pub tracer: Tracer<'a>,
    /// The default branch, if it has commits that the tip lacks.
    ahead: OnceCell<Option<Ahead<'a>>>,
}

struct Ahead<'a> {
    tracer: Tracer<'a>,
    merge_base: Option<Node>,
}

impl<'a> Judge<'a> {
    pub fn new(timeline: &'a Timeline<'a>) -> Self {
        Self {
            timeline,
            knowledge: Knowledge::of(timeline),
            rewrites: Rewrites::new(timeline),
            tracer: Tracer::new(&timeline.history, &timeline.window, timeline.tip),
            ahead: OnceCell::new(),
        }
    }

    /// A case for each of `reversals` that reaches `path`.
    pub fn cases(&self, path: &RepoPath, reversals: &[ReversalId]) -> Result<Vec<Case<'a>>> {
        let mut cases = self.cases_at(&self.tracer, path, reversals)?;
        if cases.iter().any(|case| case.verdict == Verdict::Flagged) {
            self.mark_behind(path, &mut cases)?;
        }
        Ok(cases)
    }

    fn cases_at(
        &self,
        tracer: &Tracer<'_>,
        path: &RepoPath,
        reversals: &[ReversalId],
    ) -> Result<Vec<Case<'a>>> {
        let former = tracer.former_names(path)?;
        let mut cases = Vec::new();
        for &reversal in reversals {
            let dated = |(name, mover): &(RepoPath, Node)| {
                let authored = self.timeline.history.header(*mover)?.authored;
                Ok((name.clone(), self.knowledge.second_of(*mover, authored, reversal)?))
            };
            let former = former.iter().map(dated).collect::<Result<Vec<_>>>()?;
            let reach = self.timeline.reversals[reversal].reach(path, &former);
            cases.extend(reach.map(|reach| Case {
                reversal,
                reach,
                verdict: Verdict::Clear,
                changes: Vec::new(),
            }));
        }
        if cases.is_empty()
            || path.as_str() == ledger::PATH
            || ledger::is_row_file(path)
            || self.timeline.history.file(tracer.tip, path)?.is_none()
        {
            return Ok(cases);
        }

        let names: Vec<_> = [path].into_iter().chain(former.iter().map(|(name, _)| name)).collect();
        let covering: Vec<_> =
            cases.iter().map(|case| self.knowledge.covering(case.reversal, &names)).collect();
        let of_the_file = OnceCell::new();
        for (case, own) in cases.iter_mut().zip(&covering) {
            let focus = self.focus(tracer, case, path)?;
            let latest = |focus| self.deciding_changes(tracer, tracer.tip, path, focus, &covering);
            let of_symbols;
            let changes = match &focus {
                Some(focus) if self.lacks(tracer, path, focus)? => continue,
                Some(focus) => {
                    of_symbols = latest(Some(focus))?;
                    &of_symbols
                }
                None => of_the_file.get_or_try_init(|| latest(None))?,
            };
            let question = Question {
                reversal: case.reversal,
                names: &names,
                covering: own,
                focus: focus.as_ref(),
            };
            case.changes = self.judged(tracer, changes, &question)?;
            let findings = || case.changes.iter().map(|judged| &judged.finding);
            if findings().flatten().any(Finding::flags) {
                case.verdict = Verdict::Flagged;
            } else if findings().any(Option::is_none) {
                case.verdict = Verdict::CannotTell;
            }
        }
        Ok(cases)
    }

    /// The findings on `changes`. Reverting work that knew brings back the findings from before it.
    /// Reverting work that did not may well be the fix.
    fn judged(
        &self,
        tracer: &Tracer<'_>,
        changes: &[LastChange],
        question: &Question<'_>,
    ) -> Result<Vec<Judged>> {
        let knew = |one: &Judged| one.rests_on_its_place() || one.finding == Some(Finding::Honors);
        let mut all = Vec::new();
        for change in changes {
            let mut found = self.rewrites.judge(tracer, change, question)?;
            if found.iter().all(Judged::rests_on_its_place)
                && let Some([reverted, before]) = tracer.reverted_by(change, question.focus)?
            {
                let covering = [question.covering.to_vec()];
                let at = |node| {
                    self.deciding_changes(tracer, node, &change.path, question.focus, &covering)
                };
                let mut is_a_fix = true;
                for undone in at(reverted)? {
                    is_a_fix &= self.rewrites.judge(tracer, &undone, question)?.iter().all(knew);
                }
                if is_a_fix {
                    found = self.judged(tracer, &at(before)?, question)?;
                }
            }
            all.extend(found);
        }
        Ok(all)
    }

    /// Whether the flag of `case` is one that the commits since `base` only inherited: they made
    /// no change that raises it, and undid none that had cleared it.
    pub fn is_inherited(&self, case: &Case<'a>, path: &RepoPath, base: Node) -> Result<bool> {
        for raising in case.changes.iter().filter(|one| !one.is_excused()) {
            let node = raising.rewritten_as.unwrap_or(raising.change.node);
            if !self.timeline.is_ancestor(node, base)? {
                return Ok(false);
            }
        }
        let (tracer, focus) = (&self.tracer, self.focus(&self.tracer, case, path)?);
        let former = tracer.former_names(path)?;
        let names: Vec<_> = [path].into_iter().chain(former.iter().map(|(name, _)| name)).collect();
        for name in &names {
            if self.timeline.history.file(base, name)?.is_some() {
                let (reversal, focus) = (case.reversal, focus.as_ref());
                let covering = &self.knowledge.covering(reversal, &names);
                let question = Question { reversal, names: &names, covering, focus };
                let there = self.deciding_changes(tracer, base, name, focus, &[])?;
                return Ok(!self.judged(tracer, &there, &question)?.iter().all(Judged::is_excused));
            }
        }
        Ok(false)
    }

    /// `None` unless the reversal is only about some symbols of the file. If those are gone, the
    /// rule may have followed them to new names.
    fn focus(
        &self,
        tracer: &Tracer<'_>,
        case: &Case<'a>,
        path: &RepoPath,
    ) -> Result<Option<Focus<'a>>> {
        let reversal = &self.timeline.reversals[case.reversal];
        let scopes = [&case.reach.was.scope, &reversal.new.scope];
        let name = case.reach.former_path.as_ref().unwrap_or(path);
        let Some(symbols) = Scope::symbols_in(scopes, name) else { return Ok(None) };
        let mut focus = Focus { symbols, cache: self.timeline.checkout.cache() };
        if reversal.line.len() > 1 && self.lacks(tracer, path, &focus)? {
            let renamed =
                reversal.line.iter().filter_map(|one| Scope::symbols_in([&one.scope], path));
            focus.symbols.extend(renamed.flatten());
        }
        Ok(Some(focus))
    }

    fn lacks(&self, tracer: &Tracer<'_>, path: &RepoPath, focus: &Focus<'_>) -> Result<bool> {
        let Some(file) = self.timeline.history.file(tracer.tip, path)? else { return Ok(false) };
        Ok(tracer.extent(focus, path, file)?.is_some_and(|found| found.lines.is_empty()))
    }

    /// Outside the window no change knew, so the walk goes on only while it matters which it was:
    /// a validation may have seen it, or another change may have built on it.
    fn deciding_changes(
        &self,
        tracer: &Tracer<'_>,
        start: Node,
        path: &RepoPath,
        focus: Option<&Focus<'_>>,
        covering: &[Vec<Covering<'_>>],
    ) -> Result<Vec<LastChange>> {
        let is_decided = |node| {
            for covering in covering.iter().filter(|covering| !covering.is_empty()) {
                if self.knowledge.settled_by(node, false, covering)?.is_none() {
                    return Ok(false);
                }
            }
            Ok(tracer.deep.is_none())
        };
        let from = (&self.timeline.window, start);
        let changes = tracer.latest_changes(from, path, focus, &is_decided)?;
        let exact: Vec<_> = changes
            .iter()
            .filter(|change| change.hides_earlier())
            .map(|change| change.node)
            .collect();
        if exact.is_empty() || changes.iter().all(|change| change.is_exact) {
            return Ok(changes);
        }
        tracer.latest_changes(from, path, focus, &|node| {
            for &other in &exact {
                if self.timeline.is_ancestor(node, other)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// A file that this branch has left alone, and the default branch has settled, awaits a merge.
    fn mark_behind(&self, path: &RepoPath, cases: &mut [Case<'_>]) -> Result<()> {
        let history = &self.timeline.history;
        let Some(ahead) = self.ahead.get_or_try_init(|| self.find_ahead())? else { return Ok(()) };
        let there = match ahead.merge_base {
            Some(base)
                if history.file(base, path)?.map(|file| file.id)
                    == history.file(self.tracer.tip, path)?.map(|file| file.id) =>
            {
                let reversals: Vec<_> = cases.iter().map(|case| case.reversal).collect();
                Some(self.cases_at(&ahead.tracer, path, &reversals)?)
            }
            None if history.repo.is_shallow() => None,
            _ => return Ok(()),
        };
        for case in cases.iter_mut().filter(|case| case.verdict == Verdict::Flagged) {
            let verdict_in = |there: &Vec<Case<'_>>| {
                there
                    .iter()
                    .find(|other| other.reversal == case.reversal)
                    .map_or(Verdict::Clear, |other| other.verdict)
            };
            case.verdict = match there.as_ref().map_or(Verdict::CannotTell, verdict_in) {
                Verdict::Clear => Verdict::Behind,
                other => other,
            };
        }
        Ok(())
    }

    fn find_ahead(&self) -> Result<Option<Ahead<'a>>> {
        let (timeline, history) = (self.timeline, &self.timeline.history);
        let mut newest: Option<Node> = None;
        for (tip, _) in
            timeline.checkout.followed_branch().iter().flat_map(|default| default.tips())
        {
            let tip = history.node(tip);
            if newest.map_or(Ok(true), |newest| timeline.is_ancestor(newest, tip))? {
                newest = Some(tip);
            }
        }
        let Some(newest) = newest else { return Ok(None) };
        if timeline.is_ancestor(newest, self.tracer.tip)? {
            return Ok(None);
        }
        let merge_base = if timeline.window.is_on_first_parent_chain(self.tracer.tip, newest) {
            Some(self.tracer.tip)
        } else {
            history
                .repo
                .merge_base(history.id(self.tracer.tip), history.id(newest))?
                .map(|base| history.node(base))
        };
        Ok(Some(Ahead { tracer: Tracer::new(history, &timeline.window, newest), merge_base }))
    }

    /// Fails if a shallow clone ends so early that a file may have moved out from under `reversal`.
    pub fn require_history_since(&self, reversal: ReversalId) -> Result<()> {
        for &cut in &self.timeline.window.cuts {
            if self.knowledge.is_recent(cut, reversal)?
                && self.timeline.is_ancestor(cut, self.tracer.tip)?
            {
                return Err(Error::Shallow);
            }
        }
        Ok(())
    }
}

/// The cases of one path that end in the same decision in force.
pub(super) struct Line<'c, 'a> {
    pub now: &'a crate::Decision,
    /// The earliest case with the worst verdict; if all are clear, the latest.
    pub decisive: &'c Case<'a>,
    pub latest: &'c Case<'a>,
}

/// One entry for each line of decisions, however many of its reversals reach the path.
pub(super) fn lines<'c, 'a>(reversals: &Reversals<'a>, cases: &'c [Case<'a>]) -> Vec<Line<'c, 'a>> {
    let mut oldest_first: Vec<_> = cases.iter().collect();
    oldest_first.sort_by_key(|case| std::cmp::Reverse(reversals[case.reversal].line.len()));
    let mut lines: Vec<Line<'c, 'a>> = Vec::new();
    for case in oldest_first {
        for now in reversals[case.reversal].heads() {
            match lines.iter_mut().find(|line| std::ptr::eq(line.now, now)) {
                Some(line)
                    if case.verdict > line.decisive.verdict
                        || line.decisive.verdict == Verdict::Clear =>
                {
                    (line.decisive, line.latest) = (case, case);
                }
                Some(line) => line.latest = case,
                None => lines.push(Line { now, decisive: case, latest: case }),
            }
        }
    }
    lines
}
