//! Random team histories, judged by the engine and by the oracle.

use std::collections::BTreeSet;

use fastrand::Rng;
use forewarn_core::ops::{self, Approval, Mode};
use forewarn_core::staleness::{Flag, Verdict};
use forewarn_core::{DecisionId, Environment, RepoPath};

use super::oracle::{Oracle, Row};
use super::*;

const AUTHORS: [&str; 3] = ["Dana", "Lee", "Sam"];
const BRANCHES: [&str; 3] = ["main", "one", "two"];
const FOLDERS: [&str; 3] = ["a", "b", "c"];
const STEPS: usize = 45;

struct Team {
    rng: Rng,
    checkouts: Vec<TestRepo>,
    oracle: Oracle,
    story: Vec<String>,
}

impl Team {
    fn new(seed: u64) -> Self {
        let main = TestRepo::new();
        for (folder, number) in FOLDERS.iter().flat_map(|folder| [(folder, 1), (folder, 2)]) {
            main.write(
                &format!("{folder}/{number}"),
                format!("{folder}{number}\n-\n-\n-\n-\n-\n-\nend\n"),
            );
        }
        main.init();
        ops::set_setting(&main.checkout(), &["row_files"], &(seed % 2 == 1)).unwrap();
        main.decide("Rule a", "a/");
        main.decide("Rule b", "b/");
        main.commit_all("Start");
        let checkouts = vec![main.clone(), main.worktree("one"), main.worktree("two")];
        Self { rng: Rng::with_seed(seed), checkouts, oracle: Oracle::default(), story: Vec::new() }
    }

    /// Someone does something in some checkout, and then looks at the flags there.
    fn step(&mut self) -> usize {
        let (branch, author) = (self.rng.usize(..3), AUTHORS[self.rng.usize(..3)]);
        let repo = self.checkouts[branch].as_author(author);
        self.oracle.look(&repo, &self.checkouts[0], author);
        let deed = match self.rng.u8(..20) {
            0..6 => self.change_a_file(&repo),
            6..12 => self.change_the_ledger(&repo),
            12..19 => self.take_from_another_branch(&repo),
            _ => {
                let folded = (branch == 0).then(|| ops::fold(&repo.checkout()).unwrap());
                pad(&repo, 14);
                format!("folds {folded:?}, and pads")
            }
        };
        self.story.push(format!("{author} on {}: {deed}", BRANCHES[branch]));
        self.compare(&repo, author)
    }

    fn pick(&mut self, wanted: impl Fn(&Row) -> bool) -> Option<Row> {
        self.rng
            .choice(self.oracle.rows.iter().filter(|row| wanted(row)).collect::<Vec<_>>())
            .cloned()
    }

    fn change_a_file(&mut self, repo: &TestRepo) -> String {
        let listing = repo.git(["ls-files", "--", "a", "b", "c"]);
        let path = self.rng.choice(listing.lines().collect::<Vec<_>>()).unwrap();
        let (old, unique) = (repo.read(path), self.story.len());
        let new_path = format!("{}/n{unique}", FOLDERS[self.rng.usize(..3)]);
        let deed = self
            .rng
            .choice(["prepends", "prepends", "appends", "appends", "indents", "moves", "adds"])
            .unwrap();
        match deed {
            "prepends" => repo.write(path, format!("edit {unique}\n{old}")),
            "appends" => repo.write(path, format!("{old}edit {unique}\n")),
            "indents" => repo.write(path, format!(" ('{old}');\n")),
            "adds" => repo.write(&new_path, format!("new {unique}\n")),
            _ => {
                repo.write(&new_path, old);
                std::fs::remove_file(repo.root.join(path)).unwrap();
            }
        }
        let honored = self.pick(|row| row.validates.is_none()).filter(|_| self.rng.u8(..6) == 0);
        let message =
            honored.map_or("Work".to_owned(), |row| format!("Work\n\nHonors: {}", row.id));
        let with_ledger = self.rng.bool();
        repo.git(["add", "--all", "--", ".", if with_ledger { "." } else { ":!.trailstone" }]);
        repo.git(["commit", "--quiet", "-m", &message]);
        format!("{deed} {path} ({new_path}), {message:?}, with the ledger: {with_ledger}")
    }

    fn change_the_ledger(&mut self, repo: &TestRepo) -> String {
        let rows = self.oracle.rows.clone();
        let is_replaced = |row: &Row| {
            rows.iter().any(|new| new.status.is_none() && new.supersedes.as_ref() == Some(&row.id))
        };
        let in_force = self
            .pick(|row| row.validates.is_none() && row.status.is_none() && !is_replaced(row))
            .unwrap();
        let earlier = rows
            .iter()
            .find(|old| in_force.supersedes.as_ref() == Some(&old.id))
            .filter(|_| self.rng.u8(..4) == 0);
        let text = earlier.map_or(format!("Rule {}", self.story.len()), |old| old.decision.clone());
        let folder = format!("{}/", FOLDERS[self.rng.usize(..3)]);
        let proposal = self.pick(|row| row.status.is_some());
        let named = self.pick(|row| row.supersedes.is_some() || is_replaced(row));
        let checkout = repo.checkout();
        let reverse = |proposed, list| {
            let supersedes = vec![find(&checkout, &in_force.id)];
            let draft = Draft { supersedes, proposed, scope: scope(list), ..draft(&text) };
            let answer = ops::decide(&checkout, &draft).map(|new| new.id);
            format!(
                "reverses {} to {text:?} {list}, proposed: {proposed} -> {answer:?}",
                in_force.id
            )
        };
        let deed = match (self.rng.u8(..8), &proposal, &named) {
            (0..3, Some(proposal), _) => {
                let id = DecisionId::new(&proposal.id);
                format!("ratifies {id} -> {:?}", ops::ratify(&checkout, &id, Approval::OfTheCaller))
            }
            (0, ..) => reverse(true, ""),
            (3..6, _, Some(named)) => {
                repo.validate(&named.id, &folder);
                format!("validates {} {folder}", named.id)
            }
            (6, ..) => reverse(false, &folder),
            _ => reverse(false, ""),
        };
        let is_committed = self.rng.u8(..3) > 0;
        if is_committed {
            repo.commit_all("Record");
        }
        format!("{deed}, committed: {is_committed}")
    }

    fn take_from_another_branch(&mut self, repo: &TestRepo) -> String {
        if !repo.git(["status", "--porcelain"]).is_empty() {
            repo.commit_all("Record");
        }
        let verbs = ["merge", "merge", "rebase", "rebase", "cherry-pick", "merge --squash"];
        let (verb, branch) = (self.rng.choice(verbs).unwrap(), BRANCHES[self.rng.usize(..3)]);
        let args = verb.split(' ').chain([branch]);
        let has_worked = repo.with_var("GIT_EDITOR", "true").run("git", args, b"").status == 0;
        if verb == "merge --squash" {
            let number = self.story.len();
            repo.git(["update-ref", &format!("refs/pull/{number}/head"), branch]);
            repo.commit_all(&format!("Squash (#{number})"));
        } else if !has_worked && verb == "merge" {
            repo.commit_all("Merge with conflicts");
        } else if !has_worked {
            repo.run("git", [verb, "--abort"], b"");
        }
        // A ratification merged by hand is the ledger's own subject; here it only must be readable.
        let is_displaced = repo.problems().contains("behind another row");
        let is_plain = serde_yaml::from_str::<serde_yaml::Value>(&repo.read(LEDGER)).is_ok();
        if repo.checkout().decision_set().is_err() || !(is_plain || is_displaced) {
            let before = if verb == "merge --squash" { "HEAD~" } else { "ORIG_HEAD" };
            repo.git(["reset", "--quiet", "--hard", before]);
        } else if is_displaced {
            // The oracle reads plain YAML.
            ops::repair(&repo.checkout(), Mode::Write).unwrap();
            repo.git(["commit", "--quiet", "--amend", "--no-edit", "--", LEDGER]);
        }
        format!("{verb} {branch}, cleanly: {has_worked}")
    }

    /// Returns how many verdicts there were to compare.
    fn compare(&mut self, repo: &TestRepo, author: &str) -> usize {
        self.oracle.look(repo, &self.checkouts[0], author);
        let pairs = |flags: Vec<Flag>| {
            flags.into_iter().map(|flag| (flag.path.to_string(), flag.now.id.to_string())).collect()
        };
        let surveyed = || {
            let report = repo.checkout().stale(&Selection::default()).unwrap();
            [report.flags, report.behind].map(pairs)
        };
        let cached: [BTreeSet<_>; 2] = surveyed();
        let story = self.story.join("\n");
        if self.oracle.has_one_merge_base() {
            assert_eq!(
                cached,
                self.oracle.verdicts(),
                "the engine and the oracle, after:\n{story}"
            );
        }

        let checkout = repo.checkout();
        let paths = checkout.repo().tracked().unwrap();
        let with = |verdict| {
            let flags_of = |path: &RepoPath| {
                let lines = checkout.path_status(path).unwrap().reversed.into_iter();
                lines
                    .filter(|line| line.verdict == verdict)
                    .map(|line| line.flag(path))
                    .collect::<Vec<_>>()
            };
            pairs(paths.iter().flat_map(flags_of).collect())
        };
        if self.rng.u8(..3) == 0 {
            assert_eq!(
                cached,
                [Verdict::Flagged, Verdict::Behind].map(with),
                "all and each, after:\n{story}"
            );
        }

        let (cache, aside) = (checkout.state_folder(), repo.sibling("cache"));
        std::fs::rename(&cache, &aside).unwrap();
        assert_eq!(cached, surveyed(), "cached and cold, after:\n{story}");
        std::fs::remove_dir_all(&cache).unwrap();
        std::fs::rename(aside, cache).unwrap();
        cached.iter().map(BTreeSet::len).sum()
    }
}

/// `FOREWARN_SEEDS=100..200` tries other histories.
#[test]
fn the_engine_agrees_with_a_plain_reading_of_the_rules() {
    let environment = Environment::of_process();
    let (first, end) =
        environment.var("FOREWARN_SEEDS").unwrap_or("0..3").split_once("..").unwrap();
    let mut verdicts = 0;
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        eprintln!("seed {seed}");
        let mut team = Team::new(seed);
        verdicts += (0..STEPS).map(|_| team.step()).sum::<usize>();
    }
    assert!(verdicts > STEPS, "these histories raise too few flags to prove anything");
}
