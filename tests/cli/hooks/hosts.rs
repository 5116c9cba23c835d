use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use super::agent::*;
use crate::support::TestRepo;

fn payload(repo: &TestRepo, name: &str) -> Vec<u8> {
    let file =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("conformance/payloads/{name}.json"));
    let text = fs::read_to_string(file).unwrap().replace("{{repo}}", repo.root.to_str().unwrap());
    text.replace("{{home}}", repo.home.to_str().unwrap()).into_bytes()
}

#[test]
fn the_claude_code_shim_leaves_other_hosts_to_their_own() {
    let (repo, _) = reversed();
    let agent = Agent::new(&repo);
    for (name, reply) in [
        ("cursor/preToolUse.Write.existing", "{}\n"),
        ("devin/PreToolUse.edit.governed", ""),
        ("devin/SessionStart.none.startup", ""),
        ("copilot/PreToolUse.Edit.claude-config", ""),
        ("gemini/SessionStart.none.startup", ""),
    ] {
        assert_eq!(
            agent.send("forewarn-claude-code", &payload(&repo, name)).stdout,
            reply,
            "{name}"
        );
    }
    assert!(!repo.root.join(".git/forewarn/sessions").exists());
}

#[test]
fn the_hidden_read_that_opens_a_cursor_edit_is_no_warning() {
    let (repo, _) = reversed();
    let send = |name| repo.run("forewarn-cursor", [""; 0], &payload(&repo, name)).json();
    assert!(send("cursor/postToolUse.Read.before-write")["additional_context"].is_string());
    assert_eq!(send("cursor/preToolUse.Write.existing")["permission"], "deny");
    assert_eq!(send("cursor/preToolUse.Write.retry"), json!({}));
}

#[test]
fn cursor_hears_of_a_decision_after_the_edit_and_nothing_after_an_aborted_turn() {
    let (repo, old) = governed();
    let send = |name| repo.run("forewarn-cursor", [""; 0], &payload(&repo, name)).stdout;
    assert_eq!(send("cursor/preToolUse.Write.existing"), "{}\n");
    assert!(send("cursor/postToolUse.Write.existing").contains(OLD));
    repo.reverse(&old, NEW);
    assert_eq!(send("cursor/stop.none.aborted"), "{}\n");
    assert!(send("cursor/stop.none.completed").contains(NEW));
}

#[test]
fn cursor_hears_of_a_script_that_edited_and_then_failed() {
    let (repo, _) = reversed();
    let send = |event: &str, failure: &str| {
        let call = json!({"tool_name": "Shell", "tool_input": {"command": "make"}, "failure_type": failure});
        let payload = Agent::new(&repo).payload(event, call);
        repo.run("forewarn-cursor", [""; 0], &payload).stdout
    };
    assert_eq!(send("preToolUse", ""), "{}\n");
    repo.write(LOGIN, "half done\n");
    assert_eq!(send("postToolUseFailure", "permission_denied"), "{}\n");
    assert!(send("postToolUseFailure", "error").contains(NEW));
}

#[test]
fn a_powershell_write_is_held() {
    let input = json!({"command": r"echo x > src\auth\login.ts"});
    Agent::new(&reversed().0).tool("PreToolUse", "PowerShell", &input).interrupts(NEW);
}

#[test]
fn a_repeat_is_known_although_its_description_differs() {
    let agent = Agent::new(&reversed().0);
    let input = |words| json!({"command": format!("rm {LOGIN}"), "description": words});
    agent.tool("PreToolUse", "Bash", &input("Remove it")).interrupts(NEW);
    agent.tool("PreToolUse", "Bash", &input("Try again")).is_silent();
}

#[test]
fn a_stream_that_stays_open_and_empty_is_given_up_on() {
    let (repo, _) = reversed();
    let mut command = repo.command("forewarn-cursor");
    let mut shim = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _open_stream = shim.stdin.take();
    let output = shim.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(0), &b"{}\n"[..]));
}

#[test]
fn no_payload_at_all_is_no_failure() {
    let (repo, _) = reversed();
    assert_eq!(repo.run("forewarn-claude-code", [""; 0], b"").exits(0).stdout, "");
    assert!(repo.checkout().host_activity("claude-code").last_failure.is_none());
}

#[test]
fn gemini_may_name_a_file_by_its_end() {
    let (repo, _) = reversed();
    let run = repo.run(
        "forewarn-gemini",
        [""; 0],
        &payload(&repo, "gemini/BeforeTool.replace.bare-name"),
    );
    assert!(run.json()["reason"].as_str().unwrap().contains(LOGIN));
}

#[test]
fn a_recording_keeps_the_shape_and_drops_contents_prompts_and_addresses() {
    let (repo, _) = reversed();
    let folder = repo.sibling("recorded");
    let agent = Agent::new(&repo.with_var("FOREWARN_RECORD", &folder))
        .with("user_email", "dana@example.com")
        .with("transcript_path", "/elsewhere/-home-dana-secret/1.jsonl");
    agent.writes(LOGIN, "secret").interrupts(NEW);
    agent.is_asked("a secret");
    let command =
        "cat > a <<E\nsecret\nE\necho \"a \\\" secret\" dana@example.com https://secret.test";
    agent.tool("PreToolUse", "Bash", &json!({"command": command}));
    let read = |name| fs::read_to_string(folder.join(name)).unwrap();
    let files =
        ["PreToolUse.Write.1.json", "PreToolUse.Bash.1.json", "UserPromptSubmit.none.1.json"]
            .map(read);
    for private in ["secret", "dana@", repo.root.to_str().unwrap()] {
        assert!(!files.concat().contains(private), "{files:?}");
    }
    let replay =
        files[0].replace("{{repo}}", repo.root.to_str().unwrap()).replace("\"one\"", "\"two\"");
    assert!(repo.run("forewarn-claude-code", [""; 0], replay.as_bytes()).stdout.contains(NEW));
}

#[test]
fn shims_use_no_crate_of_the_command_line() {
    let crates =
        ["anstream", "clap", "indicatif", "jsonc_parser", "maud", "rmcp", "tokio", "toml_edit"];
    let mut paths = vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("shims")];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let source = fs::read_to_string(&path).unwrap();
            assert!(!crates.iter().any(|name| source.contains(name)), "{}", path.display());
        }
    }
}

#[test]
fn the_shell_of_an_editors_agent_counts_as_an_agents() {
    let repo = governed().0;
    let id = repo.record(&["decide", "No cookies", "--proposed"]);
    for mark in ["COPILOT_AGENT", "WINDSURF_CASCADE_TERMINAL"] {
        let refusal = repo.with_var(mark, "1").forewarn(["ratify", &id]).exits(2);
        assert!(refusal.stderr.contains("--user-approved"), "{refusal}");
    }
}
