//! `OpenCode`, through a plugin that calls `forewarn hook`.

use forewarn_core::advice::{Access, Loading};
use forewarn_core::hooks::Channel::{AfterTool, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities};

use crate::{Dialect, Evidence, HookFile, HostSpec, neutral};

pub static SPEC: HostSpec = HostSpec {
    name: "opencode",
    title: "OpenCode",
    programs: &["opencode"],
    traces: &[".opencode", "opencode.json", "opencode.jsonc", ".config/opencode"],
    moved_by: Some(("XDG_CONFIG_HOME", ".config")),
    dialects: &[Dialect {
        name: "opencode",
        capabilities: &Capabilities {
            channels: &[AfterTool, Interrupt, Prompt, Start, TurnEnd],
            batches: Batches::Marked,
            max_bytes: 10_000,
            loads: &[Loading::of(&["AGENTS.md", "CLAUDE.md"], &[Access::Read])],
        },
        config: include_str!("../../hook-configs/opencode/forewarn.ts"),
        project: HookFile::at(".opencode/plugins/forewarn.ts"),
        user: HookFile::at(".config/opencode/plugins/forewarn.ts"),
        sample_edit: (
            "hook",
            include_str!("../../conformance/payloads/opencode/before-tool.edit.plain.json"),
        ),
        evidence: Evidence::Run("1.19.5"),
    }],
    shell_marks: &["OPENCODE"],
    after_install: &["Start OpenCode again: it loads plugins at its start."],
    after_user_install: &["Start OpenCode again: it loads plugins at its start."],
    ..neutral::ANY_HOST
};
