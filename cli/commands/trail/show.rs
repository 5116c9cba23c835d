use forewarn_core::ops::trailers::Commitment;
use forewarn_core::{Checkout, Error, Source, text};
use schemars::JsonSchema;
use serde::Serialize;

use super::READING;
use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::ui::{BOLD, DIM, Lines, PLAIN, Render};

/// Show one record, and the commits that honor, challenge, resolve or replace it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  forewarn trail show integer-cents")]
pub struct Args {
    /// The record's slug
    #[arg(add = crate::records::decision_ids())]
    slug: String,
}

/// One trailer record.
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    record: Commitment,
}

impl Render for Shown {
    fn render(&self, out: &mut Lines) {
        let (record, decision) = (&self.record, &self.record.decision);
        out.spans(&[(BOLD, record.slug()), (PLAIN, "  "), (PLAIN, &decision.text)]);
        let remark = super::log::remark(record).map(|remark| format!(" ({remark})"));
        let replaced: Vec<_> = decision.supersedes.iter().map(ToString::to_string).collect();
        let opened = decision.at.unwrap_or_default().strftime("%F");
        let author = decision.by.as_deref().unwrap_or_default();
        let shared = [
            ("status", format!("{}{}", decision.status, remark.unwrap_or_default())),
            ("opened", format!("{} on {opened} by {author}", record.commit.short())),
            ("scope", decision.scope.to_string()),
            ("why", decision.why.clone().unwrap_or_default()),
            ("supersedes", replaced.join(", ")),
        ];
        let own = record.details().filter(|(name, _)| !["demoted", "outcome"].contains(name));
        for (name, value) in shared.into_iter().chain(own).filter(|(_, value)| !value.is_empty()) {
            out.spans(&[(DIM, &format!("  {name:16}")), (PLAIN, &value)]);
        }
        if !record.events.is_empty() {
            out.blank();
        }
        for event in &record.events {
            let outcome = event.outcome.map(|outcome| format!("  ({outcome})"));
            out.spans(&[
                (DIM, &format!("  {}  {}  ", event.commit.short(), event.at.strftime("%F"))),
                (PLAIN, &format!("{:10}  {}", event.relation, event.subject)),
                (BOLD, &outcome.unwrap_or_default()),
            ]);
        }
    }
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    let checkout = context.checkout()?;
    let trail = context.ui.while_busy(READING, || checkout.trail_activity())?.trail;
    match trail.get(&args.slug) {
        Some(record) => context.ui.show(&Shown { record: record.clone() })?,
        None => return Err(unknown(&args.slug, &checkout)?),
    }
    Ok(Outcome::Done)
}

fn unknown(slug: &str, checkout: &Checkout) -> Result<Failure, Failure> {
    if checkout.repo().is_shallow() {
        return Ok(Error::Shallow.into());
    }
    let hint = match checkout.readable_decision_set()?.find(slug).first() {
        Some(found) if found.source != Source::Trailers => {
            format!("try `forewarn show {}`", text::shell_word(found.id.as_str()))
        }
        Some(found) => format!("try `forewarn trail show {}`", text::shell_word(found.id.as_str())),
        None => "`forewarn trail log` lists the slugs".to_owned(),
    };
    Ok(Failure::new(format!("no commit opens a record called {slug}")).with_hint(hint))
}
