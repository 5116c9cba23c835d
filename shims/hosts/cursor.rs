//! Cursor's editor and terminal agent.

use forewarn_core::notices::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Timed,
    max_bytes: 9_900,
};

static DECLARATION: Declaration = Declaration {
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
        entries: Entries::Flat,
        project: HookFile::at(".cursor/hooks.json"),
        user: HookFile::at(".cursor/hooks.json"),
    }],
    mcp: Mcp { project: ".cursor/mcp.json", user: ".cursor/mcp.json", names_transport: true },
    rules_file: "AGENTS.md",
    after_install: &["Trust the workspace in Cursor: it runs a project's hooks only then."],
    evidence: Evidence::Read,
};

pub struct Cursor;

impl Host for Cursor {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
