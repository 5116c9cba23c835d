//! `pi -p` against a provider of its own.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, chat_api};
use crate::script::Action;

pub struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let mock = json!({
            "baseUrl": format!("{}/v1", launch.url), "api": "openai-completions", "apiKey": KEY,
            "models": [{"id": "mock"}],
        });
        launch.write_in_home(
            ".pi/agent/models.json",
            &json!({"providers": {"mock": mock}}).to_string(),
        );
        command
            .args(["--provider", "mock", "--model", "mock", "-p", PROMPT])
            .env("PI_OFFLINE", "1");
    }

    fn task_text(&self, _url: &str, request: &Value) -> Option<String> {
        chat_api::task_text(request)
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        vec![match action {
            Action::Read(path) => Call::new("read", json!({"path": root.join(path)})),
            // Pi drops the `@` with which a prompt names a file.
            Action::Edit { path, old, new } => Call::new(
                "edit",
                json!({"path": format!("@{}", root.join(path).display()), "edits": [{"oldText": old, "newText": new}]}),
            ),
            Action::Create { path, line } => {
                Call::new("write", json!({"path": root.join(path), "content": line}))
            }
            Action::Shell(command) => Call::new("bash", json!({"command": command})),
            Action::Delegate(_) | Action::McpWrite { .. } | Action::Pause(_) => unreachable!(),
        }]
    }

    fn encode(&self, _url: &str, request: &Value, answer: &Answer) -> Body {
        chat_api::encode(request, answer)
    }
}
