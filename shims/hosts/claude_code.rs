//! Claude Code.

use forewarn_core::advice::{Access, Condition, Loading};
use forewarn_core::hooks::Channel::{
    AfterTool, Ask, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::hooks::{Batches, Capabilities, Event, Response};
use serde_json::json;

use crate::trust::{HostConfigReader, Installation, PLUGIN_PREFIX, TrustStatus};
use crate::{Call, DecodeError, Json, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const SETTINGS: &str = ".claude/settings.json";
/// The first overrules the second, and both overrule the user's.
const PROJECT_SETTINGS: [&str; 2] = [".claude/settings.local.json", SETTINGS];

const OWN_RULES: &[&str] = &["CLAUDE.md", ".claude/CLAUDE.md"];
const LOADS: &[Loading] = &[
    Loading::of(OWN_RULES, &[Access::Read, Access::Write, Access::ShellRead]),
    Loading::of(&[".claude/rules"], &[Access::Read, Access::Write, Access::ShellRead]),
    Loading::of(&["AGENTS.md"], &[Access::Read]).only(Condition::Without(OWN_RULES)),
];

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, Ask, TurnEnd],
    batches: Batches::Marked,
    max_bytes: 10_000,
    loads: LOADS,
};

static SPEC: HostSpec = HostSpec {
    name: "claude-code",
    title: "Claude Code",
    binary: "forewarn-claude-code",
    programs: &["claude"],
    traces: &[".claude"],
    moved_by: Some(("CLAUDE_CONFIG_DIR", ".claude")),
    dialects: &[Dialect {
        name: "claude-code",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/claude-code/settings.json"),
        project: HookFile::at(SETTINGS),
        user: HookFile::at(SETTINGS),
        sample_edit: (
            "PreToolUse",
            include_str!("../../conformance/payloads/claude-code/PreToolUse.Edit.plain.json"),
        ),
        evidence: Evidence::Run("2.1.358"),
    }],
    mcp: Some(Mcp { project: ".mcp.json", user: ".claude.json", names_transport: true }),
    rules_file: RulesFile::Preferred("CLAUDE.md"),
    shell_marks: &["CLAUDECODE"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    after_install: &[
        "Start Claude Code at the repository root: in a subfolder it skips the project's hooks.",
    ],
    after_user_install: &[],
    trust,
    enabled_plugin,
};

pub struct ClaudeCode;

impl Host for ClaudeCode {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let payload = &call.payload;
        if is_from_another_host(payload) {
            return Ok(None);
        }
        let folder = call.folder(payload.text("cwd").as_deref());
        let kind = claude_protocol::event_kind(call, || {
            let name = call.required("tool_name")?;
            let tool = match name.as_str() {
                "Read" => Tool::Read,
                "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => Tool::Write,
                "Bash" => Tool::Bash,
                "PowerShell" => Tool::PowerShell,
                name if name.starts_with("mcp__") => Tool::Mcp(name),
                _ => return Ok(None),
            };
            call.tool_call(tool, &payload.get("tool_input"), &folder, "tool_use_id").map(Some)
        })?;
        let Some(kind) = kind else { return Ok(None) };
        // `cwd` follows the agent's `cd`, even out of the project.
        let launched_in = call.environment.var("CLAUDE_PROJECT_DIR").map(Into::into);
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            session: call.required("session_id")?,
            agent: payload.text("agent_id"),
            folders: [folder].into_iter().chain(launched_in).collect(),
            kind,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        match response {
            // Cursor logs a hook that prints nothing as failed.
            Response::Silent if call.payload.has("cursor_version") => Reply::json(&json!({})),
            Response::Silent => Reply::default(),
            Response::Inform(text) | Response::Continue(text) => {
                claude_protocol::context(call, text)
            }
            Response::Interrupt(text) => claude_protocol::permission("deny", text),
            Response::Ask(text) => claude_protocol::permission("ask", text),
        }
    }
}

/// Other hosts also run Claude Code's config. Their own shims answer them, so this one does not.
fn is_from_another_host(payload: &Json<'_>) -> bool {
    let is_cursor = payload.has("cursor_version");
    // Claude Code's `prompt_id` keeps it answered if it ever gains one of these fields.
    let is_codex_gemini_or_copilot =
        (payload.has("turn_id") || payload.has("timestamp")) && !payload.has("prompt_id");
    let is_devin = ["cwd", "transcript_path"].iter().all(|key| !payload.has(key))
        // Its own tools have names that this shim does not know.
        && payload.text("tool_name").is_none_or(|name| name.starts_with("mcp__"));
    is_cursor || is_codex_gemini_or_copilot || is_devin
}

fn trust(around: &dyn HostConfigReader, _: &Installation) -> Vec<TrustStatus> {
    if around.setting(&PROJECT_SETTINGS, SETTINGS, "/disableAllHooks") != true {
        return Vec::new();
    }
    let finding = "Claude Code's settings turn all hooks off";
    vec![TrustStatus::withheld(finding, "remove `disableAllHooks` from them")]
}

fn enabled_plugin(around: &dyn HostConfigReader) -> Option<String> {
    let in_project = PROJECT_SETTINGS.iter().map(|path| around.project_config(path));
    let configs: Vec<_> = in_project.chain(around.user_config(SETTINGS).ok()).collect();
    let lists = || configs.iter().filter_map(|config| config["enabledPlugins"].as_object());
    let is_enabled =
        |name: &str| lists().find_map(|list| list.get(name)).is_some_and(|on| *on == true);
    let mut names = lists().flat_map(|list| list.keys());
    names.find(|name| name.starts_with(PLUGIN_PREFIX) && is_enabled(name)).cloned()
}
