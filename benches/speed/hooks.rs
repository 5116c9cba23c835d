//! The calls of the shims.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::calls::{Call, State, Subjects, Target};
use crate::measure::Bench;
use crate::workload::Name;

const WARM_HOOK: Target = Target::Floors([2.0, 2.0]);
const AFTER_A_CHANGE: Target = Target::Floors([2.5, 3.0]);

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
fn edit<'a>(bench: &Bench, file: &Path, expected: impl Into<Option<&'a str>>) -> Duration {
    let input = json!({"file_path": file, "old_string": "a", "new_string": "b"});
    claude(bench, bench.unique(), "PreToolUse", tool(bench, "Edit", input), expected.into())
}

/// A flagged edit as Claude Code starts it: through a shell, with `program` in the committed command.
fn committed(bench: &Bench, program: &Path, subjects: &Subjects, expected: &str) -> Duration {
    let config: Value =
        serde_json::from_str(include_str!("../../hook-configs/claude-code/settings.json")).unwrap();
    let command = config["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let command = command.replace("forewarn-claude-code", &format!("'{}'", program.display()));
    let (root, session) =
        (&bench.workload.root, format!("{}-{}", std::process::id(), bench.unique()));
    let input = json!({"file_path": root.join(&subjects.flagged)});
    let payload = json!({"session_id": session, "cwd": root, "hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input});
    let (elapsed, _, reply) =
        bench.timed("/bin/sh".as_ref(), &["-c", &command], &payload.to_string());
    assert!(reply.contains(expected), "{reply}");
    elapsed
}

/// Each session gets a prompt and edits one file.
pub fn print_session_state(bench: &Bench) {
    let folder = bench.workload.root.join(".git/forewarn/sessions");
    std::fs::remove_dir_all(&folder).ok();
    let input = json!({"file_path": bench.workload.root.join("src/area00/module00/file00.ts")});
    for session in (0..10_000).map(|_| bench.unique()) {
        claude(bench, session, "UserPromptSubmit", json!({"prompt": "Go on"}), None);
        claude(bench, session, "PreToolUse", tool(bench, "Edit", input.clone()), None);
    }
    let sizes =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len());
    let (data, disk) =
        sizes.fold((0, 0), |(data, disk), size| (data + size, disk + size.next_multiple_of(4096)));
    println!(
        "\n10,000 sessions: {} kB of data, {} kB in blocks of 4 KiB",
        data / 1000,
        disk / 1000
    );
}

pub fn edits<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let of = move |path: &'a str, expected: &'static str| {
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
    // A real repository may have rule files of its own.
    let on_any_file = match bench.workload.name {
        Name::RuleFiles => Some("AGENTS.md"),
        Name::Real => None,
        _ => Some(""),
    };
    let ungoverned =
        move || edit(bench, &bench.workload.root.join(&subjects.ungoverned), on_any_file);
    let elsewhere = move || edit(bench, &bench.workload.not_opted_in.join(&subjects.governed), "");
    vec![
        Call::new("hook, warm: not opted in", State::Warm, WARM_HOOK, elsewhere),
        Call::new("hook, warm: ungoverned", State::Warm, WARM_HOOK, ungoverned),
        Call::new(
            "hook, warm: governed",
            State::Warm,
            WARM_HOOK,
            of(&subjects.governed, "forewarn"),
        ),
        Call::new("hook, warm: flagged", State::Warm, WARM_HOOK, flagged).with_heap(),
        Call::new("hook: on a new path", State::Any, Target::Floors([5.0, 15.0]), new_path),
        Call::new("hook: after a new commit", State::AfterCommit, AFTER_A_CHANGE, flagged),
        Call::new("hook: after a pull", State::AfterPull, AFTER_A_CHANGE, flagged),
        Call::new("hook: after a new row", State::AfterRow, AFTER_A_CHANGE, flagged),
        Call::new("the committed command, empty", State::Warm, Target::IsShellFloor, move || {
            committed(bench, &bench.floor, subjects, "")
        }),
        Call::new(
            "hook, warm: the committed command",
            State::Warm,
            Target::ShellFloors(1.5),
            move || {
                committed(bench, &bench.binaries.join("forewarn-claude-code"), subjects, "deny")
            },
        ),
        Call::new("hook: no cache", State::Cold, Target::Faster([8, 20]), flagged).with_heap(),
    ]
}

/// An edit of a file that cites three ADRs, where there are any.
pub fn citing(bench: &Bench) -> Option<Call<'_>> {
    let root = &bench.workload.root;
    let file = root.join("docs/adr").exists().then(|| root.join("citing.ts"))?;
    let text = format!("// ADR-1, ADR-22, @adr 0333\n{}", "let a = 1;\n".repeat(800));
    let run = move || {
        if !file.exists() {
            std::fs::write(&file, &text).unwrap();
        }
        edit(bench, &file, "Related to")
    };
    Some(Call::new("hook, warm: citing", State::Warm, WARM_HOOK, run))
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
