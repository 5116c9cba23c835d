//! The gate, as a hook and over a range.

use super::{CENTS, FLOATS, each, record, say};
use crate::support::{Run, TestRepo};

fn gated() -> TestRepo {
    let repo = TestRepo::new();
    repo.commit_saying("billing/money.rs", "i64", CENTS);
    repo.forewarn(["trail", "gate", "install"]).exits(0);
    repo
}

fn rejecting() -> TestRepo {
    gated().with_var("ANU_TRAIL_GATE_MODE", "reject")
}

/// Edits the governed file and commits it with `--all`, which stages into an index of its own.
fn edit(repo: &TestRepo, message: &str) -> Run {
    repo.write("billing/money.rs", repo.read("billing/money.rs") + "x");
    repo.run("git", ["commit", "--quiet", "--all", "-m", message], b"")
}

#[test]
fn by_default_the_gate_only_warns() {
    insta::assert_snapshot!(edit(&gated(), "Round down"), @r#"
    --- stderr
    warning: integer-cents ("Keep prices as integer cents") governs billing/money.rs; add `Honors: integer-cents`, or `Challenges: integer-cents` to go against it
    [exit 0]
    "#);
}

#[test]
fn the_variable_or_the_setting_makes_it_reject() {
    let repo = gated();
    edit(&repo.with_var("ANU_TRAIL_GATE_MODE", "Reject"), "Round down").exits(1);
    repo.write(".trailstone/forewarn.yml", "trail_gate: reject\n");
    edit(&repo, "Round down").exits(1);
    assert_eq!(repo.git(["rev-list", "--count", "HEAD"]), "1");
    edit(&repo.with_var("ANU_TRAIL_GATE_MODE", "flag"), "Round down").exits(0);
}

#[test]
fn any_relation_satisfies_it() {
    for trailers in [
        "Honors: integer-cents",
        "Challenges: integer-cents",
        "Supersedes: integer-cents",
        "Resolves: integer-cents\nOutcome: abandoned",
    ] {
        assert_eq!(edit(&rejecting(), &format!("Edit\n\n{trailers}")).exits(0).stderr, "");
    }
}

#[test]
fn a_ledger_id_may_be_honored_but_not_ended() {
    let repo = rejecting();
    repo.forewarn(["init"]).exits(0);
    let id = repo.decide("Round half to even", "billing/");
    assert_eq!(edit(&repo, &format!("Edit\n\nHonors: integer-cents, {id}")).exits(0).stderr, "");
    let run = edit(&repo, &format!("Edit\n\nHonors: integer-cents\nSupersedes: {id}")).exits(1);
    assert!(run.stderr.contains("forewarn reverse"), "{run}");
}

#[test]
fn a_mistyped_trailer_is_caught_before_it_is_permanent() {
    let repo = rejecting();
    for (trailers, complaint) in [
        ("Honours: integer-cents", "did you mean `Honors:`?"),
        ("Honors: integer-cent", "did you mean `Honors: integer-cents`?"),
        ("Honors: integer-cents\n\nThanks.", "not among the trailers"),
        ("Resolves: integer-cents", "has no Outcome"),
        ("Resolves: integer-cents\nOutcome: wrong", "no known outcome"),
        ("Commitment: x\nType: constraint\nScope: a/\nCaused: a/b", "x is only a note"),
        ("Commitment: two words\nType: goal", "a slug is one word"),
        ("Decision: integer-cents", "was already opened"),
        ("Type: hypothesis\nPredicts: less", "none opens it"),
    ] {
        let run = edit(&repo, &format!("Edit\n\n{trailers}")).exits(1);
        assert!(run.stderr.contains(complaint), "{trailers}: {run}");
    }
}

#[test]
fn other_conventions_pass() {
    let trailers = "Honors: integer-cents\nResolves: #12\nCloses: #3\nNote: x\nType: fix\nScope: ui\n\
                    Cause: a race\nRevision: 3\nSigned-off-by: Dana <dana@example.com>";
    assert_eq!(edit(&rejecting(), &format!("Edit\n\n{trailers}")).exits(0).stderr, "");
}

#[test]
fn comments_and_what_is_below_the_scissors_are_dropped() {
    let repo = rejecting();
    repo.git(["config", "core.commentChar", ";"]);
    repo.write("billing/money.rs", "u64");
    repo.git(["add", "--all"]);
    let judge = |message: &str| {
        repo.write(".git/MESSAGE", message);
        repo.forewarn(["trail", "gate", "run", ".git/MESSAGE"]).status
    };
    let scissors = "; ------------------------ >8 ------------------------";
    assert_eq!(
        judge(&format!("Edit\r\n\r\nHonors: integer-cents\r\n; Hint\r\n{scissors}\r\n+x")),
        0
    );
    assert_eq!(judge(&format!("Edit\n{scissors}\n\nHonors: integer-cents")), 1);
}

#[test]
fn moving_a_file_out_of_a_scope_needs_a_relation() {
    let repo = rejecting();
    repo.git(["mv", "billing/money.rs", "money.rs"]);
    let run = repo.run("git", ["commit", "-m", "Move"], b"").exits(1);
    assert!(run.stderr.contains("billing/money.rs"), "{run}");
}

#[test]
fn an_opener_can_be_amended() {
    let repo = rejecting();
    let amend = ["commit", "--quiet", "--amend", "-m", &format!("{CENTS}\nWhy: exact sums")];
    assert_eq!(repo.run("git", amend, b"").exits(0).stderr, "");
}

#[test]
fn an_opener_can_be_reworded_in_a_rebase() {
    let repo = rejecting();
    edit(&repo, "Edit\n\nHonors: integer-cents").exits(0);
    let editors = repo
        .with_var("GIT_SEQUENCE_EDITOR", "sed -i.old 1s/pick/reword/")
        .with_var("GIT_EDITOR", "sed -i.old s/Keep/Store/");
    editors.git(["rebase", "--quiet", "--interactive", "--root"]);
    assert_eq!(record(&repo, "integer-cents")["text"], "Store prices as integer cents");
}

#[test]
fn a_merge_needs_no_relation() {
    let repo = rejecting();
    edit(&repo.worktree("side"), "Edit\n\nHonors: integer-cents").exits(0);
    repo.git(["merge", "--quiet", "--no-ff", "--no-edit", "side"]);
    repo.forewarn(["trail", "check"]).exits(0);
}

#[test]
fn a_record_on_the_default_branch_gates_an_older_worktree() {
    let repo = rejecting();
    let side = repo.worktree("side");
    say(&repo, FLOATS);
    let run = edit(&side, "Edit\n\nHonors: integer-cents").exits(1);
    assert!(run.stderr.contains("Honors: float-prices"), "{run}");
    edit(&side, "Edit\n\nHonors: integer-cents, float-prices").exits(0);
}

#[test]
fn a_failure_of_the_gate_stops_no_commit() {
    let run = rejecting().forewarn(["trail", "gate", "run", "no-such-file"]).exits(0);
    assert!(run.stderr.contains("did not run"), "{run}");
}

#[test]
fn installing_twice_and_removing_leaves_an_existing_hook_as_it_was() {
    let repo = TestRepo::new();
    let hook = "#!/bin/sh\necho mine >&2\n";
    repo.write(".githooks/commit-msg", hook);
    repo.run("chmod", ["+x", ".githooks/commit-msg"], b"").exits(0);
    repo.git(["config", "core.hooksPath", ".githooks"]);
    repo.commit_saying("billing/money.rs", "i64", CENTS);
    for _ in 0..2 {
        repo.forewarn(["trail", "gate", "install"]).exits(0);
    }
    let run = edit(&repo, "Edit").exits(0);
    assert_eq!((run.stderr.matches("governs").count(), run.stderr.contains("mine")), (1, true));

    repo.forewarn(["trail", "gate", "uninstall"]).exits(0);
    assert_eq!(repo.read(".githooks/commit-msg"), hook);
}

#[test]
fn a_range_holds_each_commit_to_the_records_before_it() {
    let repo = TestRepo::new();
    let start = repo.commit("billing/early.rs", "");
    repo.commit_saying("billing/money.rs", "i64", CENTS);
    let silent = repo.commit("db/schema.sql", "");
    repo.commit_saying("billing/tax.rs", "", "Tax\n\nHonors: integer-cents");
    say(&repo, "End it\n\nResolves: integer-cents\nOutcome: abandoned");
    repo.commit("billing/late.rs", "");

    let range = format!("{start}..");
    let found = repo.forewarn(["trail", "check", "--range", &range, "--json"]).exits(1).json();
    assert_eq!(each(&found["findings"], "commit"), [silent]);
    insta::assert_snapshot!(repo.forewarn(["trail", "check", "--range", &range]), @r#"
    4eec80f8e9  integer-cents ("Keep prices as integer cents") governs db/schema.sql; add `Honors: integer-cents`, or `Challenges: integer-cents` to go against it
    [exit 1]
    "#);
    repo.forewarn(["trail", "check"]).exits(0);
    repo.forewarn(["trail", "check", "--range", &start]).exits(0);
    repo.forewarn(["trail", "check", "--range=--output=x..HEAD"]).exits(2);
}
