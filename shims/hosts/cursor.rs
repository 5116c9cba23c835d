//! Cursor's editor and terminal agent.

use std::path::Path;
use std::time::Duration;

use forewarn_core::advice::{Access, Loading};
use forewarn_core::hooks::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response, ToolCall};
use serde_json::json;

use crate::call::native;
use crate::{Call, DecodeError, Json, Reply, Tool};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const LOADS: &[Loading] = &[
    Loading::of(&["AGENTS.md", ".cursor/rules"], &[Access::Read, Access::Write]),
    Loading::of(&["CLAUDE.md", ".cursorrules"], &[]),
];

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Unmarked,
    max_bytes: 9_900,
    loads: LOADS,
};

static SPEC: HostSpec = HostSpec {
    name: "cursor",
    title: "Cursor",
    binary: "forewarn-cursor",
    programs: &["cursor", "cursor-agent"],
    traces: &[".cursor"],
    moved_by: None,
    dialects: &[Dialect {
        name: "cursor",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/cursor/hooks.json"),
        project: HookFile::at(".cursor/hooks.json"),
        user: HookFile::at(".cursor/hooks.json"),
        sample_edit: (
            "preToolUse",
            include_str!("../../conformance/payloads/cursor/preToolUse.Write.existing.json"),
        ),
        evidence: Evidence::Read,
    }],
    mcp: Some(Mcp { project: ".cursor/mcp.json", user: ".cursor/mcp.json", names_transport: true }),
    rules_file: RulesFile::Shared,
    shell_marks: &["CURSOR_AGENT"],
    session_variable: None,
    after_install: &["Trust the workspace in Cursor: it runs a project's hooks only then."],
    after_user_install: &[],
    trust: |_, _| Vec::new(),
    enabled_plugin: |_| None,
};

pub struct Cursor;

impl Host for Cursor {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let (payload, input) = (&call.payload, call.payload.get("tool_input"));
        let roots = payload.texts("workspace_roots");
        let mut folders: Vec<_> = roots.iter().map(|root| call.folder(Some(root))).collect();
        if folders.is_empty() {
            folders.push(call.folder(call.environment.var("CURSOR_PROJECT_DIR")));
        }
        if let Some(own) = input.first_text(&["cwd", "working_directory"]).or(payload.text("cwd")) {
            folders.insert(0, folders[0].join(native(&own)));
        }
        let kind = match call.required("hook_event_name")?.as_str() {
            "sessionStart" => Some(EventKind::Start),
            "beforeSubmitPrompt" => {
                Some(EventKind::Prompt(payload.text("prompt").unwrap_or_default()))
            }
            "preToolUse" => tool_call(call, &input, &folders[0])?.map(EventKind::Before),
            "postToolUse" => tool_call(call, &input, &folders[0])?.map(EventKind::After),
            // A command may write and then fail. One that was refused has not run.
            "postToolUseFailure"
                if payload.text("failure_type").as_deref() != Some("permission_denied") =>
            {
                let failed = tool_call(call, &input, &folders[0])?;
                failed.filter(|tool| !tool.action.commands.is_empty()).map(EventKind::After)
            }
            "preCompact" => Some(EventKind::Forget),
            "stop" if payload.text("status").as_deref() == Some("completed") => {
                Some(EventKind::TurnEnd)
            }
            _ => None,
        };
        let Some(kind) = kind else { return Ok(None) };
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            session: call.required("conversation_id").or_else(|_| call.required("session_id"))?,
            agent: payload.text("parent_tool_call_id"),
            folders,
            kind,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        let is_prompt =
            call.payload.text("hook_event_name").as_deref() == Some("beforeSubmitPrompt");
        let reply = match response {
            Response::Silent => return self.silence(),
            Response::Inform(text) if is_prompt => {
                json!({"continue": true, "additional_context": text})
            }
            Response::Inform(text) => json!({"additional_context": text}),
            // The model has been seen to get the user's message, and is promised the agent's.
            Response::Interrupt(text) | Response::Ask(text) => {
                json!({"permission": "deny", "user_message": text, "agent_message": text})
            }
            Response::Continue(text) => json!({"followup_message": text}),
        };
        // Cursor can lose the output of a hook that exits at once.
        Reply { linger: Duration::from_millis(100), ..Reply::json(&reply) }
    }

    fn silence(&self) -> Reply {
        Reply::json(&json!({}))
    }
}

fn tool_call(
    call: &Call<'_>,
    input: &Json<'_>,
    folder: &Path,
) -> Result<Option<ToolCall>, DecodeError> {
    let name = call.required("tool_name")?;
    let tool = match name.as_str() {
        "Read" => Tool::Read,
        "Write" | "StrReplace" => Tool::Write,
        "Delete" => Tool::Remove,
        "ApplyPatch" => Tool::Patch,
        "Shell" => Tool::Shell,
        name if name.starts_with("MCP:") => Tool::Mcp(name),
        _ => return Ok(None),
    };
    // The arguments of an MCP tool may be JSON in a string.
    let text = input.string().unwrap_or_default();
    let inner = Json::object(text.as_bytes());
    call.tool_call(tool, inner.as_ref().unwrap_or(input), folder, "tool_use_id").map(Some)
}
