//! What an agent hears of both conventions, through Claude Code's hook.

use forewarn_core::hooks::Response;
use serde_json::json;

use super::{LOG, drift, entry, replace_by_parquet, run, with_csv_accepted};
use crate::hooks::agent::{Agent, Expect};
use crate::support::TestRepo;

const WRITER: &str = "src/export/writer.rs";

fn agent_of(repo: &TestRepo, session: &str) -> Agent {
    Agent::new(repo).with("session_id", session)
}

#[track_caller]
fn assert_lacks(response: &Response, words: &str) {
    assert!(!response.text().unwrap_or_default().contains(words), "{response:?}");
}

#[test]
fn an_agent_is_told_the_id_that_names_its_file() {
    let repo = with_csv_accepted();
    let added = run(&repo, "drift add --session 'a/b $(c)' s a --json").json();
    let option = format!("--session={} ", added["session"].as_str().unwrap());
    assert!(!agent_of(&repo, "a/b $(c)").starts("startup").informs(&option).contains("CSV"));
}

#[test]
fn an_agent_is_not_told_to_add_records_where_another_format_is_in_use() {
    let repo = with_csv_accepted();
    agent_of(&repo, "s0").starts("startup").informs("drift add");
    run(&repo, "memory init").exits(0);
    let told = agent_of(&repo, "s1").starts("startup").informs("Reports are CSV");
    assert!(told.contains("memory propose") && !told.contains("drift add"), "{told}");
    assert_lacks(&agent_of(&repo, "s2").starts("startup"), "drift");
}

#[test]
fn a_cue_shows_the_records_and_the_classes_and_does_nothing_else() {
    let repo = with_csv_accepted();
    let mut agent = agent_of(&repo, "s1");
    agent.starts("startup");
    agent.is_asked("Add a test").is_silent();
    let told = agent.is_asked("Actually, make them Parquet").informs("Reports are CSV");
    for class in ["same:", "refinement:", "branch:", "supersession:", "conflict:", "unclear:"] {
        assert!(told.contains(class), "{class} is missing from {told}");
    }
    agent.thinks();
    agent.edits("src/other.rs").is_silent();
    assert_lacks(&agent_of(&repo, "s2").is_asked("Actually, reports are Parquet"), "CSV");
}

#[test]
fn an_open_gate_interrupts_one_edit_and_is_repeated_until_it_is_answered() {
    let repo = with_csv_accepted();
    let mut agent = agent_of(&repo, "s1");
    agent.starts("startup");
    drift(&repo, "add src/export/ 'Reports are Parquet'").exits(1);
    agent_of(&repo, "s2").edits(WRITER).is_silent();
    agent.runs("forewarn drift list --session s1").is_silent();
    let refusal = agent.edits("src/other.rs").interrupts("paused at gate 1");
    assert!(refusal.ends_with("before you go on.") && !refusal.contains("repeating"), "{refusal}");
    agent.edits("src/parallel.rs").interrupts("");
    agent.thinks();
    agent.edits("src/other.rs").is_silent();
    for _ in 0..2 {
        agent.is_asked("Hm").informs("paused at gate 1");
    }
    agent.edits("src/other.rs").is_silent();
    drift(&repo, "replace D-1").exits(1);
    agent.edits("src/other.rs").interrupts("paused at gate 2");
    drift(&repo, "keep D-1").exits(0);
    agent.is_asked("Go on").is_silent();
}

#[test]
fn the_active_records_come_back_after_a_compaction() {
    let repo = with_csv_accepted();
    let agent = agent_of(&repo, "s1");
    agent.starts("startup");
    drift(&repo, "add retries 'Three tries'").exits(0);
    agent.is_asked("Go on").is_silent();
    agent.starts("compact").informs("Three tries");
    // Some hosts say only that they are about to compact.
    agent.event("PreCompact", json!({"trigger": "auto"}));
    agent.edits("src/other.rs").informs("Three tries");
}

#[test]
fn a_replaced_record_interrupts_an_edit_of_its_own_session_only() {
    let repo = with_csv_accepted();
    replace_by_parquet(&repo);
    let other = agent_of(&repo, "s2");
    assert_lacks(&other.starts("startup"), "Parquet");
    other.reads(WRITER).is_silent();
    let mut agent = agent_of(&repo, "s1");
    agent.starts("startup");
    assert!(agent.edits(WRITER).interrupts("Reports are CSV").contains("Reports are Parquet"));
    agent.thinks();
    agent.edits(WRITER).is_silent();
    other.edits(WRITER).is_silent();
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
    let mut agent = Agent::new(&with_a_log());
    for content in ["fn b() {}\n", "fn c() {}\n"] {
        agent.is_asked("Change it");
        agent.writes("src/a.rs", content);
        agent.thinks();
        agent.stops().continues("trail log");
        agent.stops().is_silent();
    }
    agent.is_asked("Just look");
    agent.stops().is_silent();
}

#[test]
fn a_change_by_a_script_counts_as_work() {
    let repo = with_a_log();
    repo.commit("change.sh", "echo changed > src/a.rs\n");
    let agent = Agent::new(&repo);
    agent.is_asked("Change it");
    agent.runs("bash change.sh");
    agent.stops().continues("trail log");

    agent.is_asked("Run the tests");
    agent.runs("bash /dev/null");
    agent.stops().is_silent();
}

#[test]
fn an_entry_counts_whether_it_comes_before_the_work_or_after() {
    let agent = Agent::new(&with_a_log());
    agent.edits("src/a.rs");
    agent.runs("forewarn journal new --slug after");
    agent.stops().is_silent();

    agent.is_asked("Change it again");
    agent.runs("forewarn journal new --slug before");
    agent.writes("src/a.rs", "fn again() {}\n");
    agent.stops().is_silent();
}

#[test]
fn no_entry_is_asked_for_where_there_is_no_log() {
    let repo = with_a_log();
    repo.git(["rm", "--quiet", LOG]);
    let agent = Agent::new(&repo);
    agent.edits("src/a.rs");
    agent.stops().is_silent();
}

#[test]
fn a_decision_in_the_log_reaches_the_agent() {
    let repo = with_a_log();
    repo.commit(LOG, &entry("2025-01-01 — a", "src/", "o", "[!DECISION] Key by hash"));
    Agent::new(&repo).reads("src/a.rs").informs("Key by hash");
}

#[test]
fn a_session_starts_with_the_way_to_record_of_the_format_in_use() {
    let repo = TestRepo::new();
    run(&repo, "journal new --slug a --target src --decision One").exits(0);
    let told = agent_of(&repo, "s1").starts("startup").informs("forewarn journal new");
    assert!(!told.contains("forewarn decide"), "{told}");
}
