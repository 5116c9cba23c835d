//! The hook for Cursor.

fn main() -> std::process::ExitCode {
    forewarn_shims::serve(&forewarn_shims::hosts::cursor::Cursor)
}
