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
