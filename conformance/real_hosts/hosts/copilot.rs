//! `copilot -p` in its offline mode, which needs no account.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, items, responses_api};
use crate::script::Action;

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let trust = json!({"trustedFolders": [launch.root]});
        launch.write_in_home(".copilot/config.json", &trust.to_string());
        command
            .args(["-p", PROMPT, "--allow-all-tools", "--disable-client-telemetry"])
            .env("COPILOT_OFFLINE", "true")
            .env("COPILOT_AUTO_UPDATE", "false")
            .env("COPILOT_MODEL", "mock-model")
            .env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", launch.url))
            .env("COPILOT_PROVIDER_API_KEY", KEY)
            .env("COPILOT_PROVIDER_WIRE_API", "responses");
    }

    fn task_text(&self, _url: &str, request: &Value) -> Option<String> {
        let is_compaction = request["tool_choice"] == "none";
        items(&request["tools"]).next().filter(|_| !is_compaction)?;
        let from_user = items(&request["input"]).filter(|item| item["role"] == "user");
        Some(from_user.map(Value::to_string).collect())
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        vec![match action {
            Action::Read(path) => Call::new("view", json!({"path": root.join(path)})),
            Action::Edit { path, old, new } => {
                Call::new("edit", json!({"path": root.join(path), "old_str": old, "new_str": new}))
            }
            Action::Create { path, line } => {
                Call::new("create", json!({"path": root.join(path), "file_text": line}))
            }
            Action::Shell(command) => {
                Call::new("bash", json!({"command": command, "description": "Run a command"}))
            }
            Action::Delegate(task) => Call::new(
                "task",
                json!({
                    "name": "subtask", "description": "Subtask", "prompt": task,
                    "agent_type": "general-purpose", "mode": "sync",
                }),
            ),
            Action::McpWrite { path, line } => {
                Call::new("files-write_file", json!({"path": root.join(path), "content": line}))
            }
            Action::Pause(_) => unreachable!(),
        }]
    }

    fn encode(&self, _url: &str, request: &Value, answer: &Answer) -> Body {
        responses_api::encode(request, answer)
    }
}
