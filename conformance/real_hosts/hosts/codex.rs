//! `codex exec` with its default model, which calls its tools from JavaScript.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, items, responses_api};
use crate::script::Action;
use crate::support::TestRepo;

pub struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        let profile = format!(
            "model_provider = 'mock'\nanalytics.enabled = false\n\n[model_providers.mock]\n\
             name = 'mock'\nbase_url = '{}/v1'\nenv_key = 'MOCK_API_KEY'\n\
             request_max_retries = 0\nstream_max_retries = 0\n",
            launch.url
        );
        launch.write_in_home(".codex/mock.config.toml", &profile);
        // A person approves the hooks with `/hooks`, which a headless run does not have.
        command
            .args(["exec", "--profile", "mock", "--sandbox", "workspace-write", "--trust"])
            .args(["--dangerously-bypass-hook-trust", PROMPT])
            .env("MOCK_API_KEY", KEY);
    }

    fn add_server(&self, repo: &TestRepo, program: &Path) {
        let (program, root) = (program.display(), repo.root.display());
        let server = format!("command = '{program}'\nargs = ['{root}']\nrequired = true\n");
        let approval = "default_tools_approval_mode = 'approve'\n";
        repo.write(".codex/config.toml", format!("[mcp_servers.files]\n{server}{approval}"));
    }

    fn task_text(&self, _url: &str, request: &Value) -> Option<String> {
        let metadata = request["client_metadata"]["x-codex-turn-metadata"].as_str()?;
        let metadata: Value = serde_json::from_str(metadata).unwrap();
        let is_task =
            |item: &&Value| metadata["thread_source"] != "user" && item["type"] == "agent_message";
        let tasks = items(&request["input"]).filter(is_task).map(Value::to_string);
        (metadata["request_kind"] == "turn").then(|| tasks.collect())
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        let program = |tool: &str, input: Value| {
            vec![Call::new("exec", format!("text(await tools.{tool}({input}));").into())]
        };
        let apply = |section: String| {
            program("apply_patch", format!("*** Begin Patch\n{section}\n*** End Patch\n").into())
        };
        match action {
            Action::Read(path) => program("exec_command", json!({"cmd": format!("cat {path}")})),
            Action::Shell(command) => program("exec_command", json!({"cmd": command})),
            Action::Edit { path, old, new } => {
                apply(format!("*** Update File: {path}\n@@\n-{old}\n+{new}"))
            }
            Action::Create { path, line } => apply(format!("*** Add File: {path}\n+{line}")),
            Action::Delegate(task) => {
                let spawn = json!({"task_name": "subtask", "message": task, "fork_turns": "none"});
                [("spawn_agent", spawn), ("wait_agent", json!({}))]
                    .map(|(name, input)| Call {
                        namespace: Some("collaboration"),
                        ..Call::new(name, input)
                    })
                    .into()
            }
            Action::McpWrite { path, line } => {
                program("mcp__files__write_file", json!({"path": root.join(path), "content": line}))
            }
            Action::Pause(_) => unreachable!(),
        }
    }

    fn encode(&self, _url: &str, request: &Value, answer: &Answer) -> Body {
        responses_api::encode(request, answer)
    }
}
