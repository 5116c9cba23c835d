//! The drift guard and the trail log.

mod drift;
mod drift_files;
mod hooks;
mod journal;
mod journal_checks;

use serde_json::Value;

use crate::support::{Run, TestRepo};

const LEDGER: &str = ".agents/decision-ledger/sessions/s1.md";
const LOG: &str = "trail/log.md";

/// Runs forewarn with the words of a shell line.
pub fn run(repo: &TestRepo, line: &str) -> Run {
    repo.forewarn(shell_words::split(line).unwrap())
}

/// Runs `forewarn drift` in the session `s1`.
fn drift(repo: &TestRepo, line: &str) -> Run {
    run(repo, &format!("drift --session s1 {line}"))
}

/// A repository whose session `s1` has accepted CSV for `src/export/`.
fn with_csv_accepted() -> TestRepo {
    let repo = TestRepo::new();
    repo.write("src/other.rs", "fn other() {}\n");
    repo.write("src/export/writer.rs", "fn csv() {}\n");
    repo.commit_all("Start");
    drift(&repo, "add src/export/ 'Reports are CSV'").exits(0);
    repo
}

/// Takes D-1 through both gates.
fn replace_by_parquet(repo: &TestRepo) -> Run {
    drift(repo, "classify D-1 supersession 'Reports are Parquet'").exits(1);
    drift(repo, "replace D-1 --touches data-shape --confirmed").exits(0)
}

/// A complete entry with that heading and body.
fn entry(heading: &str, target: &str, outcome: &str, body: &str) -> String {
    format!(
        "\n## {heading}\n\n- target: {target}\n- agent: a model\n- skill: improve\n\
         - outcome: {outcome}\n\n### Decision\n\n{body}\n"
    )
}

fn log_of(entries: &[String]) -> String {
    format!("# Trail log\n\n---\n{}", entries.concat())
}

/// One field of each object in a JSON list.
fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |one: &Value| one[field].as_str().unwrap_or_default().to_owned();
    list.as_array().unwrap().iter().map(text).collect()
}
