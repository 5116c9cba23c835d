//! The hook for Gemini CLI.

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::gemini::Gemini)
}
