use serde_json::{Value, json};

use super::memory;
use crate::adr::{claude_hook, claude_writes};
use crate::support::TestRepo;

fn shell(repo: &TestRepo, command: &str) -> Value {
    claude_hook(repo, "PreToolUse", "Bash", &json!({"command": command}))["permissionDecision"]
        .clone()
}

fn with_triggers() -> TestRepo {
    let repo = TestRepo::new();
    memory(&repo, "init --stop-triggers").exits(0);
    repo.commit_all("Set up");
    repo
}

#[test]
fn nothing_is_stopped_by_default() {
    let repo = TestRepo::new();
    memory(&repo, "init").exits(0);
    assert_eq!(shell(&repo, "rm -rf build"), Value::Null);
    assert_eq!(claude_writes(&repo, "PreToolUse", "app/auth/keys.py"), Value::Null);
}

#[test]
fn a_match_makes_the_host_ask_every_time() {
    let repo = with_triggers();
    for _ in 0..2 {
        let answer = claude_writes(&repo, "PreToolUse", "app/billing/tax.py");
        assert_eq!(answer["permissionDecision"], "ask");
        assert!(answer["permissionDecisionReason"].as_str().unwrap().contains("financial"));
    }
    for command in [
        "cd web && rm -fr build",
        "git push origin --force",
        "sudo rm -rf build",
        "rm -Rf build",
        "CI=1 npm publish",
        "bash -c 'terraform destroy'",
        "echo KEY=1 > .env",
    ] {
        assert_eq!(shell(&repo, command), "ask", "{command}");
    }
}

#[test]
fn a_keyword_alone_stops_nothing() {
    let repo = with_triggers();
    for command in ["echo 'rm -rf /'", "git commit -m 'DROP the billing password'", "cat .env"] {
        assert_eq!(shell(&repo, command), Value::Null, "{command}");
    }
    assert_eq!(claude_writes(&repo, "PreToolUse", "docs/billing.md"), Value::Null);
}

#[test]
fn a_host_that_cannot_ask_interrupts_once() {
    let repo = with_triggers();
    let call = |id: &str| {
        let payload = json!({
            "session_id": "one", "turn_id": "turn", "model": "model", "cwd": repo.root,
            "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": id,
            "tool_input": {"command": "rm -rf build"},
        });
        repo.run("forewarn-codex", [""; 0], payload.to_string().as_bytes()).exits(0).stdout
    };
    let first = call("call_1");
    assert!(first.contains("\"deny\"") && first.contains("ask your user first"), "{first}");
    assert!(!call("call_2").contains("\"deny\""));
}

#[test]
fn triggers_can_be_tried_without_an_agent() {
    let repo = with_triggers();
    insta::assert_snapshot!(memory(&repo, "triggers db/migrate/1.sql README.md -- git clean -fdx"), @r"
    destructive: git clean -fdx (git clean -f)
    irreversible: db/migrate/1.sql (db/migrate/)
    [exit 1]
    ");
}
