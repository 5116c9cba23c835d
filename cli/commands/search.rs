use std::collections::BTreeSet;

use forewarn_core::analysis::{SearchIndex, whole_texts, words};
use forewarn_core::text::clipped;
use forewarn_core::{Decision, View};
use forewarn_formats::rule_files;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Outcome;
use crate::context::Context;
use crate::failure::Failure;
use crate::records::{self, AsOf, Page, Paging, Warned};
use crate::ui::{DIM, Lines, Render};

const EXCERPT_WORDS: usize = 16;

/// Find decisions by words anywhere in their text, best first
#[derive(clap::Args)]
#[command(after_help = "\
Every source is searched, with rule files and records that are not in force. Rare words, and words in a
title, count most.

Examples:
  forewarn search https
  forewarn search retry queue --limit 3")]
pub struct Args {
    /// What to look for, in any order and letter case
    #[arg(value_name = "WORDS", required = true)]
    words: Vec<String>,
    #[command(flatten)]
    as_of: AsOf,
    #[command(flatten)]
    paging: Paging,
}

/// The records that hold any of the words.
#[derive(Serialize, JsonSchema)]
pub struct Found {
    /// Best first. A rule file goes by its path.
    decisions: Vec<Decision>,
    /// For each of them, the passage that holds most of the words; null if that is its title.
    excerpts: Vec<Option<String>>,
    page: Page,
}

impl Render for Found {
    fn render(&self, out: &mut Lines) {
        if self.page.total == 0 {
            out.line("No record holds any of these words.");
        }
        for (decision, excerpt) in self.decisions.iter().zip(&self.excerpts) {
            out.line(records::summary(decision));
            if let Some(at) = decision.location.as_ref().filter(|_| !decision.source.is_ledger()) {
                out.styled(DIM, format!("  {at}"));
            }
            if let Some(excerpt) = excerpt {
                out.line(format!("  {excerpt}"));
            }
        }
        self.page.render(out);
    }
}

fn excerpt(decision: &Decision, text: &str, asked: &BTreeSet<String>) -> Option<String> {
    let held = |text: &str| {
        let found = words(text).filter_map(|word| asked.iter().find(|one| word.starts_with(*one)));
        found.collect::<BTreeSet<_>>().len()
    };
    let line = text.lines().rev().max_by_key(|line| held(line))?;
    let pieces: Vec<&str> = line.split_whitespace().collect();
    let first = pieces.iter().position(|piece| held(piece) > 0)?;
    let start = first.saturating_sub(EXCERPT_WORDS / 2);
    let end = pieces.len().min(start + EXCERPT_WORDS);
    let dots = |is_cut: bool| if is_cut { "…" } else { "" };
    let passage =
        format!("{}{}{}", dots(start > 0), pieces[start..end].join(" "), dots(end < pieces.len()));
    (held(line) > held(&decision.text)).then(|| clipped(&passage, 200).into_owned())
}

fn answer(args: &Args, context: &Context) -> Result<Warned<Found>, Failure> {
    let query = args.words.join(" ");
    let asked: BTreeSet<String> = words(&query).collect();
    if asked.is_empty() {
        return Err(Failure::new("there is no word to search for")
            .with_hint("give letters or digits, as in `forewarn search cache`"));
    }
    let checkout = args.as_of.checkout(context, View::COMMAND)?;
    let mut all: Vec<Decision> = checkout.decision_set()?.decisions.clone();
    let mut texts = whole_texts(&checkout)?;
    for file in rule_files::all(&checkout)?.into_iter().filter(|file| file.problem.is_none()) {
        all.push(file.as_record());
        texts.push(file.text);
    }
    let mut hits = SearchIndex::new(&all, &texts).rank(&query);
    let page = args.paging.of(hits.len());
    page.cut(&mut hits, 0);
    let found = hits.iter().map(|hit| (&all[hit.position], &texts[hit.position]));
    let (decisions, excerpts) =
        found.map(|(one, text)| (one.clone(), excerpt(one, text, &asked))).unzip();
    Warned::new(&checkout, Found { decisions, excerpts, page }, Vec::new())
}

pub fn run(args: &Args, context: &Context) -> Result<Outcome, Failure> {
    context.ui.while_busy("Reading the decisions", || answer(args, context))?.show(context.ui)
}
