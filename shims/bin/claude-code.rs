//! The hook for Claude Code.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::main()
}
