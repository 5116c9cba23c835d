//! The joined records, and the questions that need no history.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::format::ParseOptions;
use crate::{Decision, DecisionId, Goal, Problem, RepoPath, Source, Status, Validation};

/// Every record that a checkout answers from, with each status derived.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DecisionSet {
    /// In reading order: source by source, this checkout's copy first.
    pub decisions: Vec<Decision>,
    /// In reading order.
    pub validations: Vec<Validation>,
    /// In reading order.
    pub goals: Vec<Goal>,
    /// What is wrong in any source.
    pub problems: Vec<Problem>,
    /// The sources that have a file or a record here.
    pub sources: Vec<Source>,
    /// Which working files hold each reversal and validation, and in what status.
    pub(crate) worktree_records: Vec<WorktreeRecord>,
    /// What its files were parsed with, and their past versions must be.
    pub(crate) parse_options: ParseOptions,
    #[serde(skip)]
    positions: OnceLock<HashMap<(Source, DecisionId), usize>>,
}

/// A record as it stands in working files, which may be ahead of their commit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct WorktreeRecord {
    pub source: Source,
    pub id: DecisionId,
    pub status: Status,
    /// In the worktree that has the default branch checked out, rather than in this one.
    pub is_elsewhere: bool,
}

impl DecisionSet {
    /// The decision with that id in `source`.
    pub fn get(&self, source: Source, id: &DecisionId) -> Option<&Decision> {
        self.position(source, id).map(|position| &self.decisions[position])
    }

    pub(crate) fn push(&mut self, decision: Decision) {
        if let Some(positions) = self.positions.get_mut() {
            positions
                .insert((decision.source.id_space(), decision.id.clone()), self.decisions.len());
        }
        self.decisions.push(decision);
    }

    pub(crate) fn position(&self, source: Source, id: &DecisionId) -> Option<usize> {
        let positions = self.positions.get_or_init(|| {
            let keys = self.decisions.iter().map(|one| (one.source.id_space(), one.id.clone()));
            keys.zip(0..).collect()
        });
        positions.get(&(source.id_space(), id.clone())).copied()
    }

    /// The decisions that a person may mean by `reference`: an id however it is spelt,
    /// `source:id`, or failing those, a piece of the text in any letter case.
    pub fn find(&self, reference: &str) -> Vec<&Decision> {
        let reference = reference.trim();
        let qualified =
            reference.split_once(':').and_then(|(name, id)| Some((Source::named(name)?, id)));
        let phrase = reference.to_lowercase();
        let tests: [&dyn Fn(&Decision) -> bool; 5] = [
            &|one| one.id.as_str() == reference,
            &|one| qualified == Some((one.source, one.id.as_str())),
            &|one| one.id.as_str().eq_ignore_ascii_case(reference),
            &|one| one.source.format().is_spelling_of(reference, one.id.as_str()),
            &|one| {
                // Such a note repeats the text of the decision that it has changed.
                let is_applied_revision = one.status == Status::Note && one.revision.is_some();
                !phrase.is_empty()
                    && !is_applied_revision
                    && one.text.to_lowercase().contains(&phrase)
            },
        ];
        let passing = |test: &dyn Fn(&Decision) -> bool| -> Vec<_> {
            self.decisions.iter().filter(|one| test(one)).collect()
        };
        tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default()
    }

    /// The decisions with that status.
    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Decision> {
        self.decisions.iter().filter(move |decision| decision.status == status)
    }

    /// The decisions with `status` that cover `path`: most specific scope first, then newest.
    pub fn covering(&self, path: &RepoPath, status: Status) -> Vec<&Decision> {
        let mut found: Vec<_> = (self.with_status(status).enumerate())
            .filter_map(|(order, one)| Some(((one.scope.specificity(path)?, one.at, order), one)))
            .collect();
        found.sort_by_key(|(rank, _)| Reverse(*rank));
        found.into_iter().map(|(_, decision)| decision).collect()
    }

    /// The decisions that `decision` names as replaced.
    pub fn replaced_by<'a>(&'a self, decision: &'a Decision) -> impl Iterator<Item = &'a Decision> {
        decision.supersedes.iter().filter_map(|id| self.get(decision.source, id))
    }

    /// `decision`, then everything that has replaced it since.
    pub fn supersession_chain<'a>(&'a self, decision: &'a Decision) -> Vec<&'a Decision> {
        let mut line = vec![decision];
        let mut seen = HashSet::from([&decision.id]);
        let mut next = 0;
        while let Some(&current) = line.get(next) {
            let successors = current.superseded_by.iter().filter(|id| seen.insert(id));
            line.extend(successors.filter_map(|id| self.get(current.source, id)));
            next += 1;
        }
        line
    }

    /// `decision`, then the earlier records that it only re-scopes.
    pub fn restatements<'a>(&'a self, decision: &'a Decision) -> Vec<&'a Decision> {
        self.restatements_through(decision, |_| true)
    }

    pub(super) fn restatements_through<'a>(
        &'a self,
        decision: &'a Decision,
        may_pass: impl Fn(&Decision) -> bool,
    ) -> Vec<&'a Decision> {
        let (mut line, mut seen, mut next) = (vec![decision], HashSet::from([&decision.id]), 0);
        while let Some(&current) = line.get(next) {
            let same = self.replaced_by(current).filter(|old| old.says_the_same_as(current));
            line.extend(same.filter(|old| may_pass(current) && seen.insert(&old.id)));
            next += 1;
        }
        line
    }

    /// The decisions in force that have taken the place of `decision`.
    pub fn successors<'a>(&'a self, decision: &'a Decision) -> Vec<&'a Decision> {
        let later = self.supersession_chain(decision).into_iter().skip(1);
        later.filter(|one| one.status == Status::Active).collect()
    }

    /// The decisions in force that have neither a scope nor a pattern, and so govern no file.
    pub fn governing_nothing(&self) -> impl Iterator<Item = &Decision> {
        let is_idle = |one: &&Decision| one.scope.is_empty() && one.patterns.is_empty();
        self.with_status(Status::Active).filter(is_idle).filter(|one| one.session.is_none())
    }

    /// The rows that amend or retire any of `decisions`, or propose to, oldest first.
    pub fn revisions_of(&self, decisions: &[&Decision]) -> Vec<Decision> {
        let in_ledger = decisions.iter().filter(|one| one.source.is_ledger());
        let ids: HashSet<&DecisionId> = in_ledger.map(|one| &one.id).collect();
        let names_one = |row: &&Decision| row.revises().iter().any(|id| ids.contains(id));
        let mut rows: Vec<Decision> = self.decisions.iter().filter(names_one).cloned().collect();
        rows.sort_by_key(|row| row.at);
        rows
    }

    /// The goal in force.
    pub fn goal(&self) -> Option<&Goal> {
        self.goals.iter().filter(|goal| goal.status == Status::Active).max_by_key(|goal| goal.at)
    }
}
