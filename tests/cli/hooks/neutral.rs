//! `forewarn hook`, as the author of a shim calls it.

use serde_json::{Value, json};

use super::agent::*;
use crate::support::TestRepo;

fn event(channels: &[&str], kind: &str, input: &Value) -> Value {
    json!({
        "version": 1, "host": "mine", "session": "one", "capabilities": {"channels": channels},
        "event": "before-tool", "tool": {"kind": kind, "input": input},
    })
}

fn fits(repo: &TestRepo, schema: &str, value: &Value) -> bool {
    jsonschema::is_valid(&repo.forewarn(["schema", schema]).exits(0).json(), value)
}

fn send(repo: &TestRepo, event: &str) -> Value {
    let response = repo.run("forewarn", ["hook"], event.as_bytes()).exits(0).json();
    assert!(fits(repo, "hook-response", &response), "{response}");
    response
}

#[test]
fn each_kind_of_write_is_refused_once() {
    let repo = reversed().0;
    for (kind, input) in [
        ("write", json!({"path": LOGIN, "content": "x"})),
        ("remove", json!({"path": LOGIN})),
        ("move", json!({"source": "README.md", "destination": LOGIN, "host": "any"})),
        ("patch", json!({"patch": format!("*** Begin Patch\n*** Delete File: {LOGIN}")})),
        ("bash", json!({"command": format!("rm {LOGIN}")})),
        ("powershell", json!({"command": r"del src\auth\login.ts"})),
    ] {
        let mut event = event(&["interrupt"], kind, &input);
        event["session"] = kind.into();
        assert!(fits(&repo, "hook-event", &event));
        let refusal = send(&repo, &event.to_string());
        assert_eq!(refusal["action"], "interrupt", "{kind}");
        assert!(refusal["text"].as_str().unwrap().contains(NEW));
        assert_eq!(send(&repo, &event.to_string()), json!({"version": 1, "action": "silent"}));
    }
    assert!(repo.checkout().host_activity("mine").last_fired.is_some());
}

#[test]
fn only_a_declared_channel_is_used() {
    let repo = reversed().0;
    let action = |channels| {
        send(&repo, &event(channels, "write", &json!({"path": LOGIN})).to_string())["action"].take()
    };
    assert_eq!([action(&[]), action(&["before-tool"])], ["silent", "inform"]);
}

#[test]
fn a_bad_event_gets_silence_and_the_cause() {
    let repo = reversed().0;
    for (key, value, cause) in [
        ("version", json!(2), "version 1"),
        ("host", json!("../out"), "`host` must be"),
        ("session", json!(""), "`session` is empty"),
        ("event", json!("beforeTool"), "expected one of `start`"),
        ("capabilities", json!({}), "missing field `channels`"),
        ("capabilities", json!({"channels": [], "maxBytes": 10}), "at least 2000"),
    ] {
        let mut event = event(&["interrupt"], "write", &json!({"path": LOGIN}));
        event[key] = value;
        assert!(!fits(&repo, "hook-event", &event), "{event}");
        let response = send(&repo, &event.to_string());
        assert_eq!(response["action"], "silent");
        assert!(response["error"].as_str().unwrap().contains(cause), "{response}");
    }
    for garbage in ["", "[", "{\"a\":"] {
        assert_eq!(send(&repo, garbage)["action"], "silent");
    }
}

#[test]
fn a_call_that_cannot_be_understood_gets_the_cause() {
    let repo = reversed().0;
    for (kind, input, cause) in [
        ("bash", json!({"cmd": "rm a"}), "`command`"),
        ("shell", json!({"command": ["rm", "a"]}), "`command`"),
        ("move", json!({"from": "a", "to": "b"}), "`source`"),
        ("patch", json!({"patch": "--- a/a\n+++ b/a\n"}), "Begin Patch"),
        ("other", json!({"path": "a", "content": "x"}), "`name`"),
    ] {
        let response = send(&repo, &event(&["interrupt"], kind, &input).to_string());
        assert!(response["error"].as_str().unwrap().contains(cause), "{response}");
    }
}

#[test]
fn a_path_from_the_home_folder_is_followed() {
    let repo = reversed().0;
    let write = event(&["interrupt"], "write", &json!({"path": format!("~/{LOGIN}")}));
    let response = send(&repo.with_var("HOME", &repo.root), &write.to_string());
    assert_eq!(response["action"], "interrupt");
}
