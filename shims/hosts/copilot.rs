//! GitHub Copilot CLI.

use forewarn_core::notices::Channel::{
    AfterTool, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, TurnEnd],
    batches: Batches::SharedId,
    max_bytes: 9_000,
};

static DECLARATION: Declaration = Declaration {
    name: "copilot",
    title: "Copilot CLI",
    binary: "forewarn-copilot",
    programs: &["copilot"],
    traces: &[".copilot", ".github/hooks", ".github/copilot"],
    moved_by: Some(("COPILOT_HOME", ".copilot")),
    dialects: &[Dialect {
        name: "copilot",
        capabilities: &CAPABILITIES,
        config: include_str!("../../hook-configs/copilot/forewarn.json"),
        entries: Entries::Flat,
        project: HookFile::at(".github/hooks/forewarn.json"),
        user: HookFile::at(".copilot/hooks/forewarn.json"),
    }],
    mcp: Mcp { project: ".mcp.json", user: ".copilot/mcp-config.json", names_transport: false },
    rules_file: "AGENTS.md",
    after_install: &["Trust the folder in Copilot CLI: until then it skips the project's hooks."],
    evidence: Evidence::Run("1.0.102"),
};

pub struct Copilot;

impl Host for Copilot {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
