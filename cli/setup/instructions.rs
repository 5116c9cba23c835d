//! The standing instructions that `install` gives to agents.

use std::path::PathBuf;

use forewarn_core::{Checkout, RepoPath, Source, files, ops, text};
use forewarn_formats::{drift, journal, memory};
use forewarn_shims::RulesFile;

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
    (Source::Trailers, Block { name: "forewarn:trailers", text: ops::trailers::INSTRUCTIONS }),
    (memory::SOURCE, Block { name: "forewarn:decision-memory", text: memory::INSTRUCTIONS }),
    (drift::SOURCE, Block { name: "forewarn:drift", text: drift::INSTRUCTIONS }),
    (journal::SOURCE, Block { name: "forewarn:trail-log", text: journal::INSTRUCTIONS }),
];

/// `AGENTS.md`, and then the files that hosts read in its place: those that exist, and those of
/// hosts that have our hooks, which would otherwise never learn of a convention.
fn rules_files(checkout: &Checkout, plan: &mut Plan) -> Result<Vec<PathBuf>, Failure> {
    let mut found = vec![checkout.file(&RepoPath::new(SHARED_FILE))?];
    for Hooks { host, dialect } in Hooks::all() {
        let (path, may_be_created) = match host.rules_file {
            RulesFile::Shared => continue,
            // A new file would hide the shared one from its host.
            RulesFile::Preferred(path) => (path, false),
            RulesFile::Own(path) => (path, true),
        };
        let Ok(file) = checkout.file(&RepoPath::new(path)) else { continue };
        let mut has_our_hooks = || {
            let config = checkout.file(&RepoPath::new(dialect.project.path)).ok();
            let config = config.and_then(|config| plan.content(&config).ok()).unwrap_or_default();
            text::decode(&config).contains(host.binary)
        };
        if !found.contains(&file) && (file.is_file() || may_be_created && has_our_hooks()) {
            found.push(file);
        }
    }
    Ok(found)
}

/// Those that have records here, and those that the settings name.
pub fn sources_in_use(checkout: &Checkout) -> Vec<Source> {
    let found = checkout
        .readable_decision_set()
        .map(|decision_set| decision_set.sources.as_slice())
        .unwrap_or_default();
    [found, &checkout.settings().sources].concat()
}

/// Adds the rules, and the instructions of exactly those conventions that are in use.
pub fn add(checkout: &Checkout, plan: &mut Plan) -> Result<(), Failure> {
    let in_use = sources_in_use(checkout);
    for (position, file) in rules_files(checkout, plan)?.iter().enumerate() {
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
    for file in rules_files(checkout, plan).unwrap_or_default() {
        for block in CONVENTIONS.iter().rev().map(|(_, block)| block).chain([&RULES]) {
            plan.remove(&file, block)?;
        }
    }
    Ok(())
}
