//! The whole of a hook program: it hands over to the `forewarn` beside it, which holds every host.
//!
//! The engine is therefore linked and installed once. Nothing here may name the library.

#[cfg(bare_launcher)]
mod linux;

use std::io::{self, Write};
use std::process::{Command, ExitCode};

/// The first argument of `forewarn`, which makes it answer as this program.
const ROLE: &str = concat!("--as=", env!("CARGO_BIN_NAME"));
const MISSING: &str = concat!(
    env!("CARGO_BIN_NAME"),
    ": cannot start the forewarn program in its own folder; install forewarn again\n"
);

/// Exits with 0 if it cannot hand over, since a hook never breaks an edit by failing.
pub fn main() -> ExitCode {
    hand_over().unwrap_or_else(|_| {
        io::stderr().write_all(MISSING.as_bytes()).ok();
        ExitCode::SUCCESS
    })
}

#[expect(clippy::disallowed_methods, reason = "`Environment` is in the library")]
fn hand_over() -> io::Result<ExitCode> {
    // macOS and Windows name the link through which the program was started.
    let this = std::env::current_exe()?;
    let this = if this.is_symlink() { this.canonicalize()? } else { this };
    let engine = this.with_file_name(format!("forewarn{}", std::env::consts::EXE_SUFFIX));
    run(Command::new(engine).arg(ROLE).args(std::env::args_os().skip(1)))
}

#[cfg(unix)]
fn run(engine: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(engine))
}

#[cfg(not(unix))]
fn run(engine: &mut Command) -> io::Result<ExitCode> {
    let status = engine.status()?.code().and_then(|code| u8::try_from(code).ok());
    Ok(ExitCode::from(status.unwrap_or(0)))
}
