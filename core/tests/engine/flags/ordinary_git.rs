//! Rebases, squashes, formatters, bots and moves clear no flag. Each answer is stated by hand, and
//! both the oracle and the engine are held to it.

use super::oracle::Oracle;
use super::*;

#[track_caller]
fn assert_flags(repo: &TestRepo, main: &TestRepo, expected: &[&str]) {
    let mut oracle = Oracle::default();
    oracle.look(repo, main, "Dana");
    let [flagged, _] = oracle.verdicts();
    let flagged: Vec<_> = flagged.into_iter().map(|(path, _)| path).collect();
    assert_eq!(flagged, expected, "by the oracle");
    assert_eq!(repo.flagged(), expected);
}

/// Lee's branch, which left main before the reversal and then changed `login.ts`.
pub fn unaware_branch() -> (TestRepo, TestRepo) {
    let (repo, jwt) = governed();
    let side = repo.worktree("side").as_author("Lee");
    reverse_and_commit(&repo, &jwt);
    side.commit(LOGIN, "login(jwt)\nrefresh(jwt)\n");
    (repo, side)
}

/// As a forge's button does it.
pub fn squash(repo: &TestRepo, branch: &str, number: u32) {
    repo.git(["update-ref", &format!("refs/pull/{number}/head"), branch]);
    repo.git(["merge", "--quiet", "--squash", branch]);
    repo.commit_all(&format!("Work (#{number})"));
}

#[test]
fn unaware_work_stays_flagged_however_often_it_is_rebased() {
    let (repo, side) = unaware_branch();
    for round in ["once", "twice"] {
        repo.commit("README.md", round);
        side.git(["rebase", "--quiet", "main"]);
        assert_flags(&side, &repo, &BOTH);
    }
}

#[test]
fn a_fix_stays_a_fix_after_a_rebase() {
    let (repo, _) = reversed();
    let side = repo.worktree("side").as_author("Lee");
    side.commit(LOGIN, "login(cookie)\n");
    repo.commit("README.md", "A better API\n");
    side.git(["rebase", "--quiet", "main"]);
    assert_flags(&side, &repo, &[SESSION]);
}

#[test]
fn a_fix_amended_into_rebased_work_knew() {
    let (repo, side) = unaware_branch();
    side.git(["rebase", "--quiet", "main"]);
    side.git(["commit", "--quiet", "--amend", "-m", "Reworded"]);
    assert_flags(&side, &repo, &BOTH);
    side.write(LOGIN, "login(cookie)\nrefresh(cookie)\n");
    side.git(["commit", "--quiet", "--all", "--amend", "--no-edit"]);
    assert_flags(&side, &repo, &[SESSION]);
}

/// Lee's branch, which changed `login.ts` before the reversal and was then rebased onto it.
fn old_work_rebased() -> (TestRepo, TestRepo) {
    let (repo, jwt) = governed();
    let side = repo.worktree("side").as_author("Lee").with_var("GIT_EDITOR", "true");
    side.commit(LOGIN, "login(jwt)\nrefresh(jwt)\n");
    reverse_and_commit(&repo, &jwt);
    side.git(["rebase", "--quiet", "main"]);
    (repo, side)
}

fn amend(repo: &TestRepo, path: &str, content: &str) {
    repo.write(path, content);
    repo.git(["commit", "--quiet", "--amend", "--no-edit", "--", path]);
}

fn fix_up(repo: &TestRepo, content: &str) {
    repo.write(LOGIN, content);
    repo.git(["commit", "--quiet", "--all", "--fixup", "HEAD"]);
}

fn autosquash(repo: &TestRepo) {
    repo.with_var("GIT_EDITOR", "true").git(["rebase", "--quiet", "-i", "--autosquash", "main"]);
}

#[test]
fn a_fix_amended_into_work_from_before_the_reversal_knew() {
    let (repo, side) = old_work_rebased();
    amend(&side, "README.md", "Another file\n");
    assert_flags(&side, &repo, &BOTH);
    amend(&side, LOGIN, "login(cookie)\n");
    assert_flags(&side, &repo, &[SESSION]);
    repo.commit("NEWS.md", "News\n");
    side.git(["rebase", "--quiet", "main"]);
    assert_flags(&side, &repo, &[SESSION]);
    squash(&repo, "side", 5);
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn a_fix_made_where_a_rebase_stopped_to_edit_knew() {
    let (repo, side) = old_work_rebased();
    let stops = side.with_var("GIT_SEQUENCE_EDITOR", "sed -i.old s/^pick/edit/");
    stops.git(["rebase", "--quiet", "-i", "main"]);
    side.write(LOGIN, "login(cookie)\n");
    side.git(["add", "--all"]);
    side.git(["rebase", "--continue"]);
    assert_flags(&side, &repo, &[SESSION]);
}

#[test]
fn an_amend_clears_nothing_if_it_only_formats_or_lacks_the_reversal() {
    let (repo, side) = unaware_branch();
    amend(&side, LOGIN, "login(jwt)\nrefresh(jwt, twice)\n");
    side.git(["rebase", "--quiet", "main"]);
    assert_flags(&side, &repo, &BOTH);
    amend(&side, LOGIN, "login(jwt);\nrefresh(\n  jwt,\n  twice,\n);\n");
    assert_flags(&side, &repo, &BOTH);
}

#[test]
fn a_fix_amended_in_after_ones_own_reversal_knew() {
    let (repo, jwt) = governed();
    repo.commit(LOGIN, "login(jwt, refresh)\n");
    repo.reverse(&jwt, NEW);
    amend(&repo, LOGIN, "login(cookie)\n");
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn folded_commits_are_judged_by_the_last_that_changes_the_file() {
    let (repo, side) = unaware_branch();
    fix_up(&side, "login(jwt)\nrefresh(jwt)\nrevoke(jwt)\n");
    autosquash(&side);
    assert_flags(&side, &repo, &BOTH);
    repo.commit("NEWS.md", "News\n");
    side.git(["rebase", "--quiet", "main"]);
    assert_flags(&side, &repo, &BOTH);

    let (repo, side) = old_work_rebased();
    fix_up(&side, "login(cookie)\n");
    autosquash(&side);
    assert_flags(&side, &repo, &[SESSION]);
}

#[test]
fn committing_the_same_work_again_after_a_reset_clears_nothing() {
    let (repo, side) = unaware_branch();
    side.git(["merge", "--quiet", "--no-edit", "main"]);
    side.commit(SESSION, "session(cookie)\n");
    side.git(["reset", "--quiet", "--soft", "main"]);
    side.commit_all("All in one");
    assert_flags(&side, &repo, &[LOGIN]);
    side.git(["reset", "--quiet", "main"]);
    side.write(LOGIN, "login(cookie)\n");
    side.commit_all("With the fix");
    assert_flags(&side, &repo, &NONE);
}

#[test]
fn ones_own_work_from_another_worktree_stays_flagged_after_a_fast_forward() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side");
    repo.reverse(&jwt, NEW);
    side.commit(LOGIN, "login(jwt, refresh)\n");
    repo.git(["merge", "--quiet", "--ff-only", "side"]);
    assert_flags(&repo, &repo, &BOTH);
    repo.commit(SESSION, "session(cookie)\n");
    side.git(["merge", "--quiet", "--ff-only", "main"]);
    assert_flags(&side, &repo, &[LOGIN]);
    repo.commit_all("Commit the ledger");
    assert_flags(&repo, &repo, &[LOGIN]);
}

#[test]
fn a_fix_from_a_branch_of_the_work_tree_that_has_the_reversal_knew() {
    let (repo, jwt) = governed();
    repo.reverse(&jwt, NEW);
    repo.git(["switch", "--quiet", "-c", "fix"]);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.git(["switch", "--quiet", "main"]);
    repo.git(["merge", "--quiet", "--ff-only", "fix"]);
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn reverting_a_fix_brings_the_flag_back() {
    let (repo, _) = reversed();
    repo.commit(LOGIN, "login(cookie)\n");
    for flagged in [&BOTH[..], &[SESSION], &BOTH] {
        repo.git(["revert", "--no-edit", "HEAD"]);
        assert_flags(&repo, &repo, flagged);
    }
}

#[test]
fn reverting_work_that_followed_the_old_rule_is_a_fix() {
    let (repo, jwt) = governed();
    let old_work = repo.commit(LOGIN, "login(jwt, refresh)\n");
    reverse_and_commit(&repo, &jwt);
    repo.git(["revert", "--no-edit", &old_work]);
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn a_squash_is_judged_by_its_request_whatever_its_title() {
    for title in ["Work (#5) [skip ci]", "Work"] {
        let (repo, _) = unaware_branch();
        repo.git(["update-ref", "refs/pull/5/head", "side"]);
        let tree = repo.git(["merge-tree", "--write-tree", "main", "side"]);
        let squashed = repo.as_author("Lee").git(["commit-tree", &tree, "-p", "main", "-m", title]);
        repo.git(["merge", "--quiet", "--ff-only", &squashed]);
        assert_flags(&repo, &repo, &BOTH);
    }
}

#[test]
fn a_squash_is_judged_by_its_request_after_main_has_moved_the_file() {
    let (repo, _) = unaware_branch();
    repo.git(["mv", LOGIN, "src/auth/z.ts"]);
    repo.commit_all("Move");
    squash(&repo, "side", 5);
    assert_flags(&repo, &repo, &[SESSION, "src/auth/z.ts"]);
}

#[test]
fn a_byte_order_mark_and_a_move_through_a_formatter_clear_nothing() {
    let (repo, _) = reversed();
    repo.commit(SESSION, "\u{feff}session(jwt)\n");
    repo.git(["mv", LOGIN, "src/login.ts"]);
    repo.write("src/login.ts", "login(jwt);\n");
    repo.commit_all("Move");
    assert_flags(&repo, &repo, &[SESSION, "src/login.ts"]);
}

#[test]
fn a_backport_of_a_fix_does_not_flag_the_original() {
    let (repo, jwt) = governed();
    let release = repo.worktree("release/1");
    reverse_and_commit(&repo, &jwt);
    let fix = repo.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    release.git(["cherry-pick", &fix]);
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn a_squash_is_judged_by_the_commits_of_its_request() {
    let (repo, side) = unaware_branch();
    side.git(["merge", "--quiet", "--no-edit", "main"]);
    side.commit(SESSION, "session(cookie)\n");
    squash(&repo, "side", 5);
    assert_flags(&repo, &repo, &[LOGIN]);
}

#[test]
fn a_squash_that_brings_the_reversal_does_not_vouch_for_what_came_before_it() {
    let (repo, jwt) = governed();
    let side = repo.worktree("side").as_author("Lee");
    side.commit(LOGIN, "login(jwt)\nrefresh(jwt)\n");
    reverse_and_commit(&side, &jwt);
    side.commit(SESSION, "session(cookie)\n");
    squash(&repo, "side", 5);
    assert_flags(&repo, &repo, &[LOGIN]);
}

#[test]
fn a_commit_that_only_cites_a_request_is_judged_as_itself() {
    let (repo, _) = unaware_branch();
    squash(&repo, "side", 5);
    repo.commit_saying(LOGIN, "login(cookie)\n", "Follow up (#5)");
    assert_flags(&repo, &repo, &[SESSION]);
}

#[test]
fn a_formatter_clears_nothing() {
    let (repo, _) = reversed();
    repo.commit(LOGIN, "login(\n    'jwt',\n);\n");
    repo.commit(SESSION, "session[jwt]\n");
    assert_flags(&repo, &repo, &[LOGIN]);
}

#[test]
fn a_dependency_bot_clears_nothing_but_a_coding_agent_may() {
    let (repo, _) = reversed();
    repo.as_author("dependabot[bot]").commit(LOGIN, "login(jwt@2)\n");
    repo.as_author("claude[bot]").commit(SESSION, "session(cookie)\n");
    assert_flags(&repo, &repo, &[LOGIN]);
}

#[test]
fn identical_files_keep_their_own_flags_when_their_folder_moves() {
    let (repo, jwt) = governed();
    repo.write("src/auth/index.ts", "export * from 'jwt'\n");
    repo.commit("src/db/index.ts", "export * from 'jwt'\n");
    repo.commit_all("Add an index");
    reverse_and_commit(&repo, &jwt);
    repo.git(["mv", "src", "lib"]);
    repo.commit_all("Rename the folder");
    assert_flags(&repo, &repo, &["lib/auth/index.ts", "lib/auth/login.ts", "lib/auth/session.ts"]);
}
