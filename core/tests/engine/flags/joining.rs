//! Which ledgers a checkout answers from.

use super::*;

#[test]
fn the_default_branch_is_found_whatever_it_is_called() {
    for name in ["master", "trunk", "production"] {
        let repo = TestRepo::initialised_with(&["--initial-branch", name]);
        let jwt = govern(&repo);
        let side = repo.worktree("side");
        reverse_and_commit(&repo, &jwt);
        repo.git(["switch", "--quiet", "--create", "elsewhere", "HEAD~"]);
        assert_eq!(side.flagged(), BOTH, "on {name}");
    }
}

#[test]
fn a_remote_need_not_be_called_origin_nor_announce_its_head() {
    let repo = TestRepo::initialised_with(&["--initial-branch=production"]);
    let jwt = govern(&repo);
    let clone = repo.cloned("clone", &["--origin", "company"]);
    clone.git(["remote", "set-head", "company", "--delete"]);
    reverse_and_commit(&repo, &jwt);
    assert_eq!(clone.flagged(), NONE);
    clone.git(["fetch", "--quiet", "company"]);
    assert_eq!(clone.flagged(), BOTH);
}

#[test]
fn a_detached_head_hears_of_a_reversal() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.git(["switch", "--quiet", "--detach", "HEAD~"]);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn worktrees_of_a_bare_repository_share_reversals_and_private_decisions() {
    let (origin, jwt) = governed();
    let bare = origin.cloned("bare.git", &["--bare"]);
    let main = bare.at(bare.sibling("main"));
    bare.git(["worktree", "add", "--quiet", main.root.to_str().unwrap(), "main"]);
    let side = bare.worktree("side");
    main.reverse(&jwt, "Sessions use cookies");
    assert_eq!(side.flagged(), BOTH);
    side.record(&[], Draft { scope: scope("README.md"), private: true, ..draft("A secret") });
    assert_eq!(find(&main.checkout(), "A secret").scope, scope("README.md"));
}

#[test]
fn an_experiment_on_a_side_branch_governs_only_that_branch() {
    let (repo, jwt) = governed();
    let (experiment, other) = (repo.worktree("experiment"), repo.worktree("other"));
    reverse_and_commit(&experiment, &jwt);
    assert_eq!(experiment.flagged(), BOTH);
    assert_eq!(repo.flagged(), NONE);
    assert_eq!(other.flagged(), NONE);
}

#[test]
fn a_release_branch_goes_its_own_way() {
    let (repo, jwt) = governed();
    let release = repo.worktree("release/1.x");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(release.flagged(), NONE);
    release.write(".trailstone/forewarn.yml", "independent_branches: []\n");
    assert_eq!(release.flagged(), BOTH);
}

#[test]
fn a_ratification_on_main_beats_a_worktrees_copy_of_the_proposal() {
    let (repo, jwt) = governed();
    let cookies = repo.propose(&jwt, "Sessions use cookies");
    repo.commit_all("Propose");
    let side = repo.worktree("side");
    repo.ratify(&cookies);
    assert_eq!(side.flagged(), BOTH);
}

#[test]
fn a_branch_older_than_the_ledger_hears_of_it() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    side.git(["reset", "--quiet", "--hard", "HEAD~"]);
    reverse_and_commit(&repo, &jwt);
    assert_eq!(side.flagged(), BOTH);
}

#[test]
fn a_broken_ledger_on_origin_counts_as_its_last_readable_version() {
    let (repo, jwt) = governed();
    let clone = repo.cloned("clone", &[]);
    reverse_and_commit(&repo, &jwt);
    repo.commit(LEDGER, "- id: [\n");
    clone.git(["fetch", "--quiet"]);
    assert_eq!(clone.flagged(), BOTH);
    assert!(clone.problems().contains("on origin/main"));
}

#[test]
fn a_first_decision_on_a_branch_older_than_the_ledger_keeps_the_teams_settings() {
    let repo = TestRepo::new();
    repo.commit("README.md", "An API\n");
    let side = repo.worktree("side");
    repo.commit(".trailstone/forewarn.yml", "capture: true\n");
    side.decide("Docs are short", "README.md");
    for _cold_then_warm in 0..2 {
        assert!(side.checkout().settings().capture);
    }
    side.write(".trailstone/forewarn.yml", "capture: false\n");
    assert!(!side.checkout().settings().capture);
}

#[test]
fn a_release_branch_stays_independent_during_a_rebase() {
    let (repo, jwt) = governed();
    let release = repo.worktree("release/1");
    release.commit("README.md", "Released\n");
    reverse_and_commit(&repo, &jwt);
    release.run("git", ["rebase", "--exec", "false", "HEAD~1"], b"").exits(1);
    assert_eq!(release.git(["branch", "--show-current"]), "");
    assert_eq!(release.flagged(), NONE);
}
