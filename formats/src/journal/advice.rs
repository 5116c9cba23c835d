//! Asks for an entry when a turn has changed files and left the log as it was.
//!
//! The log is never read here. Its size and time are noted as a turn begins, and compared at its end.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use forewarn_core::advice::{Advice, Force, Occasion, Step};
use forewarn_core::text::printable;
use forewarn_core::{Checkout, Error, RepoPath, Result, digest};

use super::{Journal, SOURCE};

pub(super) fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> Result<Vec<Advice>> {
    if !checkout.settings().sources.contains(&SOURCE) {
        return Ok(Vec::new());
    }
    let name = format!("journal-{:032x}", digest(&(occasion.session, checkout.root())));
    let note = checkout.state_folder().join("sessions").join(name);
    let turn = Turn { checkout, first_command: note.with_extension("ran"), note };
    match occasion.step {
        Step::Prompt(_) => turn.begin()?,
        // A host may have no hook for prompts, and a start may be a compaction in mid-turn.
        Step::Start | Step::BeforeChange { .. } if !turn.note.exists() => turn.begin()?,
        Step::TurnEnd(changed) => return Ok(turn.end(changed)?.into_iter().collect()),
        _ => {}
    }
    if matches!(occasion.step, Step::BeforeChange { commands: [_, ..], .. }) {
        fs::File::create_new(&turn.first_command).ok();
    }
    Ok(Vec::new())
}

struct Turn<'a> {
    checkout: &'a Checkout,
    /// The log's state as the turn began, then a line that tells this turn from others.
    note: PathBuf,
    /// An empty file, made as the turn's first shell command starts.
    first_command: PathBuf,
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::symlink_metadata(file).ok()?.modified().ok()
}

impl Turn<'_> {
    fn state_of(&self, journal: &Journal<'_>) -> Option<String> {
        let metadata = fs::metadata(self.checkout.root().join(journal.path.as_str())).ok()?;
        Some(format!("{} {:?}", metadata.len(), metadata.modified().ok()))
    }

    fn begin(&self) -> Result<()> {
        let state = self.state_of(&Journal::of(self.checkout)).unwrap_or_default();
        let note = format!("{state}\n{}", self.checkout.environment().now());
        // The note goes too, since ext4 flushes a file that is truncated and written again.
        for file in [&self.first_command, &self.note] {
            fs::remove_file(file).ok();
        }
        let folder = self.note.parent().unwrap_or(&self.note);
        let write = fs::create_dir_all(folder).and_then(|()| fs::write(&self.note, note));
        write.map_err(Error::io("write", &self.note))
    }

    fn end(&self, changed: &[RepoPath]) -> Result<Option<Advice>> {
        let journal = Journal::of(self.checkout);
        let Some(state) = self.state_of(&journal) else { return Ok(None) };
        let note = fs::read_to_string(&self.note).unwrap_or_default();
        let (state_before, turn) = note.split_once('\n').unwrap_or((&state, ""));
        if changed.contains(&journal.path) || state != state_before {
            return Ok(None);
        }
        if !changed.iter().any(|path| journal.is_work(path)) && !self.script_did_work(&journal)? {
            return Ok(None);
        }
        let text = format!(
            "This turn changed files and wrote nothing in the trail log, {}. Before you finish, add \
             to this session's entry, or start one with `forewarn journal new --slug SLUG` and \
             fill in each TODO.",
            printable(journal.path.as_str()),
        );
        Ok(Some(Advice {
            key: Some(format!("journal-entry-{turn}")),
            text,
            force: Force::Continue,
        }))
    }

    /// The hooks follow what a script changes only in governed files.
    fn script_did_work(&self, journal: &Journal<'_>) -> Result<bool> {
        let Some(since) = modified(&self.first_command) else { return Ok(false) };
        let is_new =
            |path: &RepoPath| modified(&self.checkout.root().join(path.as_str())) >= Some(since);
        let uncommitted = self.checkout.repo().uncommitted(&[RepoPath::default()])?;
        Ok(uncommitted.iter().any(|path| journal.is_work(path) && is_new(path)))
    }
}
