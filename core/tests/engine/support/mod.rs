//! Real repositories, on which the engine is called as the command line would call it.

#![allow(dead_code, reason = "a part serves only the tests of the binaries")]

mod agent;
mod expect;
mod repo;

pub use agent::*;
pub use expect::Expect;
use forewarn_core::ops::{self, Approval, Check, Draft};
use forewarn_core::staleness::{Flag, Report, Selection};
use forewarn_core::{Checkout, Decision, Scope, View};
pub use repo::*;

pub const LOGIN: &str = "src/auth/login.ts";
pub const SESSION: &str = "src/auth/session.ts";
pub const BOTH: [&str; 2] = [LOGIN, SESSION];
pub const NONE: [&str; 0] = [];
pub const OLD: &str = "Sessions use JWT";
pub const NEW: &str = "Sessions use cookies";

/// Two committed files under the committed decision [`OLD`]. Returns the decision's id too.
pub fn governed() -> (TestRepo, String) {
    let repo = TestRepo::new();
    let jwt = govern(&repo);
    (repo, jwt)
}

pub fn govern(repo: &TestRepo) -> String {
    repo.write(LOGIN, "login(jwt)\n");
    repo.write(SESSION, "session(jwt)\n");
    repo.write("README.md", "An API\n");
    repo.commit_all("Start");
    repo.init();
    let jwt = repo.decide(OLD, "src/auth/");
    repo.commit_all("Decide");
    jwt
}

/// The same with the committed reversal [`NEW`], which flags both files. Returns its id too.
pub fn reversed() -> (TestRepo, String) {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    (repo, cookies)
}

/// Reverses the decision and commits that. Returns the reversal's id.
pub fn reverse_and_commit(repo: &TestRepo, id: &str) -> String {
    let cookies = repo.reverse(id, NEW);
    repo.commit_all("Reverse");
    cookies
}

/// Commits that change nothing, to put what came before out of the engine's first reach.
pub fn pad(repo: &TestRepo, commits: usize) {
    for _ in 0..commits {
        repo.git(["commit", "--quiet", "--allow-empty", "-m", "Pad"]);
    }
}

pub fn draft(text: &str) -> Draft {
    Draft { text: Some(text.into()), ..Draft::default() }
}

/// A comma-separated list as a scope.
pub fn scope(list: &str) -> Scope {
    Scope::new(Scope::split_list(list))
}

/// Appends rows to the ledger, each of `(id, text, scope, supersedes)`.
pub fn add_rows(
    repo: &TestRepo,
    rows: impl Iterator<Item = (String, String, String, Option<String>)>,
) {
    let at = repo.environment().now();
    let rows = rows.map(|(id, text, scope, old)| {
        let mut row = serde_json::json!({"id": id, "decision": text, "scope": [scope], "at": at, "by": "Dana"});
        if let Some(old) = old {
            row["supersedes"] = old.into();
        }
        row
    });
    let ledger = ".trailstone/decisions.yml";
    repo.write(
        ledger,
        repo.read(ledger) + &serde_yaml::to_string(&rows.collect::<Vec<_>>()).unwrap(),
    );
}

pub fn paths_of(flags: &[Flag]) -> Vec<String> {
    flags.iter().map(|flag| flag.path.to_string()).collect()
}

/// The one decision with that id, or with that piece of text.
#[track_caller]
pub fn find(checkout: &Checkout, reference: &str) -> Decision {
    let found = checkout.decision_set().unwrap().find(reference);
    assert_eq!(found.len(), 1, "{reference} in {found:?}");
    found[0].clone()
}

/// What these write is left uncommitted.
impl TestRepo {
    pub fn checkout(&self) -> Checkout {
        Checkout::discover(&self.root, &self.environment(), View::COMMAND).unwrap()
    }

    pub fn init(&self) {
        ops::init(&self.checkout()).unwrap();
    }

    /// Returns the new id, as do `reverse` and `record`.
    #[track_caller]
    pub fn decide(&self, text: &str, list: &str) -> String {
        self.record(&[], Draft { scope: scope(list), ..draft(text) })
    }

    #[track_caller]
    pub fn reverse(&self, id: &str, text: &str) -> String {
        self.record(&[id], draft(text))
    }

    #[track_caller]
    pub fn propose(&self, id: &str, text: &str) -> String {
        self.record(&[id], Draft { proposed: true, ..draft(text) })
    }

    #[track_caller]
    pub fn rescope(&self, id: &str, list: &str) -> String {
        self.record(&[id], Draft { scope: scope(list), ..Draft::default() })
    }

    #[track_caller]
    pub fn record(&self, replaced: &[&str], mut draft: Draft) -> String {
        let checkout = self.checkout();
        draft.supersedes = replaced.iter().map(|id| find(&checkout, id)).collect();
        ops::decide(&checkout, &draft).unwrap().id.to_string()
    }

    /// An empty `list` means every file.
    #[track_caller]
    pub fn validate(&self, id: &str, list: &str) {
        let (checkout, check) = (self.checkout(), Check { scope: scope(list), ..Check::default() });
        ops::validate(&checkout, &[&find(&checkout, id)], &check).unwrap();
    }

    #[track_caller]
    pub fn ratify(&self, id: &str) {
        let checkout = self.checkout();
        ops::ratify(&checkout, &find(&checkout, id).id, Approval::OfTheCaller).unwrap();
    }

    /// What is wrong in the records, one problem to a line.
    pub fn problems(&self) -> String {
        let checkout = self.checkout();
        let problems = checkout.readable_decision_set().unwrap().problems.iter();
        problems.map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn report(&self) -> Report {
        self.checkout().stale(&Selection::default()).unwrap()
    }

    #[track_caller]
    pub fn flagged(&self) -> Vec<String> {
        paths_of(&self.report().flags)
    }

    #[track_caller]
    pub fn behind(&self) -> Vec<String> {
        paths_of(&self.report().behind)
    }
}
