//! What is left under each rule, and how that has gone over time.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Rules, Scan};
use crate::git::ObjectId;
use crate::staleness::{Cited, Flag};
use crate::{Checkout, Pattern, Result};

/// The most commits at which one migration is measured.
const MAX_SAMPLES: usize = 24;

/// The way from an old pattern to none of it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Migration {
    /// The decision in force.
    pub decision: Cited,
    /// What it forbids.
    pub patterns: Vec<Pattern>,
    /// The files that still match, with their lines.
    pub flags: Vec<Flag>,
    /// How many more lines match, and are waived or validated.
    pub accepted: usize,
    /// What was left at some commits since the last before the decision, wherever that changed.
    pub progress: Vec<Remainder>,
}

/// What one commit had left to do, by today's patterns and validations.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Remainder {
    /// The commit.
    pub commit: ObjectId,
    /// Its committer date.
    #[schemars(with = "String")]
    pub at: Timestamp,
    /// The flagged files.
    pub files: usize,
    /// Their matching lines.
    pub lines: usize,
}

impl Checkout {
    /// One for each decision in force that has patterns. In a shallow clone, progress starts late.
    pub fn migrations(&self) -> Result<Vec<Migration>> {
        let (rules, repo) = (Rules::of(self)?, self.repo());
        let Some(tip) = self.tip().filter(|_| !rules.all.is_empty()) else { return Ok(Vec::new()) };
        let decision_set = self.decision_set()?;
        let began = |now: &crate::Decision| {
            decision_set.restatements(now).iter().map(|one| one.at).min().flatten()
        };
        let earliest = rules.rule_records.iter().map(|one| began(one.now)).min().flatten();
        let mut line = vec![repo.commit(tip)?];
        while let Some(last) = line
            .last()
            .filter(|last| Some(last.committed.as_second()) >= earliest.map(Timestamp::as_second))
            && let Some(&parent) = last.parents.first()
        {
            line.push(repo.commit(parent)?);
        }
        let tree = repo.root_tree(tip)?;
        let whole = Scan::of(self, &rules.all, tree, &[])?;
        let migration = |(number, records): (usize, &super::RuleRecords<'_>)| {
            let alone = Rules::among(self, decision_set, [records.now].into_iter());
            let own = whole.files.iter().filter(|(path, _)| !rules.is_record(path)).filter_map(
                |(path, found)| {
                    Some((
                        path.clone(),
                        vec![(0, found.iter().find(|one| one.0 == number)?.1.clone())],
                    ))
                },
            );
            let mut scan = Scan { tree: Some(tree), files: own.collect() };
            let flags: Vec<_> = alone.flags_in(&scan).collect();
            let matching: usize = scan.files.values().map(|found| found[0].1.len()).sum();

            let since = began(records.now).map(Timestamp::as_second);
            let is_earlier =
                |commit: &crate::git::Commit| Some(commit.committed.as_second()) < since;
            let last = line.iter().position(is_earlier).unwrap_or(line.len() - 1);
            let steps = last.min(MAX_SAMPLES - 1);
            let mut progress = Vec::new();
            for commit in (0..=steps).map(|step| &line[step * last / steps.max(1)]) {
                scan.advance(repo, &alone.all, repo.root_tree(commit.id)?, &[])?;
                let counts: Vec<_> = alone.flags_in(&scan).map(|flag| flag.lines.len()).collect();
                let (files, lines) = (counts.len(), counts.iter().sum());
                progress.push(Remainder { commit: commit.id, at: commit.committed, files, lines });
            }
            let accepted = matching - progress[0].lines;
            progress.reverse();
            progress.dedup_by_key(|one| (one.files, one.lines));
            let (decision, patterns) = (Cited::from(records.now), records.now.patterns.clone());
            Ok(Migration { decision, patterns, flags, accepted, progress })
        };
        rules.rule_records.iter().enumerate().map(migration).collect()
    }
}
