use super::*;
use crate::support::paths_in;

#[test]
fn flags_are_listed_with_both_rules_and_a_command_that_settles_them() {
    let (repo, _) = reversed();
    let run = repo.forewarn(["stale"]).exits(1);
    assert_says(&run.stdout, &[LOGIN, SESSION, OLD_RULE, NEW_RULE]);
}

#[test]
fn paths_narrow_the_answer_and_start_at_the_current_folder() {
    let (repo, _) = reversed();
    let run = repo.in_folder("src/auth").forewarn(["stale", "login.ts", "--json"]).exits(1);
    assert_eq!(paths_in(&run.json()["flags"]), [LOGIN]);
    repo.forewarn(["stale", "README.md"]).exits(0);
}

#[test]
fn a_mistyped_path_or_base_is_never_called_clean() {
    let (repo, _) = reversed();
    assert_says(&repo.forewarn(["stale", "src/atuh"]).exits(2).stderr, &["src/atuh"]);
    assert_says(&repo.forewarn(["stale", "--changed", "mian"]).exits(2).stderr, &["mian"]);
    let range = repo.forewarn(["stale", "--changed", "HEAD~1..HEAD"]).exits(2);
    assert_says(&range.stderr, &["the base alone"]);
}

#[test]
fn without_a_ledger_it_says_that_nothing_was_checked() {
    let repo = TestRepo::new();
    repo.commit("a.txt", "a");
    assert_says(
        &repo.forewarn(["stale"]).exits(0).stdout,
        &["Nothing was checked", "forewarn init"],
    );
}

#[test]
fn a_tracked_private_ledger_fails_until_the_suggested_command_is_run() {
    let (repo, _) = governed();
    repo.write(PRIVATE, "- id: d_1\n  decision: SECRET\n  scope: README.md\n");
    repo.git(["add", "--force", PRIVATE]);
    assert_says(&repo.forewarn(["stale"]).exits(1).stdout, &["git rm --cached", PRIVATE]);
    for format in ["github", "sarif", "gitlab", "markdown"] {
        let run = repo.forewarn(["stale", "--format", format]).exits(1).to_string();
        assert_says(&run, &[PRIVATE]);
        assert_never_says(&run, &["SECRET"]);
    }
    repo.git(["rm", "--cached", "--quiet", PRIVATE]);
    repo.forewarn(["stale"]).exits(0);
}

#[test]
fn a_broken_record_is_warned_of_and_a_broken_ledger_is_an_error() {
    let (repo, _) = governed();
    let ledger = repo.read(LEDGER);
    repo.write(
        LEDGER,
        format!("{ledger}- id: d_1\n  at: 2026-01-01\n  decision: x\n  supersedes: d_none\n"),
    );
    assert_says(&repo.forewarn(["stale"]).exits(0).stderr, &["warning", "d_none"]);
    repo.write(LEDGER, format!("{ledger}<<<<<<< HEAD\n"));
    assert_says(&repo.forewarn(["stale"]).exits(2).stderr, &[LEDGER]);
}

#[test]
fn as_of_looks_back() {
    let (repo, new) = reversed();
    repo.forewarn(["validate", &new, "src/auth"]).exits(0);
    repo.commit_all("Validate");
    repo.forewarn(["stale"]).exits(0);
    repo.forewarn(["stale", "--as-of", "HEAD~1"]).exits(1);
    repo.forewarn(["stale", "--as-of", "HEAD~2"]).exits(0);
}

#[test]
fn a_look_back_to_before_the_ledger_does_not_advise_starting_one() {
    let repo = TestRepo::new();
    repo.commit(LOGIN, "a");
    repo.forewarn(["init"]).exits(0);
    repo.commit_all("Start");
    let output = repo.forewarn(["stale", "--as-of", "HEAD~1"]).exits(0).stdout;
    assert_eq!(output, "Nothing was checked: there were no decisions then.\n");
}

#[test]
fn files_being_edited_are_counted_and_hide_nothing_from_ci() {
    let (repo, _) = reversed();
    repo.write(LOGIN, "edited\n");
    assert_says(&repo.forewarn(["stale", LOGIN]).exits(0).stdout, &["Left out: 1 flag"]);
    repo.forewarn(["stale", LOGIN, "--format=github"]).exits(1);
}

#[test]
fn a_private_rule_is_marked_where_a_flag_quotes_it() {
    let (repo, old) = governed();
    let new = repo.record(&["reverse", &old, NEW_RULE, "--private"]);
    let output = repo.forewarn(["stale"]).exits(1).stdout;
    assert_says(&output, &[&format!("({old})\n"), &format!("({new}) [private]\n")]);
}

#[test]
fn many_files_are_summed_up_by_folder_until_a_path_asks_for_each() {
    let repo = TestRepo::new();
    (0..50).for_each(|n| repo.write(&format!("src/{}/{n}.ts", ["api", "db"][n % 2]), "x"));
    let old = repo.decide("Use a", "src/");
    repo.commit_all("Start");
    for run in [repo.forewarn(["reverse", &old, "Use b"]), repo.forewarn(["stale"])] {
        assert_says(&run.stdout, &["src/api/ (25 files)", "src/db/ (25 files)"]);
        assert!(run.stdout.lines().count() < 20, "{run}");
    }
    assert_eq!(repo.forewarn(["stale", "src"]).stdout.matches(".ts\n").count(), 50);
}
