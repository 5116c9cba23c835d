//! Gemini CLI.

use std::path::Path;

use forewarn_core::advice::{Access, Condition, Loading};
use forewarn_core::files;
use forewarn_core::hooks::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response, ToolCall};
use serde_json::json;

use crate::trust::{HostConfigReader, Installation, TrustStatus};
use crate::{Call, DecodeError, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const SETTINGS: &str = ".gemini/settings.json";

const LOADS: &[Loading] = &[
    Loading::of(&["GEMINI.md"], &[Access::Read, Access::Write]),
    Loading::of(&["AGENTS.md"], &[Access::Read, Access::Write])
        .only(Condition::NamedIn(".gemini/settings.json", "AGENTS.md")),
];

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Marked,
    max_bytes: 10_000,
    loads: LOADS,
};

static SPEC: HostSpec = HostSpec {
    name: "gemini",
    title: "Gemini CLI",
    binary: "forewarn-gemini",
    programs: &["gemini"],
    traces: &[".gemini"],
    moved_by: Some(("GEMINI_CLI_HOME", "")),
    dialects: &[Dialect {
        name: "gemini",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/gemini/settings.json"),
        project: HookFile::at(SETTINGS).without_mark().with_comments(),
        user: HookFile::at(SETTINGS).without_mark().with_comments(),
        sample_edit: (
            "BeforeTool",
            include_str!("../../conformance/payloads/gemini/BeforeTool.replace.basic.json"),
        ),
        evidence: Evidence::Run("0.72.0"),
    }],
    mcp: Some(Mcp { project: SETTINGS, user: SETTINGS, names_transport: false }),
    rules_file: RulesFile::Own("GEMINI.md"),
    shell_marks: &["GEMINI_CLI"],
    session_variable: None,
    after_install: &["Trust the folder in Gemini CLI, and start it at the repository root."],
    after_user_install: &["Trust each folder in Gemini CLI: elsewhere it runs no hook."],
    trust,
    enabled_plugin: |_| None,
};

pub struct Gemini;

impl Host for Gemini {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let payload = &call.payload;
        let [folder, started_in] = call.tool_folders("dir_path");
        let is = |key, value| payload.text(key).as_deref() == Some(value);
        let kind = match call.required("hook_event_name")?.as_str() {
            // Context is dropped after a clear, and `auto` fires before every model request.
            "SessionStart" if is("source", "clear") => Some(EventKind::Forget),
            "PreCompress" if is("trigger", "manual") => Some(EventKind::Forget),
            // A subagent looks like its parent, so neither may count on what the other was told.
            "BeforeTool" | "AfterTool" if is("tool_name", "invoke_agent") => {
                Some(EventKind::Forget)
            }
            // Context is dropped after a tool that failed.
            "AfterTool" if payload.get("tool_response").has("error") => None,
            "SessionStart" => Some(EventKind::Start),
            "BeforeAgent" => Some(EventKind::Prompt(payload.text("prompt").unwrap_or_default())),
            "BeforeModel" => Some(EventKind::BatchEnd),
            "BeforeTool" => tool_call(call, &folder)?.map(EventKind::Before),
            "AfterTool" => tool_call(call, &folder)?.map(EventKind::After),
            "AfterAgent" if !payload.is("stop_hook_active") => Some(EventKind::TurnEnd),
            _ => None,
        };
        let Some(kind) = kind else { return Ok(None) };
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            session: call.required("session_id")?,
            agent: None,
            folders: vec![folder, started_in],
            kind,
        }))
    }

    fn encode(&self, call: &Call<'_>, response: &Response) -> Reply {
        match response {
            Response::Silent => Reply::default(),
            Response::Inform(text) => claude_protocol::context(call, text),
            Response::Interrupt(text) | Response::Ask(text) | Response::Continue(text) => {
                Reply::json(&json!({"decision": "deny", "reason": text}))
            }
        }
    }
}

fn tool_call(call: &Call<'_>, folder: &Path) -> Result<Option<ToolCall>, DecodeError> {
    let name = call.required("tool_name")?;
    let own_name = call.payload.get("mcp_context").text("tool_name");
    let tool = match name.as_str() {
        "read_file" => Tool::Read,
        "replace" | "write_file" => Tool::Write,
        "run_shell_command" => Tool::Shell,
        name if name.starts_with("mcp_") => Tool::Mcp(own_name.as_deref().unwrap_or(name)),
        _ => return Ok(None),
    };
    let mut tool_call =
        call.tool_call(tool, &call.payload.get("tool_input"), folder, "timestamp")?;
    // `replace` also takes the end of a path, if only one file ends so.
    if let ("replace", [path]) = (name.as_str(), tool_call.action.writes.as_mut_slice())
        && let Some(file) = call.file_ending_in(path, folder)
    {
        path.clone_from(&file);
        tool_call.action.edits[0].path = file;
    }
    Ok(Some(tool_call))
}

fn trust(around: &dyn HostConfigReader, _: &Installation) -> Vec<TrustStatus> {
    let mut findings = Vec::new();
    let setting = |pointer| around.setting(&[SETTINGS], SETTINGS, pointer);
    let disabled = setting("/hooksConfig/disabled");
    let is_listed = disabled.as_array().is_some_and(|names| names.contains(&"forewarn".into()));
    if is_listed || setting("/hooksConfig/enabled") == false {
        let finding = "Gemini CLI's settings turn the hooks off";
        findings.push(TrustStatus::withheld(finding, "correct `hooksConfig` in them"));
    }
    findings.extend(around.root().map(|root| {
        if trusts(around, root) {
            return TrustStatus::Given("Gemini CLI trusts this folder");
        }
        let finding = "Gemini CLI runs no hook in a folder that it does not trust";
        TrustStatus::withheld(finding, "start it here and trust the folder")
    }));
    findings
}

/// Of the rules that cover `root`, the nearest decides.
fn trusts(around: &dyn HostConfigReader, root: &Path) -> bool {
    let is_waived = around.setting(&[], SETTINGS, "/security/folderTrust/enabled") == false
        || around.environment().var("GEMINI_CLI_TRUST_WORKSPACE") == Some("true");
    let rules = around.user_config(".gemini/trustedFolders.json").unwrap_or_default();
    let covering = rules.as_object().into_iter().flatten().filter(|(folder, rule)| {
        let folder = files::real_path(Path::new(folder));
        root.starts_with(folder.parent().filter(|_| *rule == "TRUST_PARENT").unwrap_or(&folder))
    });
    let nearest = covering.max_by_key(|(folder, _)| folder.len());
    is_waived || nearest.is_some_and(|(_, rule)| rule != "DO_NOT_TRUST")
}
