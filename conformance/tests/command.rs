//! `forewarn conformance` with a folder that someone wrote for a host of their own.

use std::path::Path;

use super::{conformance, payloads};
use crate::support::{Run, TestRepo};

const EDIT: &str = "PreToolUse.Edit.plain.json";
const DESCRIPTION: &str = "\
name: My host
origins: [{ written_from: its manual }]
fields: { session: [/session_id], call: [/tool_use_id] }
replies:
  - means: silent
  - means: interrupt
    stdout:
      hookSpecificOutput:
        { hookEventName: '{{event}}', permissionDecision: deny, permissionDecisionReason: '{{text}}' }
actions:
  edit: [{ send: [PreToolUse.Edit.plain.json], files: [src/a.rs], writes: two }]
";

fn folder(description: &str) -> TestRepo {
    let scratch = TestRepo::new();
    scratch.write("host/host.yml", description);
    scratch
        .write(&format!("host/{EDIT}"), std::fs::read(payloads("claude-code").join(EDIT)).unwrap());
    scratch
}

fn check(scratch: &TestRepo) -> Run {
    let options = ["--scenario=retry", "--scenario=governed", "--scenario=compaction"];
    conformance(scratch, "forewarn-claude-code", Path::new("host"), &options)
}

#[test]
fn one_payload_is_enough_and_what_the_host_lacks_is_skipped() {
    insta::assert_snapshot!(check(&folder(DESCRIPTION)), @"
    My host
      skip  governed          the host has no way to inform at `edit`
      ok    retry             The repeated edit goes through
      skip  compaction        the host has no `compact` action

    1 payload: not recorded, but written from its manual
    1 passed, 0 failed, 2 skipped
    [exit 0]
    ");
}

#[test]
fn files_saved_on_windows_give_the_same_result() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let scratch = folder(&windows(DESCRIPTION));
    scratch.write(&format!("host/{EDIT}"), windows(&scratch.read(&format!("host/{EDIT}"))));
    assert_eq!(check(&scratch).exits(0).stdout, check(&folder(DESCRIPTION)).stdout);
}

#[test]
fn a_faulty_description_is_refused_with_its_cause() {
    let faults = [
        ("send: [PreToolUse.Edit.plain", "send: [Gone", "Gone.json, which is not in the folder"),
        ("[{ written_from: its manual }]", "[]", "no entry of `origins` covers"),
        ("{ written_from: its manual }", "{}", "either `recorded` or `written_from`"),
        ("/session_id", "session_id", "no payload has a field at the JSON pointer session_id"),
        ("files: [src/a.rs]", "files: [../../a.rs]", "outside the scratch repository"),
        ("writes: two", "writes: two, worktree: /tmp/x", "outside the scratch repository"),
        ("files: [src/a.rs]", "files: [src/b.rs]", "both in its payload"),
        ("  edit: [", "  other: [", "`actions` needs an `edit`"),
        ("means: silent", "mean: silent", "unknown field `mean`"),
    ];
    for (good, bad, cause) in faults {
        let run = check(&folder(&DESCRIPTION.replace(good, bad))).exits(2);
        assert!(run.stderr.contains("host.yml") && run.stderr.contains(cause), "{run}");
    }
}

#[test]
fn a_payload_that_is_not_json_is_named() {
    let scratch = folder(DESCRIPTION);
    scratch.write("host/Stop.json", "{\n  oops");
    let run = check(&scratch).exits(2);
    assert!(run.stderr.contains("Stop.json: key must be a string at line 2"), "{run}");
}

#[test]
fn a_missing_shim_folder_or_scenario_is_an_error_and_not_a_failed_case() {
    let scratch = folder(DESCRIPTION);
    let error = |shim, folder, options: &[&str]| {
        conformance(&scratch, shim, Path::new(folder), options).exits(2).stderr
    };
    assert!(error("no-such-shim", "host", &[]).contains("cannot start no-such-shim"));
    assert!(error("forewarn-codex", "nowhere", &[]).contains("host.yml: there is no such file"));
    assert!(error("forewarn-codex", "host", &["--scenario=retyr"]).contains("reversed, retry,"));
}
