//! `gemini -p` against the Gemini API.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, items};
use crate::script::Action;
use crate::support::TestRepo;

const SETTINGS: &str = ".gemini/settings.json";
const STREAM: &str = ":streamGenerateContent";

pub struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let mut settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "telemetry": {"enabled": false},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        });
        if let Ok(installed) = std::fs::read(launch.home.join(SETTINGS)) {
            settings["hooks"] =
                serde_json::from_slice::<Value>(&installed).unwrap()["hooks"].take();
        }
        launch.write_in_home(SETTINGS, &settings.to_string());
        // Naming a model keeps the host from asking a router model first.
        command
            .args(["-p", PROMPT, "-m", "gemini-2.5-pro", "--approval-mode", "yolo"])
            .env("GOOGLE_GEMINI_BASE_URL", launch.url)
            .env("GEMINI_API_KEY", KEY)
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
    }

    fn add_server(&self, repo: &TestRepo, program: &Path) {
        let mut settings: Value = serde_json::from_str(&repo.read(SETTINGS)).unwrap();
        settings["mcpServers"] = json!({"files": {"command": program, "args": [repo.root]}});
        repo.write(SETTINGS, settings.to_string());
    }

    fn task_text(&self, url: &str, request: &Value) -> Option<String> {
        items(&request["tools"]).next().filter(|_| url.contains(STREAM))?;
        let from_user = items(&request["contents"]).filter(|item| item["role"] == "user");
        let parts = from_user.flat_map(|item| items(&item["parts"]));
        Some(parts.filter_map(|part| part["text"].as_str()).collect())
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        vec![match action {
            Action::Read(path) => Call::new("read_file", json!({"file_path": root.join(path)})),
            Action::Edit { path, old, new } => Call::new(
                "replace",
                json!({
                    "file_path": root.join(path), "instruction": "Edit.",
                    "old_string": old, "new_string": new,
                }),
            ),
            Action::Create { path, line } => {
                Call::new("write_file", json!({"file_path": root.join(path), "content": line}))
            }
            Action::Shell(command) => Call::new("run_shell_command", json!({"command": command})),
            Action::Delegate(task) => {
                Call::new("invoke_agent", json!({"agent_name": "generalist", "prompt": task}))
            }
            Action::McpWrite { path, line } => {
                Call::new("mcp_files_write_file", json!({"path": root.join(path), "content": line}))
            }
            Action::Pause(_) => unreachable!(),
        }]
    }

    fn encode(&self, url: &str, request: &Value, answer: &Answer) -> Body {
        let tokens = answer.input_tokens;
        if url.contains(":countTokens") {
            return Body::json(&json!({"totalTokens": tokens}));
        }
        let part = |call: &Call| json!({"functionCall": {"name": call.name, "args": call.input}});
        let mut parts: Vec<Value> = answer.calls.iter().map(part).collect();
        if parts.is_empty() {
            // A subagent must end with this call.
            let end = Call::new("complete_task", json!({"result": {"response": answer.text}}));
            let groups = items(&request["tools"]);
            let mut tools = groups.flat_map(|group| items(&group["functionDeclarations"]));
            let is_subagent = tools.any(|tool| tool["name"] == end.name);
            parts.push(if is_subagent { part(&end) } else { json!({"text": answer.text}) });
        }
        let reply = |parts: &[Value], is_last: bool| {
            let mut candidate = json!({"content": {"role": "model", "parts": parts}});
            if is_last {
                candidate["finishReason"] = "STOP".into();
            }
            let usage = json!({
                "promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1,
            });
            json!({"candidates": [candidate], "usageMetadata": usage})
        };
        if !url.contains(STREAM) {
            return Body::json(&reply(&parts, true));
        }
        let mut body = Body::stream();
        for (index, part) in parts.chunks(1).enumerate() {
            body.send(answer.pause_before(index), &[reply(part, index + 1 == parts.len())]);
        }
        body
    }
}
