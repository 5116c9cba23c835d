mod agent;
mod story;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::sandbox::{self, Sandbox};
use crate::setup::programs;
use crate::ui::{BOLD, DIM, Lines, NOTABLE, PLAIN, Render};

/// Show the whole idea on a throwaway repository, with the real hooks
///
/// No agent is started and no model is called: the demo sends the hooks what Claude Code and Codex
/// would send them. Nothing outside a temporary folder is changed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  forewarn demo\n  forewarn demo --keep")]
pub struct Args {
    /// Keep the repository, to try commands in
    #[arg(long)]
    keep: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Demo {
    scenes: Vec<Scene>,
    /// The repository, if it was kept.
    kept: Option<PathBuf>,
}

#[derive(Serialize, JsonSchema)]
struct Scene {
    title: &'static str,
    events: Vec<Event>,
}

/// Something that was done, and what the real program answered.
#[derive(Serialize, JsonSchema)]
struct Event {
    action: String,
    output: String,
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    // The story's own clock runs ahead as it is told, and must still end in the past.
    let start = context.environment.now() - jiff::SignedDuration::from_mins(10);
    let mut sandbox = Sandbox::new(&context.environment, start).map_err(sandbox::failure)?;
    let scenes = story::tell(&mut sandbox)?;
    if args.keep {
        sandbox.keep();
    }
    context.ui.show(&Demo { scenes, kept: args.keep.then(|| sandbox.repo.clone()) })?;
    Ok(Outcome::Done)
}

fn installed(name: &str, sandbox: &Sandbox) -> Result<PathBuf, Failure> {
    programs::own(name, sandbox.environment())
        .ok_or_else(|| unexpected(format!("{name} is neither beside forewarn nor on the PATH")))
}

fn unexpected(cause: String) -> Failure {
    Failure::new(cause).with_hint("install forewarn again, with all of its forewarn-* programs")
}

impl Render for Demo {
    fn render(&self, out: &mut Lines) {
        out.styled(
            DIM,
            "A throwaway repository. The hooks are real; the agents are played by this demo.",
        );
        out.blank();
        for (number, scene) in (1..).zip(&self.scenes) {
            out.styled(BOLD, format!("{number}. {}", scene.title));
            for event in &scene.events {
                out.styled(NOTABLE, format!("   {}", event.action));
                for line in event.output.lines() {
                    out.spans(&[(DIM, "   |"), (PLAIN, format!(" {line}").trim_end())]);
                }
            }
            out.blank();
        }
        if let Some(repository) = &self.kept {
            out.line(format!("The repository is kept in {}", repository.display()));
        }
        out.line("To start in a repository of your own: forewarn init && forewarn install");
    }
}
