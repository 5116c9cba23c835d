//! The hook for Windsurf (Devin Desktop).

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::windsurf::Windsurf)
}
