//! An agent on Claude Code, and a project for it to work in.

use forewarn_core::hooks::Response;
use serde_json::{Value, json};

pub use crate::support::Expect;
use crate::support::{Run, TestRepo};

pub const LOGIN: &str = "src/auth/login.ts";
pub const SESSION: &str = "src/auth/session.ts";
pub const OLD: &str = "Sessions use a JWT header";
pub const NEW: &str = "Sessions use a signed cookie";

/// A committed decision on `src/auth/`, and its id.
pub fn governed() -> (TestRepo, String) {
    let repo = TestRepo::new();
    for file in [LOGIN, SESSION, "README.md"] {
        repo.write(file, format!("jwt in {file}\n"));
    }
    repo.forewarn(["init"]).exits(0);
    let id = repo.decide(OLD, "src/auth/");
    repo.commit_all("Start");
    (repo, id)
}

/// The same with a committed reversal, which flags both files, and its id.
pub fn reversed() -> (TestRepo, String) {
    let (repo, old) = governed();
    let id = repo.record(&["reverse", &old, NEW, "--why", "a header can be replayed"]);
    repo.commit_all("Reverse");
    (repo, id)
}

/// Its calls belong to one model answer, at one instant, until it [thinks](Self::thinks).
#[derive(Clone)]
pub struct Agent {
    pub repo: TestRepo,
    pub common: Value,
    now: String,
}

impl Agent {
    pub fn new(repo: &TestRepo) -> Self {
        let common = json!({"session_id": "one", "cwd": repo.root});
        Self { repo: repo.clone(), common, now: repo.environment().now().to_string() }
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.common[key] = value.into();
        self
    }

    pub fn thinks(&mut self) {
        self.event("PostToolBatch", json!({}));
        self.now = self.repo.environment().now().to_string();
    }

    pub fn send(&self, shim: &str, payload: &[u8]) -> Run {
        self.repo.with_var("FOREWARN_NOW", &self.now).run(shim, [""; 0], payload)
    }

    pub fn payload(&self, name: &str, mut fields: Value) -> Vec<u8> {
        fields["hook_event_name"] = name.into();
        for (key, value) in self.common.as_object().unwrap() {
            fields[key] = value.clone();
        }
        fields.to_string().into_bytes()
    }

    pub fn event(&self, name: &str, fields: Value) -> Response {
        let run = self.send("forewarn-claude-code", &self.payload(name, fields)).exits(0);
        assert_eq!(run.stderr, "");
        if run.stdout.is_empty() {
            return Response::Silent;
        }
        let output = &run.json()["hookSpecificOutput"];
        let text = |key: &str| output[key].as_str().unwrap().to_owned();
        match output["permissionDecision"].as_str() {
            Some("deny") => Response::Interrupt(text("permissionDecisionReason")),
            Some("ask") => Response::Ask(text("permissionDecisionReason")),
            Some(other) => panic!("a shim may not answer {other}"),
            None if name.ends_with("Stop") => Response::Continue(text("additionalContext")),
            None => Response::Inform(text("additionalContext")),
        }
    }

    pub fn tool(&self, event: &str, tool: &str, input: &Value) -> Response {
        let id = fastrand::u64(..).to_string();
        self.event(event, json!({"tool_name": tool, "tool_input": input, "tool_use_id": id}))
    }

    pub fn starts(&self, source: &str) -> Response {
        self.event("SessionStart", json!({"source": source}))
    }

    pub fn is_asked(&self, prompt: &str) -> Response {
        self.event("UserPromptSubmit", json!({"prompt": prompt}))
    }

    pub fn reads(&self, path: &str) -> Response {
        self.tool("PreToolUse", "Read", &json!({"file_path": self.repo.root.join(path)}))
    }

    pub fn edits(&self, path: &str) -> Response {
        self.writes(path, "cookie\n")
    }

    /// The write lands unless it is refused.
    pub fn writes(&self, path: &str, content: &str) -> Response {
        let input = json!({"file_path": self.repo.root.join(path), "content": content});
        self.uses("Write", &input, || self.repo.write(path, content))
    }

    /// The command really runs, unless it is refused.
    pub fn runs(&self, command: &str) -> Response {
        self.uses("Bash", &json!({"command": command}), || {
            self.repo.run("bash", ["-c", command], b"");
        })
    }

    fn uses(&self, tool: &str, input: &Value, effect: impl FnOnce()) -> Response {
        let before = self.tool("PreToolUse", tool, input);
        if matches!(before, Response::Interrupt(_) | Response::Ask(_)) {
            return before;
        }
        effect();
        let after = self.tool("PostToolUse", tool, input);
        assert!(before == Response::Silent || after == Response::Silent, "{before:?} {after:?}");
        if before == Response::Silent { after } else { before }
    }

    pub fn stops(&self) -> Response {
        self.event("Stop", json!({"stop_hook_active": false}))
    }
}

/// Runs the command that a notice ends with, as the agent would.
pub fn follow_advice(repo: &TestRepo, notice: &str) {
    let (_, command) = notice.rsplit_once("run: ").unwrap();
    repo.run("sh", ["-c", command], b"").exits(0);
}
