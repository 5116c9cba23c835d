//! What the trailers of a history mean.

use serde_json::json;

use super::{CENTS, FLOATS, bet, each, governing, import, log, record, resolve, say};
use crate::support::TestRepo;

#[test]
fn every_key_is_read() {
    let repo = TestRepo::new();
    repo.commit_saying("billing/money.rs", "f64", FLOATS);
    let message = "Switch to cents\n\nProse.\n\nGoal: Match the bank\ncommitment: integer-cents\n\
                   TYPE: Constraint\nClaim: Prices are\n  integer cents\nScope: billing/, *.{sql,csv}\n\
                   Scope: docs/money.md\nCaused: billing/money.rs\nPredicts: no lost cent\n\
                   Invalidated-By: a lost cent\nAlternatives: decimals, as text | rationals\n\
                   Supersedes: float-prices\nEvidence: 3 of 200\nWhy: sums have\nto match\n\n\
                   Co-Authored-By: Sam <sam@example.com>";
    repo.commit_saying("billing/money.rs", "i64", message);

    let cents = record(&repo, "integer-cents");
    let expected = json!({
        "text": "Prices are integer cents", "type": "constraint", "status": "active",
        "scope": ["billing/", "**/*.{sql,csv}", "docs/money.md"], "caused": ["billing/money.rs"],
        "predicts": "no lost cent", "invalidated_by": "a lost cent", "evidence": "3 of 200",
        "alternatives": ["decimals, as text", "rationals"], "supersedes": ["float-prices"],
        "why": "sums have to match", "by": "Dana", "source": "trailers",
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&cents[field], value, "{field}");
    }
    assert_eq!(record(&repo, "float-prices")["status"], "superseded");
    assert_eq!(log(&repo)["goal"]["text"], "Match the bank");
    assert_eq!(governing(&repo, "db/deep/schema.sql"), ["integer-cents"]);
    assert!(governing(&repo, "src/main.rs").is_empty());
}

#[test]
fn a_commitment_below_the_bar_is_a_note_that_says_why() {
    let cases = [
        ("Type: hypothesis\nPredicts: x", None),
        ("Type: hypothesis\nInvalidated-By: x", None),
        ("Type: hypothesis", Some("type hypothesis needs Predicts or Invalidated-By")),
        ("Type: decision\nScope: .\nCaused: src/", None),
        ("Type: decision", Some("type decision needs Scope and Caused")),
        ("Type: constraint\nScope: src/\nCaused: other.rs, *.rs", None),
        ("Type: constraint\nScope: src/", Some("type constraint needs Caused")),
        ("Type: constraint\nScope: src/\nCaused: a faster build", Some("Caused names nothing")),
        ("Type: constraint\nScope: src/\nCaused: abcdef1234", Some("abcdef1234, which is not in")),
        ("Type: assumption\nScope: src/", None),
        ("Type: assumption", Some("type assumption needs Scope")),
        ("Type: goal", None),
        ("Type: wish", Some("\"wish\", is none of")),
        ("Scope: src/", Some("it has no Type")),
    ];
    let repo = TestRepo::new();
    for (number, (trailers, _)) in cases.iter().enumerate() {
        let message = format!("Claim\n\nCommitment: case-{number}\n{trailers}");
        repo.commit_saying("src/a.rs", &number.to_string(), &message);
    }
    let log = log(&repo);
    for (number, (trailers, reason)) in cases.into_iter().enumerate() {
        let record = &log["records"][number];
        assert_eq!(
            record["status"],
            if reason.is_some() { "note" } else { "active" },
            "{trailers}"
        );
        let demoted = record["demoted"].as_str().unwrap_or_default();
        assert!(demoted.contains(reason.unwrap_or_default()), "{trailers}: {demoted}");
    }
}

#[test]
fn caused_may_name_an_ancestor_that_changed_the_same_file() {
    let repo = TestRepo::new();
    let (same, other) = (repo.commit("a.rs", "1"), repo.commit("b.rs", "1"));
    for (slug, commit) in [("same", same), ("other", other)] {
        let trailers = format!("Commitment: {slug}\nType: decision\nScope: .\nCaused: {commit:.8}");
        repo.commit_saying("a.rs", slug, &format!("Claim\n\n{trailers}"));
    }
    assert_eq!(each(&log(&repo)["records"], "status"), ["active", "note"]);
}

#[test]
fn a_note_replaces_nothing_and_leaves_its_slug_free() {
    let repo = TestRepo::new();
    say(&repo, FLOATS);
    let message = format!("{CENTS}\nSupersedes: float-prices");
    repo.commit_saying("README", "elsewhere", &message);
    assert_eq!(governing(&repo, "billing/tax.rs"), ["float-prices"]);

    repo.commit_saying("billing/money.rs", "i64", &message);
    assert_eq!(governing(&repo, "billing/tax.rs"), ["integer-cents"]);
    assert_eq!(log(&repo)["problems"], json!([]));
}

#[test]
fn status_follows_from_later_commits() {
    let repo = TestRepo::new();
    for slug in ["judged", "dropped", "replaced", "contested"] {
        bet(&repo, slug);
    }
    for outcome in ["confirmed", "Inconclusive", "abandoned", "REFUTED"] {
        resolve(&repo, "judged", outcome);
    }
    say(&repo, "Drop it\n\nSupersedes: dropped\nChallenges: contested");
    resolve(&repo, "replaced", "refuted");
    say(&repo, "Try again\n\nHypothesis: next\nSupersedes: replaced");

    let log = log(&repo);
    let statuses = ["retired", "retired", "superseded", "active", "active"];
    assert_eq!(each(&log["records"], "status"), statuses);
    assert_eq!(log["records"][0]["outcome"], "refuted");
    assert_eq!(log["records"][3]["contested"], true);
    let listed = repo.forewarn(["list", "--all", "--json"]).exits(0).json();
    let mut joined = each(&listed["decisions"], "status");
    joined.sort();
    assert_eq!(joined, ["active", "active", "retired", "retired", "superseded"]);
}

#[test]
fn ancestry_orders_commits_whose_dates_run_backwards() {
    let repo = TestRepo::new();
    let dated = |year: u32| repo.with_var("GIT_AUTHOR_DATE", format!("{year}-01-01T00:00:00Z"));
    say(&dated(2030), "First\n\nHypothesis: h\nGoal: old");
    resolve(&dated(2020), "h", "confirmed");
    say(&dated(2010), "Last\n\nResolves: h\nOutcome: refuted\nGoal: new");
    let log = log(&repo);
    assert_eq!(log["records"][0]["outcome"], "refuted");
    assert_eq!(log["goal"]["text"], "new");
}

#[test]
fn faults_are_reported_and_stop_nothing() {
    let repo = TestRepo::new();
    let messages: [&[u8]; 11] = [
        b"A\n\nDecision: a\nScope: a/\nSupersedes: b",
        b"B\n\nDecision: b\nScope: b/\nSupersedes: a",
        b"Again\n\nDecision: b\nScope: other/",
        b"Caf\xe9\n\nDecision: c\nHypothesis: extra\nScope: c/",
        b"Ghost\n\nSupersedes: ghost\nHonors: phantom",
        b"Prose\n\nDecision: we use tabs",
        b"Squash\n\n* One\n\n    Decision: buried\n\n* Two",
        b"Bare\n\nOutcome: refuted",
        b"H\n\nHypothesis: h",
        b"No verdict\n\nResolves: h",
        b"Fix a bug\n\nResolves: #12, SHOP-7\nType: fix\nScope: ui",
    ];
    import(&repo, messages.map(<[u8]>::to_vec));

    insta::assert_snapshot!(each(&log(&repo)["problems"], "message").join("\n"), @r"
    b was already opened by 2a596aef82
    the message is not UTF-8, so some of its text is lost
    `Hypothesis: extra` opens nothing, since a commit opens one record
    `Supersedes: ghost` names no record
    `Decision: we use tabs` opens nothing, since a slug is one word
    `Decision: buried` opens nothing, since it is not among the trailers
    `Outcome: refuted` has no Resolves to go with
    `Resolves: h` has no Outcome
    `Supersedes: b` is ignored, since it leads back to a
    `Honors: phantom` names no record
    ");
    assert_eq!(governing(&repo, "b/x"), ["b"]);
    assert_eq!(governing(&repo, "c/x"), ["c"]);
    assert!(governing(&repo, "a/x").is_empty() && governing(&repo, "other/x").is_empty());
}

#[test]
fn a_fault_in_a_past_commit_fails_no_check_and_is_not_repeated_by_every_command() {
    let repo = TestRepo::new();
    say(&repo, FLOATS);
    say(&repo, "Slip\n\nSupersedes: float-price");

    assert_eq!(repo.forewarn(["list"]).exits(0).stderr, "");
    repo.commit("billing/money.rs", "f64");
    let lint = repo.forewarn(["lint", "--json"]).exits(0).json();
    assert_eq!(each(&lint["findings"], "severity"), ["warning"]);
}

#[test]
fn a_history_that_only_shares_some_keys_is_no_source() {
    let repo = TestRepo::new();
    say(&repo, "Fix\n\nResolves: rhbz1234\nSupersedes: old-patch\nOutcome: faster");

    assert_eq!(repo.forewarn(["sources", "--json"]).exits(0).json()["sources"], json!([]));
}

#[test]
fn a_declared_encoding_is_honoured() {
    let repo = TestRepo::new();
    let commit = ["-c", "i18n.commitEncoding=ISO-8859-1", "commit", "--allow-empty", "-F", "-"];
    repo.run("git", commit, b"Caf\xe9 au lait\n\nDecision: milk").exits(0);
    assert_eq!(record(&repo, "milk")["text"], "Café au lait");
    assert_eq!(log(&repo)["problems"], json!([]));
}

#[test]
fn a_cherry_pick_is_the_same_record() {
    let repo = TestRepo::new();
    repo.commit("README", "");
    let side = repo.worktree("side");
    let opener = side.commit_saying("billing/money.rs", "i64", CENTS);
    repo.git(["cherry-pick", "-x", &opener]);
    repo.git(["merge", "--quiet", "--no-edit", "side"]);

    assert_eq!(record(&repo, "integer-cents")["commits"].as_array().unwrap().len(), 2);
    assert_eq!(log(&repo)["problems"], json!([]));
}

#[test]
fn references_cross_between_a_branch_and_the_default_branch() {
    let repo = TestRepo::new();
    repo.commit("README", "");
    let side = repo.worktree("side");
    say(&repo, FLOATS);
    assert_eq!(record(&side, "float-prices")["origin"], "main");

    resolve(&side, "float-prices", "abandoned");
    assert!(governing(&side, "billing/tax.rs").is_empty());
    assert_eq!(governing(&repo, "billing/tax.rs"), ["float-prices"]);
}

#[test]
fn a_superseded_commitment_flags_files_in_every_worktree() {
    let repo = TestRepo::new();
    repo.write("billing/tax.rs", "f64");
    repo.write("billing/money.rs", "f64");
    repo.commit_all(FLOATS);
    let side = repo.worktree("side");
    repo.commit_saying("billing/money.rs", "i64", &format!("{CENTS}\nSupersedes: float-prices"));
    assert_eq!(repo.flagged(), ["billing/tax.rs"]);

    side.commit("billing/refund.rs", "f64");
    assert_eq!(side.flagged(), ["billing/refund.rs", "billing/tax.rs"]);
    side.commit_saying("billing/refund.rs", "i64", "Use cents\n\nHonors: integer-cents");
    assert_eq!(side.flagged(), ["billing/tax.rs"]);
}

#[test]
fn a_commitment_reaches_an_agents_hook() {
    let repo = TestRepo::new();
    repo.commit_saying("billing/money.rs", "i64", CENTS);
    repo.forewarn(["init"]).exits(0);
    let edit = json!({
        "session_id": "s", "hook_event_name": "PreToolUse", "cwd": repo.root, "tool_name": "Write",
        "transcript_path": repo.home.join(".claude/projects/s.jsonl"), "tool_use_id": "toolu_1",
        "tool_input": {"file_path": repo.root.join("db/new.sql"), "content": ""},
    });
    let reply = repo.run("forewarn-claude-code", [""; 0], edit.to_string().as_bytes()).exits(0);
    assert!(reply.stdout.contains("Keep prices as integer cents"), "{reply}");
}

#[test]
fn a_shallow_clone_cannot_tell_until_it_is_deepened() {
    let repo = TestRepo::new();
    say(&repo, FLOATS);
    repo.commit("README", "");
    let clone = repo.cloned("shallow", &["--depth=1"]);
    let commands: [&[&str]; 5] = [
        &["active", "--scope", "billing"],
        &["log"],
        &["show", "float-prices"],
        &["check"],
        &["swarm"],
    ];
    for command in commands {
        let run = clone.forewarn(["trail"].iter().chain(command)).exits(2);
        assert!(run.stdout.is_empty() && run.stderr.contains("cannot tell"), "{run}");
    }
    clone.git(["fetch", "--quiet", "--unshallow"]);
    assert_eq!(governing(&clone, "billing/tax.rs"), ["float-prices"]);
}
