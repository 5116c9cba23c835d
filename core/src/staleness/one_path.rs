//! What bears on one path, and why.

use super::changes::Tracer;
use super::index::{DeepSearch, Dependencies};
use super::judge::{Case, Judge, Line, lines};
use super::knowledge::Knowledge;
use super::records::Presence;
use super::reversals::Reversals;
use super::rewrites::Judged;
use super::timeline::Timeline;
use super::{Explanation, JudgedChange, PathStatus, Reversed, Verdict};
use crate::cache::CacheKind;
use crate::{Checkout, DecisionSet, ProblemKind, RepoPath, Result, Status};

const PATH_STATUSES: CacheKind = CacheKind { name: "ruling", slots: 2048 };

impl Checkout {
    /// All that bears on one path, which need not exist. Lists no files and runs no status.
    pub fn path_status(&self, path: &RepoPath) -> Result<PathStatus> {
        let answer = self.memoised(PATH_STATUSES, path, || {
            let decision_set = self.readable_decision_set()?;
            let (mut reversed, dependencies) = match self.reversed(decision_set, path) {
                Ok((reversed, rests_on)) if !self.is_damaged() => {
                    (reversed, self.tip().and(Some(rests_on)))
                }
                // No failure in reading history may hide what governs the path.
                _ => (
                    reversed_by_name(&Reversals::all_in(decision_set), path, Verdict::CannotTell),
                    None,
                ),
            };
            let rules = super::Rules::of(self)?;
            reversed.extend(rules.reversed(path));
            let covering =
                |status| decision_set.covering(path, status).into_iter().cloned().collect();
            let unreadable =
                decision_set.problems.iter().filter(|one| one.source.is_ledger()).filter(|one| {
                    matches!(one.kind, ProblemKind::Unreadable | ProblemKind::Incomplete)
                });
            let (governing, proposed) = (covering(Status::Active), covering(Status::Proposed));
            Ok((
                PathStatus {
                    governing,
                    proposed,
                    reversed,
                    rules: rules.covering(path).map(|(_, rule)| rule.clone()).collect(),
                    unreadable: unreadable.cloned().collect(),
                },
                dependencies,
            ))
        });
        Ok(answer?.0)
    }

    fn reversed(
        &self,
        decision_set: &DecisionSet,
        path: &RepoPath,
    ) -> Result<(Vec<Reversed>, Dependencies)> {
        let reversals = Reversals::all_in(decision_set);
        let Some(tip) = self.tip_to_judge(self.tip(), &reversals)? else {
            let paths = [path.clone()].into();
            let reversed = reversed_by_name(&reversals, path, Verdict::Clear);
            return Ok((reversed, Dependencies { paths, ..Dependencies::default() }));
        };
        let timeline = Timeline::read(self, decision_set, reversals, tip)?;
        let judge = Judge::new(&timeline);
        let cases = judge.cases(path, &timeline.reversals.ids())?;
        let describe = |line: &Line<'_, '_>| {
            let (tip, record) = (judge.tracer.tip, line.latest.reversal);
            let reversal = &timeline.reversals[record];
            let is_at_hand = Knowledge::of(&timeline)
                .was_visible_to_author(tip, timeline.user(), record)?
                .is_some();
            let ids: Vec<_> =
                reversal.validations().map(|(_, one)| &one.id).chain([&reversal.new.id]).collect();
            let is_in_working_files = decision_set
                .worktree_records
                .iter()
                .any(|one| !one.is_elsewhere && one.status.has_bound() && ids.contains(&&one.id));
            Ok(Reversed {
                is_committed_here: timeline.presence(tip, record)? == Presence::Binding,
                commit_would_clear: is_at_hand || is_in_working_files,
                ..line.without_history(&timeline.reversals)
            })
        };
        let reversed =
            lines(&timeline.reversals, &cases).iter().map(describe).collect::<Result<_>>()?;
        let paths = timeline.files_read().chain([path.clone()]).collect();
        Ok((reversed, Dependencies { paths, ..timeline.dependencies.take() }))
    }

    /// For each of `paths`, who last changed what the file says. `None` if a shallow clone hides it.
    pub fn last_authors(&self, paths: &[RepoPath]) -> Result<Vec<Option<String>>> {
        let Some(tip) = self.tip().filter(|_| !paths.is_empty()) else { return Ok(Vec::new()) };
        let decision_set = self.decision_set()?;
        let timeline = Timeline::read(self, decision_set, Reversals::all_in(decision_set), tip)?;
        let (history, mut tracer) =
            (&timeline.history, Tracer::new(&timeline.history, &timeline.window, timeline.tip));
        tracer.deep = Some(DeepSearch::new(self.cache(), paths));
        tracer.remember_steps(self.cache())?;
        let author = |path| {
            let changes =
                tracer
                    .latest_changes((&timeline.window, timeline.tip), path, None, &|_| Ok(false))?;
            let exact = changes.iter().filter(|change| change.is_exact);
            let headers =
                exact.map(|change| history.header(change.node)).collect::<Result<Vec<_>>>()?;
            Ok(headers
                .iter()
                .max_by_key(|one| one.authored)
                .map(|one| history.person(one.author).name))
        };
        paths.iter().map(author).collect()
    }

    /// The reasons for the verdicts on each of `paths`, one per reversal that reaches it.
    pub fn explain(&self, paths: &[RepoPath]) -> Result<Vec<Vec<Explanation>>> {
        let decision_set = self.decision_set()?;
        let reversals = Reversals::all_in(decision_set);
        let Some(tip) = self.tip_to_judge(self.tip(), &reversals)? else {
            return Ok(vec![Vec::new(); paths.len()]);
        };
        let timeline = Timeline::read(self, decision_set, reversals, tip)?;
        let mut judge = Judge::new(&timeline);
        judge.tracer.deep = Some(DeepSearch::new(self.cache(), paths));
        if paths.len() > 1 {
            judge.tracer.remember_steps(self.cache())?;
        }
        let explain = |case: Case<'_>| {
            let reversal = &timeline.reversals[case.reversal];
            let judged =
                case.changes.into_iter().filter_map(|one| Some((one.finding.clone()?, one)));
            let changes = judged.map(|(finding, Judged { change, rewritten_as, .. })| {
                Ok(JudgedChange {
                    commit: self.repo().commit(timeline.history.id(change.node))?,
                    rewritten_as: rewritten_as.map(|node| timeline.history.id(node)),
                    path: change.path,
                    finding,
                })
            });
            Ok(Explanation {
                was: reversal.old.iter().copied().cloned().collect(),
                reversal: reversal.new.clone(),
                made: reversal.made,
                former_path: case.reach.former_path,
                verdict: case.verdict,
                changes: changes.collect::<Result<_>>()?,
            })
        };
        paths
            .iter()
            .map(|path| {
                judge.cases(path, &timeline.reversals.ids())?.into_iter().map(explain).collect()
            })
            .collect()
    }
}

/// The reversals whose scopes hold the path, for when there is no history to judge it by.
pub(super) fn reversed_by_name(
    reversals: &Reversals<'_>,
    path: &RepoPath,
    verdict: Verdict,
) -> Vec<Reversed> {
    let reaching =
        reversals.iter().filter_map(|(number, one)| Some((number, one.reach(path, &[])?)));
    let cases: Vec<_> = reaching
        .map(|(reversal, reach)| Case { reversal, reach, verdict, changes: Vec::new() })
        .collect();
    lines(reversals, &cases).iter().map(|line| line.without_history(reversals)).collect()
}

impl Line<'_, '_> {
    fn without_history(&self, reversals: &Reversals<'_>) -> Reversed {
        let latest = &reversals[self.latest.reversal];
        Reversed {
            was: self.decisive.reach.was.clone(),
            now: self.now.clone(),
            reversal: reversals[self.decisive.reversal].new.id.clone(),
            made: latest.made,
            is_committed_here: latest.new.origin.is_none(),
            commit_would_clear: latest.new.origin.is_none(),
            verdict: self.decisive.verdict,
        }
    }
}
