//! Windsurf, now Devin Desktop: the Devin dialect, and that of its former agent, Cascade.

use forewarn_core::advice::{Access, Loading};
use forewarn_core::hooks::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response};

use crate::{Call, DecodeError, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const LOADS: &[Loading] = &[Loading::of(
    &["AGENTS.md", ".windsurf/rules", ".devin/rules", ".windsurfrules"],
    &[Access::Read, Access::Write],
)];

static DEVIN: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Unmarked,
    max_bytes: 10_000,
    loads: LOADS,
};

static CASCADE: Capabilities = Capabilities {
    channels: &[Interrupt],
    batches: Batches::Unmarked,
    max_bytes: 10_000,
    loads: LOADS,
};

static SPEC: HostSpec = HostSpec {
    name: "windsurf",
    title: "Windsurf (Devin Desktop)",
    binary: "forewarn-windsurf",
    programs: &["windsurf", "devin"],
    traces: &[".devin", ".windsurf", ".config/devin", ".codeium/windsurf"],
    moved_by: if cfg!(windows) { Some(("APPDATA", ".config")) } else { None },
    dialects: &[
        Dialect {
            name: "devin",
            capabilities: &DEVIN,
            config: include_str!("../../hook-configs/windsurf/hooks.v1.json"),
            project: HookFile { key: None, ..HookFile::at(".devin/hooks.v1.json") },
            user: HookFile::at(".config/devin/config.json").with_comments(),
            sample_edit: (
                "PreToolUse",
                include_str!("../../conformance/payloads/devin/PreToolUse.edit.governed.json"),
            ),
            evidence: Evidence::Read,
        },
        Dialect {
            name: "cascade",
            capabilities: &CASCADE,
            config: include_str!("../../hook-configs/windsurf/cascade.json"),
            project: HookFile::at(".windsurf/hooks.json"),
            user: HookFile::at(".codeium/windsurf/hooks.json"),
            sample_edit: (
                "pre_write_code",
                include_str!(
                    "../../conformance/payloads/cascade/pre_write_code.none.governed.json"
                ),
            ),
            evidence: Evidence::Read,
        },
    ],
    mcp: Some(Mcp {
        project: ".devin/mcp_config.json",
        user: ".config/devin/mcp_config.json",
        names_transport: false,
    }),
    rules_file: RulesFile::Shared,
    // Not `WINDSURF_CASCADE_TERMINAL_KIND`, which is reported in a person's terminals too.
    shell_marks: &["WINDSURF_CASCADE_TERMINAL"],
    session_variable: None,
    after_install: &["Start a new session in Windsurf or Devin: hooks are read at its start."],
    after_user_install: &["Start a new session in Windsurf or Devin: hooks are read at its start."],
    trust: |_, _| Vec::new(),
    enabled_plugin: |_| None,
};

pub struct Windsurf;

impl Host for Windsurf {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        if is_cascade(call) { decode_cascade(call) } else { decode_devin(call) }
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        match response {
            Response::Interrupt(text) if is_cascade(call) => {
                Reply { stderr: format!("{text}\n"), status: 2, ..Reply::default() }
            }
            Response::Silent => Reply::default(),
            Response::Inform(text) => claude_protocol::context(call, text),
            Response::Interrupt(text) | Response::Ask(text) | Response::Continue(text) => {
                claude_protocol::block(text)
            }
        }
    }
}

fn is_cascade(call: &Call<'_>) -> bool {
    call.payload.has("agent_action_name")
}

fn decode_devin(call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
    let (payload, input) = (&call.payload, call.payload.get("tool_input"));
    let project = call.folder(call.environment.var("DEVIN_PROJECT_DIR"));
    let folder = input.text("workdir").map_or_else(|| project.clone(), |own| project.join(own));
    let name = payload.text("tool_name").unwrap_or_default();
    let kind = claude_protocol::event_kind(call, || {
        let tool = match name.as_str() {
            "read" | "notebook_read" => Tool::Read,
            "edit" | "multi_edit" | "write" | "notebook_edit" => Tool::Write,
            "apply_patch" => Tool::Patch,
            "exec" => Tool::Shell,
            name if name.starts_with("mcp__") => Tool::Mcp(name),
            _ => return Ok(None),
        };
        call.tool_call(tool, &input, &folder, "tool_use_id").map(Some)
    })?;
    // A subagent's calls look like its parent's, so neither may count on what the other was told.
    let Some(kind) = kind.or((name == "run_subagent").then_some(EventKind::Forget)) else {
        return Ok(None);
    };
    Ok(Some(Event {
        host: SPEC.name,
        capabilities: &DEVIN,
        session: call.required("session_id")?,
        agent: None,
        folders: vec![folder, project],
        kind,
    }))
}

fn decode_cascade(call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
    let input = call.payload.get("tool_info");
    let folder = call.folder(input.text("cwd").as_deref());
    let before = |tool| call.tool_call(tool, &input, &folder, "timestamp").map(EventKind::Before);
    let kind = match call.required("agent_action_name")?.as_str() {
        "pre_write_code" => before(Tool::Write)?,
        "pre_run_command" => before(Tool::Shell)?,
        "pre_mcp_tool_use" => {
            let name = input.text("mcp_tool_name").unwrap_or_default();
            let arguments = input.get("mcp_tool_arguments");
            EventKind::Before(call.tool_call(Tool::Mcp(&name), &arguments, &folder, "timestamp")?)
        }
        "pre_user_prompt" => EventKind::Prompt(input.text("user_prompt").unwrap_or_default()),
        _ => return Ok(None),
    };
    Ok(Some(Event {
        host: SPEC.name,
        capabilities: &CASCADE,
        session: call.required("trajectory_id")?,
        agent: None,
        folders: vec![folder, call.folder(None)],
        kind,
    }))
}
