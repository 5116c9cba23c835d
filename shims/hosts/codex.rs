//! Codex CLI.

use forewarn_core::notices::Channel::{
    AfterTool, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::notices::{Batches, Capabilities, Event, Response};
use serde_json::json;

use crate::{Call, DecodeError, Reply, Tool, claude_protocol};
use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

const SHORT_REASON: &str = "forewarn: this change was not made. Read the forewarn notice that comes \
    with this result; repeating the same call will then work.";

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Timed,
    max_bytes: 10_000,
};

static DECLARATION: Declaration = Declaration {
    name: "codex",
    title: "Codex",
    binary: "forewarn-codex",
    programs: &["codex"],
    traces: &[".codex"],
    moved_by: Some(("CODEX_HOME", ".codex")),
    dialects: &[Dialect {
        name: "codex",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/codex/hooks.json"),
        entries: Entries::Grouped,
        project: HookFile::at(".codex/hooks.json").without_mark(),
        user: HookFile::at(".codex/hooks.json").without_mark(),
        sample_edit: (
            "PreToolUse",
            include_str!("../../conformance/payloads/codex/PreToolUse.apply_patch.update.json"),
        ),
    }],
    mcp: Mcp { project: ".codex/config.toml", user: ".codex/config.toml", names_transport: false },
    rules_file: "AGENTS.md",
    after_install: &[
        "In Codex, trust the project and approve the hooks with /hooks: until then it skips them.",
    ],
    after_user_install: &["In Codex, approve the hooks with /hooks: until then it skips them."],
    evidence: Evidence::Run("0.177.4"),
};

pub struct Codex;

impl Host for Codex {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let payload = &call.payload;
        let folder = call.folder(payload.text("cwd").as_deref());
        let moment = claude_protocol::moment(call, || {
            let tool = match call.required("tool_name")?.as_str() {
                "apply_patch" => Tool::Patch,
                "Bash" => Tool::Shell,
                _ => return Ok(None),
            };
            call.tool_call(tool, &payload.get("tool_input"), &folder, "tool_use_id").map(Some)
        })?;
        let Some(moment) = moment else { return Ok(None) };
        Ok(Some(Event {
            host: DECLARATION.name,
            capabilities: &CAPABILITIES,
            session: call.required("session_id")?,
            agent: payload.text("agent_id"),
            // `cwd` is the call's own folder, and hooks start in the session's.
            folders: vec![folder, call.folder(None)],
            moment,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        match response {
            Response::Silent => Reply::default(),
            Response::Inform(text) => claude_protocol::context(call, text),
            // The model's own code can swallow the reason, but the context always reaches it.
            Response::Interrupt(text) | Response::Ask(text) => {
                Reply::json(&json!({"hookSpecificOutput": {
                    "hookEventName": "PreToolUse",
                    "permissionDecision": "deny",
                    "permissionDecisionReason": SHORT_REASON,
                    "additionalContext": text,
                }}))
            }
            Response::Continue(text) => claude_protocol::block(text),
        }
    }
}
