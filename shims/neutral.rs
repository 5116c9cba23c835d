//! `forewarn hook`: the protocol for a shim in any language, which no host's spelling enters.

use std::path::PathBuf;

use forewarn_core::advice::{Access, Loading};
use forewarn_core::hooks::{Batches, Capabilities, Channel, Event, EventKind, Response};
use schemars::{JsonSchema, Schema};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::call::COMMAND;
use crate::{Call, DecodeError, Host, HostSpec, Reply, RulesFile, Tool};

const VERSION: u32 = 1;
const DEFAULT_BYTES: usize = 10_000;
/// A notice needs this much for its frame and one decision.
const MIN_BYTES: usize = 2_000;

/// What `forewarn hook` reads. Keys that it does not know are ignored.
#[derive(Deserialize, JsonSchema)]
#[schemars(title = "forewarn hook event")]
struct Request {
    /// The version of this protocol.
    #[schemars(extend("const" = VERSION))]
    version: u32,
    /// The host's name, for the logs.
    #[schemars(pattern(r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"))]
    host: String,
    capabilities: Declared,
    event: Kind,
    /// The host's id for the conversation.
    #[schemars(length(min = 1))]
    session: String,
    /// The subagent within that session, if it is one.
    agent: Option<String>,
    /// Where the session began, if the agent may have left that folder.
    project: Option<PathBuf>,
    /// Where relative paths and commands start. The default is the current folder.
    cwd: Option<String>,
    /// At `prompt`, what the user typed.
    #[schemars(with = "Option<String>")]
    #[expect(dead_code, reason = "read from the payload, as it may hold half of a surrogate pair")]
    prompt: Option<IgnoredAny>,
    /// At `before-tool` and `after-tool`, the call.
    tool: Option<ToolUse>,
}

/// What the host can deliver. No response goes through a channel that is not listed.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Declared {
    channels: Vec<Channel>,
    /// The default is `unmarked`.
    batches: Option<Batches>,
    /// The longest text that arrives whole. The default is 10,000.
    #[schemars(range(min = MIN_BYTES))]
    max_bytes: Option<usize>,
    /// The rule files that the host loads by itself, which are never repeated to it.
    #[serde(default)]
    loads: Vec<Loaded>,
}

#[derive(Deserialize, JsonSchema)]
struct Loaded {
    /// Files and folders, such as `AGENTS.md` or `.claude/rules`.
    places: Vec<String>,
    /// The touches that make it load a nested or scoped one. With none, it loads only at its start.
    #[serde(default)]
    on: Vec<Touch>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Touch {
    Read,
    Write,
    ShellRead,
    ShellWrite,
}

impl Loaded {
    fn leak(self) -> Loading {
        let places: Vec<&str> = self.places.into_iter().map(|place| &*place.leak()).collect();
        let access = |touch| match touch {
            Touch::Read => Access::Read,
            Touch::Write => Access::Write,
            Touch::ShellRead => Access::ShellRead,
            Touch::ShellWrite => Access::ShellWrite,
        };
        Loading::of(places.leak(), self.on.into_iter().map(access).collect::<Vec<_>>().leak())
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    /// A session or a subagent starts, or a session is resumed.
    Start,
    /// The agent goes on with an empty or compacted context.
    Restart,
    /// The agent is losing its context, and cannot be told anything now.
    Forget,
    /// The user has sent a prompt.
    Prompt,
    /// A tool is about to run.
    BeforeTool,
    /// A tool has run, or a command has failed.
    AfterTool,
    /// Every call of one model answer has run.
    BatchEnd,
    /// The agent has finished its turn, and no hook has prolonged it yet.
    TurnEnd,
}

#[derive(Deserialize, JsonSchema)]
struct ToolUse {
    kind: ToolKind,
    /// Equal when the host fires twice for one call, and different when the agent repeats a call.
    id: Option<String>,
    /// For `other`, the tool's name.
    name: Option<String>,
    /// The tool's arguments. Most hosts' own spellings are understood too.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    #[expect(dead_code, reason = "read from the payload, like any host's")]
    input: IgnoredAny,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ToolKind {
    /// Shows the file at `path`.
    Read,
    /// Changes the file at `path`: to `content`, or by `old_string`, `new_string` and
    /// `replace_all`, or by a list of those in `edits`.
    Write,
    /// Deletes the file at `path`.
    Remove,
    /// Moves `source` to `destination`.
    Move,
    /// Applies the `*** Begin Patch` text in `patch`.
    Patch,
    /// Runs `command` in PowerShell on Windows, and in bash elsewhere.
    Shell,
    /// Runs `command` in bash.
    Bash,
    /// Runs `command` in PowerShell.
    Powershell,
    /// Any other tool, such as an MCP server's. It counts if its name and input show a file write.
    Other,
}

/// What `forewarn hook` prints. Later releases may add keys.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "forewarn hook response")]
struct Answer<'a> {
    /// The version of this protocol.
    #[schemars(extend("const" = VERSION))]
    version: u32,
    action: Verb,
    /// The words, unless the action is `silent`.
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
    /// Why the event could not be read. It is for the shim's author, not for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Verb {
    /// Do nothing. This is no approval.
    Silent,
    /// Add the text to the model's context; the call goes on.
    Inform,
    /// Refuse the call, with the text as the reason that the model gets.
    Interrupt,
    /// Put the call to the user, with the text.
    Ask,
    /// Keep the turn going with the text.
    Continue,
}

/// The schemas of the event and of the response, by name.
pub fn schemas() -> [(&'static str, Schema); 2] {
    [
        ("hook-event", schemars::schema_for!(Request)),
        ("hook-response", schemars::schema_for!(Answer<'_>)),
    ]
}

/// A host whose plugin calls `forewarn hook`, and so has no program of its own.
pub struct Plugin(pub &'static HostSpec);

/// Whoever calls `forewarn hook`. The specs of plugins start from this one.
pub(crate) const ANY_HOST: HostSpec = HostSpec {
    name: "hook",
    title: "A shim",
    binary: "forewarn",
    programs: &[],
    traces: &[],
    moved_by: None,
    dialects: &[],
    mcp: None,
    rules_file: RulesFile::Shared,
    shell_marks: &[],
    session_variable: None,
    after_install: &[],
    after_user_install: &[],
    trust: |_, _| Vec::new(),
    enabled_plugin: |_| None,
};

impl Host for Plugin {
    fn spec(&self) -> &'static HostSpec {
        self.0
    }

    fn decode(&self, call: &Call<'_>) -> Result<Option<Event>, DecodeError> {
        let request = read(call)?;
        let folder = call.folder(request.cwd.as_deref());
        let tool_call = || {
            let used = request.tool.as_ref().ok_or(DecodeError::Missing("tool"))?;
            let tool = match used.kind {
                ToolKind::Read => Tool::Read,
                ToolKind::Write => Tool::Write,
                ToolKind::Remove => Tool::Remove,
                ToolKind::Move => Tool::Move,
                ToolKind::Patch => Tool::Patch,
                ToolKind::Shell => Tool::Shell,
                ToolKind::Bash => Tool::Bash,
                ToolKind::Powershell => Tool::PowerShell,
                ToolKind::Other => {
                    let name = used.name.as_deref().filter(|name| !name.is_empty());
                    Tool::Mcp(
                        name.ok_or(DecodeError::Missing("`name` for a tool of kind `other`"))?,
                    )
                }
            };
            let input = call.payload.get("tool").get("input");
            let is_shell = matches!(tool, Tool::Shell | Tool::Bash | Tool::PowerShell);
            if is_shell && input.first_string(COMMAND).is_none() {
                return Err(DecodeError::Missing("`command` that is one string"));
            }
            if !input.bytes().starts_with(b"{") && tool != Tool::Patch {
                return Err(DecodeError::Missing("`input` that is an object"));
            }
            let mut tool_call = call.tool_call(tool, &input, &folder, "")?;
            if tool == Tool::Patch && tool_call.action.writes.is_empty() {
                return Err(DecodeError::Missing("`*** Begin Patch` text that names a file"));
            }
            tool_call.id.clone_from(&used.id);
            Ok(tool_call)
        };
        let kind = match request.event {
            Kind::Start => EventKind::Start,
            Kind::Restart => EventKind::Restart,
            Kind::Forget => EventKind::Forget,
            Kind::Prompt => EventKind::Prompt(call.payload.text("prompt").unwrap_or_default()),
            Kind::BeforeTool => EventKind::Before(tool_call()?),
            Kind::AfterTool => EventKind::After(tool_call()?),
            Kind::BatchEnd => EventKind::BatchEnd,
            Kind::TurnEnd => EventKind::TurnEnd,
        };
        // A process answers one event, so what it leaks lives no longer than it would have.
        let capabilities = Box::leak(Box::new(Capabilities {
            channels: request.capabilities.channels.leak(),
            batches: request.capabilities.batches.unwrap_or(Batches::Unmarked),
            max_bytes: request.capabilities.max_bytes.unwrap_or(DEFAULT_BYTES),
            loads: request
                .capabilities
                .loads
                .into_iter()
                .map(Loaded::leak)
                .collect::<Vec<_>>()
                .leak(),
        }));
        Ok(Some(Event {
            host: request.host.leak(),
            capabilities,
            session: request.session,
            agent: request.agent.filter(|agent| !agent.is_empty()),
            folders: [folder].into_iter().chain(request.project).collect(),
            kind,
        }))
    }

    fn encode(&self, _call: &Call<'_>, response: &Response) -> Reply {
        let action = match response {
            Response::Silent => Verb::Silent,
            Response::Inform(_) => Verb::Inform,
            Response::Interrupt(_) => Verb::Interrupt,
            Response::Ask(_) => Verb::Ask,
            Response::Continue(_) => Verb::Continue,
        };
        reply(action, response.text(), None)
    }

    fn silence(&self) -> Reply {
        reply(Verb::Silent, None, None)
    }

    fn failure(&self, cause: &str) -> Reply {
        reply(Verb::Silent, None, Some(cause))
    }
}

fn read(call: &Call<'_>) -> Result<Request, DecodeError> {
    let invalid = |cause: String| {
        Err(DecodeError::Invalid(format!("{cause}; see `forewarn schema hook-event`")))
    };
    // Another version may differ in any other key, so this is looked at first.
    if call.payload.id("version").is_some_and(|version| version != VERSION.to_string()) {
        return invalid(format!("this forewarn speaks version {VERSION} of the protocol"));
    }
    let request: Request = match serde_json::from_slice(call.payload.bytes()) {
        Ok(request) => request,
        Err(error) => return invalid(error.to_string()),
    };
    debug_assert_eq!(request.version, VERSION);
    // The name becomes that of a file.
    let is_name = request.host.starts_with(|c: char| c.is_ascii_alphanumeric())
        && request.host.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !is_name || request.host.len() > 40 {
        return invalid("`host` must be up to 40 letters, digits, `-` or `_`".into());
    }
    if request.session.is_empty() {
        return invalid("`session` is empty".into());
    }
    if request.capabilities.max_bytes.is_some_and(|bytes| bytes < MIN_BYTES) {
        return invalid(format!("`maxBytes` must be at least {MIN_BYTES}"));
    }
    Ok(request)
}

fn reply(action: Verb, text: Option<&str>, error: Option<&str>) -> Reply {
    Reply::json(&serde_json::json!(Answer { version: VERSION, action, text, error }))
}
