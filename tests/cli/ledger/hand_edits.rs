//! Ledgers as people type and save them.

use serde_json::json;

use super::*;

const CLEAN: &str = "\
- id: d_1
  at: 2025-03-01T00:00:00Z
  decision: Use JWT
  scope:
    - src/auth/
- id: d_2
  at: 2025-03-02T00:00:00Z
  decision: Use a cookie, not JWT
  scope:
    - src/auth/
  supersedes: d_1
";

fn meaning(repo: &TestRepo) -> Vec<Value> {
    let fields = ["id", "text", "scope", "status", "supersedes", "at"];
    decisions(repo).iter().map(|one| json!(fields.map(|field| &one[field]))).collect()
}

fn indented(text: &str) -> String {
    text.lines().flat_map(|line| ["    ", line, "\n"]).collect()
}

#[test]
fn any_layout_of_the_same_rows_reads_the_same_and_takes_another_row() {
    let repo = project();
    repo.write(LEDGER, CLEAN);
    let expected = meaning(&repo);
    let layouts = [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "   # a comment\n"),
        format!("\u{feff}{CLEAN}"),
        CLEAN.trim_end().to_owned(),
        indented(CLEAN),
        CLEAN.replace("\n  ", "\n    ").replace("- id", "-   id"),
        CLEAN.replace("- id", "-\n  id"),
        CLEAN.replace("    - src", "  - src"),
        CLEAN.replace(":\n    - src/auth/", ": src/auth/"),
        CLEAN.replace(":\n    - src/auth/", ": [\n    'src/auth/',\n  ]"),
        CLEAN.replace("Use a cookie, not", ">\n    Use a cookie,\n    not"),
        CLEAN.replace("Use a cookie, not", "Use a cookie,\n    not"),
        CLEAN.replace("T00:00:00Z", ""),
        CLEAN.replace("T00:00:00Z", " 02:00:00 +02:00"),
        CLEAN.replace("2025-03-0", "2025/3/").replace("T00:00:00Z", ""),
        CLEAN
            .replace("2025-03-01T00:00:00Z", "1 Mar 2025")
            .replace("2025-03-02T00:00:00Z", "March 2, 2025"),
        CLEAN.replace("decision:", "Decision:").replace("supersedes: d_1", "supersedes: [d_1]"),
        CLEAN.replace("  decision", "  why:\n    - one\n    - two\n  links: {a: [b]}\n  decision"),
        CLEAN
            .replacen("scope:", "scope: &auth", 1)
            .replace("scope:\n    - src/auth/", "scope: *auth"),
        CLEAN
            .replace("- id: d_1", "- &first\n  id: d_1")
            .replace("scope:\n    - src/auth/\n  sup", "<<: *first\n  sup"),
        CLEAN.replace("  supersedes", "  why: \"one\n- two\"\n  supersedes"),
        format!("%YAML 1.1\n---\n{CLEAN}...\n"),
        CLEAN.replace("- id: d_2", "---\n- id: d_2"),
        format!("{CLEAN}- kind: comment\n  text: from another tool\n-\n"),
    ];
    for layout in layouts {
        repo.write(LEDGER, &layout);
        assert_eq!(meaning(&repo), expected, "{layout}");

        let run = repo.forewarn(["decide", "Another", "--scope", LOGIN]).exits(0);
        assert_eq!(run.stderr, "", "{layout}");
        let written = repo.read(LEDGER);
        assert!(written.starts_with(layout.trim_end_matches("...\n")), "{written}");
        assert!(
            !layout.contains('\r')
                || written.matches('\n').count() == written.matches("\r\n").count()
        );
        assert_eq!(meaning(&repo).split_last().unwrap().1, expected, "{layout}");
    }
}

#[test]
fn a_ledger_in_utf_16_takes_a_row_and_is_utf_8_from_then_on() {
    let repo = project();
    repo.write(LEDGER, utf16(CLEAN));
    repo.forewarn(["repair", "--dry-run"]).exits(0);
    assert_eq!(std::fs::read(repo.root.join(LEDGER)).unwrap(), utf16(CLEAN));

    let id = repo.decide("Café", LOGIN);

    assert!(repo.read(LEDGER).starts_with(&format!("{CLEAN}- id: {id}\n  decision: Café\n")));
}

#[test]
fn a_layout_that_cannot_take_a_row_does_after_the_repair_that_is_suggested() {
    let repo = project();
    repo.write(LEDGER, CLEAN);
    let expected = meaning(&repo);
    let mut rows: Value = serde_yaml::from_str(CLEAN).unwrap();
    rows[0]["links"] = json!({"issue": ["#4", 5]});
    let layouts = [
        format!("# mine\n{rows:#}"),
        format!("# mine\n{rows}").replace("\"id\":", "id: "),
        format!("# mine\n{CLEAN}  links: {}\n", rows[0]["links"]).replace('\n', "\r"),
    ];
    for layout in layouts {
        repo.write(LEDGER, &layout);
        assert_eq!(meaning(&repo), expected);
        refused(repo.forewarn(["decide", "Another"]), &[LEDGER, "JSON", "forewarn repair"]);
        assert_eq!(repo.read(LEDGER), layout);

        repo.forewarn(["repair"]).exits(0);
        repo.decide("Another", LOGIN);

        assert_eq!(meaning(&repo).split_last().unwrap().1, expected);
        let written = repo.read(LEDGER);
        assert!(written.starts_with("# mine\n- id: d_1\n"), "{written}");
        assert!(written.contains(r##"links: {"issue":["#4",5]}"##), "{written}");
        assert_eq!(trailstone::read(&written)[1]["scope"], json!(["src/auth/"]));
    }
}

#[test]
fn a_layout_is_not_repaired_at_the_cost_of_a_comment_or_a_spelling() {
    let repo = project();
    for text in ["[{id: d_1, decision: Rule}] # mine\n", "[{id: d_1, decision: 1.10}]\n"] {
        repo.write(LEDGER, text);
        refused(repo.forewarn(["repair"]), &["by hand"]);
        assert_eq!(repo.read(LEDGER), text);
    }
}

#[test]
fn a_row_in_json_is_named_by_its_line() {
    let repo = project();
    let rows = r#"[{"id": "d_1", "decision": "One"},

        {"id": "d_2", "decision": "Two", "status": "accepted"}]"#;
    repo.write(LEDGER, rows);

    warned(&repo.forewarn(["list"]).exits(0), &[":3: `status: accepted`"]);
}

#[test]
fn a_key_that_is_mistyped_many_times_is_one_problem() {
    let repo = project();
    repo.write(LEDGER, format!("- id: d_1\n  decision: Rule\n{}", "  scopes: a\n".repeat(20_000)));

    let run = repo.forewarn(["list", "--json"]).exits(0);

    assert_eq!(run.json()["warnings"].as_array().unwrap().len(), 1);
    warned(&run, &["`scopes` is ignored; write `scope`"]);
}

#[test]
fn bare_text_keeps_its_spelling() {
    let repo = project();
    repo.write(
        LEDGER,
        "- id: 0012\n  decision: 1.10\n  why: 0x1F\n  by: no\n  scope: [2024, 1.50]\n",
    );

    let read = &decisions(&repo)[0];

    let fields = ["id", "text", "why", "by", "scope"].map(|field| &read[field]);
    assert_eq!(json!(fields), json!(["0012", "1.10", "0x1F", "no", ["2024", "1.50"]]));
}

#[test]
fn an_unreadable_ledger_is_named_with_its_line_and_never_overwritten() {
    let repo = project();
    let cases = [
        (CLEAN.replace("Use a cookie", "Rule: a cookie"), 8, "double quotes"),
        (CLEAN.replace("Use a cookie", "\"Use a cookie"), 8, "cannot read this YAML"),
        (CLEAN.replace("  supersedes", "\tsupersedes"), 11, "cannot read this YAML"),
        (CLEAN.replace("- id: d_2\n ", "-"), 6, "has no `id`"),
        (CLEAN.replace("  decision: Use a cookie, not JWT\n", ""), 6, "has no `decision`"),
        (format!("{CLEAN}- kind: validation\n  id: v_1\n"), 12, "has no `decisionId`"),
        (format!("{CLEAN}  id: d_3\n"), 12, "`id` twice"),
        (format!("{CLEAN}- just text\n"), 12, "`key: value`"),
        (CLEAN.replace("supersedes: ", "supersedes:\u{a0}"), 11, "no-break space"),
        (
            CLEAN.replace("scope:\n    - src/auth/\n  sup", "scope: [src\n  sup"),
            9,
            "expected ',' or ']'",
        ),
        (format!("#{}\n{CLEAN}- a: b: c\n", "x".repeat(5 << 20)), 13, "double quotes"),
        (format!("decisions:\n{CLEAN}"), 1, "a list of rows"),
        (
            CLEAN.replace("- id: d_2", "<<<<<<< HEAD\n- id: d_2") + "=======\n>>>>>>> b\n",
            6,
            "forewarn repair",
        ),
    ];
    for (text, line, cause) in cases {
        repo.write(LEDGER, &text);
        refused(
            repo.forewarn(["decide", "New"]),
            &[&format!("{LEDGER}:{line}: "), cause, "hint: "],
        );
        assert_eq!(repo.read(LEDGER), text);
    }
    let commands = "init, goal, list, proposed, sources, show d_1, governing a, why a, ratify d_1, \
                    reject d_1, validate d_1, reverse d_1 New, scope d_1 a";
    for command in commands.split(", ") {
        refused(repo.forewarn(command.split(' ')), &["decisions.yml:6: ", "conflict markers"]);
    }
}

#[test]
fn a_flawed_row_is_named_and_the_rest_still_applies() {
    let repo = project();
    let cases = [
        (CLEAN.replace("2025-03-02T00:00:00Z", "02/03/2025"), ":7: `02/03/2025` is no date"),
        (format!("{CLEAN}  status: accepted\n"), ":12: `status: accepted` keeps this row"),
        (
            CLEAN.replace("supersedes", "supercedes"),
            ":11: `supercedes` is ignored; write `supersedes`",
        ),
        (CLEAN.replace("supersedes: d_1", "supersedes: d_9"), ":6: "),
        (CLEAN.replace("Use JWT", "Use JWT\n  supersedes: d_2"), "d_2"),
        (
            format!("{CLEAN}- id: d_1\n  decision: Other\n"),
            ":12: the id d_1 is already taken on line 1",
        ),
        (format!("{CLEAN}- kind: validaton\n  id: v_1\n"), ":12: `validaton` is ignored"),
        (CLEAN.replace("2025-03-02", "2052-03-02"), ":6: d_2 is dated in the future"),
    ];
    for (text, warning) in cases {
        repo.write(LEDGER, &text);
        let run = repo.forewarn(["list", "--all", "--json"]).exits(0);
        warned(&run, &[warning]);
        assert_eq!(each(&run.json()["decisions"], "id"), ["d_1", "d_2"]);
    }
}

#[test]
fn text_in_another_encoding_is_named() {
    let repo = project();
    repo.write(LEDGER, b"- id: d_1\n  decision: caf\xe9\n");

    warned(&repo.forewarn(["list"]).exits(0), &[":2: this line is not UTF-8"]);
    refused(repo.forewarn(["decide", "Another"]), &["save it as UTF-8"]);
}

#[test]
fn a_ledger_past_a_limit_is_refused() {
    let repo = project();
    let row = |rest: &str| format!("- id: d_1\n  decision: Rule\n  {rest}\n");
    let aliases = "- {id: d_2, decision: *big}\n".repeat(2000);
    let cases = [
        row(&format!("why: {}", "x".repeat(300_000))),
        row(&format!("other: {}", "x".repeat(5_000_000))),
        row(&format!("other: {}", "[".repeat(100_000))),
        row(&format!("scope: [{}]", "a,".repeat(10_001))),
        row(&format!("why: &big {}", "x".repeat(200_000))) + &aliases,
    ];
    for text in cases {
        repo.write(LEDGER, text);
        refused(repo.forewarn(["list"]), &[LEDGER, "past the limit of", "hint: "]);
    }
}

#[test]
fn nested_aliases_under_a_key_of_no_meaning_are_never_expanded() {
    let repo = project();
    let levels = (1..30).flat_map(|level| {
        [format!("  k{level}: &a{level} "), format!("[*a{0}, *a{0}, *a{0}]\n", level - 1)]
    });
    repo.write(
        LEDGER,
        format!("- id: d_1\n  decision: Rule\n  k0: &a0 x\n{}", levels.collect::<String>()),
    );

    assert_eq!(decisions(&repo).len(), 1);
}

#[test]
fn a_ledger_cannot_put_escape_codes_on_the_terminal() {
    let repo = project();
    let nasty = r#""a\e[2J\u202eb\nc""#;
    let row = |id: &str| {
        format!(
            "- id: \"{id}\\e[1m\"\n  decision: {nasty}\n  why: {nasty}\n  by: {nasty}\n  scope: [src, {nasty}]\n"
        )
    };
    repo.write(
        LEDGER,
        format!("{}{}  supersedes: \"x\\e[1m\"\n  at: {nasty}\n", row("x"), row("y")),
    );

    for command in
        ["list --all", "show a", "governing src", "why src/auth/login.ts", "sources", "show zzz"]
    {
        let run = repo.with_var("CLICOLOR_FORCE", "1").forewarn(command.split(' ')).to_string();
        assert!(
            run.contains("[2J") && !run.contains("\x1b[2J") && !run.contains('\u{202e}'),
            "{run}"
        );
    }
}

#[test]
fn the_schema_accepts_real_ledgers_and_refuses_a_row_without_its_fields() {
    let schema = TestRepo::new().forewarn(["schema", "ledger"]).exits(0).json();
    let is_valid = |yaml: &str| jsonschema::is_valid(&schema, &serde_yaml::from_str(yaml).unwrap());
    let (repo, old, _) = reversed_project();
    repo.with_var("CLAUDECODE", "1")
        .forewarn(["validate", &old, LOGIN, "--wrong", "--note", "n"])
        .exits(0);

    assert!(is_valid(&repo.read(LEDGER)) && is_valid(trailstone::WRITTEN_BY_TRAILSTONE));
    assert!(!is_valid("- id: d_1\n") && !is_valid("- kind: validation\n  id: v_1\n"));
}

#[test]
fn text_that_starts_like_a_yaml_tag_is_read_whole_and_repaired() {
    let repo = project();
    for scope in
        ["\n    - src/\n    - !src/api/  # old", " [src/, !src/api/]", " [!src/api/, src/]"]
    {
        repo.write(LEDGER, format!("- id: d_1\n  decision: !important is out\n  scope:{scope}\n"));
        assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &["needs quotes"]);
        for _ in 0..2 {
            let read = &decisions(&repo)[0];
            assert_eq!(read["text"], "!important is out");
            assert!(read["scope"].as_array().unwrap().contains(&json!("!src/api/")), "{read}");
            repo.forewarn(["repair"]).exits(0);
        }
        repo.forewarn(["lint"]).exits(0);
    }
    repo.write(".trailstone/forewarn.yml", "journal_paths:\n  - src/\n  - !src/api/\n");
    refused(repo.forewarn(["list"]), &["yml:3", "needs quotes"]);
}

#[test]
fn lint_names_a_hand_written_pattern_that_can_never_match() {
    let repo = project();
    for (line, cause) in
        [(r#"forbidRegex: "\bx\b""#, "single quotes"), (r#"forbidCode: ["f(("]"#, "not one whole")]
    {
        repo.write(LEDGER, format!("- id: d_1\n  decision: Rule\n  scope: src/\n  {line}\n"));
        assert_says(&repo.forewarn(["lint"]).exits(1).stdout, &[cause]);
    }
}
