//! A slow git, and a host that has stopped listening.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::agent::*;
use crate::support::TestRepo;

/// The same checkout, with a shell script called `name` first on the `PATH`.
pub fn with_program(repo: &TestRepo, name: &str, script: &str) -> TestRepo {
    let folder = repo.sibling("bin");
    let write = format!("mkdir -p \"$0\" && cat >\"$0/{name}\" && chmod +x \"$0/{name}\"");
    let script = format!("#!/bin/sh\n{script}\n");
    repo.run("sh", ["-c", &write, folder.to_str().unwrap()], script.as_bytes()).exits(0);
    let path = format!("{}:{}", folder.display(), repo.environment().var("PATH").unwrap());
    repo.with_var("PATH", path)
}

#[test]
fn a_git_that_hangs_costs_no_answer() {
    let (repo, _) = reversed();
    // It ends with the test's folder, and its child keeps the pipes open until then.
    let hang = format!("(while [ -d '{}' ]; do sleep 0.1; done)", repo.root.display());
    let slow = with_program(&repo, "git", &hang).with_var("FOREWARN_DEADLINE_MS", "300");
    let agent = Agent::new(&slow);
    agent.starts("startup").informs("1 decision in force");
    let call = json!({"command": "make && cat src/auth/login.ts"});
    agent.tool("PreToolUse", "Bash", &json!({"command": "make"})).is_silent();
    agent.tool("PostToolUse", "Bash", &call).informs(NEW);
    agent.tool("PostToolUse", "Bash", &json!({"command": "make"})).is_silent();
    agent.stops().is_silent();
}

#[test]
fn a_notice_that_could_not_be_written_out_is_not_counted_as_told() {
    let (repo, _) = reversed();
    let agent = Agent::new(&repo);
    let input = json!({"file_path": repo.root.join(LOGIN), "content": "cookie\n"});
    let call = json!({"tool_name": "Write", "tool_input": input, "tool_use_id": "first"});
    let mut shim = repo.command("forewarn-claude-code");
    let mut shim = shim.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    drop(shim.stdout.take());
    shim.stdin.take().unwrap().write_all(&agent.payload("PreToolUse", call)).unwrap();
    assert!(shim.wait().unwrap().success());
    agent.edits(LOGIN).interrupts("A decision that governs it was reversed");
}
