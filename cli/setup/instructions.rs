//! The standing instructions that `install` gives to agents.

use std::path::PathBuf;

use forewarn_core::{Checkout, RepoPath, Source, files, text};
use forewarn_shims::RulesFile;

use super::plan::Plan;
use super::rules::Block;
use super::targets::Hooks;
use crate::failure::Failure;

const SHARED_FILE: &str = "AGENTS.md";

const RULES: &str = "\
## Decisions

forewarn keeps track of this repository's decisions.

- Before you edit a file, run `forewarn governing PATH`, unless a hook has already told you.
- If a request conflicts with a decision, name the decision and ask. Your user has the last word.
- Before you finish, run `forewarn governing` with the files that you changed. A flagged one may
  well be fine: check it, then fix it or run the `forewarn validate` command shown. Leave the flags
  on other files alone.";

const RECORDING_IN_THE_LEDGER: &str = "
- Record a choice of your own as a proposal, with the narrowest scope that fits:
  `forewarn decide \"X, not Y\" --why \"…\" --scope PATH --proposed`. Add `--private` if it must not
  be published.
- If you have no `forewarn` command, read the YAML files in `.trailstone/`.";

const RECORDING_IN_TRAILERS: &str = include_str!("trailers.md");

const BESIDE_TRAILERS: &str = "\
Some decisions are in commit trailers. A commit that changes a file under one says `Honors: SLUG`
if it obeys it, or `Challenges: SLUG` if your user wants it overturned.";

const RULES_BLOCK: &str = "forewarn:rules";

/// The name of each format's block, with its source, its text where new decisions go to it, and its
/// text where they do not.
fn format_blocks() -> impl Iterator<Item = (String, Source, [&'static str; 2])> {
    let texts = |source: Source| match source {
        Source::Trailers => Some([RECORDING_IN_TRAILERS, BESIDE_TRAILERS]),
        other => other.format().instructions().map(|its| [its.recording, its.otherwise]),
    };
    let sources = forewarn_formats::FORMATS.sources();
    sources.filter_map(move |one| Some((format!("forewarn:{one}"), one, texts(one)?)))
}

/// `AGENTS.md`, and then the files that hosts read in its place: those that exist, and those of
/// hosts that have our hooks, which would otherwise never learn of a format.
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

/// Adds the rules, and the instructions of the formats that are in use. Only one says how to record.
pub fn add(checkout: &Checkout, plan: &mut Plan) -> Result<(), Failure> {
    let (in_use, recording) = (checkout.sources_in_use(), checkout.recording_source());
    let rules = [RULES, if recording.is_ledger() { RECORDING_IN_THE_LEDGER } else { "" }].concat();
    for (position, file) in rules_files(checkout, plan)?.iter().enumerate() {
        let is_shared = position == 0;
        if is_shared {
            plan.add(file, &Block { name: RULES_BLOCK, text: &rules })?;
        }
        let content = files::read(file)?.unwrap_or_default();
        let imports_shared =
            !is_shared && text::decode(&content).contains(&format!("@{SHARED_FILE}"));
        for (name, source, [how_to_record, otherwise]) in format_blocks() {
            let text = if source == recording { how_to_record } else { otherwise };
            let block = &Block { name: &name, text };
            if in_use.contains(&source) && !imports_shared && !text.is_empty() {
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
        let names: Vec<_> = format_blocks().map(|(name, ..)| name).collect();
        for name in names.iter().rev().map(String::as_str).chain([RULES_BLOCK]) {
            plan.remove(&file, &Block { name, text: "" })?;
        }
    }
    Ok(())
}
