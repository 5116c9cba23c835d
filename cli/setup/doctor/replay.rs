//! Sends an edit through an installed command, in a throwaway repository.

use std::io;
use std::time::Duration;

use forewarn_core::{Environment, text};
use forewarn_shims::Dialect;

use crate::sandbox::process::{self, Input, Output};
use crate::sandbox::{NEW_YEAR_2026, Sandbox, append};

const PATIENCE: Duration = Duration::from_secs(10);
const NEW_RULE: &str = "The trial rule is reversed";

/// Fails with what the command did in place of warning.
pub fn edit_under_a_reversal(
    command: &str,
    dialect: &Dialect,
    environment: &Environment,
) -> Result<(), String> {
    let output =
        send(command, dialect.sample_edit.1, environment).map_err(|error| error.to_string())?;
    if output.timed_out {
        return Err(format!("it did not end within {} seconds", PATIENCE.as_secs()));
    }
    if [&output.stdout, &output.stderr].iter().any(|stream| stream.contains(NEW_RULE)) {
        return Ok(());
    }
    Err(match output.stderr.lines().chain(output.stdout.lines()).next() {
        Some(line) => format!("it said {}", text::clipped(line, 200)),
        None => "it said nothing".to_owned(),
    })
}

fn send(command: &str, payload: &str, environment: &Environment) -> io::Result<Output> {
    let mut sandbox = Sandbox::new(environment, NEW_YEAR_2026)?;
    sandbox.init()?;
    for file in ["src/a.rs", "src/auth/session.ts"] {
        append(&sandbox.repo.join(file), file)?;
    }
    sandbox.record("d_00000001", "The trial rule", "  scope: [src/]\n")?;
    sandbox.commit_all()?;
    sandbox.advance(60);
    sandbox.record("d_00000002", NEW_RULE, "  scope: [src/]\n  supersedes: d_00000001\n")?;

    let in_json = |folder: &std::path::Path| {
        let quoted = serde_json::Value::from(folder.to_string_lossy()).to_string();
        quoted[1..quoted.len() - 1].to_owned()
    };
    let payload = payload
        .replace("{{repo}}", &in_json(&sandbox.repo))
        .replace("{{home}}", &in_json(&sandbox.home));
    let mut shell = sandbox.command("sh");
    shell.args(["-c", command]);
    process::call(shell, Input { bytes: payload.into_bytes(), stays_open: false }, PATIENCE)
}
