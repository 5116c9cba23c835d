//! The ledger, and the commands that read and write it.

mod arguments;
mod deciding;
mod hand_edits;
mod looking;
mod merges;
mod other_formats;
mod private;
mod proposals;
mod repair;
mod round_trip;
mod settling;
mod trailstone;
mod writers;

use forewarn_core::ledger::PATH as LEDGER;
use serde_json::Value;

use crate::support::{Run, TestRepo, assert_says, each};

const LOGIN: &str = "src/auth/login.ts";
const SESSION: &str = "src/auth/session.ts";

/// A small project with an empty, committed ledger that has no row files.
fn project() -> TestRepo {
    let repo = TestRepo::new();
    for path in [LOGIN, SESSION, "src/api/orders.ts", "README.md"] {
        repo.write(path, format!("// {path}\n"));
    }
    repo.forewarn(["init"]).exits(0);
    std::fs::remove_file(repo.root.join(forewarn_core::settings::PATH)).unwrap();
    repo.commit_all("Start");
    repo
}

/// A project whose rule on `src/auth/` was just reversed, with the old and the new id.
fn reversed_project() -> (TestRepo, String, String) {
    let repo = project();
    let old = repo.decide("Sessions use JWT", "src/auth/");
    repo.commit_all("Decide");
    let new = repo.reverse(&old, "Sessions use a cookie, not JWT");
    (repo, old, new)
}

/// The same checkout, with the clock stopped at noon of `day`.
fn on_day(repo: &TestRepo, day: &str) -> TestRepo {
    let names = ["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE", "FOREWARN_NOW"];
    names.iter().fold(repo.clone(), |repo, name| repo.with_var(name, format!("{day}T12:00:00Z")))
}

/// `text` as PowerShell's `>` saves it.
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Every decision, whatever its status.
#[track_caller]
fn decisions(repo: &TestRepo) -> Vec<Value> {
    let listed = repo.forewarn(["list", "--all", "--json"]).exits(0).json();
    listed["decisions"].as_array().unwrap().clone()
}

#[track_caller]
fn decision(repo: &TestRepo, id: &str) -> Value {
    repo.forewarn(["show", id, "--json"]).exits(0).json()["decision"].take()
}

/// `text` with each random id replaced by its letter and the order in which it first appears.
fn numbered(text: impl std::fmt::Display) -> String {
    let mut text = text.to_string();
    let is_id = |window: &[u8]| {
        b"dvg".contains(&window[0])
            && window[1] == b'_'
            && window[2..].iter().all(u8::is_ascii_hexdigit)
    };
    let mut number = 0;
    while let Some(start) = text.as_bytes().windows(10).position(is_id) {
        number += 1;
        let id = &text[start..start + 10];
        text = text.replace(id, &format!("{}#{number}", &id[..1]));
    }
    text
}

/// Asserts an error whose message holds each of `words`.
#[track_caller]
fn refused(run: Run, words: &[&str]) {
    warned(&run.exits(2), words);
}

/// Asserts that stderr holds each of `words`.
#[track_caller]
fn warned(run: &Run, words: &[&str]) {
    assert_says(&run.stderr, words);
}
