//! Past each limit of `docs/internals/limits.md`, a refusal that needs little memory and processor time.

use serde_json::json;

use super::*;

const ADR: &str = "docs/adr/0001-a.md";

/// Runs a shell line that may use 1 GB of memory and 20 seconds of processor time.
fn capped(repo: &TestRepo, line: &str, input: &[u8]) -> Run {
    repo.run("sh", ["-c", &format!("ulimit -v 1000000; ulimit -t 20; {line}")], input)
}

fn capped_hook(repo: &TestRepo, tool: &str, input: &serde_json::Value) -> Run {
    let call = json!({"tool_name": tool, "tool_input": input});
    capped(repo, "forewarn-claude-code", &Agent::new(repo).payload("PreToolUse", call)).exits(0)
}

/// `lint` names the file and the `limit`, and a hook lets an edit through.
#[track_caller]
fn assert_refused(repo: &TestRepo, file: &str, limit: &str) {
    let lint = capped(repo, "forewarn lint", b"");
    let said = lint.to_string();
    assert!(matches!(lint.status, 1 | 2) && said.contains(file) && said.contains(limit), "{said}");
    let hook = capped_hook(repo, "Write", &json!({"file_path": "src/a.ts"}));
    assert!(!hook.stdout.contains("permissionDecision"), "{hook}");
    assert_eq!(repo.checkout().host_activity("claude-code").last_failure, None);
}

fn holding(file: &str, content: &str) -> TestRepo {
    let repo = project();
    repo.write(SETTINGS, "sources: [adr, decision-memory, drift, trail-log]\n");
    repo.write(file, content);
    repo
}

#[test]
fn yaml_is_bounded_wherever_it_is_read() {
    let nested = "[\"]\",".repeat(200_000);
    let aliased = format!("[&a {},{}]", "x".repeat(200_000), "*a,".repeat(20_000));
    for (file, before, after) in [
        (LEDGER, "- id: a\n  decision: b\n  scope: ", "\n"),
        (SETTINGS, "adr_folders: ", "\n"),
        (ADR, "---\nfiles: ", "\n---\n# A\n"),
        (".log4brains.yml", "project: ", "\n"),
    ] {
        for (value, limit) in [(&nested, "limit of 1000"), (&aliased, "aliases expand")] {
            assert_refused(&holding(file, &format!("{before}{value}{after}")), file, limit);
        }
        let long = "x".repeat(4 << 20);
        assert_refused(&holding(file, &format!("{before}{long}{after}")), file, "4 MiB");
    }
}

#[test]
fn the_rows_of_a_ledger_share_what_aliases_may_add() {
    let (text, aliases) = ("x".repeat(4000), "*a,".repeat(3000));
    let row = |id| format!("- id: a{id}\n  decision: &a {text}\n  scope: [{aliases}]\n");
    let ledger: String = (0..150).map(row).collect();
    assert_refused(&holding(LEDGER, &ledger), LEDGER, "aliases expand");
}

#[test]
fn a_text_or_a_scope_past_its_limit_is_refused() {
    let row =
        |text: &str, scope: &str| format!("- id: a\n  decision: {text}\n  scope: [{scope}]\n");
    for (ledger, limit) in [
        (row(&"x".repeat((256 << 10) + 1), "a"), "256 KiB"),
        (row("b", &"a,".repeat(10_001)), "10000"),
        (row("b", &"a".repeat(4097)), "4096"),
        (row("b", &format!("'{}'", "{a,b}".repeat(40))), "256"),
    ] {
        assert_refused(&holding(LEDGER, &ledger), LEDGER, limit);
    }
}

#[test]
fn globs_that_are_too_many_together_are_refused() {
    let (braces, groups) = ("{a,b}".repeat(8), "*(a|b)".repeat(600));
    for glob in [format!("**/*{braces}?"), format!("**/{groups}")] {
        let row = |id| format!("- id: a{id}\n  decision: b\n  scope: ['{glob}{id}']\n");
        let repo = holding(LEDGER, &(0..2000).map(row).collect::<String>());
        assert_refused(&repo, LEDGER, "50000 names or 1 MiB");
    }
}

#[test]
fn a_rule_may_go_back_and_forth_hundreds_of_times_but_not_without_end() {
    let ledger = |length: usize| {
        let row = |id: usize| {
            let link = id.checked_sub(1).map(|old| format!("  supersedes: a{old}\n"));
            let (text, link) = (id % 2, link.unwrap_or_default());
            format!(
                "- id: a{id}\n  at: 2026-01-01T06:00:00Z\n  decision: Rule {text}\n  scope: [src]\n{link}"
            )
        };
        (0..length).map(row).collect::<String>()
    };
    let repo = holding(LEDGER, &ledger(300));
    assert!(capped(&repo, "forewarn stale", b"").exits(1).stdout.contains("Rule 1"));
    assert_refused(&holding(LEDGER, &ledger(5000)), LEDGER, "500500");

    let full = holding(LEDGER, &ledger(1001));
    assert!(run(&full, "reverse a1000 Again").exits(2).stderr.contains("500500"));
    assert!(full.read(LEDGER) == ledger(1001));
}

#[test]
fn what_would_be_copied_for_each_of_many_records_is_bounded() {
    let rival = |id| format!("- id: b{id}\n  decision: b\n  supersedes: a\n");
    let rivals: String = (0..5000).map(rival).collect();
    let ledger = format!("- id: a\n  decision: {}\n  scope: [src]\n{rivals}", "x".repeat(240_000));
    assert_refused(&holding(LEDGER, &ledger), LEDGER, "limit of 100");

    let markers = "[!DECISION] x\n\n".repeat(10_000);
    for field in [
        format!("agent: {}", "x".repeat(200_000)),
        format!(
            "target: {}",
            (0..8000).map(|n| format!("src/f{n}.rs")).collect::<Vec<_>>().join(", ")
        ),
    ] {
        let log = format!("## 2026-01-01 - a\n\n- {field}\n\n{markers}");
        assert_refused(&holding("trail/log.md", &log), "trail/log.md", "64 MiB");
    }

    let globs: Vec<_> = (0..2000).map(|id| format!("'{}*{id}?'", "{a,b}".repeat(8))).collect();
    let settings = format!("stop_triggers:\n  security:\n    paths: [{}]\n", globs.join(","));
    assert_refused(&holding(SETTINGS, &settings), SETTINGS, "50000 names");
}

#[test]
fn a_number_that_would_overflow_is_refused_before_the_write() {
    let (file, entry) = ("docs/DECISION_MEMORY.md", "### [DEC-4294967295] t\n**Status:** ACTIVE\n");
    let repo = holding(file, entry);
    let line = "memory propose T --category policy --context a --decision b --rationale c --consequences d";
    assert!(run(&repo, line).exits(2).stderr.contains("past the limit"));
    assert_eq!(repo.read(file), entry);
}

#[test]
fn a_file_past_its_size_is_not_read() {
    for (file, size, limit) in [(LEDGER, 4 << 30, "64 MiB"), (ADR, 17 << 20, "16 MiB")] {
        let repo = holding(file, "");
        fs::File::create(repo.root.join(file)).unwrap().set_len(size).unwrap();
        assert_refused(&repo, file, limit);
    }
}

#[test]
fn markdown_of_too_many_lines_is_neither_read_nor_changed() {
    let blank = "\n".repeat(600_000);
    for (file, writer) in [
        ("docs/DECISION_MEMORY.md", "memory approve DEC-001"),
        ("trail/log.md", "journal new --slug a"),
        (".agents/decision-ledger/sessions/s1.md", "drift add --session s1 a b"),
    ] {
        let repo = holding(file, &blank);
        assert_refused(&repo, file, "500000 lines");
        assert!(run(&repo, writer).exits(2).stderr.contains("500000 lines"));
        assert!(repo.read(file) == blank);
    }
}

#[test]
fn deeply_nested_markdown_is_read() {
    for mark in ["> ", "- ", "[", "*a ", "<!-- "] {
        let repo = holding(ADR, &format!("# Use queues\n\n{}a\n", mark.repeat(50_000)));
        assert!(capped(&repo, "forewarn list", b"").exits(0).stdout.contains("Use queues"));
    }
}

#[test]
fn a_shell_command_past_a_limit_is_let_through() {
    let (repo, _) = reversed();
    let write = format!("echo a > {LOGIN}");
    let shell = |command: &str| capped_hook(&repo, "Bash", &json!({"command": command})).stdout;
    for (open, close) in [("( ", " )"), ("$(", ")"), ("{ ", "; }"), ("${a:-", "}")] {
        let command = format!("{}{write}{}", open.repeat(50_000), close.repeat(50_000));
        assert!(!shell(&command).contains("permissionDecision"), "{open}");
    }
    assert_eq!(repo.checkout().host_activity("claude-code").last_failure, None);
}

#[test]
fn an_endless_payload_gets_the_no_op() {
    let (repo, _) = reversed();
    let line = r#"{ printf '{"a":"'; cat /dev/zero; } | forewarn-claude-code"#;
    assert_eq!(capped(&repo, line, b"").exits(0).stdout, "");
    let failure = repo.checkout().host_activity("claude-code").last_failure.unwrap();
    assert!(failure.message.contains("256 MiB"), "{}", failure.message);
}
