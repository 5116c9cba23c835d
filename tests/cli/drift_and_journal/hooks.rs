//! What an agent hears of both conventions, through Claude Code's hook.

use std::cell::Cell;

use serde_json::{Value, json};

use super::{LOG, drift, entry, replace_by_parquet, run, with_csv_accepted};
use crate::support::TestRepo;

const WRITER: &str = "src/export/writer.rs";

struct Agent<'a> {
    repo: &'a TestRepo,
    session: &'a str,
    calls: Cell<u32>,
}

impl<'a> Agent<'a> {
    fn new(repo: &'a TestRepo, session: &'a str) -> Self {
        Self { repo, session, calls: Cell::new(0) }
    }

    /// The hook's whole reply.
    fn send(&self, event: &str, mut payload: Value) -> String {
        payload["hook_event_name"] = event.into();
        payload["session_id"] = self.session.into();
        payload["cwd"] = json!(self.repo.root);
        payload["transcript_path"] = json!(self.repo.home.join(".claude/projects/p/s.jsonl"));
        let host = self.repo.with_var("CLAUDECODE", "1");
        host.run("forewarn-claude-code", [""; 0], payload.to_string().as_bytes()).exits(0).stdout
    }

    fn start(&self, source: &str) -> String {
        self.send("SessionStart", json!({"source": source}))
    }

    fn prompt(&self, text: &str) -> String {
        self.send("UserPromptSubmit", json!({"prompt": text}))
    }

    /// Writes a file unless the hook refuses, and returns the refusal.
    fn edit(&self, path: &str) -> Option<String> {
        let number = self.calls.replace(self.calls.get() + 1);
        let content = format!("fn version_{number}() {{}}\n");
        let input = json!({"file_path": self.repo.root.join(path), "content": content});
        let call =
            json!({"tool_name": "Write", "tool_input": input, "tool_use_id": format!("t{number}")});
        let refusal =
            Some(self.send("PreToolUse", call.clone())).filter(|reply| reply.contains("\"deny\""));
        if refusal.is_none() {
            self.repo.write(path, content);
            self.send("PostToolUse", call);
        }
        self.send("PostToolBatch", json!({}));
        refusal
    }

    fn is_asked_for_an_entry(&self) -> bool {
        self.send("Stop", json!({"stop_hook_active": false})).contains("trail log")
    }
}

#[test]
fn an_agent_is_told_the_id_that_names_its_file() {
    let repo = with_csv_accepted();
    let told = Agent::new(&repo, "a/b $(c)").start("startup");
    let added = run(&repo, "drift add --session 'a/b $(c)' s a --json").json();
    assert!(told.contains(&format!("--session={} ", added["session"].as_str().unwrap())), "{told}");
    assert!(!told.contains("CSV"));
}

#[test]
fn a_cue_shows_the_records_and_the_classes_and_does_nothing_else() {
    let repo = with_csv_accepted();
    let agent = Agent::new(&repo, "s1");
    agent.start("startup");
    assert!(!agent.prompt("Add a test").contains("supersession"));
    let told = agent.prompt("Actually, make them Parquet");
    for words in [
        "Reports are CSV",
        "same:",
        "refinement:",
        "branch:",
        "supersession:",
        "conflict:",
        "unclear:",
    ] {
        assert!(told.contains(words), "{words} is missing from {told}");
    }
    assert_eq!(agent.edit(WRITER), None);
    assert!(!Agent::new(&repo, "s2").prompt("Actually, reports are Parquet").contains("CSV"));
}

#[test]
fn an_open_gate_interrupts_one_edit_and_is_repeated_until_it_is_answered() {
    let repo = with_csv_accepted();
    let agent = Agent::new(&repo, "s1");
    drift(&repo, "add src/export/ 'Reports are Parquet'").exits(1);
    assert_eq!(Agent::new(&repo, "s2").edit(WRITER), None);
    assert!(agent.edit("src/other.rs").unwrap().contains("paused at gate 1"));
    assert_eq!(agent.edit("src/other.rs"), None);
    for _ in 0..2 {
        assert!(agent.prompt("Hm").contains("paused at gate 1"));
    }
    assert_eq!(agent.edit("src/other.rs"), None);
    drift(&repo, "replace D-1").exits(1);
    assert!(agent.edit("src/other.rs").unwrap().contains("paused at gate 2"));
    drift(&repo, "keep D-1").exits(0);
    assert!(!agent.prompt("Go on").contains("gate"));
}

#[test]
fn the_active_records_come_back_after_a_compaction() {
    let repo = with_csv_accepted();
    let agent = Agent::new(&repo, "s1");
    agent.start("startup");
    drift(&repo, "add retries 'Three tries'").exits(0);
    assert!(!agent.prompt("Go on").contains("Three tries"));
    agent.send("PreCompact", json!({"trigger": "auto"}));
    assert!(agent.start("compact").contains("Three tries"));
}

#[test]
fn a_replaced_record_interrupts_an_edit_of_its_own_session_only() {
    let repo = with_csv_accepted();
    replace_by_parquet(&repo);
    assert!(!Agent::new(&repo, "s2").start("startup").contains("Parquet"));
    let agent = Agent::new(&repo, "s1");
    assert_eq!(agent.edit("src/other.rs"), None);
    let refusal = agent.edit(WRITER).unwrap();
    assert!(refusal.contains("Reports are CSV") && refusal.contains("Reports are Parquet"));
    assert_eq!(agent.edit(WRITER), None);
    assert_eq!(Agent::new(&repo, "s2").edit(WRITER), None);
}

fn with_a_log() -> TestRepo {
    let repo = TestRepo::new();
    run(&repo, "journal init").exits(0);
    repo.write("src/a.rs", "fn a() {}\n");
    repo.commit_all("Start");
    repo
}

#[test]
fn a_turn_that_changes_files_without_an_entry_is_asked_for_one_once() {
    let repo = with_a_log();
    let agent = Agent::new(&repo, "s1");
    agent.prompt("Just look");
    assert!(!agent.is_asked_for_an_entry());
    for _ in 0..2 {
        agent.prompt("Change it");
        agent.edit("src/a.rs");
        assert!(agent.is_asked_for_an_entry());
        assert!(!agent.is_asked_for_an_entry());
    }
}

#[test]
fn an_entry_counts_whether_it_comes_before_the_work_or_after() {
    let repo = with_a_log();
    let agent = Agent::new(&repo, "s1");
    agent.edit("src/a.rs");
    run(&repo, "journal new --slug after").exits(0);
    assert!(!agent.is_asked_for_an_entry());

    agent.prompt("Change it again");
    run(&repo, "journal new --slug before").exits(0);
    agent.edit("src/a.rs");
    assert!(!agent.is_asked_for_an_entry());
}

#[test]
fn no_entry_is_asked_for_where_there_is_no_log() {
    let repo = with_a_log();
    repo.git(["rm", "--quiet", LOG]);
    let agent = Agent::new(&repo, "s1");
    agent.edit("src/a.rs");
    assert!(!agent.is_asked_for_an_entry());
}

#[test]
fn a_decision_in_the_log_reaches_the_agent() {
    let repo = with_a_log();
    repo.commit(LOG, &entry("2025-01-01 — a", "src/", "o", "[!DECISION] Key by hash"));
    let read =
        json!({"tool_name": "Read", "tool_input": {"file_path": repo.root.join("src/a.rs")}});
    let agent = Agent::new(&repo, "s1");
    let told = agent.send("PreToolUse", read.clone()) + &agent.send("PostToolUse", read);
    assert!(told.contains("Key by hash"), "{told}");
}
