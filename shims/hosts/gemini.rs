//! Gemini CLI.

use forewarn_core::notices::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

static CAPABILITIES: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Timed,
    max_bytes: 10_000,
};

static DECLARATION: Declaration = Declaration {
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
        entries: Entries::Grouped,
        project: HookFile::at(".gemini/settings.json").with_comments(),
        user: HookFile::at(".gemini/settings.json").with_comments(),
    }],
    mcp: Mcp {
        project: ".gemini/settings.json",
        user: ".gemini/settings.json",
        names_transport: false,
    },
    rules_file: "GEMINI.md",
    after_install: &["Trust the folder in Gemini CLI, and start it at the repository root."],
    evidence: Evidence::Run("0.72.0"),
};

pub struct Gemini;

impl Host for Gemini {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
