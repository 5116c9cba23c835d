//! Windsurf, now Devin Desktop: the Devin dialect, and that of its former agent, Cascade.

use forewarn_core::notices::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::notices::{Batches, Capabilities};

use crate::{Declaration, Dialect, Entries, Evidence, HookFile, Host, Mcp};

static DEVIN: Capabilities = Capabilities {
    channels: &[Start, Prompt, AfterTool, Interrupt, TurnEnd],
    batches: Batches::Timed,
    max_bytes: 10_000,
};

static CASCADE: Capabilities =
    Capabilities { channels: &[Interrupt], batches: Batches::Timed, max_bytes: 10_000 };

static DECLARATION: Declaration = Declaration {
    name: "windsurf",
    title: "Windsurf (Devin Desktop)",
    binary: "forewarn-windsurf",
    programs: &["windsurf", "devin"],
    traces: &[".devin", ".windsurf", ".config/devin", ".codeium/windsurf"],
    moved_by: None,
    dialects: &[
        Dialect {
            name: "devin",
            capabilities: &DEVIN,
            config: include_str!("../../hook-configs/windsurf/hooks.v1.json"),
            entries: Entries::Grouped,
            project: HookFile { key: None, ..HookFile::at(".devin/hooks.v1.json") },
            user: HookFile::at(".config/devin/config.json").with_comments(),
        },
        Dialect {
            name: "cascade",
            capabilities: &CASCADE,
            config: include_str!("../../hook-configs/windsurf/cascade.json"),
            entries: Entries::Flat,
            project: HookFile::at(".windsurf/hooks.json"),
            user: HookFile::at(".codeium/windsurf/hooks.json"),
        },
    ],
    mcp: Mcp {
        project: ".devin/mcp_config.json",
        user: ".config/devin/mcp_config.json",
        names_transport: false,
    },
    rules_file: "AGENTS.md",
    after_install: &["Start a new session in Windsurf or Devin: hooks are read at its start."],
    evidence: Evidence::Read,
};

pub struct Windsurf;

impl Host for Windsurf {
    fn declaration(&self) -> &'static Declaration {
        &DECLARATION
    }
}
