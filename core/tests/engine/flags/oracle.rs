//! A slow and obvious reading of `docs/internals/flags.md`, sharing no code with the engine.
//!
//! It loads every commit whole. Scopes are folders or files, and each reversal has a new text or
//! returns to an earlier one. No two commits share an author and a date, unless one is a copy.

use std::collections::{BTreeMap, BTreeSet};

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
    /// The number at the end of its subject, as in `Work (#5)`.
    request: Option<String>,
    honors: Option<String>,
    files: BTreeMap<String, String>,
    rows: Vec<Row>,
}

/// Who added a row, at which commit, and whether that commit itself holds it.
struct Addition<'a> {
    author: &'a str,
    at: &'a str,
    is_committed: bool,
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
    /// Each working ledger, with the commit that it sits on.
    working: Vec<(String, Vec<Row>)>,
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
        let format = "--format=%H|%P|%an|%at|%ct|%s|%(trailers:key=Honors,valueonly,separator=)";
        for line in here.git(["log", "--all", "--reflog", format]).lines() {
            let [id, parents, author, date, committed, subject, honors] =
                line.split('|').collect::<Vec<_>>()[..]
            else {
                panic!("{line}")
            };
            if !self.commits.contains_key(id) {
                let files = self.files_of(here, id);
                let commit = Commit {
                    parents: parents.split_whitespace().map(str::to_owned).collect(),
                    author: author.to_owned(),
                    date: date.parse().unwrap(),
                    committed: committed.parse().unwrap(),
                    request: subject.split_once("(#").map(|(_, number)| number.replace(')', "")),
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
            .map(|(tip, repo)| (tip.clone(), working_rows(repo)))
            .into();
        self.rows.clear();
        for row in
            self.working.iter().flat_map(|(_, rows)| rows).chain(&self.commits[&self.main].rows)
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
            let mut steps = self.detours_through(reversal).into_iter().chain([reversal]);
            steps.any(|step| self.commits[change].date >= step.at.as_second())
        };
        let before_rebasing = |change: &str, head: &str| {
            let first = self.first_version(change, &names);
            match self.knew(change, reversal, head) {
                Some(Knew::ByHolding) => {
                    let mut additions = self.additions(reversal, head).into_iter();
                    as_it_stands(first, if first == change { head } else { first })
                        || is_settled(change, head)
                        || additions.any(|one| one.is_committed && self.builds_on(first, one.at))
                }
                Some(_) => true,
                None => {
                    as_it_stands(change, head) || is_later(change) && as_it_stands(first, first)
                }
            }
        };
        let is_excused = |change: &str| {
            let is_there = |name: &&str| self.commits[change].files.contains_key(*name);
            let name = names.iter().rev().map(|(name, _)| name.as_str()).find(is_there);
            let Some((head, own)) = name.and_then(|name| self.squashed_by(change, name)) else {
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
        is_reached && !self.newest_of(&self.changes(tip, path)).into_iter().all(is_excused)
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

    /// The oldest copy of a commit that changes the file in the same way.
    fn first_version<'a>(&'a self, id: &'a str, names: &[(String, i64)]) -> &'a str {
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
    fn squashed_by(&self, id: &str, path: &str) -> Option<(&str, Vec<&str>)> {
        let commit = &self.commits[id];
        let (head, [parent]) = (self.requests.get(commit.request.as_ref()?)?, &commit.parents[..])
        else {
            return None;
        };
        let behind = self.ancestors(id);
        let base = *self.newest_of(&(&self.ancestors(head) & &self.ancestors(parent))).first()?;
        let is_same_work = self.commits[head].files.get(path)? == &commit.files[path]
            || self.patch(Some(base), head, path) == self.patch(Some(parent), id, path);
        let latest = self.newest_of(&self.changes(head, path));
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

    /// Of the files of `parent` that `id` lacks and that had the content of `path`, the one whose
    /// name ends most like it.
    fn moved_from(&self, parent: &str, id: &str, path: &str) -> Option<&str> {
        let (before, after) = (&self.commits[parent].files, &self.commits[id].files);
        let sources = before
            .iter()
            .filter(|(name, content)| !after.contains_key(*name) && **content == after[path]);
        let likeness = |name: &&str| {
            name.rsplit('/').zip(path.rsplit('/')).take_while(|(one, other)| one == other).count()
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
        let ink =
            |text: &str| text.replace(|c: char| c.is_whitespace() || "'\"`,;()".contains(c), "");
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
            self.working.iter().filter(|(tip, rows)| is_new(rows, std::slice::from_ref(tip)));
        let committed = committed.map(|at| Addition {
            author: &self.commits[at].author,
            at,
            is_committed: true,
        });
        committed
            .chain(working.map(|(at, _)| Addition { author: &self.user, at, is_committed: false }))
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
        let (change, additions) = (&self.commits[id], self.additions(reversal, head));
        let copy_of = |row: &Row| change.rows.iter().find(|other| other.id == row.id);
        let own = || additions.iter().filter(|addition| addition.author == change.author);
        let is_beneath = |addition: &Addition<'_>| {
            let first_parent = |id: &&str| self.commits[*id].parents.first().map(String::as_str);
            std::iter::successors(Some(addition.at), first_parent).any(|below| below == id)
        };
        if self.line(reversal).iter().any(|row| change.honors.as_ref() == Some(&row.id)) {
            Some(Knew::ByHonoring)
        } else if additions.iter().any(|addition| addition.is_committed && addition.at == id) {
            Some(Knew::ByAdding)
        } else if change.date < reversal.at.as_second() {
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
