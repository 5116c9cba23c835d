//! The whole product under limits, failing disks, untrusted clones and other platforms' habits.

#[cfg(unix)]
mod interruptions;
#[cfg(unix)]
mod limits;
mod platforms;
mod state;
#[cfg(unix)]
mod untrusted;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::hooks::agent::*;
use crate::support::{Run, TestRepo};

const LEDGER: &str = ".trailstone/decisions.yml";
const SETTINGS: &str = ".trailstone/forewarn.yml";

/// A command for each kind of file that is written, in an order that works.
const WRITERS: [&str; 19] = [
    "init",
    "decide 'Use JWT' --scope src/a.ts",
    "decide 'Use tabs' --scope src/a.ts --private",
    "reverse JWT 'Use cookies'",
    "install claude-code codex --mcp",
    "memory init",
    "memory propose Queue --category pattern --context a --decision b --rationale c --consequences d",
    "memory approve DEC-001",
    "scope DEC-001 src/a.ts",
    "memory start",
    "memory log Queued --confidence 85",
    "memory handoff --done Queued",
    "memory recap 2026-01-01",
    "drift add --session s1 src/ 'Reports are CSV'",
    "drift classify --session s1 D-1 supersession 'Reports are Parquet'",
    "drift replace --session s1 D-1 --touches data-shape --confirmed",
    "journal init",
    "journal new --slug cache --target src/ --decision 'Key by hash'",
    "journal history --write",
];

/// The commands that answer from the shared records, each of which also takes `--json`.
const READERS: [&str; 14] = [
    "list --all",
    "show cookie",
    "governing src",
    "stale",
    "history cookie",
    "history src",
    "proposed",
    "suggest HEAD~1",
    "sources",
    "lint",
    "stats",
    "trail log",
    "trail check",
    "report",
];

/// What is made to be passed on.
const EXPORTS: [&str; 7] = [
    "report",
    "report --json",
    "trail --out -",
    "stale --format github",
    "stale --format gitlab",
    "stale --format sarif",
    "stale --format markdown",
];

/// One committed file, on a clock that stands still.
fn project() -> TestRepo {
    let repo = TestRepo::new().with_var("FOREWARN_NOW", "2026-01-01T12:00:00Z");
    repo.commit("src/a.ts", "a\n");
    repo
}

/// Runs forewarn with the words of a shell line.
fn run(repo: &TestRepo, line: &str) -> Run {
    repo.forewarn(shell_words::split(line).unwrap())
}

/// Every file below `folder` and outside `.git`, by its path from there.
fn files_below(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut folders) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(next) = folders.pop() {
        for path in fs::read_dir(next).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_file() {
                files.insert(path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap());
            } else if !path.ends_with(".git") {
                folders.push(path);
            }
        }
    }
    files
}
