use clap::builder::{PossibleValuesParser, TypedValueParser};
use forewarn_core::{Decision, Source, Status, View};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, AsOf, Page, Paging, Warned};
use crate::ui::{Lines, Render};

/// List the decisions in force, from every source
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  forewarn list
  forewarn list --all --source adr
  forewarn list --as-of v1.2.0")]
pub struct Args {
    /// Also those that are superseded, proposed, rejected or retired
    #[arg(long)]
    all: bool,
    /// Only those from this source; may be repeated
    #[arg(long, value_parser = source_name())]
    source: Vec<Source>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    paging: Paging,
}

fn source_name() -> impl TypedValueParser<Value = Source> {
    let names = PossibleValuesParser::new(forewarn_formats::FORMATS.sources().map(Source::name));
    names.try_map(|name| Source::named(&name).ok_or("no source has this name"))
}

/// Decisions, in the order of their sources.
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    decisions: Vec<Decision>,
    /// How many more `--all` would list.
    not_in_force: usize,
    page: Page,
}

impl Render for Listed {
    fn render(&self, out: &mut Lines) {
        match (self.page.total, self.not_in_force) {
            (0, 0) => out.line("No decisions yet. Record one with `forewarn decide`."),
            (0, more) => out.line(format!("No decision is in force; --all lists {more} more.")),
            _ => records::render_decisions(out, &self.decisions),
        }
        self.page.render(out);
    }
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Listed>, Failure> {
    let checkout = args.as_of.checkout(context, View::COMMAND)?;
    let is_asked_for =
        |one: &&Decision| args.source.is_empty() || args.source.contains(&one.source);
    let (mut listed, left_out): (Vec<_>, Vec<_>) = (checkout.decision_set()?.decisions.iter())
        .filter(is_asked_for)
        .partition(|one| args.all || one.status == Status::Active);
    let page = args.paging.of(listed.len());
    page.cut(&mut listed, 0);
    let decisions = listed.into_iter().cloned().collect();
    Warned::new(&checkout, Listed { decisions, not_in_force: left_out.len(), page }, Vec::new())
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the decisions", || answer(args, context))?.show(context.ui)
}
