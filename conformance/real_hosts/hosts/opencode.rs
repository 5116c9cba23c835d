//! `opencode run` against a provider of its own.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, chat_api};
use crate::script::Action;
use crate::support::TestRepo;

pub struct OpenCode;

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let options = json!({"baseURL": format!("{}/v1", launch.url), "apiKey": KEY});
        let mock =
            json!({"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"mock": {}}});
        let config = json!({"model": "mock/mock", "autoupdate": false, "provider": {"mock": mock}});
        launch.write_in_home(".config/opencode/opencode.json", &config.to_string());
        command
            .args(["run", PROMPT])
            .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
            .env("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1")
            // It would wait for npm to fetch the types of its plugins.
            .env("npm_config_offline", "true");
    }

    fn add_server(&self, repo: &TestRepo, program: &Path) {
        let server = json!({"type": "local", "command": [program, repo.root]});
        repo.write("opencode.json", json!({"mcp": {"files": server}}).to_string());
    }

    fn task_text(&self, _url: &str, request: &Value) -> Option<String> {
        chat_api::task_text(request)
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        vec![match action {
            Action::Read(path) => Call::new("read", json!({"filePath": root.join(path)})),
            Action::Edit { path, old, new } => Call::new(
                "edit",
                json!({"filePath": root.join(path), "oldString": old, "newString": new}),
            ),
            Action::Create { path, line } => {
                Call::new("write", json!({"filePath": root.join(path), "content": line}))
            }
            Action::Shell(command) => {
                Call::new("bash", json!({"command": command, "description": "Run a command"}))
            }
            Action::Delegate(task) => Call::new(
                "task",
                json!({"description": "Subtask", "prompt": task, "subagent_type": "general"}),
            ),
            Action::McpWrite { path, line } => {
                Call::new("files_write_file", json!({"path": root.join(path), "content": line}))
            }
            Action::Pause(_) => unreachable!(),
        }]
    }

    fn encode(&self, _url: &str, request: &Value, answer: &Answer) -> Body {
        chat_api::encode(request, answer)
    }
}
