//! The hook for Copilot CLI.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::main()
}
