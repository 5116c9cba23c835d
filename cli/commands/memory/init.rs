use forewarn_core::{RepoPath, ops, settings};
use forewarn_formats::memory::{self, triggers};
use schemars::JsonSchema;
use serde::Serialize;

use crate::context::Context;
use crate::failure::Failure;
use crate::setup::instructions;
use crate::setup::plan::Plan;
use crate::ui::{BOLD, DIM, Lines, Render};

/// Set up the decision file, the sessions folder and the agents' rules; safe to repeat
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn memory init --stop-triggers --session-log")]
pub struct Args {
    /// Turn on the starter set of stop triggers, unless the settings have some
    #[arg(long)]
    stop_triggers: bool,
    /// Have the hooks add changed files and their decisions to the session log
    #[arg(long)]
    session_log: bool,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MemoryInit")]
pub struct Answer {
    /// The files that were created or changed.
    written: Vec<String>,
    /// Stop triggers to review, as YAML for the settings, if none are on.
    starter_set: Option<String>,
}

pub fn answer(args: &Args, context: &Context) -> Result<Answer, Failure> {
    let checkout = context.checkout()?;
    checkout.decision_set()?;
    let mut written: Vec<String> =
        memory::create(&checkout)?.iter().map(RepoPath::to_string).collect();

    let before = checkout.settings();
    ops::turn_on(&checkout, memory::SOURCE)?;
    if args.session_log && !before.session_log {
        ops::set_setting(&checkout, &["session_log"], &true)?;
    }
    if args.stop_triggers && before.stop_triggers.is_empty() {
        ops::set_setting(&checkout, &["stop_triggers"], &triggers::starter_set())?;
    }
    let after = checkout.reopen()?;
    written.extend((after.settings() != before).then(|| settings::PATH.to_owned()));

    let mut plan = Plan::for_project(&after);
    instructions::add(&after, &mut plan)?;
    written.extend(plan.apply()?.into_iter().map(|change| change.path));

    let offer = std::collections::BTreeMap::from([("stop_triggers", triggers::starter_set())]);
    let offer = serde_yaml::to_string(&offer).map_err(Failure::new)?;
    Ok(Answer { written, starter_set: after.settings().stop_triggers.is_empty().then_some(offer) })
}

impl Render for Answer {
    fn render(&self, out: &mut Lines) {
        for file in &self.written {
            out.line(format!("wrote {file}"));
        }
        if self.written.is_empty() {
            out.line("The decision memory is set up already.");
        }
        if let Some(starter_set) = &self.starter_set {
            out.blank();
            out.styled(BOLD, "Stop triggers are off. A starter set to review:");
            starter_set.lines().for_each(|line| out.styled(DIM, line));
            out.line(format!(
                "Copy what fits into {}, or take it all with `forewarn memory init --stop-triggers`.",
                settings::PATH
            ));
        }
    }
}
