//! Real agent hosts, set up by `forewarn install`, against a scripted model on loopback.
//!
//! `cargo test --test real-hosts [FILTER]`. Needs Linux, npm, `unshare` and `ip`.

#![expect(clippy::unwrap_used, clippy::print_stdout, reason = "test code without the harness")]

mod cases;
mod hosts;
mod model;
mod namespace;
mod npm;
mod script;
mod session;
#[path = "../../tests/support/mod.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    if !arguments.list && !namespace::is_entered() {
        npm::install_if_missing();
        return namespace::run_again_inside();
    }
    // Each host keeps a core busy while it starts, and hooks have deadlines.
    arguments.test_threads.get_or_insert(2);
    libtest_mimic::run(&arguments, cases::all()).exit_code()
}
