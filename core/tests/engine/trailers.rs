//! What a squash and a revert do to the records in commit trailers.

use forewarn_core::Status;

use crate::support::*;

const CENTS: &str = "Use cents\n\nDecision: cents\nScope: src/";

fn in_force(repo: &TestRepo) -> Vec<String> {
    let checkout = repo.checkout();
    let active = checkout.decision_set().unwrap().with_status(Status::Active);
    active.map(|one| format!("{}: {}", one.id, one.text)).collect()
}

#[test]
fn a_squash_keeps_what_its_commits_opened_and_ended() {
    let repo = TestRepo::new();
    repo.commit("README.md", "An API\n");
    let side = repo.worktree("side");
    side.commit_saying("src/a", "f64", "Use floats\n\nDecision: floats\nScope: src/");
    side.commit_saying("src/a", "i64", &format!("{CENTS}\nSupersedes: floats"));
    side.commit("src/b", "more");
    repo.git(["merge", "--quiet", "--squash", "side"]);
    repo.git(["commit", "--quiet", "--no-edit"]);
    assert_eq!(in_force(&repo), ["cents: Use cents"]);
    assert_eq!(repo.problems(), "");
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_record_whose_commit_is_reverted_is_reported_until_it_is_ended() {
    let repo = TestRepo::new();
    repo.commit("README.md", "An API\n");
    repo.commit_saying("src/a", "i64", CENTS);
    for is_reported in [true, false, true] {
        repo.git(["revert", "--no-edit", "HEAD"]);
        assert_eq!(repo.problems().contains("opened cents, which is still in force"), is_reported);
    }
    repo.commit_all("End it\n\nResolves: cents\nOutcome: refuted");
    assert_eq!((in_force(&repo).len(), repo.problems().as_str()), (0, ""));
}
