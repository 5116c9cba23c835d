//! The life of a shim process. Whatever goes wrong, the host gets a reply that changes nothing.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use forewarn_core::Environment;
use forewarn_core::hooks::{self, Response};

use crate::{Call, HOSTS, Host, Json, Reply, neutral, record, stdin};

/// Answers the hook call on standard input. This is the whole `main` of a shim built elsewhere.
pub fn serve(host: &'static dyn Host) -> ExitCode {
    serve_with(host, std::env::args_os().nth(1))
}

/// Answers the host-neutral event on standard input. This is `forewarn hook`.
pub fn serve_any_host() -> ExitCode {
    serve_with(&neutral::Plugin(&neutral::ANY_HOST), None)
}

/// Answers as one of our own hook programs, if that has handed over with `--as=ITS-NAME`, or as
/// `forewarn hook`. Neither waits for a parser of the whole command line.
pub fn serve_for_launcher() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    let first = args.next()?;
    if first == "hook" && args.len() == 0 && !io::stdin().is_terminal() {
        return Some(serve_any_host());
    }
    let name = first.to_str()?.strip_prefix("--as=")?;
    // A launcher that another version left behind must not break an edit.
    let host = HOSTS.iter().find(|host| host.spec().binary == name);
    Some(host.map_or(ExitCode::SUCCESS, |host| serve_with(*host, args.next())))
}

fn serve_with(host: &'static dyn Host, argument: Option<OsString>) -> ExitCode {
    std::panic::set_hook(Box::new(move |panic| fail_open(host, &panic.to_string())));
    let environment = Environment::of_process().with_formats(forewarn_formats::FORMATS);
    let argument = argument.map(|first| first.to_string_lossy().into_owned());
    let asks_for_help = matches!(argument.as_deref(), Some("-h" | "--help" | "-V" | "--version"));
    let reply = if asks_for_help || io::stdin().is_terminal() {
        sent(Reply { stderr: introduction(host), ..host.silence() })
    } else {
        answer(host, argument.as_deref(), &environment).unwrap_or_else(|cause| {
            hooks::note_failure(host.spec().name, &environment.cwd, &environment, &cause);
            sent(host.failure(&cause))
        })
    };
    std::thread::sleep(reply.linger);
    ExitCode::from(reply.status)
}

/// Returns the reply that it has sent.
fn answer(
    host: &'static dyn Host,
    argument: Option<&str>,
    environment: &Environment,
) -> Result<Reply, String> {
    let input = stdin::Watched::new(move || fail_open(host, "standard input stayed open and idle"));
    let bytes = stdin::read_object(input).map_err(|error| error.to_string())?;
    // Cursor also runs Claude Code's hooks, and may hand their payload to the `exit` after us.
    if bytes.is_empty() {
        return Ok(sent(host.silence()));
    }
    let payload = Json::object(&bytes).ok_or("the payload is not valid JSON")?;
    let call = Call { payload, argument, environment };
    let note = |cause: &dyn std::fmt::Display| {
        let folder = call.folder(call.payload.text("cwd").as_deref());
        hooks::note_failure(host.spec().name, &folder, environment, &cause.to_string());
    };
    let event = host.decode(&call).inspect_err(|error| note(error));
    let failure = event.as_ref().err().map(|error| host.failure(&error.to_string()));
    let event = event.unwrap_or_default();
    if let Some(folder) = environment.option("RECORD")
        && let Err(error) = record::save(folder, &bytes, &call, event.as_ref())
    {
        note(&format!("cannot record the payload in {folder}: {error}"));
    }
    let Some(event) = event else {
        return Ok(sent(failure.unwrap_or_else(|| host.encode(&call, &Response::Silent))));
    };
    let mut reply = host.silence();
    hooks::respond_via(&event, environment, |response| {
        reply = host.encode(&call, response);
        send(&reply)
    });
    Ok(reply)
}

fn send(reply: &Reply) -> io::Result<()> {
    let mut stdout = io::stdout();
    let printed = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush());
    io::stderr().write_all(reply.stderr.as_bytes()).and(printed)
}

/// A host that has stopped listening is no reason to fail.
fn sent(reply: Reply) -> Reply {
    send(&reply).ok();
    reply
}

#[expect(clippy::exit, reason = "a release build aborts after a panic, and some hosts then refuse")]
fn fail_open(host: &dyn Host, cause: &str) -> ! {
    sent(host.silence());
    let environment = Environment::of_process();
    hooks::note_failure(host.spec().name, &environment.cwd, &environment, cause);
    std::process::exit(0)
}

fn introduction(host: &dyn Host) -> String {
    let host = host.spec();
    format!(
        "{} {}\n{} runs this hook, with a JSON payload on standard input.\n\
         Set it up with `forewarn install {}`, and check it with `forewarn doctor`.\n",
        host.binary,
        env!("CARGO_PKG_VERSION"),
        host.title,
        host.name,
    )
}
