//! An error is never "clean".

use std::fs;

use forewarn_core::RepoPath;
use forewarn_core::staleness::Verdict;

use super::*;

#[test]
fn a_head_that_names_no_commit_is_an_error() {
    for head in ["ref: refs/heads/mai", "ref: refs/he"] {
        let (repo, _) = reversed();
        assert_eq!(repo.flagged(), BOTH);
        repo.write(".git/HEAD", head);
        assert_says(&refusal(&repo), &["HEAD names no commit"]);
        let status = repo.checkout().path_status(&RepoPath::new(LOGIN)).unwrap();
        assert_eq!(status.reversed[0].verdict, Verdict::CannotTell);
    }
}

#[test]
fn a_lost_branch_is_an_error() {
    let (repo, _) = reversed();
    fs::remove_file(repo.root.join(".git/refs/heads/main")).unwrap();
    assert_says(&refusal(&repo), &["HEAD names no commit", "git reflog"]);
}

#[test]
fn a_repository_with_no_commit_yet_is_clean() {
    let repo = TestRepo::new();
    repo.write(LOGIN, "login(jwt)\n");
    repo.reverse(&repo.decide(OLD, "src/"), NEW);
    assert_eq!(repo.flagged(), NONE);
}

#[test]
fn a_damaged_default_branch_is_not_taken_for_a_missing_one() {
    let (repo, _) = reversed();
    repo.git(["switch", "--quiet", "--create", "side", "HEAD~"]);
    repo.write(".git/refs/heads/main", "");
    assert_says(&refusal(&repo), &["refs/heads/main"]);
}

#[test]
fn a_truncated_index_is_an_error_or_hides_no_flag() {
    let (repo, _) = reversed();
    let whole = fs::read(repo.root.join(".git/index")).unwrap();
    for length in 0..whole.len() {
        repo.write(".git/index", &whole[..length]);
        match repo.checkout().stale(&Selection::default()) {
            Ok(report) => assert_eq!(paths_of(&report.flags), BOTH, "at {length} bytes"),
            Err(error) => assert_says(&error.to_string(), &["index"]),
        }
    }
}

#[test]
fn a_missing_index_hides_no_flag() {
    let (repo, _) = reversed();
    fs::remove_file(repo.root.join(".git/index")).unwrap();
    assert_eq!(repo.flagged(), BOTH);
}
