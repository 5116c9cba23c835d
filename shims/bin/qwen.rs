//! The hook for Qwen Code.

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::main()
}
