//! The hook for Windsurf (Devin Desktop).

mod launcher;

fn main() -> std::process::ExitCode {
    launcher::main()
}
