//! Decisions that stay on this machine.

use forewarn_core::ledger::PRIVATE_PATH as PRIVATE;

use super::*;

/// A project in which private rows wait in the work tree, as they do in an agent's sandbox.
fn sandboxed() -> TestRepo {
    let repo = project();
    repo.write(".git/forewarn-private", "not a folder");
    repo
}

#[track_caller]
fn assert_nothing_leaks(repo: &TestRepo) {
    repo.commit_all("Everything");
    assert!(!repo.git(["log", "--all", "--patch"]).contains("Secret"));
}

#[test]
fn a_cloned_ignore_file_cannot_expose_the_private_ledger() {
    let repo = sandboxed();
    repo.commit(".trailstone/.gitignore", "/private.yml\n!*\n");

    repo.record(&["decide", "Secret", "--private"]);

    assert_nothing_leaks(&repo);
}

#[test]
fn a_private_ledger_that_git_tracks_takes_no_row() {
    let repo = sandboxed();
    repo.write(PRIVATE, "# tracked by mistake\n");
    repo.git(["add", "--force", PRIVATE]);

    refused(repo.forewarn(["decide", "Secret", "--private"]), &["git rm --cached"]);
    assert_nothing_leaks(&repo);
}

#[cfg(unix)]
#[test]
fn a_cloned_link_cannot_choose_where_private_decisions_go() {
    let repo = sandboxed();
    std::os::unix::fs::symlink("../site/notes.txt", repo.root.join(PRIVATE)).unwrap();

    refused(repo.forewarn(["decide", "Secret", "--private"]), &["link"]);

    assert!(!repo.root.join("site").exists());
}

#[test]
fn a_rule_that_only_looks_like_ours_does_not_pass_for_it() {
    for look_alike in [" /private.yml", "/private.yml\t"] {
        let repo = sandboxed();
        repo.write(".trailstone/.gitignore", format!("{look_alike}\n"));
        repo.write(".gitignore", "!private.yml\n");
        repo.record(&["decide", "Secret one", "--private"]);
        assert_nothing_leaks(&repo);
    }
}

#[cfg(unix)]
#[test]
fn a_cloned_link_does_not_feed_the_private_ledger_to_a_command() {
    let repo = sandboxed();
    repo.record(&["decide", "Secret one", "--private"]);
    std::os::unix::fs::symlink(PRIVATE, repo.root.join("export.md")).unwrap();
    repo.forewarn(["journal", "init"]).exits(0);
    let refusal = repo.forewarn(["journal", "attach", "export.md", "--fidelity", "verbatim"]);
    assert!(refusal.exits(2).stderr.contains("is a link"));
    assert_nothing_leaks(&repo);
}

#[test]
fn a_commit_cannot_honor_a_decision_that_others_lack() {
    let repo = sandboxed();
    let id = repo.record(&["decide", "Secret one", "--scope", "src/auth/", "--private"]);
    repo.write(LOGIN, "changed\n");
    repo.git(["add", LOGIN]);
    let refusal = repo.forewarn(["trail", "commit", "-m", "Change", "--honors", &id]).exits(2);
    assert!(refusal.stderr.contains("names no record"), "{refusal}");
}

#[test]
fn rows_that_wait_in_a_linked_worktree_are_carried_over_from_any_other() {
    let rows = "- id: d_11111111\n  decision: Secret\n  scope: [src/]\n";
    let events: [fn(&TestRepo); 2] = [
        |repo| drop(repo.forewarn(["list"]).exits(0)),
        |repo| drop(crate::hooks::agent::Agent::new(repo).stops()),
    ];
    for event in events {
        let repo = project();
        let side = repo.worktree("side");
        side.write(PRIVATE, rows);
        event(&repo);
        repo.git(["worktree", "remove", "--force", side.root.to_str().unwrap()]);
        assert!(repo.forewarn(["list"]).exits(0).stdout.contains("Secret"));
    }
}

#[test]
fn another_repository_where_a_worktree_was_keeps_its_rows() {
    let repo = project();
    let side = repo.worktree("side");
    std::fs::remove_file(side.root.join(".git")).unwrap();
    side.git(["init", "--quiet"]);
    side.write(PRIVATE, "- id: d_11111111\n  decision: Secret\n");
    assert!(!repo.forewarn(["list"]).exits(0).stdout.contains("Secret"));
}
