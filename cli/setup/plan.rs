//! Edits to several files, worked out in full before any is written.

use std::fs;
use std::path::{Path, PathBuf};

use forewarn_core::files::{self, Update};
use forewarn_core::{Checkout, Environment, Error, text};
use schemars::JsonSchema;
use serde::Serialize;

use super::preview;
use super::receipts::Receipts;
use crate::failure::Failure;

pub const BYTE_ORDER_MARK: &str = "\u{feff}";
/// For a user's configs, in which hosts go on to keep keys.
pub const PRIVATE: u32 = 0o600;
pub const EXECUTABLE: u32 = 0o755;

/// Our share of a file that others write too. An error says what is wrong with the text.
pub trait Part {
    /// `text` with this part added, or brought up to date where it stands.
    fn add(&self, text: &str) -> Result<String, String>;
    /// `text` without this part; empty if nothing else is left.
    fn remove(&self, text: &str) -> Result<String, String>;
}

/// What happens to one file.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Change")]
pub struct FileChange {
    /// From the repository root or `~`, where it lies below one of them.
    pub path: String,
    pub action: Action,
    /// For a move, the old place.
    pub from: Option<String>,
    /// In a dry run, the lines that would change, as a unified diff.
    pub diff: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Edit,
    Delete,
    Move,
}

struct Pending {
    file: PathBuf,
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
    /// The permissions that it gets if it is new.
    mode: Option<u32>,
    /// The text of each part that was added or removed, as it would stand alone.
    ours: String,
}

pub struct Plan {
    base: PathBuf,
    base_name: &'static str,
    new_mode: Option<u32>,
    store: PathBuf,
    receipts: Receipts,
    moves: Vec<(PathBuf, PathBuf)>,
    pending: Vec<Pending>,
}

impl Plan {
    pub fn for_project(checkout: &Checkout) -> Self {
        Self::new(checkout.root(), "", &checkout.state_folder())
    }

    pub fn for_user(home: &Path, environment: &Environment) -> Self {
        let state = environment.var("XDG_STATE_HOME");
        let state = state.map_or_else(|| home.join(".local/state"), PathBuf::from);
        let plan = Self::new(&files::real_path(home), "~/", &state.join("forewarn"));
        Self { new_mode: Some(PRIVATE), ..plan }
    }

    fn new(base: &Path, base_name: &'static str, state: &Path) -> Self {
        let store = state.join("install.json");
        let receipts = Receipts::load(&store);
        let base = base.to_owned();
        Self {
            base,
            base_name,
            new_mode: None,
            store,
            receipts,
            moves: Vec::new(),
            pending: Vec::new(),
        }
    }

    /// A path as it is shown.
    pub fn name(&self, file: &Path) -> String {
        match file.strip_prefix(&self.base) {
            Ok(below) => format!("{}{}", self.base_name, below.display()),
            Err(_) => file.display().to_string(),
        }
    }

    pub fn add(&mut self, file: &Path, part: &dyn Part) -> Result<(), Failure> {
        self.check_place(file)?;
        let old = self.pending(file)?.new.clone();
        let before = old.as_deref().unwrap_or_default();
        let new = self.edited(file, before, |text| part.add(text))?;
        if !self.holds(file, part)? {
            let stripped = self.edited(file, &new, |text| part.remove(text))?;
            self.receipts.note(file, &stripped, old.as_deref());
        }
        self.change(file, part, Some(new))
    }

    fn check_place(&self, file: &Path) -> Result<(), Failure> {
        let above = file.ancestors().skip(1).find(|folder| folder.exists());
        let (obstacle, kind) = match above {
            Some(above) if !above.is_dir() => (above, "a file, where a folder is needed"),
            _ if file.is_dir() => (file, "a folder, where a file is needed"),
            _ => return Ok(()),
        };
        let obstacle = self.name(obstacle);
        Err(Failure::new(format!("cannot write {}: {obstacle} is {kind}", self.name(file)))
            .with_hint(format!("move or delete {obstacle}, and run this again")))
    }

    pub fn remove(&mut self, file: &Path, part: &dyn Part) -> Result<(), Failure> {
        if self.holds(file, part)? {
            let old = self.content(file)?;
            let stripped = self.edited(file, &old, |text| part.remove(text))?;
            let original = self.receipts.take(file, &stripped);
            if !text::decode(&stripped).contains("forewarn") {
                self.receipts.forget(file);
            }
            self.change(file, part, original.or((!stripped.is_empty()).then_some(stripped)))?;
        }
        Ok(())
    }

    fn change(
        &mut self,
        file: &Path,
        part: &dyn Part,
        new: Option<Vec<u8>>,
    ) -> Result<(), Failure> {
        let pending = self.pending(file)?;
        pending.new = new;
        pending.ours += &part.add("").unwrap_or_default();
        Ok(())
    }

    /// Whether the file has `part`, in any version.
    pub fn holds(&mut self, file: &Path, part: &dyn Part) -> Result<bool, Failure> {
        let bytes = self.content(file)?;
        let text = text::decode(&bytes);
        Ok(self.edited(file, text.as_bytes(), |text| part.remove(text))? != text.as_bytes())
    }

    /// Whether the file has `part` as it would be written today.
    pub fn is_current(&mut self, file: &Path, part: &dyn Part) -> Result<bool, Failure> {
        let bytes = self.content(file)?;
        Ok(self.edited(file, &bytes, |text| part.add(text))? == bytes)
    }

    /// What the file will hold; nothing if it will not exist.
    pub fn content(&mut self, file: &Path) -> Result<Vec<u8>, Failure> {
        Ok(self.pending(file)?.new.clone().unwrap_or_default())
    }

    /// Sets the permissions that the file gets if it is new.
    pub fn create_with(&mut self, file: &Path, mode: u32) -> Result<(), Failure> {
        self.pending(file)?.mode = Some(mode);
        Ok(())
    }

    /// Moves a file or a link, over whatever is at `to`.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Result<(), Failure> {
        let moved = self.pending(from)?.old.clone();
        for (file, content) in [(from, None), (to, moved)] {
            let pending = self.pending(file)?;
            (pending.old, pending.new) = (content.clone(), content);
        }
        self.moves.push((from.to_owned(), to.to_owned()));
        Ok(())
    }

    fn pending(&mut self, file: &Path) -> Result<&mut Pending, Failure> {
        let known = self.pending.iter().position(|one| one.file == file);
        let position = known.unwrap_or(self.pending.len());
        if known.is_none() {
            let old = files::read(file)?;
            let (new, mode) = (old.clone(), self.new_mode);
            self.pending.push(Pending {
                file: file.to_owned(),
                old,
                new,
                mode,
                ours: String::new(),
            });
        }
        Ok(&mut self.pending[position])
    }

    fn edited(
        &self,
        file: &Path,
        bytes: &[u8],
        edit: impl FnOnce(&str) -> Result<String, String>,
    ) -> Result<Vec<u8>, Failure> {
        let refuse = |cause: &str| {
            Failure::new(format!("cannot edit {}: {cause}", self.name(file)))
                .with_hint("correct that file and run this again; it was left as it is")
        };
        let whole = str::from_utf8(bytes).map_err(|_| refuse("it is not saved as UTF-8"))?;
        let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
        let mark = &whole[..whole.len() - text.len()];
        Ok((mark.to_owned() + &edit(text).map_err(|cause| refuse(&cause))?).into_bytes())
    }

    /// What [`apply`](Self::apply) would do.
    pub fn preview(&self) -> Vec<FileChange> {
        self.changes(true)
    }

    fn changes(&self, with_diffs: bool) -> Vec<FileChange> {
        let moved = self.moves.iter().map(|(from, to)| FileChange {
            path: self.name(to),
            action: Action::Move,
            from: Some(self.name(from)),
            diff: None,
        });
        let written = self.pending.iter().filter(|one| one.old != one.new).map(|one| {
            let action = match (&one.old, &one.new) {
                (None, _) => Action::Create,
                (_, None) => Action::Delete,
                _ => Action::Edit,
            };
            let diff = with_diffs.then(|| one.diff());
            FileChange { path: self.name(&one.file), action, from: None, diff }
        });
        moved.chain(written).collect()
    }

    pub fn apply(self) -> Result<Vec<FileChange>, Failure> {
        let (changes, failures) = self.apply_each();
        failures.into_iter().next().map_or(Ok(changes), Err)
    }

    /// Writes all the files that can be written. Returns what was done, and what failed.
    pub fn apply_each(mut self) -> (Vec<FileChange>, Vec<Failure>) {
        let mut changes = self.changes(false);
        let (mut failures, pending) = (Vec::new(), std::mem::take(&mut self.pending));
        for one in &pending {
            let moved_to = self.moves.iter().find(|(from, _)| *from == one.file);
            let moved_to = moved_to.map(|(_, to)| to.clone());
            if let Err(failure) = self.carry_out(one, moved_to.as_deref()) {
                for undone in [&one.file].into_iter().chain(&moved_to) {
                    changes.retain(|change| change.path != self.name(undone));
                }
                self.receipts.revert(&one.file, &self.store);
                failures.push(failure);
            }
        }
        if !changes.is_empty() {
            // Receipts only refine a later removal, so a read-only `.git` must not fail the edits.
            self.receipts.save(&self.store).ok();
        }
        (changes, failures)
    }

    fn carry_out(&mut self, one: &Pending, moved_to: Option<&Path>) -> Result<(), Failure> {
        if let Some(to) = moved_to {
            self.receipts.note_folders_of(to);
            let made = to.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::rename(&one.file, to)).map_err(Error::io("move", &one.file))?;
        }
        if one.old != one.new {
            self.receipts.note_folders_of(&one.file);
            one.write().inspect_err(|_| {
                // A hook must not be left where nothing runs it.
                moved_to.map(|to| fs::rename(to, &one.file));
            })?;
        } else if moved_to.is_none() {
            return Ok(());
        }
        self.receipts.remove_folders_of(&one.file);
        Ok(())
    }
}

impl Pending {
    fn diff(&self) -> String {
        let [old, new] =
            [&self.old, &self.new].map(|bytes| text::decode(bytes.as_deref().unwrap_or_default()));
        preview::diff(&old, &new, &self.ours)
    }

    fn write(&self) -> Result<(), Failure> {
        let update = Update::start(&self.file)?;
        if update.old() == self.new.as_deref() {
            return Ok(());
        }
        if update.old() != self.old.as_deref() {
            return Err(Error::Overtaken(self.file.clone()).into());
        }
        Ok(match &self.new {
            Some(bytes) => update.write(bytes, self.mode),
            // Not through the update, which would delete what a link leads to.
            None => fs::remove_file(&self.file).map_err(Error::io("delete", &self.file)),
        }?)
    }
}
