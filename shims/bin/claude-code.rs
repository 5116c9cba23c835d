//! The hook for Claude Code.

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::claude_code::ClaudeCode)
}
