//! Where the evidence of a rebase or a squash is found, and what happens without it.

use forewarn_core::RepoPath;
use forewarn_core::staleness::{Finding, Verdict};

use super::ordinary_git::{squash, unaware_branch};
use super::*;

fn finding(repo: &TestRepo, path: &str) -> Finding {
    repo.checkout().explain(&[RepoPath::new(path)]).unwrap()[0][0].changes[0].finding.clone()
}

fn verdict(repo: &TestRepo, path: &str) -> Verdict {
    repo.checkout().path_status(&RepoPath::new(path)).unwrap().reversed[0].verdict
}

fn forget(repo: &TestRepo) {
    repo.git(["reflog", "expire", "--expire=now", "--all"]);
    repo.git(["gc", "--quiet", "--prune=now"]);
}

#[test]
fn the_first_version_is_found_behind_any_ref_and_assumed_once_it_is_gone() {
    let (_, side) = unaware_branch();
    side.git(["tag", "-m", "Backup", "backup"]);
    side.git(["rebase", "--quiet", "main"]);
    forget(&side);
    assert_eq!(
        (verdict(&side, LOGIN), finding(&side, LOGIN)),
        (Verdict::Flagged, Finding::WrittenWithout)
    );
    assert_eq!(side.flagged(), BOTH);
    side.git(["tag", "--delete", "backup"]);
    assert_eq!(side.flagged(), [SESSION], "no memo outlives the evidence");
    assert_eq!(verdict(&side, LOGIN), Verdict::Clear);
    assert_eq!(finding(&side, LOGIN), Finding::Assumed { request: None });
}

#[test]
fn a_rebase_within_the_second_of_its_commit_is_seen_through() {
    for has_reflog in [true, false] {
        let (repo, jwt) = governed();
        let instant = "2026-06-01T00:00:00Z";
        let side = repo.worktree("side").as_author("Lee");
        let side =
            side.with_var("GIT_AUTHOR_DATE", instant).with_var("GIT_COMMITTER_DATE", instant);
        reverse_and_commit(&repo, &jwt);
        side.commit(LOGIN, "login(jwt, refresh)\n");
        side.git(["branch", "backup"]);
        side.git(["rebase", "--quiet", "main"]);
        if !has_reflog {
            forget(&side);
        }
        assert_eq!(side.flagged(), BOTH);
    }
}

#[test]
fn resolving_a_conflict_in_a_rebase_is_no_review() {
    let (repo, side) = unaware_branch();
    repo.commit(LOGIN, "login(cookie)\n");
    side.run("git", ["rebase", "main"], b"").exits(1);
    side.write(LOGIN, "login(cookie)\nrefresh(jwt, twice)\n");
    side.git(["add", "--all"]);
    side.with_var("GIT_EDITOR", "true").git(["rebase", "--continue"]);
    assert_eq!(side.flagged(), BOTH);
}

#[test]
fn a_fixup_that_is_squashed_into_rebased_work_knew() {
    let (_, side) = unaware_branch();
    side.git(["rebase", "--quiet", "main"]);
    side.write(LOGIN, "login(cookie)\n");
    side.git(["commit", "--quiet", "--all", "--fixup", "HEAD"]);
    side.with_var("GIT_EDITOR", "true").git(["rebase", "--quiet", "-i", "--autosquash", "main"]);
    assert_eq!(side.flagged(), [SESSION]);
}

#[test]
fn a_validation_settles_rebased_and_squashed_work() {
    let (repo, side) = unaware_branch();
    side.as_author("Sam").validate(NEW, LOGIN);
    side.as_author("Sam").commit_all("Validate");
    side.git(["rebase", "--quiet", "main"]);
    assert_eq!(side.flagged(), [SESSION]);
    squash(&repo, "side", 5);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_squash_is_assumed_to_have_known_until_its_request_is_fetched() {
    let (repo, _) = unaware_branch();
    squash(&repo, "side", 5);
    let clone = repo.cloned("clone", &["--single-branch"]);
    assert_eq!(finding(&clone, LOGIN), Finding::Assumed { request: Some(5) });
    let fetch = |repo: &TestRepo| repo.checkout().fetch_requests(&Selection::default()).unwrap();
    assert_eq!((fetch(&clone), verdict(&clone, LOGIN)), (None, Verdict::Clear), "fetching is off");
    assert_eq!(fetch(&clone.with_var("FOREWARN_FETCH", "1")), None);
    assert_eq!(clone.flagged(), BOTH);
    assert_eq!(verdict(&clone, LOGIN), Verdict::Flagged);
}

#[test]
fn a_remote_that_is_gone_leaves_the_assumption_and_a_cause() {
    let (repo, _) = unaware_branch();
    squash(&repo, "side", 5);
    let clone = repo.cloned("clone", &["--single-branch"]).with_var("FOREWARN_FETCH", "1");
    clone.git(["remote", "set-url", "origin", clone.sibling("gone").to_str().unwrap()]);
    let cause = clone.checkout().fetch_requests(&Selection::default()).unwrap().unwrap();
    assert_says(&cause, &["gone"]);
    assert_eq!(clone.flagged(), [SESSION]);
}

#[test]
fn a_forges_rebase_is_found_among_its_newest_requests() {
    let (repo, side) = unaware_branch();
    repo.git(["update-ref", "refs/pull/5/head", "side"]);
    side.git(["rebase", "--quiet", "main"]);
    repo.git(["merge", "--quiet", "--ff-only", "side"]);
    let clone = repo.cloned("clone", &["--single-branch"]).with_var("FOREWARN_FETCH", "1");
    assert_eq!(clone.checkout().fetch_requests(&Selection::default()).unwrap(), None);
    assert_eq!(clone.flagged(), BOTH);
}

#[test]
fn a_forges_squash_that_names_no_request_is_assumed_until_the_newest_are_fetched() {
    let (repo, _) = unaware_branch();
    repo.git(["update-ref", "refs/merge-requests/5/head", "side"]);
    repo.git(["merge", "--quiet", "--squash", "side"]);
    repo.as_author("Lee").commit_all("Refresh tokens");
    let clone = repo.cloned("clone", &["--single-branch"]).with_var("FOREWARN_FETCH", "1");
    assert_eq!(finding(&clone, LOGIN), Finding::Assumed { request: None });
    assert_eq!(clone.checkout().fetch_requests(&Selection::default()).unwrap(), None);
    assert_eq!(clone.flagged(), BOTH);
}

#[test]
fn no_memo_outlives_the_reflog_that_showed_a_reset() {
    let (_, side) = unaware_branch();
    side.git(["merge", "--quiet", "--no-edit", "main"]);
    side.git(["reset", "--quiet", "--soft", "main"]);
    side.commit_all("All in one");
    assert_eq!(verdict(&side, LOGIN), Verdict::Flagged);
    side.git(["reflog", "expire", "--expire=now", "--all"]);
    assert_eq!(verdict(&side, LOGIN), Verdict::Clear);
}

#[test]
fn a_reftable_shows_an_amended_fix_too() {
    let repo = TestRepo::new();
    if repo.run("git", ["refs", "migrate", "--ref-format=reftable"], b"").status != 0 {
        return;
    }
    let jwt = govern(&repo);
    repo.commit(LOGIN, "login(jwt, refresh)\n");
    repo.reverse(&jwt, NEW);
    repo.write(LOGIN, "login(cookie)\n");
    repo.git(["commit", "--quiet", "--amend", "--no-edit", "--", LOGIN]);
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn gitlab_names_the_request_in_the_merge_above_its_squash() {
    let (repo, _) = unaware_branch();
    repo.git(["update-ref", "refs/merge-requests/7/head", "side"]);
    let squashed = repo.worktree("squashed");
    squashed.git(["merge", "--quiet", "--squash", "side"]);
    squashed.commit_all("Refresh tokens");
    repo.git(["merge", "--no-ff", "-m", "Merge\n\nSee merge request team/api!7", "squashed"]);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_local_squash_names_its_last_commit() {
    let (repo, _) = unaware_branch();
    repo.git(["merge", "--quiet", "--squash", "side"]);
    repo.git(["commit", "--quiet", "--no-edit"]);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_squash_of_work_on_a_file_that_main_also_changed_is_still_its_request() {
    let (repo, jwt) = governed();
    repo.commit(LOGIN, "a\nb\nc\nd\ne\n");
    let side = repo.worktree("side").as_author("Lee");
    reverse_and_commit(&repo, &jwt);
    repo.commit(LOGIN, "cookie\nb\nc\nd\ne\n");
    side.commit(LOGIN, "a\nb\nc\nd\njwt\n");
    squash(&repo, "side", 5);
    assert_eq!(repo.flagged(), BOTH);
}

#[test]
fn a_fix_on_top_of_a_trailer_stays_one_when_both_are_rebased_or_squashed() {
    let repo = TestRepo::new();
    repo.write(SESSION, "session(jwt)\n");
    repo.write(LOGIN, "login(jwt)\n");
    repo.commit_all("Use JWT\n\nDecision: jwt\nScope: src/auth/");
    let side = repo.worktree("side");
    side.commit_all("Use cookies\n\nDecision: cookies\nScope: src/auth/\nSupersedes: jwt");
    side.as_author("Lee").commit(LOGIN, "login(cookie)\n");
    repo.commit("README.md", "An API\n");
    side.git(["rebase", "--quiet", "main"]);
    assert_eq!(side.flagged(), [SESSION]);
    repo.git(["update-ref", "refs/pull/5/head", "side"]);
    repo.git(["merge", "--quiet", "--squash", "side"]);
    repo.commit_all("Use cookies (#5)\n\nDecision: cookies\nScope: src/auth/\nSupersedes: jwt");
    assert_eq!(repo.flagged(), [SESSION]);
}

#[test]
fn a_private_validation_outlives_an_amend_and_a_gc() {
    let (repo, jwt) = governed();
    repo.commit(LOGIN, "login(jwt, refresh)\n");
    let cookies = repo.record(&[&jwt], Draft { private: true, ..draft(NEW) });
    repo.validate(&cookies, "");
    repo.git(["commit", "--quiet", "--amend", "-m", "Reworded"]);
    assert_eq!(repo.flagged(), NONE);
    forget(&repo);
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_memo_does_not_outlive_the_commit_that_a_private_validation_names() {
    let (repo, jwt) = governed();
    let other = repo.worktree("other");
    repo.commit(LOGIN, "login(jwt, refresh)\n");
    other.commit("README.md", "Elsewhere\n");
    let cookies = other.record(&[&jwt], Draft { private: true, ..draft(NEW) });
    other.validate(&cookies, "");
    assert_eq!(repo.flagged(), [LOGIN]);
    let named = other.git(["rev-parse", "HEAD"]);
    other.git(["reset", "--quiet", "--hard", "HEAD~"]);
    assert_eq!(repo.flagged(), [LOGIN]);
    std::fs::remove_file(repo.root.join(".git/objects").join(&named[..2]).join(&named[2..]))
        .unwrap();
    assert_eq!(repo.flagged(), NONE, "only the dates are left to tell");
}

#[test]
fn an_empty_file_moves_only_with_its_folder() {
    let (repo, jwt) = governed();
    repo.commit("src/auth/__init__.py", "");
    reverse_and_commit(&repo, &jwt);
    repo.git(["mv", "src/auth", "src/id"]);
    repo.commit_all("Rename the folder");
    assert_eq!(repo.flagged(), ["src/id/__init__.py", "src/id/login.ts", "src/id/session.ts"]);
    repo.git(["rm", "--quiet", "src/id/__init__.py"]);
    repo.write("tools/__init__.py", "");
    repo.commit_all("Start another package");
    assert_eq!(repo.flagged(), ["src/id/login.ts", "src/id/session.ts"]);
}

#[test]
fn an_answer_is_carried_only_over_commits_that_leave_its_file_and_the_records_alone() {
    let (repo, cookies) = reversed();
    assert_eq!([LOGIN, SESSION].map(|path| verdict(&repo, path)), [Verdict::Flagged; 2]);
    repo.commit(LOGIN, "login(cookie)\n");
    repo.commit(LOGIN, "login(jwt)\n");
    assert_eq!(
        [LOGIN, SESSION].map(|path| verdict(&repo, path)),
        [Verdict::Clear, Verdict::Flagged]
    );
    let ignored = repo.git(["rev-list", "-2", "HEAD"]);
    repo.commit(".git-blame-ignore-revs", &ignored);
    assert_eq!(verdict(&repo, LOGIN), Verdict::Flagged);
    repo.validate(&cookies, SESSION);
    assert_eq!(verdict(&repo, SESSION), Verdict::Clear);
}
