//! The hook for Copilot CLI.

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::copilot::Copilot)
}
