//! `qwen -p` against a provider of its own.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, chat_api};
use crate::script::Action;

pub struct Qwen;

impl Host for Qwen {
    fn name(&self) -> &'static str {
        "qwen"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let settings = json!({
            "privacy": {"usageStatisticsEnabled": false},
            "memory": {"enableManagedAutoMemory": false},
        });
        launch.write_in_home("system.json", &settings.to_string());
        command
            .args(["--auth-type", "openai", "--approval-mode", "yolo", "-p", PROMPT])
            .env("QWEN_CODE_SYSTEM_SETTINGS_PATH", launch.home.join("system.json"))
            .env("OPENAI_BASE_URL", format!("{}/v1", launch.url))
            .env("OPENAI_API_KEY", KEY)
            .env("OPENAI_MODEL", "mock");
    }

    fn task_text(&self, _url: &str, request: &Value) -> Option<String> {
        chat_api::task_text(request)
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        // It refuses to edit a file that the agent has not read.
        let mut calls = match action {
            Action::Edit { path, .. } => self.calls(&Action::Read(path), root),
            _ => Vec::new(),
        };
        calls.push(match action {
            Action::Read(path) => Call::new("read_file", json!({"file_path": root.join(path)})),
            Action::Edit { path, old, new } => Call::new(
                "edit",
                json!({"file_path": root.join(path), "old_string": old, "new_string": new}),
            ),
            Action::Create { path, line } => {
                Call::new("write_file", json!({"file_path": root.join(path), "content": line}))
            }
            Action::Shell(command) => Call::new("run_shell_command", json!({"command": command})),
            Action::Delegate(task) => Call::new(
                "agent",
                json!({
                    "description": "Subtask", "prompt": task,
                    "subagent_type": "general-purpose", "run_in_background": false,
                }),
            ),
            Action::McpWrite { .. } | Action::Pause(_) => unreachable!(),
        });
        calls
    }

    fn encode(&self, _url: &str, request: &Value, answer: &Answer) -> Body {
        chat_api::encode(request, answer)
    }
}
