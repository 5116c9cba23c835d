//! Flags at push, in CI and in review, and the health of a ledger.

#[cfg(unix)]
mod action;
mod annotations;
mod guard;
mod history;
mod lint;
mod patterns;
mod stale;
mod stats;
mod suggest;
mod symbols;
#[cfg(target_os = "linux")]
mod terminal;

use forewarn_core::ledger::{PATH as LEDGER, PRIVATE_PATH as PRIVATE};

use crate::support::TestRepo;

const LOGIN: &str = "src/auth/login.ts";
const SESSION: &str = "src/auth/session.ts";
const OLD_RULE: &str = "Sessions use JWT";
const NEW_RULE: &str = "Sessions use a cookie";

/// Two files under one committed decision, and its id.
fn governed() -> (TestRepo, String) {
    let repo = TestRepo::new();
    repo.write(LOGIN, "one\ntwo\nthree\nfour\nfive\n");
    repo.write(SESSION, "session\n");
    repo.write("README.md", "readme\n");
    repo.forewarn(["init"]).exits(0);
    let old = repo.decide(OLD_RULE, "src/auth/");
    repo.commit_all("Start");
    (repo, old)
}

/// [`governed`] after a committed reversal, and the reversal's id.
fn reversed() -> (TestRepo, String) {
    let (repo, old) = governed();
    let new = reverse_and_commit(&repo, &old);
    (repo, new)
}

fn reverse_and_commit(repo: &TestRepo, old: &str) -> String {
    let new = repo.reverse(old, NEW_RULE);
    repo.commit_all("Reverse");
    new
}

/// Gives `repo` a bare `origin` that holds its `main`.
fn publish(repo: &TestRepo) -> TestRepo {
    let origin = repo.cloned("origin.git", &["--bare"]);
    repo.git(["remote", "add", "origin", origin.root.to_str().unwrap()]);
    repo.git(["fetch", "--quiet", "origin"]);
    origin
}

/// Makes the push guard git's pre-push hook.
fn guard(repo: &TestRepo) {
    repo.forewarn(["install", "git", "--no-rules"]).exits(0);
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

#[track_caller]
fn assert_never_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(!text.contains(part), "{part:?} is in:\n{text}");
    }
}

/// Runs, in a shell, the command that follows `start` on a line of `text`.
#[track_caller]
fn run_suggested(repo: &TestRepo, text: &str, start: &str) {
    let line = text.lines().find_map(|line| line.find(start).map(|at| &line[at..]));
    let line = line.unwrap_or_else(|| panic!("no {start:?} in:\n{text}"));
    repo.run("sh", ["-c", &line[line.find("forewarn ").unwrap()..]], b"").exits(0);
}
