//! `init`, `sources` and `scope`, where decisions are kept in another format.

use forewarn_core::ops;
use forewarn_core::settings::PATH as SETTINGS;
use serde_json::json;

use super::*;

fn adr(number: u8, title: &str, status: &str) -> (String, String) {
    let text = format!(
        "# {number}. {title}\n\nDate: 2026-06-0{number}\n\n## Status\n\n{status}\n\n## Decision\n\n{title}.\n"
    );
    (format!("docs/adr/000{number}-storage.md"), text)
}

fn project_with_adrs() -> TestRepo {
    let repo = TestRepo::new();
    repo.commit("src/db/pool.ts", "mysql\n");
    let repo = on_day(&repo, "2026-07-01");
    let old = adr(1, "Use MySQL", "Superseded by [2. Use Postgres](0002-storage.md)");
    for (path, text) in [old, adr(2, "Use Postgres", "Accepted")] {
        repo.write(&path, text);
    }
    repo.commit_all("Move to Postgres");
    repo
}

#[test]
fn adrs_are_listed_before_init_and_init_turns_them_on_for_hooks() {
    let repo = project_with_adrs();

    let runs =
        ["list", "sources", "init", "sources"].map(|command| repo.forewarn([command]).to_string());

    insta::assert_snapshot!(runs.join("\n"), @"
    0002  Use Postgres [adr]
      scope: none
      2026-06-02; supersedes 0001
    [exit 0]
    adr              1 in force, 1 superseded
      1 in force without a scope; `forewarn scope` gives one
      hooks do not read it; `forewarn init` adds it to .trailstone/forewarn.yml
    [exit 0]
    wrote .trailstone/decisions.yml
    wrote .gitattributes
    wrote .gitignore
    wrote .trailstone/forewarn.yml
    Hooks also read: adr. See `forewarn sources`.
    1 decision in force. See `forewarn list`.
    1 record governs no file. See `forewarn scope --suggest`.
    The ledger is as public as the repository; --private keeps a decision here.
    Next: commit these files, run `forewarn install`, then `forewarn decide`.
    [exit 0]
    ledger           0 in force
    adr              1 in force, 1 superseded
      1 in force without a scope; `forewarn scope` gives one
    [exit 0]
    ");
    assert_eq!(repo.read(SETTINGS), "row_files: true\nsources:\n- adr\n");
}

#[test]
fn a_scope_makes_an_adr_govern_and_its_reversal_flag() {
    let repo = project_with_adrs();

    let run = repo.in_folder("src").forewarn(["scope", "Postgres", "db/"]);

    insta::assert_snapshot!(format!("{run}\n{}", repo.read(SETTINGS)), @"
    0002 has the scope src/db/ (covers 1 file)
      Commit .trailstone/forewarn.yml to share it.

    was: Use MySQL (0001)
    now: Use Postgres (0002)
      flagged  src/db/pool.ts
      Fix and commit each file that breaks the new rule. For those that hold:
        forewarn validate adr:0002 PATH...

    To accept 1 flag as a baseline:
      forewarn validate --all --note baseline
    [exit 0]
    scopes:
      adr:
        docs/adr/0002-storage.md:
        - src/db/
    sources:
    - adr
    ");
    assert_eq!(repo.git(["status", "--porcelain"]), "?? .trailstone/");
    assert_eq!(repo.flagged(), ["src/db/pool.ts"]);
    refused(
        repo.forewarn(["reverse", "Postgres", "Use SQLite"]),
        &["write an ADR that supersedes it"],
    );

    repo.forewarn(["validate", "--all"]).exits(0);
    assert!(repo.flagged().is_empty());
    assert_eq!(trailstone::read(&repo.read(LEDGER))[0]["decisionSource"], "adr");
}

#[test]
fn a_ledger_decision_gets_its_scope_in_a_new_row() {
    let repo = project();
    let old = repo.record(&["decide", "Errors are typed"]);

    let new = decision(&repo, &repo.record(&["scope", &old, LOGIN]));

    assert_eq!(
        json!([new["text"], new["scope"], new["supersedes"]]),
        json!(["Errors are typed", [LOGIN], [old]])
    );
}

#[test]
fn a_setting_changes_and_all_else_in_the_file_stays() {
    let repo = project();
    let cases = [
        ("guard: all # strict", "guard: all # strict\nscopes:\n  adr:\n    '7':\n    - b\n"),
        (
            "# top\r\nscopes:\r\n    adr:\r\n        # why\r\n        7: [a]  # old\r\n        8: [c]\r\n\r\nguard: all\r\n",
            "# top\r\nscopes:\r\n    adr:\r\n        # why\r\n        # old\r\n        '7':\r\n        - b\r\n        8: [c]\r\n\r\nguard: all\r\n",
        ),
        (
            "scopes:\n  adr:\n    '8':\n    - c\n# next\nguard: all\n",
            "scopes:\n  adr:\n    '8':\n    - c\n    '7':\n    - b\n# next\nguard: all\n",
        ),
        ("scopes: {adr: {'8': [c]}}\n", "scopes:\n  adr:\n    '7':\n    - b\n    '8':\n    - c\n"),
        ("scopes: {adr: {'7': [b]}} # same\n", "scopes: {adr: {'7': [b]}} # same\n"),
    ];
    for (before, after) in cases {
        repo.write(SETTINGS, before);

        ops::set_setting(&repo.checkout(), &["scopes", "adr", "7"], &["b"]).unwrap();

        assert_eq!(repo.read(SETTINGS), after);
    }
}

#[test]
fn ratify_and_reject_answer_a_proposal_of_any_source() {
    let repo = TestRepo::new();
    let entry = |n| format!("### [DEC-00{n}] Rule {n}\n**Status:** PROPOSED\n\n");
    repo.write("docs/DECISION_MEMORY.md", entry(1) + &entry(2));
    let session =
        "D-1 | a | One | proposed\nD-2 | b | Two | proposed\nD-3 | a | Three | proposed\n";
    repo.write(".agents/decision-ledger/sessions/s.md", session);

    refused(
        repo.with_var("FOREWARN_AGENT", "1").forewarn(["ratify", "DEC-001"]),
        &["--user-approved"],
    );
    for (accepted, turned_down) in [("DEC-001", "DEC-002"), ("s/D-1", "s/D-2")] {
        for (verb, id, status) in
            [("ratify", accepted, "active"), ("reject", turned_down, "rejected")]
        {
            assert_eq!(
                repo.forewarn([verb, id, "--json"]).exits(0).json()["decision"]["status"],
                status
            );
            refused(repo.forewarn([verb, id]), &["not a proposal"]);
        }
    }
    refused(repo.forewarn(["ratify", "s/D-3"]), &["take the place of D-1", "drift list"]);
}

#[test]
fn an_agent_gives_a_first_scope_on_its_own_and_changes_one_only_with_approval() {
    let agent = project_with_adrs().with_var("CLAUDECODE", "1");
    agent.forewarn(["scope", "adr:0002", "src/"]).exits(0);
    refused(agent.forewarn(["scope", "adr:0002", "docs/"]), &["--user-approved"]);
    agent.forewarn(["scope", "adr:0002", "docs/", "--user-approved"]).exits(0);
}

#[test]
fn an_unknown_setting_stops_only_lint_and_outlasts_a_write() {
    let repo = project_with_adrs();
    repo.write(SETTINGS, "gaurd: all\nsources: [wiki]\n");

    warned(&repo.forewarn(["init"]).exits(0), &["yml:1", "`gaurd`", "`guard`", "`wiki`"]);

    assert_says(&repo.read(SETTINGS), &["gaurd: all", "- wiki\n- adr\n"]);
    assert_eq!(repo.checkout().settings().sources.len(), 1);
    assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &["`gaurd`"]);
}

#[test]
fn the_first_pattern_in_the_settings_says_that_teammates_must_upgrade() {
    let repo = project_with_adrs();
    let forbid = |word| repo.forewarn(["scope", "adr:0002", "src/", "--forbid", word]).exits(0);
    warned(&forbid("moment"), &["teammates must upgrade", "`patterns`"]);
    assert!(!forbid("lodash").stderr.contains("upgrade"));
}
