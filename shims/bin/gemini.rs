//! The hook for Gemini CLI.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::main()
}
