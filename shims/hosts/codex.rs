//! Codex CLI.

use std::path::{Path, PathBuf};

use forewarn_core::advice::Loading;
use forewarn_core::hooks::Channel::{
    AfterTool, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::hooks::{Batches, Capabilities, Event, EventKind, Response};
use forewarn_core::{Checkout, files};
use serde_json::{Value, json};

use crate::trust::{Holder, HookEntry, HostConfigReader, Installation, PLUGIN_PREFIX, TrustStatus};
use crate::{Call, DecodeError, Reply, Tool, claude_protocol};
use crate::{Dialect, Evidence, HookFile, Host, HostSpec, Mcp, RulesFile};

const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
/// The event that comes before each answer of the model.
const MARK: &str = "PreModelRequest";
const SHORT_REASON: &str = "forewarn: this change was not made. Read the forewarn notice that comes \
    with this result; repeating the same call will then work.";

const LOADS: &[Loading] = &[Loading::of(&["AGENTS.md"], &[])];

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, TurnEnd],
    batches: Batches::MarkedIfSent,
    max_bytes: 10_000,
    loads: LOADS,
};

static SPEC: HostSpec = HostSpec {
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
        project: HookFile::at(HOOKS).without_mark(),
        user: HookFile::at(HOOKS).without_mark(),
        sample_edit: (
            "PreToolUse",
            include_str!("../../conformance/payloads/codex/PreToolUse.apply_patch.update.json"),
        ),
        evidence: Evidence::Run("0.177.4"),
    }],
    mcp: Some(Mcp { project: CONFIG, user: CONFIG, names_transport: false }),
    rules_file: RulesFile::Shared,
    shell_marks: &["CODEX_SANDBOX", "CODEX_THREAD_ID"],
    session_variable: Some("CODEX_SESSION_ID"),
    after_install: &[
        "In Codex, trust the project and approve the hooks with /hooks: it skips a new or changed one.",
    ],
    after_user_install: &[
        "In Codex, approve the hooks with /hooks: it skips a new or changed one.",
    ],
    trust,
    enabled_plugin,
};

pub struct Codex;

impl Host for Codex {
    fn spec(&self) -> &'static HostSpec {
        &SPEC
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let payload = &call.payload;
        let folder = call.folder(payload.text("cwd").as_deref());
        let kind = claude_protocol::event_kind(call, || {
            let name = call.required("tool_name")?;
            let tool = match name.as_str() {
                "apply_patch" => Tool::Patch,
                "Bash" => Tool::Shell,
                name if name.starts_with("mcp__") => Tool::Mcp(name),
                _ => return Ok(None),
            };
            call.tool_call(tool, &payload.get("tool_input"), &folder, "tool_use_id").map(Some)
        })?;
        // Requests of other kinds, such as a compaction's, may run beside an answer.
        let starts_an_answer = payload.text("hook_event_name").as_deref() == Some(MARK)
            && payload.text("kind").is_none_or(|kind| kind == "sampling");
        let Some(kind) = kind.or(starts_an_answer.then_some(EventKind::BatchEnd)) else {
            return Ok(None);
        };
        let session = call.required("session_id")?;
        let thread = payload.text("thread_id").filter(|thread| *thread != session);
        Ok(Some(Event {
            host: SPEC.name,
            capabilities: &CAPABILITIES,
            session,
            agent: payload.text("agent_id").or(thread),
            // `cwd` is the call's own folder, and hooks start in the session's.
            folders: vec![folder, call.folder(None)],
            kind,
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

fn trust(around: &dyn HostConfigReader, installation: &Installation) -> Vec<TrustStatus> {
    let config = match around.user_config(CONFIG) {
        Ok(config) => config,
        Err(cause) => {
            let finding = format!("Codex cannot read its config.toml: {cause}");
            return vec![TrustStatus::withheld(finding, "correct that file")];
        }
    };
    let mut findings = Vec::new();
    let mut project_file = None;
    if let (Holder::Project, Some(checkout)) = (&installation.holder, around.checkout()) {
        // A linked worktree has the main checkout's hooks and trust.
        let main = main_root(checkout);
        project_file = Some(files::real_path(&main.join(HOOKS)));
        let level = |root: &Path| config["projects"][root.to_str()?]["trust_level"].as_str();
        if level(checkout.root()).or_else(|| level(&main)) != Some("trusted") {
            let fix = "start Codex here and trust the folder";
            findings.push(TrustStatus::withheld("Codex does not trust this project", fix));
        }
    }
    let is_the_holder = |place: &str| match &installation.holder {
        Holder::Project => Some(files::real_path(place.as_ref())) == project_file,
        Holder::User(file) => files::real_path(place.as_ref()) == *file,
        Holder::Plugin(name) => place.split(':').next() == Some(name),
    };
    let entries = installation.entries.iter();
    let waiting = entries.filter(|entry| !is_approved(&config, entry, is_the_holder));
    let (mark, waiting): (Vec<_>, Vec<_>) =
        waiting.map(|entry| entry.event.as_str()).partition(|&event| event == MARK);
    findings.push(if waiting.is_empty() && mark.is_empty() {
        TrustStatus::Given("Codex has an approval for each hook")
    } else if waiting.is_empty() {
        TrustStatus::Unknown {
            finding: "Codex's PreModelRequest hook is not approved, so an edit can be held twice",
            fix: "approve it with /hooks in Codex",
        }
    } else {
        let finding =
            format!("Codex skips the hooks that are not approved: {}", waiting.join(", "));
        TrustStatus::withheld(finding, "approve them with /hooks in Codex")
    });
    findings
}

fn main_root(checkout: &Checkout) -> PathBuf {
    checkout.repo().main_root().unwrap_or_else(|| checkout.root().to_owned())
}

/// An approval's key is `PLACE:pre_tool_use:GROUP:INDEX`, and the place may hold colons.
fn is_approved(config: &Value, entry: &HookEntry, is_the_holder: impl Fn(&str) -> bool) -> bool {
    let (group, index) = entry.position;
    let position = format!(":{group}:{index}");
    let names_the_entry = |key: &str| {
        let split = key.strip_suffix(&position).and_then(|rest| rest.rsplit_once(':'));
        split.is_some_and(|(place, event)| {
            event.replace('_', "").eq_ignore_ascii_case(&entry.event) && is_the_holder(place)
        })
    };
    let mut states = config["hooks"]["state"].as_object().into_iter().flatten();
    states.any(|(key, state)| {
        names_the_entry(key) && state["trusted_hash"].is_string() && state["enabled"] != false
    })
}

fn enabled_plugin(around: &dyn HostConfigReader) -> Option<String> {
    let config = around.user_config(CONFIG).ok()?;
    let mut plugins = config["plugins"].as_object()?.iter();
    let ours =
        plugins.find(|(name, one)| name.starts_with(PLUGIN_PREFIX) && one["enabled"] != false);
    ours.map(|(name, _)| name.clone())
}
