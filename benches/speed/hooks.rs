//! The calls of the shims.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::calls::{Call, State, Subjects, Target};
use crate::measure::Bench;

const WARM_HOOK: Target = Target::Floors([3, 5]);
const FIRST_HOOK: Target = Target::Floors([5, 15]);

/// Runs a shim, whose reply must hold `expected`, or be empty if that is.
fn shim(
    bench: &Bench,
    host: &str,
    args: &[&str],
    payload: &Value,
    expected: Option<&str>,
) -> Duration {
    let program = if args == ["hook"] { "forewarn".to_owned() } else { format!("forewarn-{host}") };
    let (elapsed, _, reply) =
        bench.timed(&bench.binaries.join(program), args, &payload.to_string());
    let is_as_expected =
        expected.is_none_or(|text| reply.contains(text) && text.is_empty() == reply.is_empty());
    assert!(is_as_expected, "{payload} -> {reply}");
    elapsed
}

fn claude(
    bench: &Bench,
    session: usize,
    event: &str,
    mut fields: Value,
    expected: Option<&str>,
) -> Duration {
    let session = format!("{}-{session}", std::process::id());
    let common = json!({"session_id": session, "transcript_path": "", "cwd": bench.workload.root, "hook_event_name": event});
    fields.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
    shim(bench, "claude-code", &[], &fields, expected)
}

fn tool(bench: &Bench, name: &str, input: Value) -> Value {
    let mut call = json!({"tool_name": name, "tool_use_id": bench.unique().to_string()});
    call["tool_input"] = input;
    call
}

/// An edit in a new session.
fn edit(bench: &Bench, file: &Path, expected: &str) -> Duration {
    let input = json!({"file_path": file, "old_string": "a", "new_string": "b"});
    claude(bench, bench.unique(), "PreToolUse", tool(bench, "Edit", input), Some(expected))
}

pub fn edits<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let of = move |path: &'a str, expected| {
        move || edit(bench, &bench.workload.root.join(path), expected)
    };
    let flagged = of(&subjects.flagged, "deny");
    let new_path = move || {
        flagged();
        let file = bench.workload.root.join(&subjects.flagged);
        edit(
            bench,
            &file.with_file_name(format!(
                "new{}-{}",
                bench.unique(),
                file.file_name().unwrap().display()
            )),
            "forewarn",
        )
    };
    let elsewhere = move || edit(bench, &bench.workload.not_opted_in.join(&subjects.governed), "");
    vec![
        Call::new("hook, warm: not opted in", State::Warm, WARM_HOOK, elsewhere),
        Call::new("hook, warm: ungoverned", State::Warm, WARM_HOOK, of(&subjects.ungoverned, "")),
        Call::new(
            "hook, warm: governed",
            State::Warm,
            WARM_HOOK,
            of(&subjects.governed, "forewarn"),
        ),
        Call::new("hook, warm: flagged", State::Warm, WARM_HOOK, flagged).with_heap(),
        Call::new("hook: on a new path", State::Any, FIRST_HOOK, new_path),
        Call::new("hook: after a new commit", State::AfterCommit, FIRST_HOOK, flagged),
        Call::new("hook: no cache", State::Cold, Target::Faster([2, 3]), flagged).with_heap(),
    ]
}

pub fn other_hosts<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let flagged_edit = move |host: &'static str| {
        let (cwd, file) = (&bench.workload.root, bench.workload.root.join(&subjects.flagged));
        let id = format!("{}-{}", std::process::id(), bench.unique());
        let patch = format!(
            "*** Begin Patch\n*** Update File: {}\n@@\n-a\n+b\n*** End Patch",
            file.display()
        );
        let common = |event, tool, input: Value| json!({"session_id": id, "cwd": cwd, "hook_event_name": event, "tool_name": tool, "tool_input": input});
        let payload = match host {
            "codex" => common("PreToolUse", "apply_patch", json!({"command": patch})),
            "gemini" => common("BeforeTool", "write_file", json!({"file_path": file})),
            "qwen" => common("PreToolUse", "write_file", json!({"file_path": file})),
            "forewarn hook" => json!({
                "version": 1, "host": "bench", "capabilities": {"channels": ["after-tool", "interrupt"]},
                "event": "before-tool", "session": id, "cwd": cwd,
                "tool": {"kind": "write", "input": {"path": file}},
            }),
            "windsurf" => common("PreToolUse", "edit", json!({"file_path": file})),
            "copilot" => {
                json!({"sessionId": id, "cwd": cwd, "timestamp": 1, "toolName": "edit", "toolArgs": {"path": file}})
            }
            _ => {
                json!({"conversation_id": id, "cursor_version": "3", "workspace_roots": [cwd], "hook_event_name": "preToolUse", "tool_name": "Write", "tool_input": {"file_path": file}})
            }
        };
        shim(
            bench,
            host,
            match host {
                "copilot" => &["preToolUse"],
                "forewarn hook" => &["hook"],
                _ => &[],
            },
            &payload,
            Some("reversed"),
        )
    };
    let call = |host, note, target| {
        Call::new(format!("hook, warm: flagged, {host}{note}"), State::Warm, target, move || {
            flagged_edit(host)
        })
    };
    let mut calls: Vec<_> = ["codex", "gemini", "copilot", "windsurf", "qwen", "forewarn hook"]
        .map(|host| call(host, "", WARM_HOOK))
        .into();
    calls.push(call("cursor", " with its pause", Target::None));
    calls
}

pub fn other_events<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let file = bench.workload.root.join(&subjects.flagged);
    let shell = |command: String| json!({"tool_name": "Bash", "tool_input": {"command": command}});
    let events = [
        ("session start", "SessionStart", json!({"source": "startup"})),
        (
            "subagent start",
            "SubagentStart",
            json!({"agent_id": "1", "agent_type": "general-purpose"}),
        ),
        (
            "prompt",
            "UserPromptSubmit",
            json!({"prompt": format!("Fix the retries and locks in {}", subjects.flagged)}),
        ),
        ("read", "PreToolUse", json!({"tool_name": "Read", "tool_input": {"file_path": file}})),
        (
            "after an edit",
            "PostToolUse",
            json!({"tool_name": "Edit", "tool_input": {"file_path": file}}),
        ),
        ("shell read", "PreToolUse", shell(format!("cat {}", subjects.flagged))),
        ("shell write", "PreToolUse", shell(format!("sed -i s/a/b/ {}", subjects.flagged))),
        ("before a script", "PreToolUse", shell("make format".to_owned())),
        ("after a script", "PostToolUse", shell("make format".to_owned())),
        ("end of a batch", "PostToolBatch", json!({"tool_calls": []})),
        ("end of a turn", "Stop", json!({"stop_hook_active": false})),
        ("compaction", "SessionStart", json!({"source": "compact"})),
    ];
    let call = |(name, event, fields): (&str, &'static str, Value)| {
        Call::new(format!("event: {name}"), State::Warm, Target::None, move || {
            // Each event comes in a session that has run a script and changed a file.
            let (session, governed) =
                (bench.unique(), bench.workload.root.join(&subjects.governed));
            for event in ["PreToolUse", "PostToolUse"] {
                claude(
                    bench,
                    session,
                    event,
                    json!({"tool_name": "Edit", "tool_input": {"file_path": governed}}),
                    None,
                );
            }
            if event == "PostToolUse" && fields["tool_name"] == "Bash" {
                claude(bench, session, "PreToolUse", fields.clone(), None);
            }
            claude(bench, session, event, fields.clone(), None)
        })
    };
    events.into_iter().map(call).collect()
}
