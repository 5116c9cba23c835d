//! Claude Code.

use forewarn_core::notices::Channel::{
    AfterTool, Ask, BeforeTool, Interrupt, Prompt, Start, SubagentStart, TurnEnd,
};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, SubagentStart, Prompt, BeforeTool, AfterTool, Interrupt, Ask, TurnEnd],
    batches: Batches::Marked,
    max_bytes: 10_000,
};

static DECLARATION: Declaration = Declaration {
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
        entries: Entries::Grouped,
        project: HookFile::at(".claude/settings.json"),
        user: HookFile::at(".claude/settings.json"),
    }],
    mcp: Mcp { project: ".mcp.json", user: ".claude.json", names_transport: true },
    rules_file: "CLAUDE.md",
    after_install: &[
        "Start Claude Code at the repository root: in a subfolder it skips the project's hooks.",
    ],
    evidence: Evidence::Run("2.1.358"),
};

pub struct ClaudeCode;

impl Host for ClaudeCode {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
