//! A slow and obvious reading of `docs/internals/flags.md`, sharing no code with the engine.
//!
//! It loads every commit whole. Scopes are folders or files, and each reversal has a new text or
//! returns to an earlier one. No two commits share an author and a date, unless one is a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

use serde::Deserialize;

use super::LEDGER;
use crate::support::TestRepo;

#[derive(Clone, Deserialize)]
pub struct Row {
    pub id: String,
    at: jiff::Timestamp,
    #[serde(default)]
    pub decision: String,
    #[serde(default)]
    scope: Vec<String>,
    pub supersedes: Option<String>,
    pub status: Option<String>,
    #[serde(rename = "decisionId")]
    pub validates: Option<String>,
    /// Such a row is only for trailstone.
    echoes: Option<String>,
}

impl Row {
    fn covers(&self, path: &str) -> bool {
        self.scope.iter().any(|entry| {
            path == entry || path.starts_with(&format!("{}/", entry.trim_end_matches('/')))
        })
    }
}

#[derive(Default)]
struct Commit {
    parents: Vec<String>,
    author: String,
    date: i64,
    committed: i64,
    /// The last number in its subject, as in `Work (#5)`.
    request: Option<String>,
    is_committed_by_another: bool,
    reverts: Option<String>,
    honors: Option<String>,
    files: BTreeMap<String, String>,
    rows: Vec<Row>,
}

/// Who added a row, at which commit, and whether that commit itself holds it.
struct Addition<'a> {
    author: &'a str,
    at: &'a str,
    is_committed: bool,
    /// The reflog of the work tree where that was done.
    log: Option<&'a [Step]>,
}

/// A line of a reflog.
struct Step {
    old: String,
    new: String,
    message: String,
}

impl Step {
    fn is(&self, kinds: &[&str]) -> bool {
        let action = self.message.split(": ").next().unwrap();
        kinds.iter().any(|kind| action == *kind || action.ends_with(&format!("({kind})")))
    }

    fn makes_a_commit(&self) -> bool {
        self.is(&[
            "commit",
            "initial",
            "amend",
            "fixup",
            "squash",
            "pick",
            "continue",
            "cherry-pick",
        ])
    }
}

/// The reflog of each work tree's HEAD, by the name of its folder.
fn reflogs(main: &TestRepo) -> BTreeMap<OsString, Vec<Step>> {
    let git = main.root.join(".git");
    let linked = std::fs::read_dir(git.join("worktrees")).into_iter().flatten().flatten();
    let all = linked.map(|entry| (entry.file_name(), entry.path())).chain([(folder_of(main), git)]);
    let step = |line: &str| {
        let words: Vec<_> = line.split(' ').collect();
        let message = line.split_once('\t').unwrap_or_default().1.to_owned();
        Step { old: words[0].to_owned(), new: words[1].to_owned(), message }
    };
    let read = |folder: PathBuf| std::fs::read_to_string(folder.join("logs/HEAD")).unwrap();
    all.map(|(name, folder)| (name, read(folder).lines().map(step).collect())).collect()
}

fn folder_of(repo: &TestRepo) -> OsString {
    repo.root.file_name().unwrap().to_owned()
}

/// A text less what a formatter changes.
fn ink(text: &str) -> String {
    text.replace(|c: char| c.is_whitespace() || "'\"`,;()\u{feff}".contains(c), "")
}

enum Knew {
    ByHonoring,
    ByAdding,
    ByHolding,
    AsItsAuthor,
}

/// Commits never change, so they are kept from one question to the next.
#[derive(Default)]
pub struct Oracle {
    commits: BTreeMap<String, Commit>,
    blobs: BTreeMap<String, String>,
    pub rows: Vec<Row>,
    head: String,
    main: String,
    /// The head of each pull request, by number.
    requests: BTreeMap<String, String>,
    user: String,
    /// Each working ledger, with the commit that it sits on and its folder.
    working: Vec<(String, Vec<Row>, OsString)>,
    reflogs: BTreeMap<OsString, Vec<Step>>,
}

fn holds_rows(path: &str) -> bool {
    path == LEDGER || path.starts_with(".trailstone/decisions.d/")
}

/// The rows of the ledger and its row files. Of two copies, the ratified one counts.
fn rows_in(files: &BTreeMap<String, String>) -> Vec<Row> {
    let texts = files.iter().filter(|(path, _)| holds_rows(path)).map(|(_, text)| text);
    // The reflogs also keep merges that damaged the ledger and were taken back.
    let mut rows: Vec<Row> =
        texts.flat_map(|text| serde_yaml::from_str::<Vec<Row>>(text).unwrap_or_default()).collect();
    let ratified: BTreeSet<String> =
        rows.iter().filter(|row| row.status.is_none()).map(|row| row.id.clone()).collect();
    rows.retain(|row| {
        row.echoes.is_none() && (row.status.is_none() || !ratified.contains(&row.id))
    });
    rows
}

fn working_rows(repo: &TestRepo) -> Vec<Row> {
    let folder = std::fs::read_dir(repo.root.join(".trailstone/decisions.d"));
    let names = folder.into_iter().flatten().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!(".trailstone/decisions.d/{}", name.display()));
    rows_in(
        &paths.chain([LEDGER.to_owned()]).map(|path| (path.clone(), repo.read(&path))).collect(),
    )
}

impl Oracle {
    /// Reads the state of `here`, whose default branch is checked out at `main`.
    pub fn look(&mut self, here: &TestRepo, main: &TestRepo, user: &str) {
        let format =
            "--format=%H|%P|%an|%cn|%at|%ct|%s|%(trailers:key=Honors,valueonly,separator=)|%b";
        for line in here.git(["log", "-z", "--all", "--reflog", format]).split_terminator('\0') {
            let [id, parents, author, maker, date, committed, subject, honors, body] =
                line.split('|').collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            if !self.commits.contains_key(id) {
                let files = self.files_of(here, id);
                let number = subject.rsplit_once("(#").and_then(|(_, rest)| rest.split_once(')'));
                let commit = Commit {
                    parents: parents.split_whitespace().map(str::to_owned).collect(),
                    author: author.to_owned(),
                    date: date.parse().unwrap(),
                    committed: committed.parse().unwrap(),
                    request: number.map(|(number, _)| number.to_owned()),
                    is_committed_by_another: author != maker,
                    reverts: body.strip_prefix("This reverts commit ").map(|id| id[..40].into()),
                    honors: (!honors.is_empty()).then(|| honors.to_owned()),
                    rows: rows_in(&files),
                    files,
                };
                self.commits.insert(id.to_owned(), commit);
            }
        }
        let tips = here.git(["rev-parse", "HEAD", "main"]);
        (self.head, self.main) = tips.split_once('\n').map(|(a, b)| (a.into(), b.into())).unwrap();
        let listing =
            here.git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/pull"]);
        let requests = listing.lines().filter_map(|line| line.split_once("/head "));
        self.requests = requests.map(|(number, head)| (number.into(), head.into())).collect();
        user.clone_into(&mut self.user);
        self.working = [(&self.head, here), (&self.main, main)]
            .map(|(tip, repo)| (tip.clone(), working_rows(repo), folder_of(repo)))
            .into();
        self.reflogs = reflogs(main);
        self.rows.clear();
        for row in
            self.working.iter().flat_map(|(_, rows, _)| rows).chain(&self.commits[&self.main].rows)
        {
            match self.rows.iter_mut().find(|known| known.id == row.id) {
                Some(known) if row.status.is_none() => known.status = None,
                Some(_) => {}
                None => self.rows.push(row.clone()),
            }
        }
    }

    fn files_of(&mut self, repo: &TestRepo, commit: &str) -> BTreeMap<String, String> {
        let listing = repo.git(["ls-tree", "-r", "--format=%(objectname) %(path)", commit]);
        let file = |line: &str| {
            let (blob, path) = line.split_once(' ').unwrap();
            let read = || repo.run("git", ["cat-file", "blob", blob], b"").exits(0).stdout;
            (path.to_owned(), self.blobs.entry(blob.to_owned()).or_insert_with(read).clone())
        };
        listing.lines().map(file).collect()
    }

    /// The flagged and the behind, each as a path and the id of the decision in force.
    pub fn verdicts(&self) -> [BTreeSet<(String, String)>; 2] {
        let (mut flagged, mut behind) = (BTreeSet::new(), BTreeSet::new());
        let is_main_ahead = !self.ancestors(&self.head).contains(self.main.as_str());
        for (path, content) in
            self.commits[&self.head].files.iter().filter(|(path, _)| !holds_rows(path))
        {
            for reversal in
                self.reversals().filter(|reversal| self.is_flagged(&self.head, path, reversal))
            {
                let is_behind = is_main_ahead
                    && self.commits[self.merge_base()].files.get(path) == Some(content)
                    && !self.is_flagged(&self.main, path, reversal);
                let is_in_force = |row: &&Row| self.line(row).len() == 1;
                for now in self.line(reversal).into_iter().filter(is_in_force) {
                    (if is_behind { &mut behind } else { &mut flagged })
                        .insert((path.clone(), now.id.clone()));
                }
            }
        }
        let behind = &behind - &flagged;
        [flagged, behind]
    }

    /// Criss-cross merges leave git a choice, which the rules do not fix.
    pub fn has_one_merge_base(&self) -> bool {
        self.merge_bases().len() == 1
    }

    fn merge_base(&self) -> &str {
        self.merge_bases()[0]
    }

    fn merge_bases(&self) -> Vec<&str> {
        self.newest_of(&(&self.ancestors(&self.head) & &self.ancestors(&self.main)))
    }

    fn newest_of<'a>(&'a self, commits: &BTreeSet<&'a str>) -> Vec<&'a str> {
        let parents = commits.iter().flat_map(|id| &self.commits[*id].parents);
        let older: BTreeSet<_> = parents.flat_map(|parent| self.ancestors(parent)).collect();
        commits.difference(&older).copied().collect()
    }

    fn ancestors<'a>(&'a self, id: &'a str) -> BTreeSet<&'a str> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.commits[id].parents.iter().map(String::as_str));
            }
        }
        found
    }

    fn reversals(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.status.is_none() && self.replaced_by(row).is_some())
    }

    fn replaced_by(&self, row: &Row) -> Option<&Row> {
        self.rows.iter().find(|old| row.supersedes.as_ref() == Some(&old.id))
    }

    fn line<'a>(&'a self, row: &'a Row) -> Vec<&'a Row> {
        let successors = self.reversals().filter(|next| next.supersedes.as_ref() == Some(&row.id));
        [row].into_iter().chain(successors.flat_map(|next| self.line(next))).collect()
    }

    fn is_flagged(&self, tip: &str, path: &str, reversal: &Row) -> bool {
        if !self.commits[tip].files.contains_key(path) {
            return false;
        }
        let old = self.replaced_by(reversal).unwrap();
        let mut names = self.former_names(tip, path);
        names.push((path.to_owned(), i64::MAX));
        let had_name_in = |row: &Row, (name, until): &(String, i64)| {
            *until >= reversal.at.as_second() && row.covers(name)
        };
        let is_under = |row: &Row| names.iter().any(|name| had_name_in(row, name));
        let mut heads = self.line(reversal).into_iter().filter(|row| self.line(row).len() == 1);
        let is_reached = is_under(old) || is_under(reversal) && heads.any(is_under);
        let ever_covered = |row: &Row| names.iter().any(|(name, _)| row.covers(name));
        let covering = |reversal: &Row| {
            let covers =
                |row: &&Row| row.scope.is_empty() || names.iter().any(|(name, _)| row.covers(name));
            self.validations(reversal)
                .into_iter()
                .filter(covers)
                .map(|row| row.id.clone())
                .collect::<Vec<_>>()
        };
        // `head` is a commit off the branch, whose history counts too.
        let is_settled = |change: &str, head: &str| {
            let mut rows = self.rows.iter().filter(|row| covering(reversal).contains(&row.id));
            rows.any(|row| self.settles(row, change, head))
        };
        let as_it_stands = |change: &str, head: &str| {
            let knew = |reversal| self.knew(change, reversal, head).is_some();
            let sat_out = |first: &Row| {
                let is_past = |earlier: &&Row| {
                    earlier.id == first.id
                        || self.knew(change, earlier, head).is_some()
                        || !covering(earlier).is_empty()
                };
                let left = self.replaced_by(first).unwrap();
                let restored =
                    self.line(reversal).into_iter().find(|row| row.decision == left.decision);
                (ever_covered(left) || !ever_covered(restored.unwrap()))
                    && self.knew(change, first, head).is_none()
                    && self.detours_through(first).iter().all(is_past)
            };
            knew(reversal)
                || is_settled(change, head)
                || self.detours_through(reversal).into_iter().any(sat_out)
        };
        let is_later = |change: &str| {
            let Commit { date, committed, .. } = self.commits[change];
            let mut steps = self.detours_through(reversal).into_iter().chain([reversal]);
            steps.any(|step| date.max(committed) >= step.at.as_second())
        };
        let before_rebasing = |change: &str, head: &str| {
            let (first, is_amendment) = self.first_version(change, &names);
            let folded = self.folded_into(first, &names);
            let at_first = || {
                let Some((head, own)) = &folded else {
                    let head = if first == change { head } else { first };
                    let date = self.commits[first].committed;
                    return as_it_stands(first, head)
                        || is_amendment && self.knew_at(date, first, reversal, head).is_some();
                };
                let mut firsts = own.iter().map(|one| (*one, self.first_version(one, &names).0));
                firsts.all(|(one, first)| {
                    as_it_stands(first, if first == one { head } else { first })
                })
            };
            match self.knew(change, reversal, head) {
                Some(Knew::ByHolding) => {
                    let mut additions = self.additions(reversal, head).into_iter();
                    at_first()
                        || is_settled(change, head)
                        || folded.is_none()
                            && additions
                                .any(|one| one.is_committed && self.builds_on(first, one.at))
                }
                Some(_) => true,
                None => as_it_stands(change, head) || is_later(change) && at_first(),
            }
        };
        let is_excused = |change: &str| {
            let request = self.commits[change].request.as_ref();
            let head = request.and_then(|number| self.requests.get(number));
            let Some((head, own)) = head.and_then(|head| self.squashed_by(change, head, &names))
            else {
                return before_rebasing(change, tip);
            };
            let by_its_own = || own.iter().all(|one| before_rebasing(one, head));
            match self.knew(change, reversal, tip) {
                Some(Knew::ByHonoring) => true,
                Some(Knew::ByAdding) if !self.is_added_aside(reversal, head) => true,
                Some(_) => by_its_own() || is_settled(change, tip),
                None => as_it_stands(change, tip) || is_later(change) && by_its_own(),
            }
        };
        let is_a_fix = |id: &str| self.knew(id, reversal, tip).is_some() && is_excused(id);
        is_reached && !self.changes_that_count(tip, path, &is_a_fix).into_iter().all(is_excused)
    }

    /// The latest changes. Reverting a fix brings back those from before it.
    fn changes_that_count<'a>(
        &'a self,
        tip: &'a str,
        path: &str,
        is_a_fix: &dyn Fn(&str) -> bool,
    ) -> Vec<&'a str> {
        let mut all = self.newest_of(&self.changes(tip, path));
        for change in all.clone() {
            if let Some(undone) = &self.commits[change].reverts
                && let before = &self.commits[undone].parents[0]
                && self.commits[before].files.get(path) == self.commits[change].files.get(path)
                && is_a_fix(undone)
            {
                all.extend(self.changes_that_count(before, path, is_a_fix));
            }
        }
        all
    }

    /// How often each line was added, or taken out, between two commits.
    fn patch(&self, old: Option<&str>, new: &str, path: &str) -> BTreeMap<&str, i32> {
        let mut counts = BTreeMap::new();
        for (id, sign) in old.map(|old| (old, -1)).into_iter().chain([(new, 1)]) {
            for line in self.commits[id].files.get(path).into_iter().flat_map(|text| text.lines()) {
                *counts.entry(line).or_default() += sign;
            }
        }
        counts.retain(|_, count| *count != 0);
        counts
    }

    fn are_versions(&self, one: &str, other: &str) -> bool {
        let [one, other] = [one, other].map(|id| &self.commits[id]);
        (&one.author, one.date) == (&other.author, other.date)
    }

    /// The reflog that saw a commit made, and the place in it.
    fn making_of(&self, id: &str) -> Option<(&[Step], usize)> {
        let makes_it = |step: &Step| step.new == id && step.makes_a_commit();
        self.reflogs.values().find_map(|log| Some((&log[..], log.iter().position(makes_it)?)))
    }

    fn name_in<'n>(&self, id: &str, names: &'n [(String, i64)]) -> Option<&'n str> {
        let mut all = names.iter().rev().map(|(name, _)| name.as_str());
        all.find(|name| self.commits[id].files.contains_key(*name))
    }

    /// The commit in which a change was first written, and whether that was by amending.
    fn first_version<'a>(&'a self, id: &'a str, names: &[(String, i64)]) -> (&'a str, bool) {
        let first = self.oldest_copy(id, names);
        let text = |id: &str| Some(ink(&self.commits[id].files[self.name_in(id, names)?]));
        match self.making_of(first).map(|(log, at)| &log[at]) {
            Some(step @ Step { old, .. })
                if step.is(&["amend", "continue"])
                    && self.commits.get(old).is_some_and(|old| {
                        old.parents == self.commits[first].parents && !old.rows.is_empty()
                    }) =>
            {
                if text(old) == text(first) {
                    self.first_version(old, names)
                } else {
                    (first, true)
                }
            }
            _ => (first, false),
        }
    }

    /// As [`Self::squashed_by`], for a commit that does not say what it was squashed from.
    fn folded_into(&self, id: &str, names: &[(String, i64)]) -> Option<(&str, Vec<&str>)> {
        if let Some((log, at)) = self.making_of(id) {
            let jump =
                log[..at].iter().rfind(|step| !step.makes_a_commit() && step.old != step.new)?;
            let is_folded =
                log[at].is(&["commit", "fixup", "squash"]) && jump.is(&["reset", "start"]);
            return is_folded.then(|| self.squashed_by(id, &jump.old, names))?;
        }
        let changed = |old: &str, new: &str| -> BTreeSet<&String> {
            let (old, new) = (&self.commits[old].files, &self.commits[new].files);
            old.keys().chain(new.keys()).filter(|path| old.get(*path) != new.get(*path)).collect()
        };
        let commit = &self.commits[id];
        let mut heads = self.requests.values().filter(|head| {
            let base = self.newest_of(&(&self.ancestors(head) & &self.ancestors(id)))[0];
            commit.is_committed_by_another && changed(base, head) == changed(&commit.parents[0], id)
        });
        heads.find_map(|head| self.squashed_by(id, head, names))
    }

    /// Whether a commit came into a work tree by a fast-forward or a rebase, and was not made there.
    fn was_brought_in(&self, id: &str, log: &[Step]) -> bool {
        let has = |tip: &str| self.commits.contains_key(tip) && self.ancestors(tip).contains(id);
        let brings_it = |step: &Step| {
            (step.is(&["start"]) || step.message.ends_with(": Fast-forward"))
                && has(&step.new)
                && !has(&step.old)
        };
        self.commits[id].request.is_none()
            && !log.iter().any(|step| step.new == id && step.makes_a_commit())
            && log.iter().any(brings_it)
    }

    /// The oldest copy of a commit that changes the file in the same way.
    fn oldest_copy<'a>(&'a self, id: &'a str, names: &[(String, i64)]) -> &'a str {
        let patch = |id: &str| {
            let [parent] = &self.commits[id].parents[..] else { return None };
            let kept =
                names.iter().rev().filter(|(name, _)| self.commits[id].files.contains_key(name));
            kept.map(|(name, _)| self.patch(Some(parent), id, name)).find(|one| !one.is_empty())
        };
        let copies = self.commits.keys().map(String::as_str).filter(|other| {
            // One whose ledger a merge damaged was amended at once, and says nothing new.
            !self.commits[*other].rows.is_empty()
                && self.are_versions(id, other)
                && self.commits[*other].committed < self.commits[id].committed
                && patch(id).is_some()
                && patch(other) == patch(id)
                && !self.ancestors(id).contains(other)
        });
        copies.min_by_key(|copy| self.commits[*copy].committed).unwrap_or(id)
    }

    fn builds_on(&self, id: &str, some_version_of: &str) -> bool {
        self.ancestors(id).iter().any(|below| self.are_versions(below, some_version_of))
    }

    /// For a squash, the head of its request and the request's own latest changes of the file.
    fn squashed_by<'a>(
        &'a self,
        id: &str,
        head: &'a str,
        names: &[(String, i64)],
    ) -> Option<(&'a str, Vec<&'a str>)> {
        let commit = &self.commits[id];
        let [parent] = &commit.parents[..] else { return None };
        let path = self.name_in(id, names)?;
        let has_it = self.commits[head].files.contains_key(path);
        let theirs = if has_it { path } else { self.name_in(head, names)? };
        let behind = self.ancestors(id);
        let base = *self.newest_of(&(&self.ancestors(head) & &self.ancestors(parent))).first()?;
        let is_same_work = self.commits[head].files[theirs] == commit.files[path]
            || self.patch(Some(base), head, theirs) == self.patch(Some(parent), id, path);
        let latest = self.newest_of(&self.changes(head, theirs));
        let own = latest.iter().filter(|change| !behind.contains(**change));
        let own: Vec<_> =
            own.map(|id| self.commits.get_key_value(*id).unwrap().0.as_str()).collect();
        (is_same_work && !own.is_empty()).then_some((head, own))
    }

    fn is_added_aside(&self, row: &Row, head: &str) -> bool {
        let behind = self.ancestors(head);
        self.additions(row, head).iter().any(|one| one.is_committed && behind.contains(one.at))
    }

    /// The reversals that began a way back to the rule they left, with `step` on that way.
    fn detours_through(&self, step: &Row) -> Vec<&Row> {
        let leads_back = |first: &&Row| {
            let returns = |row: &&Row| row.decision == self.replaced_by(first).unwrap().decision;
            self.line(first).iter().any(|row| row.id == step.id)
                && self.line(step).iter().any(returns)
        };
        self.reversals().filter(leads_back).collect()
    }

    /// Of the files of `parent` that `id` lacks and that had the content of `path`, or else said the
    /// same, the one whose name ends most like it.
    fn moved_from(&self, parent: &str, id: &str, path: &str) -> Option<&str> {
        let (before, after) = (&self.commits[parent].files, &self.commits[id].files);
        let is_elsewhere = |content: &String| {
            after.iter().any(|(name, same)| same == content && !before.contains_key(name))
        };
        let sources = before.iter().filter(|(name, content)| {
            !after.contains_key(*name)
                && (**content == after[path]
                    || ink(content) == ink(&after[path]) && !is_elsewhere(content))
        });
        let likeness = |name: &&str| {
            let shared =
                name.rsplit('/').zip(path.rsplit('/')).take_while(|(one, other)| one == other);
            (before[*name] == after[path], shared.count())
        };
        let likest = sources.map(|(name, _)| name.as_str()).max_by_key(likeness);
        likest.filter(|_| !before.contains_key(path))
    }

    /// The parents whose version of the file this commit's comes from.
    fn sources(&self, id: &str, path: &str) -> Vec<&str> {
        let commit = &self.commits[id];
        let holders = commit
            .parents
            .iter()
            .map(String::as_str)
            .filter(|parent| self.commits[*parent].files.contains_key(path));
        let same =
            holders.clone().find(|parent| self.commits[*parent].files[path] == commit.files[path]);
        same.map_or_else(|| holders.collect(), |parent| vec![parent])
    }

    fn changes<'a>(&'a self, id: &'a str, path: &str) -> BTreeSet<&'a str> {
        let commit = &self.commits[id];
        let sources = self.sources(id, path);
        let version = |parent: &str| &self.commits[parent].files[path];
        if let Some(same) = sources.iter().find(|parent| *version(parent) == commit.files[path]) {
            return self.changes(same, path);
        }
        if commit.honors.is_some() {
            return [id].into();
        }
        let movers = if sources.is_empty() {
            &commit.parents[..commit.parents.len().min(1)]
        } else {
            &commit.parents
        };
        if let Some((parent, from)) =
            movers.iter().find_map(|parent| Some((parent, self.moved_from(parent, id, path)?)))
        {
            return self.changes(parent, from);
        }
        match sources[..] {
            [] => [id].into(),
            [parent]
                if commit.parents.len() == 1
                    && commit.author != "dependabot[bot]"
                    && ink(version(parent)) != ink(&commit.files[path]) =>
            {
                [id].into()
            }
            _ => sources.iter().flat_map(|parent| self.changes(parent, path)).collect(),
        }
    }

    fn former_names(&self, id: &str, path: &str) -> Vec<(String, i64)> {
        let (commit, sources) = (&self.commits[id], self.sources(id, path));
        let first = commit.parents.first().filter(|_| sources.is_empty());
        match first.and_then(|parent| Some((parent, self.moved_from(parent, id, path)?))) {
            Some((parent, from)) => {
                [vec![(from.to_owned(), commit.date)], self.former_names(parent, from)].concat()
            }
            None => sources.iter().flat_map(|parent| self.former_names(parent, path)).collect(),
        }
    }

    fn additions<'a>(&'a self, row: &Row, head: &'a str) -> Vec<Addition<'a>> {
        let copy = |rows: &[Row]| {
            rows.iter().find(|other| other.id == row.id).map(|copy| copy.status.clone())
        };
        let is_new = |rows: &[Row], parents: &[String]| {
            copy(rows).is_some()
                && parents.iter().all(|parent| copy(&self.commits[parent].rows) != copy(rows))
        };
        let reachable =
            &(&self.ancestors(&self.head) | &self.ancestors(&self.main)) | &self.ancestors(head);
        let committed = reachable
            .into_iter()
            .filter(|id| is_new(&self.commits[*id].rows, &self.commits[*id].parents));
        let working =
            self.working.iter().filter(|(tip, rows, _)| is_new(rows, std::slice::from_ref(tip)));
        let committed = committed.map(|at| Addition {
            author: &self.commits[at].author,
            at,
            is_committed: true,
            log: self.making_of(at).map(|(log, _)| log),
        });
        committed
            .chain(working.map(|(at, _, folder)| Addition {
                author: &self.user,
                at,
                is_committed: false,
                log: Some(&self.reflogs[folder]),
            }))
            .collect()
    }

    fn validations(&self, reversal: &Row) -> Vec<&Row> {
        let line = self.line(reversal);
        let is_blind = |row: &Row| {
            let binds = |one: &Row| one.id == reversal.id && one.status.is_none();
            let lacks_it =
                |at: &Addition<'_>| at.is_committed && !self.commits[at.at].rows.iter().any(binds);
            self.replaced_by(reversal).unwrap().supersedes.is_some()
                && self.additions(row, &self.head).iter().all(lacks_it)
        };
        let is_of_it = |row: &&Row| {
            line.iter().any(|one| row.validates.as_ref() == Some(&one.id))
                || row.validates == reversal.supersedes
                    && row.at.as_second() >= reversal.at.as_second()
                    && !is_blind(row)
        };
        self.rows.iter().filter(is_of_it).collect()
    }

    fn knew(&self, id: &str, reversal: &Row, head: &str) -> Option<Knew> {
        self.knew_at(self.commits[id].date, id, reversal, head)
    }

    fn knew_at(&self, date: i64, id: &str, reversal: &Row, head: &str) -> Option<Knew> {
        let (change, additions) = (&self.commits[id], self.additions(reversal, head));
        let copy_of = |row: &Row| change.rows.iter().find(|other| other.id == row.id);
        let own = || additions.iter().filter(|addition| addition.author == change.author);
        let is_beneath = |addition: &Addition<'_>| {
            let first_parent = |id: &&str| self.commits[*id].parents.first().map(String::as_str);
            std::iter::successors(Some(addition.at), first_parent).any(|below| below == id)
                && !addition.log.is_some_and(|log| self.was_brought_in(id, log))
        };
        if self.line(reversal).iter().any(|row| change.honors.as_ref() == Some(&row.id)) {
            Some(Knew::ByHonoring)
        } else if additions.iter().any(|addition| addition.is_committed && addition.at == id) {
            Some(Knew::ByAdding)
        } else if date < reversal.at.as_second() {
            None
        } else if copy_of(reversal).is_some_and(|row| row.status.is_none())
            || self.validations(reversal).into_iter().any(|row| copy_of(row).is_some())
        {
            Some(Knew::ByHolding)
        } else {
            let proposed_it = copy_of(reversal).is_some() && own().next().is_some();
            (proposed_it || own().any(is_beneath)).then_some(Knew::AsItsAuthor)
        }
    }

    fn settles(&self, validation: &Row, id: &str, head: &str) -> bool {
        let change = &self.commits[id];
        self.additions(validation, head).iter().any(|addition| {
            self.ancestors(addition.at).contains(id)
                && (addition.author == change.author || change.date <= validation.at.as_second())
        })
    }
}
