//! GitHub Copilot CLI, whose hooks VS Code's agent runs too.

use std::path::Path;

use forewarn_core::advice::{Access, Loading};
use forewarn_core::files;
use forewarn_core::hooks::Channel::{
    AfterTool, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response, ToolCall};
use serde_json::json;

use super::vscode;
use crate::trust::{Holder, HostConfigReader, Installation, TrustStatus};
use crate::{Call, DecodeError, Json, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const LOADS: &[Loading] = &[
    Loading::of(&["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".claude/rules"], &[Access::Read]),
    Loading::of(&[".github/copilot-instructions.md", ".github/instructions"], &[Access::Read]),
];

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, TurnEnd],
    batches: Batches::SharedId,
    max_bytes: 9_000,
    loads: LOADS,
};

const CLI: Dialect = Dialect {
    name: "copilot",
    capabilities: &CAPABILITIES,
    config: include_str!("../../hook-configs/copilot/forewarn.json"),
    project: HookFile::at(".github/hooks/forewarn.json").without_mark(),
    user: HookFile::at(".copilot/hooks/forewarn.json").without_mark(),
    sample_edit: (
        "preToolUse",
        include_str!("../../conformance/payloads/copilot/preToolUse.edit.basic.json"),
    ),
    evidence: Evidence::Run("1.0.102"),
};

static SPEC: HostSpec = HostSpec {
    name: "copilot",
    title: "Copilot CLI",
    binary: "forewarn-copilot",
    programs: &["copilot"],
    traces: &[".copilot", ".github/hooks", ".github/copilot"],
    moved_by: Some(("COPILOT_HOME", ".copilot")),
    dialects: &[
        CLI,
        Dialect {
            name: "vscode",
            capabilities: &vscode::CAPABILITIES,
            sample_edit: (
                "preToolUse",
                include_str!(
                    "../../conformance/payloads/vscode/PreToolUse.replace_string_in_file.plain.json"
                ),
            ),
            evidence: Evidence::Read,
            ..CLI
        },
    ],
    mcp: Some(Mcp {
        project: ".mcp.json",
        user: ".copilot/mcp-config.json",
        names_transport: false,
    }),
    rules_file: RulesFile::Shared,
    // VS Code sets the second.
    shell_marks: &["COPILOT_CLI", "COPILOT_AGENT"],
    session_variable: None,
    after_install: &["Trust the folder in Copilot CLI: until then it skips the project's hooks."],
    after_user_install: &[],
    trust,
    enabled_plugin: |_| None,
};

pub struct Copilot;

impl Host for Copilot {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        if vscode::has_sent(call) {
            return vscode::decode(SPEC.name, call);
        }
        let payload = &call.payload;
        let folder = call.folder(payload.text("cwd").as_deref());
        let kind = match call
            .argument
            .ok_or(DecodeError::Missing("event: name it in the hook's command"))?
        {
            "sessionStart" | "subagentStart" => Some(EventKind::Start),
            "userPromptSubmitted" => {
                Some(EventKind::Prompt(payload.text("prompt").unwrap_or_default()))
            }
            "preToolUse" => tool_call(call, &folder)?.map(EventKind::Before),
            "postToolUse" => tool_call(call, &folder)?.map(EventKind::After),
            "preCompact" => Some(EventKind::Forget),
            "agentStop" if !payload.is("stop_hook_active") => Some(EventKind::TurnEnd),
            _ => None,
        };
        let Some(kind) = kind else { return Ok(None) };
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            // Inside a subagent, `sessionId` is the subagent's own.
            session: call.required("parentAgentId").or_else(|_| call.required("sessionId"))?,
            agent: payload.text("agentId"),
            folders: vec![folder],
            kind,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        if vscode::has_sent(call) {
            return vscode::encode(call, response);
        }
        match response {
            Response::Silent => Reply::default(),
            Response::Inform(text) => Reply::json(&json!({"additionalContext": text})),
            Response::Interrupt(text) | Response::Ask(text) => Reply::json(
                &json!({"permissionDecision": "deny", "permissionDecisionReason": text}),
            ),
            Response::Continue(text) => claude_protocol::block(text),
        }
    }
}

fn tool_call(call: &Call<'_>, folder: &Path) -> Result<Option<ToolCall>, DecodeError> {
    let (name, input) = (call.required("toolName")?, call.payload.get("toolArgs"));
    // Builds of mid-2026 sent the arguments as JSON in a string.
    let text = input.string().unwrap_or_default();
    let input = Json::object(text.as_bytes()).unwrap_or(input);
    let tool = match name.as_str() {
        "view" => Tool::Read,
        "str_replace_editor" if input.text("command").as_deref() == Some("view") => Tool::Read,
        "edit" | "create" | "str_replace_editor" => Tool::Write,
        "apply_patch" => Tool::Patch,
        "bash" => Tool::Bash,
        "powershell" => Tool::PowerShell,
        // An MCP tool is named `SERVER-TOOL`.
        name if name.contains('-') => Tool::Mcp(name),
        _ => return Ok(None),
    };
    // Every call of one model answer carries the same timestamp.
    call.tool_call(tool, &input, folder, "timestamp").map(Some)
}

fn trust(around: &dyn HostConfigReader, installation: &Installation) -> Vec<TrustStatus> {
    let mut findings = Vec::new();
    let project = [".github/copilot/settings.local.json", ".github/copilot/settings.json"];
    if around.setting(&project, ".copilot/settings.json", "/disableAllHooks") == true {
        let finding = "Copilot CLI's settings turn all hooks off";
        findings.push(TrustStatus::withheld(finding, "remove `disableAllHooks` from them"));
    }
    if let (Holder::Project, Some(root)) = (&installation.holder, around.root()) {
        let trusted = around.setting(&[], ".copilot/config.json", "/trustedFolders");
        let mut folders = trusted.as_array().into_iter().flatten().filter_map(|one| one.as_str());
        findings.push(if folders.any(|one| root.starts_with(files::real_path(one.as_ref()))) {
            TrustStatus::Given("Copilot CLI trusts this folder")
        } else {
            // Trust can also be given for one session.
            TrustStatus::Unknown {
                finding: "Copilot CLI has no lasting trust in this folder, and skips its hooks without",
                fix: "start it here and trust the folder",
            }
        });
    }
    findings
}
