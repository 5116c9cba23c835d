use serde_json::{Value, json};

use super::*;
use crate::support::each;

fn findings(repo: &TestRepo, status: i32) -> Vec<Value> {
    repo.forewarn(["lint", "--json"]).exits(status).json()["findings"].as_array().unwrap().clone()
}

fn append(repo: &TestRepo, id: &str, fields: &str) {
    let row = format!("- id: {id}\n  at: 2026-01-01\n  decision: Rule {id}\n  {fields}\n");
    repo.write(LEDGER, repo.read(LEDGER) + &row);
}

fn move_and_commit(repo: &TestRepo, from: &str, to: &str) {
    std::fs::create_dir_all(repo.root.join(to).parent().unwrap()).unwrap();
    repo.git(["mv", from, to]);
    repo.commit_all("Move");
}

#[test]
fn a_sound_ledger_passes() {
    let (repo, _) = reversed();
    assert_eq!(repo.forewarn(["lint"]).exits(0).stdout, "Nothing wrong in 2 decisions.\n");
    repo.cloned("bare.git", &["--bare"]).forewarn(["lint"]).exits(0);
}

#[test]
fn a_moved_folder_is_followed_and_the_suggested_command_mends_the_scope() {
    let (repo, _) = governed();
    move_and_commit(&repo, "src/auth", "src/identity");
    move_and_commit(&repo, "src", "packages/server");
    let below = repo.in_folder("packages");
    let output = below.forewarn(["lint"]).exits(1).stdout;
    assert_says(&output, &["src/auth/ moved to packages/server/identity/"]);
    assert_eq!(below.forewarn(["lint"]).stdout, output, "a second run, from the cache");

    run_suggested(&below, &output, "fix: ");
    repo.commit_all("Re-scope");
    assert!(findings(&repo, 0).is_empty());
    assert_says(
        &repo.forewarn(["governing", "packages/server/identity/login.ts"]).stdout,
        &[OLD_RULE],
    );
    assert_eq!(repo.flagged(), [""; 0], "the files were under this rule all along");
}

#[test]
fn a_move_is_seen_once_staged_and_through_a_merge() {
    let (repo, _) = governed();
    append(&repo, "d_glob", "scope: [\"src/auth/*.ts\", README.md]");
    repo.commit_all("Decide");
    let work = repo.worktree("work");
    work.git(["mv", "src/auth", "src/id"]);
    assert_eq!(findings(&work, 1)[1]["suggested_scope"], json!(["README.md", "src/id/*.ts"]));
    work.commit_all("Move");
    repo.commit("README.md", "meanwhile\n");
    repo.git(["merge", "--quiet", "-m", "Merge", "work"]);
    assert_eq!(findings(&repo, 1)[1]["suggested_scope"], json!(["README.md", "src/id/*.ts"]));
}

#[test]
fn files_scattered_among_others_are_named_one_by_one() {
    let (repo, _) = governed();
    for name in ["a", "b", "c"] {
        repo.write(&format!("lib/{name}.ts"), name);
    }
    move_and_commit(&repo, LOGIN, "lib/login.ts");
    move_and_commit(&repo, SESSION, "web/store.ts");
    assert_eq!(findings(&repo, 1)[0]["suggested_scope"], json!(["lib/login.ts", "web/store.ts"]));
}

#[test]
fn a_rule_that_governs_nothing_is_an_error_and_one_dead_entry_a_warning() {
    let (repo, _) = governed();
    append(&repo, "d_part", "scope: [README.md, src/atuh/, ../outside, \":(bad)\"]");
    assert_eq!(findings(&repo, 0)[0]["suggested_scope"], json!(["README.md"]));
    repo.git(["rm", "-r", "--quiet", "src"]);
    let deletion = repo.commit_all("Delete");
    assert_eq!(findings(&repo, 1)[0]["entries"][0]["deleted_in"], deletion);
}

#[test]
fn files_that_git_does_not_track_keep_a_scope_alive() {
    let (repo, _) = governed();
    repo.write(".git/info/exclude", ".env\n");
    repo.write(".env", "ignored");
    repo.write("new/file.ts", "untracked");
    let commit = repo.git(["rev-parse", "HEAD"]);
    repo.git(["update-index", "--add", "--cacheinfo", &format!("160000,{commit},vendor/lib")]);
    append(&repo, "d_1", "scope: [.env, \"new/*.ts\", vendor/lib/src/]");
    assert_eq!(findings(&repo, 0), [Value::Null; 0]);
}

#[test]
fn an_older_branch_is_not_blamed_for_files_that_only_main_has() {
    let (repo, _) = governed();
    let work = repo.worktree("work");
    repo.commit("api/routes.ts", "new\n");
    repo.decide("Routes are versioned", "api/");
    repo.commit_all("Decide");
    assert!(findings(&work, 0).is_empty());
}

#[test]
fn sweeping_scopes_and_old_proposals_are_warnings() {
    let (repo, _) = governed();
    for number in 0..12 {
        repo.write(&format!("src/{number}.ts"), "x");
    }
    repo.commit_all("Grow");
    repo.decide("All is TypeScript", "src/");
    repo.record(&["decide", "Maybe", "--scope", LOGIN, "--proposed"]);
    assert_eq!(findings(&repo, 0).len(), 1);
    let later = repo.with_var("FOREWARN_NOW", "2026-03-02T12:00:00Z");
    assert_says(
        &later.forewarn(["lint"]).exits(0).stdout,
        &["covers 14 of", "has waited 60 days", "forewarn ratify"],
    );
}

#[test]
fn broken_supersession_is_an_error_that_names_its_kind() {
    let cases: [(&str, &[(&str, &str)]); 4] = [
        ("dangling", &[("d_1", "supersedes: d_none")]),
        ("cycle", &[("d_1", "supersedes: d_2"), ("d_2", "supersedes: d_1")]),
        ("duplicate", &[("d_1", "why: one"), ("d_1", "why: two")]),
        ("fork", &[("d_1", "why: one"), ("d_2", "supersedes: d_1"), ("d_3", "supersedes: d_1")]),
    ];
    for (kind, rows) in cases {
        let (repo, _) = governed();
        for (id, fields) in rows {
            append(&repo, id, fields);
        }
        assert_eq!(findings(&repo, 1)[0]["problem"]["kind"], kind);
    }
}

#[test]
fn an_unreadable_ledger_is_a_finding() {
    let (repo, _) = governed();
    repo.write(LEDGER, "<<<<<<< HEAD\n");
    assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &[LEDGER, "forewarn repair"]);
}

#[test]
fn a_record_in_another_format_is_mended_too() {
    let (repo, _) = governed();
    let adr = "# 1. Use Markdown\n\nDate: 2026-01-01\n\n## Status\n\nAccepted\n\n## Decision\n\nWe write Markdown.\n";
    repo.commit("docs/adr/0001-use-markdown.md", adr);
    repo.forewarn(["scope", "Markdown", "README.md"]).exits(0);
    move_and_commit(&repo, "README.md", "docs/index.md");
    run_suggested(&repo, &repo.forewarn(["lint"]).exits(1).stdout, "fix: ");
    assert!(findings(&repo, 0).is_empty());
}

#[test]
fn a_reversal_dated_in_the_future_is_an_error() {
    let (repo, old) = governed();
    repo.with_var("FOREWARN_NOW", "2030-01-01T00:00:00Z").reverse(&old, NEW_RULE);
    assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &["in the future"]);
}

#[test]
fn a_mistyped_entry_is_shown_the_nearest_path() {
    let (repo, _) = governed();
    append(&repo, "d_typo", "scope: [src/auth/logni.ts]");
    let output = repo.forewarn(["lint"]).exits(1).stdout;
    assert_says(&output, &[&format!("the nearest path is {LOGIN}")]);
}

#[test]
fn following_a_move_draws_no_warning_about_breadth() {
    let (repo, old) = governed();
    move_and_commit(&repo, "src/auth", "identity");
    assert_eq!(repo.forewarn(["reverse", &old, "--scope", "identity/"]).exits(0).stderr, "");
}

#[test]
fn a_proposal_that_waited_through_a_move_still_ends_the_old_rule() {
    let moved = ["lib/auth/login.ts", "lib/auth/session.ts"];
    for (options, scope) in [(&[][..], "lib/auth/"), (&["--scope", "README.md"], "README.md")] {
        let (repo, old) = governed();
        let proposal = repo.record(&[&["reverse", &old, NEW_RULE, "--proposed"], options].concat());
        move_and_commit(&repo, "src/auth", "lib/auth");
        repo.record(&["reverse", &old, "--scope", "lib/auth/"]);
        repo.commit_all("Re-scope");

        let ratified = repo.forewarn(["ratify", &proposal]).exits(0);
        assert_eq!(ratified.stderr, "");
        assert_says(&ratified.stdout, &[&format!("scope: {scope}")]);
        assert_says(&ratified.stdout, &moved);
        let listed = repo.forewarn(["list"]).stdout;
        assert_says(&listed, &[NEW_RULE]);
        assert_never_says(&listed, &[OLD_RULE]);
        assert!(findings(&repo, 0).is_empty());
    }
}

#[test]
fn a_decision_made_twice_is_reversed_once() {
    let (repo, old) = governed();
    let again = repo.forewarn(["decide", OLD_RULE, "--scope", "src/auth/"]).exits(0);
    assert_says(&again.stderr, &[&old, "already says this"]);
    let elsewhere = repo.decide(OLD_RULE, "README.md");
    let new = repo.reverse(&old, "Sessions are opaque");
    let listed = repo.forewarn(["list", "--json"]).json();
    assert_eq!(each(&listed["decisions"], "id"), [elsewhere, new]);
}
