//! `claude -p` against the Anthropic Messages API.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Answer, Body, Call, Host, KEY, Launch, PROMPT, items};
use crate::script::Action;

const COMPACTION_PROMPT: &str = "create a detailed summary";

pub struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn program(&self) -> &'static str {
        "claude"
    }

    fn prepare(&self, command: &mut Command, launch: &Launch) {
        command
            .args([
                "-p",
                PROMPT,
                "--permission-mode",
                "acceptEdits",
                "--allowedTools",
                "Bash,mcp__files",
            ])
            .env("ANTHROPIC_BASE_URL", launch.url)
            .env("ANTHROPIC_API_KEY", KEY)
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
    }

    fn task_text(&self, url: &str, request: &Value) -> Option<String> {
        items(&request["tools"]).next().filter(|_| !url.contains("count_tokens"))?;
        let from_user = items(&request["messages"]).filter(|message| message["role"] == "user");
        let texts: Vec<String> = from_user.map(|message| text_of(&message["content"])).collect();
        (!texts.last()?.contains(COMPACTION_PROMPT)).then(|| texts.concat())
    }

    fn calls(&self, action: &Action, root: &Path) -> Vec<Call> {
        vec![match action {
            Action::Read(path) => Call::new("Read", json!({"file_path": root.join(path)})),
            Action::Edit { path, old, new } => Call::new(
                "Edit",
                json!({"file_path": root.join(path), "old_string": old, "new_string": new}),
            ),
            Action::Create { path, line } => {
                Call::new("Write", json!({"file_path": root.join(path), "content": line}))
            }
            Action::Shell(command) => Call::new("Bash", json!({"command": command})),
            Action::Delegate(task) => Call::new(
                "Agent",
                json!({
                    "description": "Subtask", "prompt": task,
                    "subagent_type": "general-purpose", "run_in_background": false,
                }),
            ),
            Action::McpWrite { path, line } => Call::new(
                "mcp__files__write_file",
                json!({"path": root.join(path), "content": line}),
            ),
            Action::Pause(_) => unreachable!(),
        }]
    }

    fn encode(&self, url: &str, request: &Value, answer: &Answer) -> Body {
        let usage = json!({"input_tokens": answer.input_tokens, "output_tokens": 1});
        if url.contains("count_tokens") {
            return Body::json(&usage);
        }
        let message = json!({
            "id": format!("msg_{}", answer.number), "type": "message", "role": "assistant",
            "model": request["model"], "content": [], "usage": usage,
        });
        let mut body = Body::stream();
        body.send(Duration::ZERO, &[json!({"type": "message_start", "message": message})]);
        for (index, (block, delta)) in blocks(answer).into_iter().enumerate() {
            body.send(
                answer.pause_before(index),
                &[
                    json!({"type": "content_block_start", "index": index, "content_block": block}),
                    json!({"type": "content_block_delta", "index": index, "delta": delta}),
                    json!({"type": "content_block_stop", "index": index}),
                ],
            );
        }
        let reason = if answer.calls.is_empty() { "end_turn" } else { "tool_use" };
        body.send(
            Duration::ZERO,
            &[
                json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
                json!({"type": "message_stop"}),
            ],
        );
        body
    }
}

fn text_of(content: &Value) -> String {
    let in_blocks = items(content).filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(in_blocks).collect()
}

/// Each block as it starts, with the delta that fills it.
fn blocks(answer: &Answer) -> Vec<(Value, Value)> {
    if answer.calls.is_empty() {
        let delta = json!({"type": "text_delta", "text": answer.text});
        return vec![(json!({"type": "text", "text": ""}), delta)];
    }
    let block = |(index, call): (usize, &Call)| {
        let id = format!("toolu_{}_{index}", answer.number);
        (
            json!({"type": "tool_use", "id": id, "name": call.name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": call.input.to_string()}),
        )
    };
    answer.calls.iter().enumerate().map(block).collect()
}
