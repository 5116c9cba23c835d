//! `tour.txt`: every command, run in one repository. The tests of the schemas and of interrupted
//! writers both follow it, so a new command has to be added there and nowhere else.

use super::generated::help_pages;
use crate::support::TestRepo;

const TOUR: &str = include_str!("tour.txt");
/// These need a terminal, a client, a commit or a shell, or never end. Each has tests of its own.
const LEFT_OUT: [&str; 8] = [
    "review",
    "mcp",
    "hook",
    "trail gate run",
    "completions",
    "trail watch",
    "page watch",
    "guard",
];

/// One run of forewarn.
pub struct Stop {
    /// The arguments, as a shell would be given them.
    pub line: String,
    /// Whether it changes a file that is not git's or a cache.
    pub writes: bool,
}

impl Stop {
    pub fn words(&self) -> Vec<String> {
        shell_words::split(&self.line).unwrap()
    }
}

/// Follows the tour in an empty repository. `visit` has to run each command.
pub fn follow(repo: &TestRepo, mut visit: impl FnMut(&TestRepo, &Stop)) {
    let payloads = concat!(env!("CARGO_MANIFEST_DIR"), "/conformance/payloads/codex");
    let mut repo = repo.with_var("BROWSER", "true");
    for line in TOUR.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(time) = line.strip_prefix("@ ") {
            repo = repo.with_var("FOREWARN_NOW", time);
        } else if let Some(script) = line.strip_prefix("$ ") {
            repo.run("sh", ["-c", script], b"").exits(0);
        } else {
            let writes = line.starts_with("+ ");
            let line = line.trim_start_matches("+ ");
            let line = line.replace("PAYLOADS", &shell_words::quote(payloads));
            visit(&repo, &Stop { line, writes });
        }
    }
}

#[test]
fn the_tour_has_every_command() {
    let is_on_tour = |command: &str| {
        let mut lines = TOUR.lines().map(|line| line.trim_start_matches("+ ").to_owned() + " ");
        lines.any(|line| line.starts_with(&format!("{command} ")))
    };
    let mut missing: Vec<_> =
        help_pages().iter().skip(1).map(|(words, _)| words[1..].join(" ")).collect();
    missing.retain(|command| !is_on_tour(command) && !LEFT_OUT.contains(&command.as_str()));
    assert_eq!(missing, [""; 0], "add these commands to tour.txt");
}
