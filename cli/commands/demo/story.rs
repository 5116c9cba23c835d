//! The demo's story. Every output in it comes from a real run.

use forewarn_core::files;

use super::agent::Agent;
use super::{Event, Scene, installed, unexpected};
use crate::failure::Failure;
use crate::sandbox::{self, Sandbox};

const LOGIN: &str = "src/auth/login.ts";
const SESSION: &str = "src/auth/session.ts";
const REFRESH: &str = "src/auth/refresh.ts";
const OLD: &str = "Sessions use a JWT header";
const NEW: &str = "Sessions use a signed cookie";

pub fn tell(sandbox: &mut Sandbox) -> Result<Vec<Scene>, Failure> {
    let (main, worktree) = (sandbox.repo.clone(), sandbox.repo.with_file_name("feature"));
    let claude = Agent { name: "Claude Code", shim: "forewarn-claude-code", checkout: main };
    let codex = Agent { name: "Codex", shim: "forewarn-codex", checkout: worktree };
    let scene = |title, events| Scene { title, events };

    let decided = set_up(sandbox)?;
    sandbox.add_worktree(&codex.checkout).map_err(sandbox::failure)?;
    let reverse =
        ["reverse", "JWT", NEW, "--why", "a stolen token can be replayed", "--forbid", "issueJwt"];
    Ok(vec![
        scene("You record a decision, with the files that it governs.", vec![decided]),
        scene("An agent opens one of those files.", vec![claude.read(sandbox, LOGIN)?]),
        scene(
            "You change your mind, and say what the old way looks like.",
            vec![forewarn(sandbox, &reverse, 0)?],
        ),
        scene(
            "An agent in another worktree, which has not seen that, is about to build on the old rule.",
            held(sandbox, &codex)?,
        ),
        scene(
            "A file stays flagged while it holds the old way, unless you accept that.",
            settle(sandbox)?,
        ),
    ])
}

fn set_up(sandbox: &mut Sandbox) -> Result<Event, Failure> {
    sandbox.init().map_err(sandbox::failure)?;
    files::replace(&sandbox.repo.join(LOGIN), b"export const login = () => issueJwt();\n")?;
    files::replace(
        &sandbox.repo.join(SESSION),
        b"export const renewOldClient = () => issueJwt();\n",
    )?;
    sandbox.commit_all().map_err(sandbox::failure)?;
    forewarn(sandbox, &["init"], 0)?;
    let decided = forewarn(sandbox, &["decide", OLD, "--scope", "src/auth/"], 0)?;
    sandbox.commit_all().map_err(sandbox::failure)?;
    Ok(decided)
}

fn held(sandbox: &mut Sandbox, agent: &Agent) -> Result<Vec<Event>, Failure> {
    let first = agent.patch(sandbox, REFRESH, "export const refresh = () => issueJwt();")?;
    sandbox.advance(5);
    let second =
        agent.patch(sandbox, REFRESH, "export const refresh = () => setSignedCookie();")?;
    if !first.refused || second.refused {
        return Err(unexpected(format!("{} did not hold just the forbidden edit", agent.shim)));
    }
    let content =
        std::fs::read_to_string(agent.checkout.join(REFRESH)).map_err(sandbox::failure)?;
    Ok(vec![
        Event {
            action: format!("{} writes {REFRESH}. The edit is held, and it is told:", agent.name),
            output: first.text,
        },
        Event { action: "Its next edit lands. The file now reads:".into(), output: content },
    ])
}

fn settle(sandbox: &mut Sandbox) -> Result<Vec<Event>, Failure> {
    let flagged = forewarn(sandbox, &["stale"], 1)?;
    let validated = forewarn(sandbox, &["validate", "cookie", "--scope", SESSION], 0)?;
    Ok(vec![flagged, validated])
}

/// Runs our own command, which must end with `status`.
fn forewarn(sandbox: &mut Sandbox, args: &[&str], status: i32) -> Result<Event, Failure> {
    sandbox.advance(30);
    let action = format!("$ forewarn {}", shell_words::join(args));
    let run = sandbox
        .command(installed("forewarn", sandbox)?)
        .args(args)
        .output()
        .map_err(sandbox::failure)?;
    let output = String::from_utf8_lossy(&[run.stdout, run.stderr].concat()).into_owned();
    if run.status.code() != Some(status) {
        let details = output.lines().map(str::to_owned);
        return Err(unexpected(format!("{action} ended with {}", run.status)).with_details(details));
    }
    sandbox.advance(30);
    Ok(Event { action, output })
}
