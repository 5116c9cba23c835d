//! Decisions in commit trailers, the `trail` commands and the page.

mod browser;
mod commands;
mod gate;
mod history;
mod page;
mod source;

use serde_json::Value;

use crate::support::{TestRepo, each};

const CENTS: &str = "Keep prices as integer cents\n\nCommitment: integer-cents\n\
                     Type: constraint\nScope: billing/, *.sql\nCaused: billing/money.rs";
const FLOATS: &str = "Keep prices as floats\n\nDecision: float-prices\nScope: billing/";

/// Makes a commit that changes no file.
fn say(repo: &TestRepo, message: &str) -> String {
    repo.commit_all(message)
}

fn bet(repo: &TestRepo, slug: &str) {
    say(repo, &format!("Bet on {slug}\n\nHypothesis: {slug}"));
}

fn resolve(repo: &TestRepo, slug: &str, outcome: &str) {
    say(repo, &format!("Judge {slug}\n\nResolves: {slug}\nOutcome: {outcome}"));
}

fn log(repo: &TestRepo) -> Value {
    repo.forewarn(["trail", "log", "--json"]).exits(0).json()
}

fn record(repo: &TestRepo, slug: &str) -> Value {
    repo.forewarn(["trail", "show", slug, "--json"]).exits(0).json()["record"].take()
}

/// The slugs in force over `path`.
fn governing(repo: &TestRepo, path: &str) -> Vec<String> {
    let active = repo.forewarn(["trail", "active", "--scope", path, "--json"]).exits(0).json();
    each(&active["records"], "id")
}

/// Adds a commit for each message to `main`, faster than git's porcelain can.
fn import(repo: &TestRepo, messages: impl IntoIterator<Item = Vec<u8>>) {
    let head = repo.run("git", ["rev-parse", "--quiet", "--verify", "main"], b"").stdout;
    let mut from = if head.is_empty() { head } else { format!("from {head}") };
    let (mut stream, start) = (Vec::new(), repo.environment().now().as_second());
    for message in messages {
        let signature = format!("committer Dana <dana@example.com> {start} +0000");
        stream.extend(
            format!("commit refs/heads/main\n{signature}\ndata {}\n", message.len()).bytes(),
        );
        stream.extend(message);
        stream.extend(format!("\n{}\n", std::mem::take(&mut from)).bytes());
    }
    repo.run("git", ["fast-import", "--quiet"], &stream).exits(0);
}
