//! The standing instructions that `install` gives to agents.

use std::path::PathBuf;

use forewarn_core::conventions::{drift, journal, memory};
use forewarn_core::{Checkout, RepoPath, Source, files, text, trail};

use super::plan::Plan;
use super::rules::Block;
use super::targets::Hooks;
use crate::failure::Failure;

const SHARED_FILE: &str = "AGENTS.md";

const RULES: Block<'_> = Block {
    name: "forewarn:rules",
    text: "\
## Decisions

This repository records its decisions with forewarn. If you have no `forewarn` command, read
`.trailstone/decisions.yml`.

- Before you edit a file, run `forewarn governing PATH`, unless a hook has already told you.
- If a request conflicts with a decision, name the decision and ask. Your user has the last word.
- Record a choice of your own as a proposal, with the narrowest scope that fits:
  `forewarn decide \"X, not Y\" --why \"…\" --scope PATH --proposed`. Add `--private` if it must not
  be published.
- Before you finish, run `forewarn stale`. A flagged file predates a reversal and may well be fine:
  check it, then fix it or run the `forewarn validate` command shown.",
};

const CONVENTIONS: [(Source, Block<'_>); 4] = [
    (Source::Trailers, Block { name: "forewarn:trailers", text: trail::INSTRUCTIONS }),
    (
        Source::DecisionMemory,
        Block { name: "forewarn:decision-memory", text: memory::INSTRUCTIONS },
    ),
    (Source::Drift, Block { name: "forewarn:drift", text: drift::INSTRUCTIONS }),
    (Source::TrailLog, Block { name: "forewarn:trail-log", text: journal::INSTRUCTIONS }),
];

/// `AGENTS.md`, and then the files that hosts read in its place. Those are never created: a new
/// `CLAUDE.md` would hide `AGENTS.md` from Claude Code.
fn rules_files(checkout: &Checkout) -> Result<Vec<PathBuf>, Failure> {
    let mut found = vec![checkout.file(&RepoPath::new(SHARED_FILE))?];
    for hooks in Hooks::all() {
        let file = checkout.file(&RepoPath::new(hooks.host.rules_file)).ok();
        found.extend(file.filter(|file| file.is_file() && !found.contains(file)));
    }
    Ok(found)
}

/// Those that have records here, and those that the settings name.
pub fn sources_in_use(checkout: &Checkout) -> Vec<Source> {
    let found = checkout.readable_book().map(|book| book.sources.as_slice()).unwrap_or_default();
    [found, &checkout.settings().sources].concat()
}

/// Adds the rules, and the instructions of exactly those conventions that are in use.
pub fn add(checkout: &Checkout, plan: &mut Plan) -> Result<(), Failure> {
    let in_use = sources_in_use(checkout);
    for (position, file) in rules_files(checkout)?.iter().enumerate() {
        let is_shared = position == 0;
        if is_shared {
            plan.add(file, &RULES)?;
        }
        let content = files::read(file)?.unwrap_or_default();
        let imports_shared =
            !is_shared && text::decode(&content).contains(&format!("@{SHARED_FILE}"));
        for (source, block) in &CONVENTIONS {
            if in_use.contains(source) && !imports_shared {
                plan.add(file, block)?;
            } else {
                plan.remove(file, block)?;
            }
        }
    }
    Ok(())
}

pub fn remove(checkout: &Checkout, plan: &mut Plan) -> Result<(), Failure> {
    for file in rules_files(checkout).unwrap_or_default() {
        for block in CONVENTIONS.iter().rev().map(|(_, block)| block).chain([&RULES]) {
            plan.remove(&file, block)?;
        }
    }
    Ok(())
}
