//! The cases that the manual works through.

use super::*;

#[test]
fn a_reversal_flags_its_files_committed_or_not() {
    let (repo, jwt) = governed();
    assert_eq!(repo.flagged(), NONE);
    repo.reverse(&jwt, "Sessions use cookies");
    assert_eq!(repo.flagged(), BOTH);
    repo.commit_all("Reverse");
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_proposed_reversal_flags_nothing() {
    let (repo, jwt) = governed();
    repo.propose(&jwt, "Sessions use cookies");
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_fix_in_the_commit_that_reverses_knew() {
    let (repo, jwt) = governed();
    repo.write(LOGIN, "login(cookie)\n");
    reverse_and_commit(&repo, &jwt);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_fix_committed_ahead_of_the_ledger_knew() {
    let (repo, jwt) = governed();
    repo.reverse(&jwt, "Sessions use cookies");
    repo.commit(LOGIN, "login(cookie)\n");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.commit_all("Commit the ledger");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn an_uncommitted_reversal_reaches_a_linked_worktree() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    repo.reverse(&jwt, "Sessions use cookies");
    assert_eq!(side.flagged(), BOTH);
}

#[test]
fn later_work_in_a_worktree_that_lacks_the_row_stays_flagged() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    reverse_and_commit(&repo, &jwt);
    side.write(LOGIN, "login(jwt, refresh)\n");
    side.write("src/auth/new.ts", "refresh(jwt)\n");
    side.commit_all("Refresh tokens");
    let all = [LOGIN, "src/auth/new.ts", SESSION];
    assert_eq!(side.flagged(), all);
    repo.git(["merge", "--no-edit", "side"]);
    assert_eq!(repo.flagged(), all);
}

#[test]
fn an_honors_trailer_says_that_the_work_knew() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    let cookies = reverse_and_commit(&repo, &jwt);
    side.write(LOGIN, "login(cookie)\n");
    side.write("src/auth/new.ts", "refresh(cookie)\n");
    side.commit_all(&format!("Use cookies\n\nHonors: {cookies}"));
    assert_eq!(side.flagged(), [SESSION]);
    repo.git(["merge", "--no-edit", "side"]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_validation_says_nothing_of_unmerged_work() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    side.commit(LOGIN, "login(jwt, refresh)\n");
    let cookies = repo.reverse(&jwt, "Sessions use cookies");
    repo.validate(&cookies, "src/auth/");
    repo.commit_all("Reverse and validate");
    assert_eq!(side.flagged(), [LOGIN]);
    side.git(["rebase", "main"]);
    assert_eq!(side.flagged(), [LOGIN]);
}

#[test]
fn files_that_main_has_fixed_are_behind_in_an_older_branch_or_clone() {
    let (repo, jwt) = governed();
    let (side, clone) = (repo.worktree("side"), repo.cloned("clone", &[]));
    repo.write(LOGIN, "login(cookie)\n");
    repo.write(SESSION, "session(cookie)\n");
    reverse_and_commit(&repo, &jwt);
    clone.git(["fetch", "--quiet"]);
    for older in [side, clone] {
        assert_eq!(older.flagged(), NONE);
        assert_eq!(older.behind(), BOTH);
    }
}

#[test]
fn indenting_and_chmod_clear_nothing() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "    login( jwt )\r\n\r\n");
    repo.git(["update-index", "--chmod=+x", SESSION]);
    repo.git(["commit", "--quiet", "-m", "Make it executable"]);
    repo.git(["checkout", "--", SESSION]);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_flag_follows_a_file_that_moves_out_of_the_scope() {
    let (repo, jwt) = governed();
    reverse_and_commit(&repo, &jwt);
    repo.git(["mv", LOGIN, "src/login.ts"]);
    repo.commit_all("Move");
    assert_eq!(repo.flagged(), [SESSION, "src/login.ts"]);
}

#[test]
fn a_file_that_left_the_scope_first_is_not_flagged() {
    let (repo, jwt) = governed();
    // Both fall in one second, unless `reverse` waits for the next.
    let repo = repo.on_the_real_clock();
    repo.git(["mv", LOGIN, "src/login.ts"]);
    repo.commit_all("Move");
    repo.reverse(&jwt, "Sessions use cookies");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn two_reversals_in_a_line_give_one_flag() {
    let (repo, jwt) = governed();
    let cookies = reverse_and_commit(&repo, &jwt);
    let opaque = repo.reverse(&cookies, "Sessions are opaque ids");
    repo.validate(&opaque, LOGIN);
    let flags = repo.report().flags;
    assert_eq!(paths_of(&flags), [SESSION]);
    assert_eq!(flags[0].was.text, "Sessions use JWT");
    assert_eq!(flags[0].now.text, "Sessions are opaque ids");
}
