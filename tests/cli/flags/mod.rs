//! When a file is flagged.

mod caches;
mod clones;
mod histories;
mod joining;
mod oracle;
mod random_teams;
mod scopes;
mod worked_cases;

use forewarn_core::ledger::PATH as LEDGER;

use crate::support::{TestRepo, paths_in};

const LOGIN: &str = "src/auth/login.ts";
const SESSION: &str = "src/auth/session.ts";
const BOTH: [&str; 2] = [LOGIN, SESSION];
const NONE: [&str; 0] = [];

/// Two committed files under a committed decision. Returns the decision's id too.
fn governed() -> (TestRepo, String) {
    let repo = TestRepo::new();
    let jwt = govern(&repo);
    (repo, jwt)
}

fn govern(repo: &TestRepo) -> String {
    repo.write(LOGIN, "login(jwt)\n");
    repo.write(SESSION, "session(jwt)\n");
    repo.write("README.md", "An API\n");
    repo.commit_all("Start");
    repo.forewarn(["init"]).exits(0);
    let jwt = repo.decide("Sessions use JWT", "src/auth/");
    repo.commit_all("Decide");
    jwt
}

/// Reverses the decision and commits that. Returns the reversal's id.
fn reverse_and_commit(repo: &TestRepo, id: &str) -> String {
    let cookies = repo.reverse(id, "Sessions use cookies");
    repo.commit_all("Reverse");
    cookies
}

fn behind(repo: &TestRepo) -> Vec<String> {
    paths_in(&repo.forewarn(["stale", "--json"]).json()["behind"])
}

/// Commits that change nothing, to put what came before out of the engine's first reach.
fn pad(repo: &TestRepo, commits: usize) {
    for _ in 0..commits {
        repo.git(["commit", "--quiet", "--allow-empty", "-m", "Pad"]);
    }
}
