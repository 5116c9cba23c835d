//! The classes, the gates and what follows a replacement.

use super::{LEDGER, drift, each, replace_by_parquet, run, with_csv_accepted};
use crate::support::TestRepo;

fn active(repo: &TestRepo) -> Vec<String> {
    each(&drift(repo, "list --json").exits(0).json()["sessions"][0]["records"], "approach")
}

fn open_gates(repo: &TestRepo) -> Vec<String> {
    each(&drift(repo, "list --json").json()["sessions"][0]["gates"], "stage")
}

#[test]
fn a_taken_scope_stops_at_gate_one_and_writes_no_record() {
    let repo = with_csv_accepted();
    let before = repo.read(LEDGER);
    insta::assert_snapshot!(drift(&repo, "add ' SRC/export' 'Reports are Parquet'"), @r#"
    Decision ledger: loaded (session s1)
    Class: conflict
      old: "Reports are CSV" (D-1, "src/export/")
      new: "Reports are Parquet"
      impact: the work, plans and tests on "src/export/" rest on D-1
    Work is paused at gate 1. Show this to the user, and wait for one answer:
      replace: the new takes the place of the old -> forewarn drift replace D-1 --session=s1
      branch: both hold, in scopes of their own -> forewarn drift branch D-1 --session=s1 NEW_SCOPE
      refine: D-1 is reworded -> forewarn drift refine D-1 --session=s1 WORDING
    If the user takes the new instruction back: forewarn drift keep D-1 --session=s1
    [exit 1]
    "#);
    drift(&repo, "propose src/export/ 'Reports are JSON'").exits(1);
    drift(&repo, "add src/export/ 'reports are CSV.'").exits(0);
    assert_eq!(repo.read(LEDGER), before);
}

#[test]
fn replace_needs_the_answers_of_both_gates() {
    let repo = with_csv_accepted();
    let answers = "--assumption 'reports are small' --changes 'the writer' --stays 'the columns'";
    drift(&repo, &format!("replace D-1 {answers}")).exits(2);
    drift(&repo, &format!("replace D-1 'Reports are Parquet' {answers}")).exits(1);
    assert_eq!(open_gates(&repo), ["intent"]);
    for incomplete in ["", "--confirmed", "--assumption a --changes b --stays ' '"] {
        assert!(
            drift(&repo, &format!("replace D-1 {incomplete}")).exits(1).stdout.contains("gate 2")
        );
    }
    assert_eq!(active(&repo), ["Reports are CSV"]);

    drift(&repo, &format!("replace D-1 {answers}")).exits(0);
    assert_eq!(open_gates(&repo), [""; 0]);
    insta::assert_snapshot!(repo.read(LEDGER), @r"
    # Decision ledger: s1

    D-1 | src/export/ | Reports are CSV | accepted | at: 2026-01-01T00:00:40.000Z | superseded by D-2
    D-2 | src/export/ | Reports are Parquet | accepted | supersedes: D-1 | at: 2026-01-01T00:02:00.000Z | assumption: reports are small | changes: the writer | stays: the columns
    ");
}

#[test]
fn a_material_change_needs_confirmation_once_it_is_named() {
    let repo = with_csv_accepted();
    drift(&repo, "classify D-1 conflict 'Reports are Parquet'").exits(1);
    drift(&repo, "replace D-1 --touches security,cost").exits(1);
    drift(&repo, "replace D-1 --assumption a --changes b --stays c").exits(1);
    drift(&repo, "replace D-1 --confirmed").exits(0);
    assert!(repo.read(LEDGER).contains("reviewed: security, cost"));
}

#[test]
fn an_answer_counts_only_for_the_instruction_that_was_shown() {
    let repo = with_csv_accepted();
    drift(&repo, "classify D-1 conflict 'Reports are Parquet'").exits(1);
    drift(&repo, "replace D-1 'Reports are XML' --touches cost --confirmed").exits(1);
    drift(&repo, "classify D-1 refinement 'Reports are XML'").exits(1);
    assert_eq!(
        (active(&repo), open_gates(&repo)),
        (vec!["Reports are CSV".into()], vec!["intent".into()])
    );
}

#[test]
fn each_mild_class_has_its_action() {
    let repo = with_csv_accepted();
    drift(&repo, "classify D-1 same 'CSV, please'").exits(0);
    assert!(
        drift(&repo, "classify D-1 unclear 'Hm'").exits(1).stdout.contains("exactly one question")
    );
    assert_eq!(active(&repo), ["Reports are CSV"]);
    drift(&repo, "classify D-1 refinement 'Reports are UTF-8 CSV'").exits(0);
    drift(&repo, "classify D-1 branch 'Dumps are JSON' --scope dumps").exits(0);
    assert_eq!(active(&repo), ["Reports are UTF-8 CSV", "Dumps are JSON"]);
    assert_eq!(open_gates(&repo), [""; 0]);
}

#[test]
fn refine_branch_and_keep_each_close_the_gate() {
    for (answer, expected) in [
        ("refine D-1", vec!["Reports are Parquet"]),
        ("branch D-1 'bulk exports'", vec!["Reports are CSV", "Reports are Parquet"]),
        ("keep D-1", vec!["Reports are CSV"]),
    ] {
        let repo = with_csv_accepted();
        drift(&repo, "add src/export/ 'Reports are Parquet'").exits(1);
        drift(&repo, "branch D-1 src/export").exits(2);
        drift(&repo, answer).exits(0);
        assert_eq!(active(&repo), expected);
        let left = std::fs::read_dir(repo.root.join(LEDGER).parent().unwrap()).unwrap();
        assert_eq!(left.count(), 1, "the gate's file is gone after {answer}");
    }
}

#[test]
fn a_proposal_binds_once_accepted_and_meets_the_same_gate() {
    let repo = TestRepo::new();
    for approach in ["Three", "Five", "None"] {
        drift(&repo, &format!("propose retries {approach}")).exits(0);
    }
    assert_eq!(active(&repo), [""; 0]);
    drift(&repo, "accept D-1").exits(0);
    drift(&repo, "reject D-3").exits(0);
    drift(&repo, "accept D-3").exits(2);
    drift(&repo, "accept D-2").exits(1);
    drift(&repo, "replace D-1 --touches cost --confirmed").exits(0);
    let records = &drift(&repo, "list --all --json").json()["sessions"][0]["records"];
    assert_eq!(each(records, "status"), ["superseded", "active", "rejected"]);
}

#[test]
fn a_replacement_flags_the_files_of_its_scope() {
    let repo = with_csv_accepted();
    repo.commit("src/export/rows.rs", "fn csv_rows() {}\n");
    repo.write("src/export/header.rs", "fn csv_header() {}\n");
    insta::assert_snapshot!(replace_by_parquet(&repo), @r"
    Now in force: D-2 (src/export/): Reports are Parquet
      was: Reports are CSV (D-1)
    Written under D-1, and stale until checked:
      src/export/header.rs
      src/export/rows.rs
    Also flagged: 1 file from before D-1. See `forewarn stale`.
    Redo the plan, the tests and pending calls against the new record, label earlier
    advice as stale, and tell the user in one sentence what now holds.
    [exit 0]
    ");
    assert_eq!(repo.flagged(), ["src/export/rows.rs", "src/export/writer.rs"]);
    repo.commit("src/export/writer.rs", "fn parquet() {}\n");
    assert_eq!(repo.flagged(), ["src/export/rows.rs"]);
}

#[test]
fn only_the_parts_of_a_scope_that_name_paths_govern() {
    let repo = with_csv_accepted();
    drift(&repo, "add 'error handling, `src/other.rs`, ../x' 'No panics'").exits(0);
    let decisions = &run(&repo, "governing src/other.rs --json").json()["decisions"];
    assert_eq!(each(decisions, "id"), ["s1/D-2"]);
    assert_eq!(decisions[0]["scope"], serde_json::json!(["src/other.rs"]));
}

#[test]
fn promoting_moves_a_decision_once_and_a_later_promotion_reverses_it() {
    let repo = with_csv_accepted();
    drift(&repo, "promote D-1").exits(0);
    drift(&repo, "promote D-1").exits(0);
    let governing =
        || run(&repo, "governing src/export/writer.rs --json").json()["decisions"].clone();
    assert_eq!(each(&governing(), "source"), ["ledger"]);

    assert!(replace_by_parquet(&repo).stdout.contains("drift promote D-2"));
    drift(&repo, "promote D-2").exits(0);
    assert_eq!(each(&governing(), "text"), ["Reports are Parquet"]);
    assert_eq!(repo.flagged(), ["src/export/writer.rs"]);
}

#[test]
fn import_copies_active_records_from_another_worktree_and_stops_at_conflicts() {
    let repo = with_csv_accepted();
    drift(&repo, "propose colours Blue").exits(0);
    drift(&repo, "add retries Three").exits(0);
    let other = repo.worktree("other");
    run(&other, "drift --session s2 add retries Five").exits(0);
    run(&other, "drift --session s2 import nobody").exits(2);
    let answer = run(&other, "drift --session s2 import s1 --json").exits(1).json();
    assert_eq!(each(&answer["records"], "id"), ["D-2"]);
    assert_eq!(each(&answer["records"], "approach"), ["Reports are CSV"]);
    assert_eq!(each(&answer["gates"], "new"), ["Three"]);
}

#[test]
fn a_sessions_reversal_stops_no_push_as_the_ledgers_does() {
    let repo = with_csv_accepted();
    drift(&repo, "add src/export/ 'Reports are Parquet'").exits(1);
    drift(&repo, "replace D-1 --touches public-behavior,Cost --confirmed").exits(0);
    let push = || {
        let line =
            format!("refs/heads/main {} refs/heads/main {:040}\n", repo.commit_all("Work"), 0);
        repo.with_var("FOREWARN_GUARD", "all").run("forewarn", ["guard", "origin"], line.as_bytes())
    };
    push().exits(0);
    run(&repo, "stale --format github").exits(0);
    assert_eq!(repo.flagged(), ["src/export/writer.rs"]);

    let old = repo.decide("Reports are CSV", "src/export/");
    repo.reverse(&old, "Reports are Parquet");
    push().exits(1);
}

#[test]
fn accepting_replaces_a_denial_whole() {
    let repo = TestRepo::new();
    repo.write(LEDGER, "D-1 | retries | Three | Not accepted yet (asked twice)\n");
    assert_eq!(active(&repo), [""; 0]);
    drift(&repo, "accept D-1").exits(0);
    assert!(repo.read(LEDGER).contains("| Three | accepted (asked twice) |"));
}
