//! Patterns, as people and CI systems meet them.

use serde_json::json;

use crate::support::{TestRepo, assert_says, paths_in};

fn project() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/a.ts", "import moment from 'moment'\nconst a = 1\nmoment(a)\n");
    repo.write("src/b.ts", "const b = float(price)\n");
    repo.write("src/legacy/c.ts", "moment()\n");
    repo.forewarn(["init"]).exits(0);
    repo.commit_all("Start");
    repo
}

/// With the id of a reversal that forbids `moment`.
fn migrating() -> (TestRepo, String) {
    let repo = project();
    repo.record(&["decide", "Dates use moment", "--scope", "src/", "!src/legacy/"]);
    let id = repo.record(&["reverse", "moment", "Dates use date-fns", "--forbid", "moment"]);
    repo.commit_all("Reverse");
    (repo, id)
}

#[test]
fn recording_shows_the_matches_and_writes_flat_lists() {
    let repo = project();
    let args = [
        "decide",
        "No floats",
        "--scope",
        "src/",
        "!src/legacy/",
        "--forbid",
        "moment",
        "--forbid",
        "--no-verify",
    ];
    let run =
        repo.forewarn(args.into_iter().chain(["--forbid-regex", r"float\(.*pri{1,2}ce"])).exits(0);
    assert_says(
        &run.stdout,
        &["3 matching lines in 2 files", "src/a.ts:3: moment(a)", "src/b.ts:1"],
    );
    assert_says(
        &repo.read(".trailstone/decisions.yml"),
        &[
            r#"scope: ["src/","!src/legacy/"]"#,
            r#"forbid: ["moment","--no-verify"]"#,
            r#"forbidRegex: ["float\\(.*pri{1,2}ce"]"#,
        ],
    );
    let flags = &repo.forewarn(["stale", "--json"]).exits(1).json()["flags"];
    assert_eq!((&flags[0]["lines"], &flags[1]["lines"]), (&json!([1, 3]), &json!([1])));
    assert_says(&repo.forewarn(["why", "src/b.ts"]).stdout, &["src/b.ts: flagged", "float(price)"]);
    assert_says(&repo.forewarn(["list"]).stdout, &["forbids: `moment`"]);
}

#[test]
fn recording_quotes_the_lines_as_they_are_on_disk() {
    let repo = project();
    repo.commit("lib/a.ts", "a\nmoment()\n");
    repo.write("lib/a.ts", "x\ny\na\nmoment()\n");
    let run = repo.forewarn(["decide", "No moment", "--scope", "lib/", "--forbid", "moment"]);
    assert_says(&run.exits(0).stdout, &["1 matching line in 1 file", "lib/a.ts:4: moment()"]);
}

#[test]
fn a_pattern_that_cannot_work_is_refused_and_nothing_is_written() {
    let (repo, id) = migrating();
    let (ledger, long) = (repo.read(".trailstone/decisions.yml"), "x".repeat(1_001));
    for (option, text, cause) in [
        ("--forbid-regex", "float(", "unclosed group"),
        ("--forbid-regex", "a*", "empty string"),
        ("--forbid", "", "empty"),
        ("--forbid", &long, "1000 bytes"),
    ] {
        for command in
            [&["decide", "Rule", "--scope", "src/"][..], &["reverse", &id, "Rule"], &["scope", &id]]
        {
            assert_says(
                &repo.forewarn(command.iter().chain(&[option, text])).exits(2).stderr,
                &[cause],
            );
        }
    }
    assert_eq!(repo.read(".trailstone/decisions.yml"), ledger);
}

#[test]
fn a_pattern_typed_by_hand_is_one_text_and_a_bad_one_names_its_line() {
    let repo = project();
    let row = |pattern: &str| {
        format!(
            "- id: d_1\r\n  decision: No floats\r\n  scope: src/\r\n  Forbid_Regex: {pattern}\r\n"
        )
    };
    repo.write(".trailstone/decisions.yml", row("flo{1,2}at, ?|float"));
    assert_eq!(repo.flagged(), ["src/b.ts"]);
    repo.write(".trailstone/decisions.yml", row("float("));
    assert_says(&repo.forewarn(["stale"]).exits(2).stderr, &["decisions.yml:", "unclosed group"]);
}

#[test]
fn scope_adds_a_pattern_to_any_record_and_can_drop_it_again() {
    let (repo, id) = migrating();
    let id = repo.record(&["scope", &id, "--forbid", "float"]);
    assert_eq!(repo.flagged(), ["src/a.ts", "src/b.ts"]);
    repo.forewarn(["scope", &id, "--clear-patterns", "--forbid", "float"]).exits(0);
    assert_eq!(repo.flagged(), ["src/b.ts"]);

    let repo = project();
    repo.commit("docs/adr/0001-dates.md", "# 1. No moment\n\n## Status\n\nAccepted\n");
    assert_says(
        &repo.forewarn(["scope", "adr:1", ".", "--forbid", "moment"]).exits(0).stdout,
        &["3 matching lines"],
    );
    repo.commit_all("Scope");
    assert_eq!(repo.flagged(), ["src/a.ts", "src/legacy/c.ts"]);
}

#[test]
fn a_broad_reversal_suggests_words_of_the_old_rule() {
    let repo = project();
    for number in 0..20 {
        repo.write(&format!("src/{number}.ts"), "// Dates use the clock\n");
    }
    repo.decide("Dates use Moment for the const", "src/");
    repo.commit_all("Decide");
    let reverse = ["reverse", "Moment", "Dates use date-fns, not moment", "--dry-run"];
    let words = &repo.forewarn(reverse.into_iter().chain(["--json"])).json()["suggested_words"];
    assert_eq!(*words, json!([{"word": "moment", "files": 2}, {"word": "const", "files": 2}]));
    assert_says(&repo.forewarn(reverse).stdout, &["moment  in 2 files", "--forbid moment"]);
}

#[test]
fn stale_lists_the_other_files_only_on_request_and_annotates_each_line() {
    let (repo, id) = migrating();
    let text = repo.forewarn(["stale"]).exits(1).stdout;
    assert_says(&text, &["flagged  src/a.ts:1,3", &format!("forewarn:allow {id}")]);
    assert!(!text.contains("b.ts"), "{text}");
    let all = repo.forewarn(["stale", "--all", "--json"]).exits(1).json();
    assert_eq!(
        (paths_in(&all["flags"]), paths_in(&all["unmatched"])),
        (vec!["src/a.ts".to_owned()], vec!["src/b.ts".to_owned()])
    );
    assert_says(
        &repo.forewarn(["stale", "--all", "src/b.ts"]).exits(0).stdout,
        &["no match  src/b.ts"],
    );

    let github = repo.forewarn(["stale", "--format", "github"]).exits(1).stdout;
    assert_says(&github, &["file=src/a.ts,line=1,endLine=1", "file=src/a.ts,line=3,endLine=3"]);
    let sarif = repo.forewarn(["stale", "--format", "sarif"]).json();
    assert_eq!(sarif["runs"][0]["results"][1]["ruleId"], "forbidden-pattern");
}

#[test]
fn the_guard_stops_a_new_match_and_lists_a_waiver() {
    let (origin, id) = migrating();
    let repo = origin.cloned("clone", &[]);
    let push = |content: &str| {
        let tip = repo.commit("src/a.ts", content);
        let input = format!("refs/heads/main {tip} refs/heads/topic {}\n", "0".repeat(40));
        repo.run("forewarn", ["guard", "origin"], input.as_bytes())
    };
    push("moment(1)\nmoment(2)\n").exits(0);
    assert_says(&push("moment(1)\nmoment(2)\nmoment(3)\n").exits(1).stderr, &["src/a.ts:"]);
    repo.forewarn(["stale", "--changed", "origin/main"]).exits(1);
    let waived =
        push(&format!("moment(1)\nmoment(2)\nmoment(3) // forewarn:allow {id}\n")).exits(0);
    assert_says(&waived.stderr, &["1 new waiver", "src/a.ts:3"]);
    for format in [&[][..], &["--format", "markdown"], &["--format", "github"]] {
        let run =
            repo.forewarn(["stale", "--changed", "origin/main"].iter().chain(format)).exits(0);
        assert_says(&run.stdout, &["1 new waiver", "src/a.ts"]);
    }
}

#[test]
fn report_shows_what_is_left_of_a_migration() {
    let (repo, _) = migrating();
    repo.commit("src/a.ts", "moment(a)\n");
    let text = repo.forewarn(["report"]).exits(0).stdout;
    assert_says(&text, &["Dates use date-fns", "1 line left in 1 file", "2 lines in 1 file"]);
    let anonymous = repo.forewarn(["report", "--anon", "--json"]).exits(0);
    assert_eq!(anonymous.json()["migrations"][0]["lines"], 1);
    assert!(!anonymous.stdout.contains("moment") && !anonymous.stdout.contains("date-fns"));
}

#[test]
fn stats_tell_a_line_that_was_changed_from_one_that_was_waived() {
    let origin = project();
    let id = origin.record(&["decide", "No moment", "--scope", "src/", "--forbid", "moment"]);
    origin.commit_all("Decide");
    let repo = origin.cloned("clone", &[]);
    repo.write("src/new.ts", "moment()\n");
    repo.write("src/b.ts", "moment()\n");
    let input = format!("x {} refs/heads/topic {}\n", repo.commit_all("Add"), "0".repeat(40));
    repo.run("forewarn", ["guard", "origin"], input.as_bytes()).exits(1);
    repo.commit("src/new.ts", "format()\n");
    repo.commit("src/b.ts", &format!("moment() // forewarn:allow {id}\n"));
    assert_says(&repo.forewarn(["stats"]).stdout, &["50% (1 needed a change, 1 held as it was"]);
}

#[test]
fn an_amendment_keeps_patterns_and_waivers() {
    let (repo, id) = migrating();
    repo.commit("src/a.ts", &format!("moment() // forewarn:allow {id}\n\nmoment()\n"));
    repo.forewarn(["amend", &id, "Dates use date-fns 4"]).exits(0);
    repo.forewarn(["scope", &id, "src/", "!src/legacy/", "docs/"]).exits(0);
    assert_eq!(repo.forewarn(["stale", "--json"]).exits(1).json()["flags"][0]["lines"], json!([3]));
}

#[test]
fn a_rule_file_or_a_new_record_may_quote_what_is_forbidden() {
    let repo = project();
    repo.write(".adr-dir", "notes\n");
    for rules in ["AGENTS.md", "src/.cursor/rules/a.mdc"] {
        repo.write(rules, "- Never use moment\n");
    }
    repo.record(&["decide", "No moment", "--scope", ".", "--forbid", "moment"]);
    repo.commit_all("Decide");
    assert_eq!(repo.flagged(), ["src/a.ts", "src/legacy/c.ts"]);
    let is_refused = |path: &str| {
        let input = json!({"file_path": repo.root.join(path), "content": "# Drop moment\n"});
        let event = json!({"session_id": path, "cwd": repo.root, "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": input});
        repo.run("forewarn-claude-code", [""; 0], event.to_string().as_bytes())
            .stdout
            .contains("deny")
    };
    for record in ["docs/adr/0001-a.md", "docs/decisions/0001-a.md", "notes/0001-a.md", "CLAUDE.md"]
    {
        assert!(!is_refused(record), "{record}");
    }
    assert!(is_refused("docs/guide/0001-a.md"));
}
