//! One module per host.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod cursor;
pub mod gemini;
pub mod opencode;
pub mod pi;
pub mod qwen;
mod vscode;
pub mod windsurf;

use crate::Host;
use crate::neutral::Plugin;

/// Every host.
pub static HOSTS: &[&dyn Host] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &cursor::Cursor,
    &windsurf::Windsurf,
    &gemini::Gemini,
    &copilot::Copilot,
    &qwen::Qwen,
    &Plugin(&opencode::SPEC),
    &Plugin(&pi::SPEC),
];
