//! One call of a tool. Its command is a child process, which cannot touch the protocol's streams.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::sync::atomic::Ordering;

use forewarn_core::activity::{NoticeRecord, Surface};
use forewarn_core::staleness::Flag;
use forewarn_core::{Checkout, Error, View, text};
use rmcp::RoleServer;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject};
use rmcp::service::RequestContext;
use serde::Deserialize;
use serde_json::Value;

use super::Server;
use super::tools::{REPO, Tool};
use crate::failure::Failure;

impl Server {
    pub(super) fn call(
        &self,
        tool: &Tool,
        arguments: &JsonObject,
        request: &RequestContext<RoleServer>,
    ) -> Result<CallToolResult, Failure> {
        let words = tool.command_line(arguments).map_err(Failure::new)?;
        let checkout = self.checkout_for(arguments)?;
        if checkout.is_opted_in() {
            checkout.fetch_in_background();
        }
        let mut command = self.environment.command(&self.forewarn);
        command.args(["--json", "--for-mcp"]).args(words).current_dir(checkout.root());
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
        let output = output_of(&mut command, request).map_err(|error| {
            Failure::new(format!("cannot run {}: {error}", self.forewarn.display())).with_hint(
                "shorten a very long argument; if forewarn has moved, restart this server",
            )
        })?;

        let said = text::decode(&output.stderr).trim_end().to_owned();
        let answer = serde_json::from_slice(&output.stdout).ok();
        // Status 1 is an answer too: a check found something.
        let (Some(0 | 1), Some(Value::Object(mut answer))) = (output.status.code(), answer) else {
            let said = if said.is_empty() {
                format!("error: forewarn ended with {}", output.status)
            } else {
                said
            };
            return Ok(CallToolResult::error(vec![ContentBlock::text(said)]));
        };
        self.log_flags(&checkout, &answer, &output.stdout);
        // Some clients show the model only the structured result.
        let warnings: Vec<_> =
            said.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
        if !warnings.is_empty() {
            answer.entry("warnings").or_insert_with(|| warnings.into());
        }
        let mut answer = Value::Object(answer);
        // The command escapes whatever is unprintable.
        if output.stdout.contains(&b'\\') {
            make_printable(&mut answer);
        }
        // Others show it only the text.
        let said = if said.is_empty() { answer.to_string() } else { said };
        let mut result = CallToolResult::success(vec![ContentBlock::text(said)]);
        result.structured_content = Some(answer);
        Ok(result)
    }

    /// An agent that asks again and again must not crowd older notices out of the log.
    fn log_flags(&self, checkout: &Checkout, answer: &JsonObject, bytes: &[u8]) {
        let Some(flags) = answer.get("flags") else { return };
        let mut hasher = DefaultHasher::new();
        (checkout.root(), bytes).hash(&mut hasher);
        if self.last_logged.swap(hasher.finish(), Ordering::Relaxed) != hasher.finish() {
            let (flags, now) =
                (Vec::<Flag>::deserialize(flags).unwrap_or_default(), self.environment.now());
            checkout.log_notices(
                &flags
                    .iter()
                    .map(|flag| NoticeRecord::of(flag, Surface::Mcp, now))
                    .collect::<Vec<_>>(),
            );
        }
    }

    /// That of `repo`, else that of an absolute `file`, else the server's own.
    fn checkout_for(&self, arguments: &JsonObject) -> Result<Checkout, Failure> {
        let path =
            |name| arguments.get(name)?.as_str().filter(|path| !path.is_empty()).map(Path::new);
        let cwd = &self.environment.cwd;
        let repo = path(REPO).map(|repo| match (repo.strip_prefix("~"), self.environment.home()) {
            (Ok(below), Some(home)) => home.join(below),
            _ => cwd.join(repo),
        });
        let is_mistyped =
            arguments.get(REPO).is_some_and(|repo| !repo.is_string() && !repo.is_null());
        let ask = "give `repo`, the absolute path of the repository's folder";
        if is_mistyped || repo.as_ref().is_some_and(|repo| !repo.is_dir()) {
            return Err(Failure::new(format!("{} is not a folder", arguments[REPO])).with_hint(ask));
        }
        let start =
            repo.as_deref().or(path("file").filter(|file| file.is_absolute())).unwrap_or(cwd);
        Checkout::discover(start, &self.environment, View::COMMAND).map_err(|error| match error {
            Error::NoRepository(_) => Failure::new(error).with_hint(ask),
            error => error.into(),
        })
    }
}

/// Runs `command`, and kills it if the client cancels the `request`. Every write is one step, so
/// none is left half done.
fn output_of(command: &mut Command, request: &RequestContext<RoleServer>) -> io::Result<Output> {
    fn read_all(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        pipe.ok_or(io::ErrorKind::BrokenPipe)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    if request.ct.is_cancelled() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let stdout = tokio::task::spawn_blocking(|| read_all(stdout));
    let stderr = tokio::task::spawn_blocking(|| read_all(stderr));
    let both = request.ct.run_until_cancelled(async { (stdout.await, stderr.await) });
    let Some((stdout, stderr)) = tokio::runtime::Handle::current().block_on(both) else {
        child.kill()?;
        child.wait()?;
        return Err(io::ErrorKind::Interrupted.into());
    };
    Ok(Output { status: child.wait()?, stdout: stdout??, stderr: stderr?? })
}

/// Records come from other people's commits, and could hide text from the agent's user.
fn make_printable(value: &mut Value) {
    match value {
        Value::String(string) => {
            string.retain(|c| matches!(c, '\n' | '\t') || !text::is_unprintable(c));
        }
        Value::Array(items) => items.iter_mut().for_each(make_printable),
        Value::Object(fields) => fields.values_mut().for_each(make_printable),
        _ => {}
    }
}
