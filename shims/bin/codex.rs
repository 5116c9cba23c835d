//! The hook for Codex.

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::codex::Codex)
}
