//! Decisions that stay on this machine.

use forewarn_core::ledger::PRIVATE_PATH as INTERIM;
use forewarn_core::staleness::Selection;
use forewarn_core::{Source, View};

use super::*;

/// As commit 92efd07 wrote it.
const OLD_FILE: &str = include_str!("private-92efd07.yml");

#[track_caller]
fn assert_nothing_leaks(repo: &TestRepo) {
    repo.commit_all("Everything");
    assert!(!repo.git(["log", "--all", "--patch"]).contains("Secret"));
}

fn private_ledger(repo: &TestRepo) -> String {
    std::fs::read_to_string(repo.checkout().private_ledger().unwrap()).unwrap()
}

#[test]
fn what_follows_from_a_private_decision_is_private_too() {
    let (repo, _) = governed();
    let new = repo.reverse(&repo.private(&[], "Secret one"), "Secret two");
    repo.validate(&new, LOGIN);
    repo.amend(&new, "Secret three");
    assert_eq!(repo.flagged(), [SESSION]);
    repo.retire(&new);

    assert_eq!(repo.git(["status", "--porcelain"]), "");
    assert!(private_ledger(&repo).contains(&repo.git(["rev-parse", "HEAD"])));
}

#[test]
fn a_validation_reaches_the_team_although_a_private_reversal_follows() {
    let (repo, jwt) = governed();
    let secret = repo.private(&[&repo.reverse(&jwt, NEW)], "Secret");

    repo.validate(&jwt, "");

    assert!(repo.flagged().is_empty() && !repo.read(LEDGER).contains(&secret));
    assert_nothing_leaks(&repo);
    assert_eq!(repo.cloned("teammate", &[]).flagged(), NONE);
}

#[test]
fn a_reversal_tried_in_private_can_be_made_for_everyone() {
    let (repo, jwt) = governed();
    repo.private(&[&jwt], "Secret");
    assert_eq!(repo.get(&repo.reverse(&jwt, NEW)).source, Source::Ledger);
    assert_nothing_leaks(&repo);
}

#[test]
fn a_baseline_also_settles_the_public_rule_behind_a_private_one() {
    let (repo, cookies) = reversed();
    repo.private(&[&cookies], "Secret cookies");

    ops::validate_all(&repo.checkout(), &Check::default()).unwrap();

    assert_nothing_leaks(&repo);
    let public = repo.checkout().viewed(View::PUBLIC).unwrap().stale(&Selection::default());
    assert_eq!((repo.flagged(), public.unwrap().flags), (vec![], vec![]));
}

#[test]
fn they_outlast_a_clean_a_pull_and_the_loss_of_the_caches() {
    let (origin, _) = governed();
    let repo = origin.cloned("clone", &[]);
    repo.private(&[], "Secret");
    origin.write(INTERIM, "- id: d_1\n  decision: A teammate's\n");
    origin.git(["add", "--force", INTERIM]);
    origin.commit_all("By mistake");

    repo.git(["pull", "--quiet"]);
    repo.git(["clean", "-xfdq"]);
    std::fs::remove_dir_all(repo.checkout().state_folder()).unwrap();

    assert_eq!(repo.get("Secret").source, Source::Private);
    assert!(!private_ledger(&repo).contains("teammate"));
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

#[test]
fn they_alone_are_enough_for_hooks_to_speak() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "login\n");
    repo.private(&[], "Secret");
    Agent::new(&repo).edits(LOGIN).informs("Secret");
}

#[test]
fn all_worktrees_of_a_separate_git_folder_share_them() {
    let repo = TestRepo::initialised_with(&["--initial-branch=main", "--separate-git-dir=../git"]);
    govern(&repo);
    let linked = repo.worktree("linked");
    // Where an older version kept the two halves.
    repo.write(INTERIM, "- id: d_1\n  decision: Secret one\n");
    repo.write(&format!("../git/{INTERIM}"), "- id: d_2\n  decision: Secret two\n");

    repo.private(&[], "Secret three");
    linked.private(&[], "Secret four");

    for checkout in [&repo, &linked] {
        assert_eq!(
            checkout.in_force()[1..],
            ["Secret one", "Secret two", "Secret three", "Secret four"]
        );
    }
}

#[test]
fn the_file_of_an_older_version_is_carried_over_whole_by_the_next_hook() {
    let (repo, _) = governed();
    repo.write(INTERIM, OLD_FILE);

    Agent::new(&repo).reads(LOGIN).informs("Secret two");

    assert!(!repo.root.join(INTERIM).exists());
    assert_eq!(private_ledger(&repo), OLD_FILE);
}

#[test]
fn a_file_that_comes_back_is_joined_by_row_and_one_that_cannot_be_read_stays() {
    let (repo, _) = governed();
    repo.write(INTERIM, OLD_FILE);
    repo.private(&[], "Secret new");
    let ratified = OLD_FILE.replace("  status: proposed\n", "");
    repo.write(INTERIM, (ratified + "- id: d_1\n  decision: Secret old\n").replace('\n', "\r\n"));

    assert_eq!(repo.in_force(), [OLD, "Secret two", "Secret maybe", "Secret new", "Secret old"]);
    assert_eq!((repo.problems(), repo.root.join(INTERIM).exists()), (String::new(), false));

    repo.write(INTERIM, "- id: [");
    assert!(repo.problems().starts_with(INTERIM));
    assert_eq!(repo.read(INTERIM), "- id: [");
}

#[test]
fn where_the_git_folder_takes_no_row_it_waits_in_the_work_tree_unseen_by_git() {
    let (repo, _) = governed();
    let linked = repo.worktree("linked");
    // Nothing can be written below a file, whoever runs the test.
    repo.write(".git/forewarn-private", "");
    repo.write(".git/info", "");

    let id = linked.record(&[], Draft { private: true, proposed: true, ..draft("Secret") });
    linked.ratify(&id);
    for copy in ["private.yml.bak", "private.yml~", ".private.yml.swp", "#private.yml#"] {
        repo.write(&format!(".trailstone/{copy}"), repo.read(INTERIM));
    }
    assert_eq!(repo.in_force(), [OLD, "Secret"]);
    assert_nothing_leaks(&repo);

    std::fs::remove_file(repo.root.join(".git/forewarn-private")).unwrap();
    assert!(private_ledger(&repo).contains("Secret") && !repo.root.join(INTERIM).exists());
}
