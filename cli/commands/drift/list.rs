//! `forewarn drift list`.

use forewarn_core::{Checkout, RepoPath};
use forewarn_formats::drift::{Gate, Record, Session};
use schemars::JsonSchema;
use serde::Serialize;

use super::change::render_gates;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BOLD, DIM, Lines, PLAIN, Render};

/// List the session's active records and its open gates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn drift list --session s1 --all")]
pub struct Args {
    /// Also proposed, rejected and superseded records
    #[arg(long)]
    all: bool,
    /// Every session of this work tree, as for a person who names none
    #[arg(long)]
    all_sessions: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Listing {
    sessions: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    session: String,
    file: RepoPath,
    records: Vec<Record>,
    gates: Vec<Gate>,
}

/// The named session, or all. An agent sees other sessions only by asking for them.
pub fn chosen<'a>(
    checkout: &'a Checkout,
    id: Option<&str>,
    all: bool,
) -> Result<Vec<Session<'a>>, Failure> {
    match id {
        Some(id) if !all => Ok(vec![Session::new(checkout, id)]),
        None if !all && checkout.environment().is_agent() => Err(super::no_session()),
        _ => Ok(Session::all(checkout)?),
    }
}

pub fn run(args: &Args, id: Option<&str>, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let mut sessions = Vec::new();
    for session in chosen(&checkout, id, args.all_sessions)? {
        let mut contents = session.read()?;
        for problem in &contents.problems {
            context.ui.warn_of(problem);
        }
        contents.records.retain(|record| args.all || record.is_active());
        let (records, gates) = (contents.records, contents.gates);
        sessions.push(Listed {
            session: session.name().to_owned(),
            file: session.path(),
            records,
            gates,
        });
    }
    context.ui.show(&Listing { sessions })?;
    Ok(Outcome::Done)
}

impl Render for Listing {
    fn render(&self, out: &mut Lines) {
        if self.sessions.is_empty() {
            out.line("No session has a drift ledger in this work tree.");
        }
        for Listed { session, records, gates, .. } in &self.sessions {
            out.styled(BOLD, format!("Session {session}"));
            if records.is_empty() {
                out.line("  no active records");
            }
            for record in records {
                let text = format!("  {} ({}): {}", record.id, record.scope, record.approach);
                out.spans(&[(PLAIN, &text), (DIM, &standing(record))]);
            }
            render_gates(gates, session, out);
        }
    }
}

fn standing(record: &Record) -> String {
    match (record.superseded_by.first(), record.promoted_as()) {
        (Some(successor), _) => format!(" [superseded by {successor}]"),
        _ if !record.is_active() => format!(" [{}]", record.status),
        (None, Some(shared)) => format!(" [promoted as {shared}]"),
        (None, None) => String::new(),
    }
}
