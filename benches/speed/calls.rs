//! What is timed. Each call checks its own reply, so that a failure cannot pass for speed.

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use forewarn_core::staleness::Selection;
use forewarn_core::{Checkout, RepoPath, Status, View};
use serde_json::{Value, json};

use crate::mcp::Server;
use crate::measure::Bench;

const BASELINE: [(&str, &[&str]); 4] = [
    ("node", &["-e", "0"]),
    ("git", &["ls-files"]),
    ("git", &["status", "--porcelain", "-uno"]),
    ("git", &["log", "--format=%ct", "--name-only"]),
];
const WARM_HOOK: Target = Target::Floors([3, 5]);
const FIRST_HOOK: Target = Target::Floors([5, 15]);
const LOOK_UP: Target = Target::Faster([10, 100]);

/// What the cache holds when a call is timed.
#[derive(Clone, Copy)]
pub enum State {
    Any,
    Warm,
    AfterCommit,
    Cold,
}

/// Each pair is for a small repository and for a large one.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    IsFloor,
    IsBaseline,
    /// At most this many times the floor.
    Floors([u8; 2]),
    /// At least this many times faster than the baseline.
    Faster([u8; 2]),
    None,
}

pub struct Call<'a> {
    pub name: String,
    pub state: State,
    pub target: Target,
    pub weighs_heap: bool,
    pub run: Box<dyn Fn() -> Duration + 'a>,
}

impl<'a> Call<'a> {
    fn new(
        name: impl Into<String>,
        state: State,
        target: Target,
        run: impl Fn() -> Duration + 'a,
    ) -> Self {
        Self { name: name.into(), state, target, weighs_heap: false, run: Box::new(run) }
    }

    fn with_heap(self) -> Self {
        Self { weighs_heap: true, ..self }
    }

    pub fn is_yardstick(&self) -> bool {
        matches!(self.target, Target::IsFloor | Target::IsBaseline)
    }
}

/// Files of each kind, and decisions to name.
struct Subjects {
    ungoverned: String,
    governed: String,
    flagged: String,
    reversal: String,
    in_force: String,
}

impl Subjects {
    fn find(bench: &Bench) -> &'static Self {
        let checkout =
            Checkout::discover(&bench.workload.root, &bench.environment, View::HOOK).unwrap();
        let flags = checkout.stale(&Selection::default()).unwrap().flags;
        let (book, files) = (checkout.book().unwrap(), checkout.repo().tracked().unwrap());
        let is_calm = |path: &RepoPath| {
            book.covering(path, Status::Superseded).is_empty()
                && checkout.ruling(path).unwrap().reversed.is_empty()
        };
        let find = |is_governed| {
            let fits = |path: &&RepoPath| {
                book.covering(path, Status::Active).is_empty() != is_governed && is_calm(path)
            };
            files.iter().rev().find(fits).unwrap().to_string()
        };
        let flag = &flags[flags.len() / 2];
        eprintln!(
            "{} files, {} decisions, {} flags",
            files.len(),
            book.decisions.len(),
            flags.len()
        );
        Box::leak(Box::new(Self {
            ungoverned: find(false),
            governed: find(true),
            flagged: flag.path.to_string(),
            reversal: flag.now.id.to_string(),
            in_force: book.with_status(Status::Active).next().unwrap().id.to_string(),
        }))
    }
}

pub fn all(bench: &Bench) -> Vec<Call<'_>> {
    let subjects = Subjects::find(bench);
    let baseline = move || {
        BASELINE.iter().map(|(program, args)| succeeding(bench, program.as_ref(), args, "")).sum()
    };
    let mut calls = vec![
        Call::new("floor: an empty program", State::Warm, Target::IsFloor, move || {
            succeeding(bench, &bench.floor, &[], "")
        }),
        Call::new("baseline", State::Any, Target::IsBaseline, baseline),
    ];
    calls.extend(edits(bench, subjects));
    calls.extend(other_hosts(bench, subjects));
    calls.extend(other_events(bench, subjects));
    calls.extend(reading_commands(bench, subjects));
    calls.extend(writing_commands(bench, subjects));
    calls.extend(mcp_tools(bench, subjects));
    calls
}

/// Exit status 1 is a finding, and no failure.
fn succeeding(bench: &Bench, program: &Path, args: &[&str], input: &str) -> Duration {
    let (elapsed, status, text) = bench.timed(program, args, input);
    assert!(matches!(status, 0 | 1), "{} {args:?}: {text}", program.display());
    elapsed
}

/// Runs a shim, whose reply must hold `expected`, or be empty if that is.
fn shim(
    bench: &Bench,
    host: &str,
    args: &[&str],
    payload: &Value,
    expected: Option<&str>,
) -> Duration {
    let (elapsed, _, reply) =
        bench.timed(&bench.binaries.join(format!("forewarn-{host}")), args, &payload.to_string());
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

fn edits<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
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

fn other_hosts<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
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
            if host == "copilot" { &["preToolUse"] } else { &[] },
            &payload,
            Some("reversed"),
        )
    };
    let call = |host, note, target| {
        Call::new(format!("hook, warm: flagged, {host}{note}"), State::Warm, target, move || {
            flagged_edit(host)
        })
    };
    let mut calls: Vec<_> =
        ["codex", "gemini", "copilot", "windsurf"].map(|host| call(host, "", WARM_HOOK)).into();
    calls.push(call("cursor", " with its pause", Target::None));
    calls
}

fn other_events<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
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

fn command(bench: &Bench, line: &str) -> Duration {
    let words = shell_words::split(line).unwrap();
    succeeding(
        bench,
        &bench.binaries.join("forewarn"),
        &words.iter().map(String::as_str).collect::<Vec<_>>(),
        "",
    )
}

fn reading_commands<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let call = |name: &str, state, target| {
        let line = name
            .split(", ")
            .next()
            .unwrap()
            .replace("FILE", &subjects.flagged)
            .replace("ID", &subjects.reversal);
        Call::new(name, state, target, move || command(bench, &line))
    };
    let mut calls = vec![
        call("stale, no cache", State::Cold, Target::Faster([2, 2])),
        call("stale, warm", State::Warm, Target::Faster([6, 40])),
        call("stale, after a new commit", State::AfterCommit, Target::None),
        call("governing FILE", State::Warm, LOOK_UP),
        call("list", State::Warm, LOOK_UP),
        call("list, no cache", State::Cold, Target::None),
        call("trail active, no cache", State::Cold, Target::None),
        Call::new("git log --format=%B", State::Any, Target::None, move || {
            succeeding(bench, "git".as_ref(), &["log", "--format=%B"], "")
        }),
    ];
    let others = [
        "show ID",
        "goal",
        "proposed",
        "sources",
        "why FILE",
        "history ID",
        "history FILE",
        "lint",
        "suggest HEAD~3..HEAD",
        "stats",
        "report",
        "stale --changed HEAD~20",
        "governing --changed HEAD~20",
        "list --as-of HEAD~20",
        "stale --format sarif",
        "reverse ID Otherwise --dry-run",
        "repair --dry-run",
        "install claude-code --dry-run",
        "doctor",
        "trail log",
        "trail check",
        "trail swarm",
        "trail --out ../page.html",
        "drift list --session s",
    ];
    calls.extend(others.map(|line| call(line, State::Warm, Target::None)));
    calls.push(Call::new("guard", State::Warm, Target::None, move || {
        let push = format!(
            "refs/heads/main {} refs/heads/main {}\n",
            bench.workload.git(&["rev-parse", "HEAD"]).trim(),
            "0".repeat(40)
        );
        succeeding(bench, &bench.binaries.join("forewarn"), &["guard", "origin", "url"], &push)
    }));
    calls
}

/// Puts the ledger back afterwards. The ledger is warm, as it is between two decisions.
fn writing(bench: &Bench, write: impl FnOnce() -> Duration) -> Duration {
    let ledger = bench.workload.root.join(".trailstone/decisions.yml");
    let before = fs::read(&ledger).unwrap();
    // `reverse` waits for the clock to pass HEAD's second.
    let head: i64 = bench.workload.git(&["log", "-1", "--format=%ct"]).trim().parse().unwrap();
    while jiff::Timestamp::now().as_second() <= head {
        std::thread::sleep(Duration::from_millis(20));
    }
    let elapsed = write();
    fs::write(ledger, before).unwrap();
    elapsed
}

fn writing_commands<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let lines = [
        ("decide", format!("decide Something --scope {}", subjects.governed)),
        ("reverse", format!("reverse {} Otherwise", subjects.in_force)),
        ("validate", format!("validate {} {}", subjects.reversal, subjects.flagged)),
    ];
    lines
        .into_iter()
        .map(|(name, line)| {
            Call::new(name, State::Any, Target::None, move || {
                writing(bench, || command(bench, &line))
            })
        })
        .collect()
}

fn mcp_tools<'a>(bench: &'a Bench, subjects: &'a Subjects) -> Vec<Call<'a>> {
    let server = Rc::new(RefCell::new(Server::start(bench)));
    let tools = [
        ("decide", Target::None, json!({"decision": "Something", "scope": [subjects.governed]})),
        (
            "reverse",
            Target::None,
            json!({"decision_ref": subjects.in_force, "decision": "Otherwise"}),
        ),
        (
            "validate",
            Target::None,
            json!({"decision_ref": subjects.reversal, "file": subjects.flagged}),
        ),
        ("list_decisions", LOOK_UP, json!({})),
        ("governing", LOOK_UP, json!({"file": subjects.flagged})),
        ("stale", LOOK_UP, json!({})),
    ];
    let call = |(tool, target, arguments): (&'static str, Target, Value)| {
        let server = Rc::clone(&server);
        let ask = move || server.borrow_mut().call(tool, &arguments);
        match target {
            Target::None => {
                Call::new(format!("MCP {tool}"), State::Any, target, move || writing(bench, &ask))
            }
            _ => Call::new(format!("MCP {tool}"), State::Warm, target, ask),
        }
    };
    tools.into_iter().map(call).collect()
}
