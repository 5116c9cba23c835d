//! What the default branch has changed in the rule files.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use forewarn_core::format::Tree;
use forewarn_core::git::{ObjectId, Repo};
use forewarn_core::{Checkout, Error, RepoPath, Result, Scope};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::file::{RuleFile, fingerprint};
use super::{in_folder, place};

/// Past this, a diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_millis(200);
const MAX_COMMITS_BY_DATE: usize = 10_000;

/// How one rule file differs between two commits, whitespace and forewarn's own blocks apart.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleFileDiff {
    /// The rule file.
    pub path: RepoPath,
    /// The older commit.
    pub from: ObjectId,
    /// The newer commit.
    pub to: ObjectId,
    /// What it applied to, and what it applies to now.
    pub scopes: [Scope; 2],
    /// In the order of the file.
    pub lines: Vec<Line>,
}

/// A line that was added or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    /// Otherwise it was removed.
    pub is_added: bool,
    /// Without its indentation.
    pub text: String,
}

impl Line {
    fn fingerprint(&self) -> (bool, u128) {
        (self.is_added, fingerprint(&self.text))
    }
}

impl RuleFileDiff {
    /// Whether the file applied or applies to `path`.
    pub fn covers(&self, path: &RepoPath) -> bool {
        self.scopes.iter().any(|scope| super::file::covers(scope, path))
    }

    /// The command that shows it in full, from any folder of the checkout.
    pub fn command(&self) -> String {
        let (from, to, path) = (self.from.short(), self.to.short(), format!(":/{}", self.path));
        format!("git diff {from} {to} -- {}", forewarn_core::text::shell_word(&path))
    }

    /// Leaves out the lines that the branch at `tip` has changed in the same way, as it has when
    /// it was squashed into the default branch.
    pub(super) fn leave_out_work_of(&mut self, checkout: &Checkout, tip: ObjectId) {
        if let Ok(fork) = fork_point(checkout.repo(), tip, self.to) {
            self.leave_out(&checkout.tree_at(fork), &checkout.tree_at(tip));
        }
    }

    pub(super) fn leave_out(&mut self, old: &dyn Tree, new: &dyn Tree) {
        let [old, new] =
            [old, new].map(|tree| RuleFile::read(tree, &self.path).unwrap_or_default());
        let own: HashSet<_> = diff(&old.text, &new.text).iter().map(Line::fingerprint).collect();
        self.lines.retain(|line| !own.contains(&line.fingerprint()));
    }

    /// What still stands of a `text` from before the change. A line that only moved does.
    pub(super) fn without_removed_lines(&self, text: &str) -> String {
        let lines: HashSet<_> = self.lines.iter().map(Line::fingerprint).collect();
        let stands = |line: &&str| {
            let line = fingerprint(line);
            !lines.contains(&(false, line)) || lines.contains(&(true, line))
        };
        text.split_inclusive('\n').filter(stands).collect()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lines.is_empty() && !self.is_rescoped()
    }

    /// Whether the same file now applies to other paths.
    pub(super) fn is_rescoped(&self) -> bool {
        self.scopes[0] != self.scopes[1]
    }
}

/// What the default branch has changed since this checkout left it.
pub fn missed_changes(checkout: &Checkout) -> Result<Vec<RuleFileDiff>> {
    let (Some(own), Some((tip, _)), true) =
        (checkout.tip(), checkout.teams_tip(), checkout.settings().rule_files)
    else {
        return Ok(Vec::new());
    };
    let mut changes = since(checkout, own, tip)?;
    for change in &mut changes {
        change.leave_out_work_of(checkout, own);
    }
    changes.retain(|change| !change.is_empty());
    Ok(changes)
}

/// What `tip` has changed since the history of `own` left its own.
pub(super) fn since(
    checkout: &Checkout,
    own: ObjectId,
    tip: ObjectId,
) -> Result<Vec<RuleFileDiff>> {
    if own == tip {
        return Ok(Vec::new());
    }
    checkout.memoised_for_commits("rule-changes", &[own, tip], || {
        let from = fork_point(checkout.repo(), own, tip)?;
        let mut paths = checkout.repo().changed(Some(from), tip)?;
        paths.retain(|path| place::locate(path).is_some());
        paths.into_iter().filter_map(|path| change(checkout, path, from, tip).transpose()).collect()
    })
}

fn change(
    checkout: &Checkout,
    path: RepoPath,
    from: ObjectId,
    to: ObjectId,
) -> Result<Option<RuleFileDiff>> {
    let trees = [from, to].map(|commit| checkout.tree_at(commit));
    let [old, new] = trees.each_ref().map(|tree| RuleFile::read(tree, &path).unwrap_or_default());
    if let Some(problem) = old.problem.as_ref().or(new.problem.as_ref()) {
        // A later fetch may bring what a partial clone lacks, so that is no answer to keep.
        return match problem.kind {
            forewarn_core::ProblemKind::Incomplete => {
                Err(Error::Incomplete(Box::new(problem.clone())))
            }
            _ => Ok(None),
        };
    }
    let mut lines = diff(&old.text, &new.text);
    let mut scopes = [old.scope.clone(), new.scope.clone()];
    // Rules that only moved, as from CLAUDE.md to AGENTS.md, are neither gone nor new.
    for (empty, other, tree) in [(&old, &new, &trees[0]), (&new, &old, &trees[1])] {
        if !empty.has_rules() {
            let mut beside = in_folder(tree, &other.folder);
            beside.retain(|file| file.scope == other.scope && file.path != path);
            let kept: HashSet<_> =
                beside.iter().flat_map(|file| file.text.lines()).map(fingerprint).collect();
            lines.retain(|line| other.has_rules() && !kept.contains(&fingerprint(&line.text)));
            scopes = [other.scope.clone(), other.scope.clone()];
        }
    }
    Ok(Some(RuleFileDiff { path, from, to, scopes, lines }).filter(|change| !change.is_empty()))
}

/// Where a shallow clone has no merge base, the date says what `own` cannot have had.
fn fork_point(repo: &Repo, own: ObjectId, tip: ObjectId) -> Result<ObjectId> {
    if let Some(base) = repo.merge_base(own, tip)? {
        return Ok(base);
    }
    let (left_by, mut commit) = (repo.commit(own)?.committed, repo.commit(tip)?);
    for _ in 0..MAX_COMMITS_BY_DATE {
        match commit.parents.first() {
            Some(&parent) if repo.is_shallow() && commit.committed >= left_by => {
                commit = repo.commit(parent)?;
            }
            _ => break,
        }
    }
    Ok(commit.id)
}

pub(super) fn diff(old: &str, new: &str) -> Vec<Line> {
    let [old, new] = [old, new].map(|text| {
        text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>()
    });
    let [old_keys, new_keys] =
        [&old, &new].map(|lines| lines.iter().map(|line| fingerprint(line)).collect::<Vec<_>>());
    let steps = capture_diff_slices_deadline(
        Algorithm::Myers,
        &old_keys,
        &new_keys,
        Some(Instant::now() + DIFF_TIME),
    );
    let mut lines = Vec::new();
    for step in steps.iter().filter(|step| !matches!(step, DiffOp::Equal { .. })) {
        let (removed, added) = (&old[step.old_range()], &new[step.new_range()]);
        let [removed, added] = without_rewrapped(removed, added);
        for (is_added, texts) in [(false, removed), (true, added)] {
            lines.extend(texts.iter().map(|text| Line { is_added, text: (*text).to_owned() }));
        }
    }
    lines
}

/// Drops from both ends the lines that hold the same words, and only break elsewhere.
fn without_rewrapped<'a>(old: &'a [&'a str], new: &'a [&'a str]) -> [&'a [&'a str]; 2] {
    let (front_old, front_new) =
        common_lines(old.iter().map(|line| line.chars()), new.iter().map(|line| line.chars()));
    let (old, new) = (&old[front_old..], &new[front_new..]);
    let (back_old, back_new) = common_lines(
        old.iter().rev().map(|line| line.chars().rev()),
        new.iter().rev().map(|line| line.chars().rev()),
    );
    [&old[..old.len() - back_old], &new[..new.len() - back_new]]
}

/// How many lines of each side come before the last line end that they share while they agree.
fn common_lines<L: Iterator<Item = char>>(
    mut old: impl Iterator<Item = L>,
    mut new: impl Iterator<Item = L>,
) -> (usize, usize) {
    let (mut shared, mut taken) = ((0, 0), (0, 0));
    let (mut old_rest, mut new_rest) = (String::new(), String::new());
    loop {
        let (line, rest, count) = if old_rest.is_empty() {
            (old.next(), &mut old_rest, &mut taken.0)
        } else {
            (new.next(), &mut new_rest, &mut taken.1)
        };
        let Some(line) = line else { return shared };
        rest.extend(line.filter(|c| !c.is_whitespace()));
        *count += 1;
        let length = old_rest.len().min(new_rest.len());
        if old_rest.as_bytes()[..length] != new_rest.as_bytes()[..length] {
            return shared;
        }
        old_rest.drain(..length);
        new_rest.drain(..length);
        if old_rest.is_empty() && new_rest.is_empty() {
            shared = taken;
        }
    }
}
