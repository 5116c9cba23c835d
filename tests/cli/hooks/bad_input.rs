use std::fs;
use std::io::Write;
use std::process::Stdio;

use forewarn_core::Environment;
use forewarn_core::hooks::{Event, Response};
use forewarn_shims::hosts::cursor::Cursor;
use forewarn_shims::{Call, DecodeError, HOSTS, Host, HostSpec, Reply};
use serde_json::json;

use super::agent::*;

#[test]
fn garbage_gets_the_hosts_no_op_and_is_logged() {
    let (repo, _) = reversed();
    let deep = format!("{{\"a\":{}}}", "[".repeat(100_000));
    for host in HOSTS.iter().filter(|host| host.spec().binary != "forewarn") {
        let spec = host.spec();
        for input in [&b""[..], b"\xff\x00", b"[]", b"{}", b"{\"a\":", b"{]}", deep.as_bytes()] {
            let run = repo.run(spec.binary, ["--no-such-option"], input).exits(0);
            assert_eq!((run.stdout, run.stderr), (host.silence().stdout, String::new()));
        }
        assert!(repo.checkout().host_activity(spec.name).last_failure.is_some());
    }
}

#[test]
fn a_huge_payload_on_an_open_stream_gets_its_warning() {
    let (repo, _) = reversed();
    let input = json!({"content": "CONTENT", "file_path": repo.root.join(LOGIN)});
    let payload =
        Agent::new(&repo).payload("PreToolUse", json!({"tool_name": "Write", "tool_input": input}));
    let payload =
        String::from_utf8(payload).unwrap().replace("CONTENT", &r#"}\"\ud83d "#.repeat(5 << 20));
    let mut command = repo.command("forewarn-claude-code");
    let mut shim = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut open_stream = shim.stdin.take().unwrap();
    open_stream.write_all(payload.as_bytes()).unwrap();
    assert!(String::from_utf8(shim.wait_with_output().unwrap().stdout).unwrap().contains(NEW));
}

#[test]
fn a_broken_ledger_is_told_once_and_the_others_still_apply() {
    let (repo, _) = reversed();
    let side = repo.worktree("side");
    side.write(".trailstone/decisions.yml", "- id: a\n<<<<<<< ours\n");
    let agent = Agent::new(&side);
    agent.edits("README.md").informs(".trailstone/decisions.yml:2");
    agent.edits("README.md").is_silent();
    agent.edits(LOGIN).interrupts(NEW);
}

#[test]
fn where_state_cannot_be_saved_nothing_is_refused() {
    let (repo, old) = governed();
    repo.reverse(&old, NEW);
    fs::create_dir_all(repo.root.join(".git/forewarn")).unwrap();
    repo.write(".git/forewarn/sessions", "not a folder");
    let input = json!({"file_path": repo.root.join(LOGIN)});
    Agent::new(&repo).tool("PreToolUse", "Edit", &input).informs(NEW);
}

#[test]
fn damaged_state_costs_one_more_notice() {
    let (repo, _) = reversed();
    let agent = Agent::new(&repo);
    agent.edits(LOGIN).interrupts(NEW);
    agent.edits(LOGIN).is_silent();
    for file in fs::read_dir(repo.root.join(".git/forewarn/sessions")).unwrap() {
        fs::write(file.unwrap().path(), b"\xff{\"".repeat(500)).unwrap();
    }
    agent.edits(SESSION).interrupts(NEW);
    agent.edits(SESSION).is_silent();
    agent.stops().is_silent();
}

#[test]
fn a_broken_repository_locks_nobody_out() {
    let (repo, _) = reversed();
    repo.write(".git/HEAD", "nonsense");
    let agent = Agent::new(&repo);
    agent.edits(LOGIN).interrupts("Cannot tell");
    agent.edits(LOGIN).is_silent();
}

#[test]
fn a_session_id_is_no_file_name() {
    let (repo, _) = reversed();
    Agent::new(&repo).with("session_id", "../../../escaped\n").edits(LOGIN).interrupts(NEW);
    assert_eq!(repo.git(["status", "--porcelain"]), "");
}

/// The test runs itself as the shim of a host that panics.
#[test]
fn a_panic_gets_the_hosts_no_op_and_is_logged() {
    struct Panicking;
    impl Host for Panicking {
        fn spec(&self) -> &'static HostSpec {
            Cursor.spec()
        }
        fn decode(&self, _: &Call<'_>) -> Result<Option<Event>, DecodeError> {
            panic!("a surprise")
        }
        fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
            Cursor.encode(call, response)
        }
        fn silence(&self) -> Reply {
            Cursor.silence()
        }
    }
    if Environment::of_process().var("BE_THE_SHIM").is_some() {
        forewarn_shims::serve(&Panicking);
        return;
    }
    let repo = governed().0.with_var("BE_THE_SHIM", "1");
    let (this, name) = (std::env::current_exe().unwrap(), std::thread::current());
    let run = repo.run(this.to_str().unwrap(), [name.name().unwrap(), "--exact"], b"{}").exits(0);
    assert!(run.stdout.ends_with("{}\n"), "{run}");
    let failure = repo.checkout().host_activity("cursor").last_failure.unwrap();
    assert!(failure.message.contains("a surprise"));
}

#[test]
fn past_its_deadline_a_hook_still_names_the_decision_and_claims_no_flag() {
    let agent = Agent::new(&reversed().0.with_var("FOREWARN_DEADLINE_MS", "0"));
    assert!(!agent.edits(LOGIN).interrupts(NEW).contains("Flagged"));
}

#[test]
fn a_path_that_no_disk_could_hold_gets_the_no_op() {
    let (repo, _) = reversed();
    let input = json!({"file_path": "a/".repeat(200_000)});
    Agent::new(&repo).tool("PreToolUse", "Edit", &input).is_silent();
}

#[cfg(unix)]
#[test]
fn a_hook_program_finds_forewarn_through_a_link_and_lets_the_edit_through_without_it() {
    let repo = crate::support::TestRepo::new();
    let installed = crate::support::binaries().join("forewarn-cursor");
    let (link, copy) = (repo.sibling("a link"), repo.sibling("forewarn-cursor"));
    std::os::unix::fs::symlink(&installed, &link).unwrap();
    let run = repo.run(link.to_str().unwrap(), ["--version"], b"").exits(0);
    assert!(
        run.stderr.starts_with(concat!("forewarn-cursor ", env!("CARGO_PKG_VERSION"))),
        "{run}"
    );

    // A file that this process has written may still be open in another test's child.
    repo.run("cp", [&installed, &copy], b"").exits(0);
    let run = repo.run(copy.to_str().unwrap(), [""; 0], b"{}").exits(0);
    assert!(run.stdout.is_empty() && run.stderr.contains("install forewarn again"), "{run}");
    assert_eq!(repo.forewarn(["--as=forewarn-unknown"]).to_string(), "[exit 0]");
}
