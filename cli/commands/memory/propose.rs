use std::path::PathBuf;

use forewarn_core::ops;
use forewarn_formats::memory::{self, Proposal};

use super::settle::Answer;
use crate::commands::formats::read_input;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::Warned;

/// Add an entry that binds once a person ratifies it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn memory propose \"Send mail from a queue\" --category architecture --scope app/mail/ \\
    --context \"Sign-up timed out\" --decision \"Handlers enqueue; one worker sends\" \\
    --rationale \"Retries cost the user nothing\" --consequences \"No SMTP in handlers\"
  forewarn memory propose --from-block - < reply.txt")]
pub struct Args {
    /// Short and imperative
    title: Option<String>,
    /// Architecture, technology, pattern or policy
    #[arg(long)]
    category: Option<String>,
    /// The occasion
    #[arg(long, value_name = "TEXT")]
    context: Option<String>,
    /// The choice
    #[arg(long, value_name = "TEXT")]
    decision: Option<String>,
    /// The reason
    #[arg(long, value_name = "TEXT", alias = "why")]
    rationale: Option<String>,
    /// What it rules in or out
    #[arg(long, value_name = "TEXT")]
    consequences: Option<String>,
    /// A file, folder or glob that it governs; by default, the scope of what it supersedes
    #[arg(long, value_name = "PATH")]
    scope: Vec<String>,
    /// An entry that it replaces once ratified
    #[arg(long, value_name = "ID", add = crate::records::decision_ids())]
    supersedes: Vec<String>,
    /// Take the fields from a `PROPOSED DECISION:` block in FILE, or on standard input for `-`
    #[arg(long, value_name = "FILE")]
    from_block: Option<PathBuf>,
}

pub fn answer(args: &Args, context: &Context) -> Result<Warned<Answer>, Failure> {
    let checkout = context.checkout()?;
    let mut proposal = match &args.from_block {
        Some(file) => Proposal::from_block(&read_input(file, context)?)?,
        None => Proposal::default(),
    };
    for (field, given) in [
        (&mut proposal.title, &args.title),
        (&mut proposal.category, &args.category),
        (&mut proposal.context, &args.context),
        (&mut proposal.decision, &args.decision),
        (&mut proposal.rationale, &args.rationale),
        (&mut proposal.consequences, &args.consequences),
    ] {
        if let Some(given) = given {
            field.clone_from(given);
        }
    }
    if !args.scope.is_empty() {
        proposal.scope =
            ops::scope_from(&checkout, &args.scope)?.entries().map(str::to_owned).collect();
    }
    if !args.supersedes.is_empty() {
        proposal.supersedes.clone_from(&args.supersedes);
    }
    Answer::about(&memory::propose(&checkout, &proposal)?, &checkout)
}
