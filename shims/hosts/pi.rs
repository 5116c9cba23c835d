//! Pi, through a plugin that calls `forewarn hook`.

use forewarn_core::advice::Loading;
use forewarn_core::hooks::Channel::{AfterTool, Ask, Interrupt, Prompt, Start, TurnEnd};
use forewarn_core::hooks::{Batches, Capabilities};

use crate::{Dialect, Evidence, HookFile, HostSpec, neutral};

pub static SPEC: HostSpec = HostSpec {
    name: "pi",
    title: "Pi",
    programs: &[],
    traces: &[".pi"],
    moved_by: Some(("PI_CODING_AGENT_DIR", ".pi/agent")),
    dialects: &[Dialect {
        name: "pi",
        capabilities: &Capabilities {
            channels: &[AfterTool, Ask, Interrupt, Prompt, Start, TurnEnd],
            batches: Batches::Marked,
            max_bytes: 10_000,
            loads: &[Loading::of(&["AGENTS.md", "CLAUDE.md"], &[])],
        },
        config: include_str!("../../hook-configs/pi/forewarn.ts"),
        project: HookFile::at(".pi/extensions/forewarn.ts"),
        user: HookFile::at(".pi/agent/extensions/forewarn.ts"),
        sample_edit: (
            "hook",
            include_str!("../../conformance/payloads/pi/before-tool.edit.plain.json"),
        ),
        evidence: Evidence::Run("0.73.1"),
    }],
    shell_marks: &["PI_CODING_AGENT"],
    after_install: &[
        "Start Pi at the repository root: in a subfolder it skips the project's extensions.",
    ],
    after_user_install: &["Start Pi again: it loads plugins at its start."],
    ..neutral::ANY_HOST
};
