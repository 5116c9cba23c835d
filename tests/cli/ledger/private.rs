//! Decisions that stay on this machine.

use forewarn_core::ledger::PRIVATE_PATH as PRIVATE;

use super::*;

#[track_caller]
fn assert_nothing_leaks(repo: &TestRepo) {
    repo.commit_all("Everything");
    assert!(!repo.git(["log", "--all", "--patch"]).contains("Secret"));
}

#[test]
fn what_follows_from_a_private_decision_is_private_too() {
    let repo = project();
    let head = repo.git(["rev-parse", "HEAD"]);
    let old = repo.record(&["decide", "Secret one", "--scope", "src/auth/", "--private"]);

    let new = repo.reverse(&old, "Secret two");
    repo.forewarn(["validate", &new, LOGIN, "--note", "Secret three"]).exits(0);

    assert_eq!(repo.flagged(), [SESSION]);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
    let rows = trailstone::read(&repo.read(PRIVATE));
    assert!(rows.len() == 3 && rows.iter().all(|row| row["head"] == head.as_str()));
    assert_nothing_leaks(&repo);
}

#[test]
fn the_first_private_decision_in_a_worktree_is_ignored_in_the_main_checkout() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "login\n");
    let worktree = repo.worktree("feature");
    // Nothing can be written below `.git/info`, whoever runs the test.
    repo.write(".git/info", "");

    let id = worktree.record(&["decide", "Secret", "--scope", LOGIN, "--private"]);

    assert_eq!(decision(&repo, &id)["source"], "private");
    assert_eq!(repo.git(["status", "--porcelain"]) + &worktree.git(["status", "--porcelain"]), "");
    assert_nothing_leaks(&repo);
}

#[test]
fn a_cloned_ignore_file_cannot_expose_the_private_ledger() {
    let repo = project();
    repo.commit(".trailstone/.gitignore", "/private.yml\n!*\n");

    repo.record(&["decide", "Secret", "--private"]);

    assert_nothing_leaks(&repo);
}

#[test]
fn a_private_ledger_that_git_tracks_takes_no_row() {
    let repo = project();
    repo.write(PRIVATE, "# tracked by mistake\n");
    repo.git(["add", "--force", PRIVATE]);

    refused(repo.forewarn(["decide", "Secret", "--private"]), &["git rm --cached"]);
    assert_nothing_leaks(&repo);
}

#[test]
fn a_validation_reaches_the_team_although_a_private_reversal_follows() {
    let (repo, old, new) = reversed_project();
    let secret = repo.record(&["reverse", &new, "Secret", "--private"]);

    repo.forewarn(["validate", &old]).exits(0);

    assert!(repo.flagged().is_empty() && !repo.read(LEDGER).contains(&secret));
    assert_nothing_leaks(&repo);
    assert!(repo.cloned("teammate", &[]).flagged().is_empty());
}

#[test]
fn a_reversal_tried_in_private_can_be_made_for_everyone() {
    let repo = project();
    let old = repo.decide("Sessions use JWT", "src/auth/");
    repo.record(&["reverse", &old, "Secret", "--private"]);

    let new = repo.reverse(&old, "Sessions use a cookie");

    assert_eq!(decision(&repo, &new)["source"], "ledger");
    assert_nothing_leaks(&repo);
}

#[cfg(unix)]
#[test]
fn a_cloned_link_cannot_choose_where_private_decisions_go() {
    let repo = project();
    std::os::unix::fs::symlink("../site/notes.txt", repo.root.join(PRIVATE)).unwrap();

    refused(repo.forewarn(["decide", "Secret", "--private"]), &["link"]);

    assert!(!repo.root.join("site").exists());
}

#[test]
fn a_baseline_also_settles_the_public_rule_behind_a_private_one() {
    let repo = project();
    let cookies = repo.reverse(&repo.decide("Use JWT", "src/auth/"), "Use cookies");
    repo.record(&["reverse", &cookies, "Secret cookies", "--private"]);
    repo.forewarn(["validate", "--all"]).exits(0);
    assert_nothing_leaks(&repo);
    repo.forewarn(["stale"]).exits(0);
    repo.forewarn(["stale", "--format", "github"]).exits(0);
}

#[test]
fn a_rule_that_only_looks_like_ours_does_not_pass_for_it() {
    for look_alike in [" /private.yml", "/private.yml\t"] {
        let repo = project();
        repo.write(".trailstone/.gitignore", format!("{look_alike}\n"));
        repo.write(".gitignore", "!private.yml\n");
        repo.record(&["decide", "Secret one", "--private"]);
        assert_nothing_leaks(&repo);
    }
}

#[cfg(unix)]
#[test]
fn a_cloned_link_does_not_feed_the_private_ledger_to_a_command() {
    let repo = project();
    repo.record(&["decide", "Secret one", "--private"]);
    std::os::unix::fs::symlink(PRIVATE, repo.root.join("export.md")).unwrap();
    repo.forewarn(["journal", "init"]).exits(0);
    let refusal = repo.forewarn(["journal", "attach", "export.md", "--fidelity", "verbatim"]);
    assert!(refusal.exits(2).stderr.contains("is a link"));
    assert_nothing_leaks(&repo);
}

#[test]
fn a_commit_cannot_honor_a_decision_that_others_lack() {
    let repo = project();
    let id = repo.record(&["decide", "Secret one", "--scope", "src/auth/", "--private"]);
    repo.write(LOGIN, "changed\n");
    repo.git(["add", LOGIN]);
    let refusal = repo.forewarn(["trail", "commit", "-m", "Change", "--honors", &id]).exits(2);
    assert!(refusal.stderr.contains("names no record"), "{refusal}");
}
