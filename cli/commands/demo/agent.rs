//! Stands in for an agent's host: sends a real shim the host's payloads and reads its replies.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use super::{Event, installed, unexpected};
use crate::failure::Failure;
use crate::sandbox::Sandbox;
use crate::sandbox::process::{self, Input};

pub struct Agent {
    pub name: &'static str,
    pub shim: &'static str,
    pub checkout: PathBuf,
}

/// A hook's reply in the format that Claude Code and Codex share.
pub struct Reply {
    pub refused: bool,
    pub text: String,
}

impl Agent {
    pub fn read(&self, sandbox: &Sandbox, file: &str) -> Result<Event, Failure> {
        let input = json!({"file_path": self.checkout.join(file)});
        let before = self.hook(sandbox, "PreToolUse", "Read", &input)?;
        let after = self.hook(sandbox, "PostToolUse", "Read", &input)?;
        let output = before.text + &after.text;
        if output.is_empty() {
            return Err(unexpected(format!("{} said nothing about {file}", self.shim)));
        }
        Ok(Event { action: format!("{} reads {file} and is told:", self.name), output })
    }

    /// Replaces the file's one line, unless the hook refuses.
    pub fn patch(&self, sandbox: &Sandbox, file: &str, line: &str) -> Result<Reply, Failure> {
        let patch = format!("*** Begin Patch\n*** Add File: {file}\n+{line}\n*** End Patch\n");
        self.hook(sandbox, "PreModelRequest", "", &Value::Null)?;
        let reply = self.hook(sandbox, "PreToolUse", "apply_patch", &json!({"command": patch}))?;
        if !reply.refused {
            forewarn_core::files::replace(
                &self.checkout.join(file),
                format!("{line}\n").as_bytes(),
            )?;
        }
        Ok(reply)
    }

    fn hook(
        &self,
        sandbox: &Sandbox,
        event: &str,
        tool: &str,
        input: &Value,
    ) -> Result<Reply, Failure> {
        let mut payload = json!({
            "hook_event_name": event, "session_id": self.shim, "cwd": self.checkout,
            "transcript_path": sandbox.home.join("transcript.jsonl"),
            "tool_name": tool, "tool_input": input,
            "tool_use_id": format!("call_{}", sandbox.now().as_second()),
        });
        if self.shim == "forewarn-codex" {
            payload["turn_id"] = "turn_1".into();
        }
        let input = Input { bytes: payload.to_string().into_bytes(), stays_open: false };
        let command = sandbox.command(installed(self.shim, sandbox)?);
        let output = process::call(command, input, Duration::from_secs(10))
            .map_err(|error| unexpected(format!("cannot start {}: {error}", self.shim)))?;
        let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        let reply = &reply["hookSpecificOutput"];
        let text = reply["additionalContext"].as_str().unwrap_or_default().to_owned();
        Ok(Reply { refused: reply["permissionDecision"] == "deny", text })
    }
}
