//! Codex CLI.

use forewarn_core::notices::Channel::{
    AfterTool, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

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
        project: HookFile::at(".codex/hooks.json"),
        user: HookFile::at(".codex/hooks.json"),
    }],
    mcp: Mcp { project: ".codex/config.toml", user: ".codex/config.toml", names_transport: false },
    rules_file: "AGENTS.md",
    after_install: &[
        "In Codex, trust the project and approve the hooks with /hooks: until then it skips them.",
    ],
    evidence: Evidence::Run("0.177.4"),
};

pub struct Codex;

impl Host for Codex {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
