//! Qwen Code.

use forewarn_core::advice::Loading;
use forewarn_core::hooks::Channel::{AfterTool, Ask, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response};

use crate::trust::{HostConfigReader, Installation, TrustStatus};
use crate::{Call, DecodeError, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const SETTINGS: &str = ".qwen/settings.json";

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, Ask, TurnEnd],
    batches: Batches::Marked,
    max_bytes: 10_000,
    loads: &[Loading::of(&["QWEN.md", "AGENTS.md"], &[])],
};

static SPEC: HostSpec = HostSpec {
    name: "qwen",
    title: "Qwen Code",
    binary: "forewarn-qwen",
    programs: &["qwen"],
    traces: &[".qwen"],
    moved_by: Some(("QWEN_HOME", ".qwen")),
    dialects: &[Dialect {
        name: "qwen",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/qwen/settings.json"),
        project: HookFile::at(SETTINGS).with_comments(),
        user: HookFile::at(SETTINGS).with_comments(),
        sample_edit: (
            "PreToolUse",
            include_str!("../../conformance/payloads/qwen/PreToolUse.edit.plain.json"),
        ),
        evidence: Evidence::Run("0.24.4"),
    }],
    mcp: Some(Mcp { project: SETTINGS, user: SETTINGS, names_transport: false }),
    rules_file: RulesFile::Shared,
    shell_marks: &["QWEN_CODE"],
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    after_install: &["Start Qwen Code at the repository root, and trust the folder if it asks."],
    after_user_install: &[],
    trust,
    enabled_plugin: |_| None,
};

pub struct Qwen;

impl Host for Qwen {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let (payload, input) = (&call.payload, call.payload.get("tool_input"));
        let [folder, started_in] = call.tool_folders("directory");
        let kind = claude_protocol::event_kind(call, || {
            let name = call.required("tool_name")?;
            let tool = match name.as_str() {
                "read_file" => Tool::Read,
                "edit" | "write_file" | "notebook_edit" => Tool::Write,
                "run_shell_command" => Tool::Shell,
                name if name.starts_with("mcp__") => Tool::Mcp(name),
                _ => return Ok(None),
            };
            call.tool_call(tool, &input, &folder, "tool_use_id").map(Some)
        })?;
        let agent = payload.text("agent_id");
        let kind = match kind {
            // The prompt's hook also fires, with no text, when tool results go to the model.
            Some(EventKind::Prompt(text)) if text.is_empty() => EventKind::BatchEnd,
            // A subagent has no other mark, but the main agent's comes between calls of one answer.
            Some(EventKind::BatchEnd) if agent.is_none() => return Ok(None),
            Some(kind) => kind,
            None => return Ok(None),
        };
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            session: call.required("session_id")?,
            agent,
            folders: vec![folder, started_in],
            kind,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        match response {
            Response::Silent => Reply::default(),
            Response::Inform(text) => claude_protocol::context(call, text),
            Response::Interrupt(text) => claude_protocol::permission("deny", text),
            Response::Ask(text) => claude_protocol::permission("ask", text),
            Response::Continue(text) => claude_protocol::block(text),
        }
    }
}

fn trust(around: &dyn HostConfigReader, _: &Installation) -> Vec<TrustStatus> {
    let is_off = around.setting(&[SETTINGS], SETTINGS, "/disableAllHooks") == true;
    let finding = "Qwen Code's settings turn all hooks off";
    Vec::from_iter(
        is_off.then(|| TrustStatus::withheld(finding, "remove `disableAllHooks` from them")),
    )
}
