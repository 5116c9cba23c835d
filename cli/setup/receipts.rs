//! What removing our entries cannot know: whether an empty `{}`, file or folder was there before.
//!
//! A receipt holds only the difference, never a copy, because configs hold secrets.

use std::collections::BTreeSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::path::{Path, PathBuf};

use forewarn_core::{Result, files};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

#[derive(Default, Serialize, Deserialize)]
pub struct Receipts {
    files: Vec<Receipt>,
    created_folders: BTreeSet<PathBuf>,
}

/// Turns a file from which our part was removed into the file as it was before.
#[derive(Serialize, Deserialize)]
struct Receipt {
    file: PathBuf,
    applies_to: u64,
    splices: Vec<(Range<usize>, Vec<u8>)>,
}

fn fingerprint(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}

impl Receipts {
    /// Without readable receipts, removal still works and may drop an empty container.
    pub fn load(store: &Path) -> Self {
        let bytes = files::read(store).ok().flatten().unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    pub fn save(&mut self, store: &Path) -> Result<()> {
        let own_folders: Vec<_> = store.ancestors().collect();
        let only_own = self.created_folders.iter().all(|one| own_folders.contains(&one.as_path()));
        if self.files.is_empty() && only_own {
            fs::remove_file(store).ok();
            self.remove_folders_of(store);
            return Ok(());
        }
        self.note_folders_of(store);
        let _lock = files::Lock::folder(store.parent().unwrap_or(store))?;
        files::replace(store, &serde_json::to_vec(self).unwrap_or_default())
    }

    /// Notes that `stripped` stands for `original`, where removal alone would not give that.
    pub fn note(&mut self, file: &Path, stripped: &[u8], original: Option<&[u8]>) {
        self.take(file, stripped);
        let Some(original) = original.filter(|old| *old != stripped || old.is_empty()) else {
            return;
        };
        let splices = similar::capture_diff_slices(Algorithm::Myers, stripped, original)
            .into_iter()
            .filter(|step| step.tag() != DiffTag::Equal)
            .map(|step| (step.old_range(), original[step.new_range()].to_vec()))
            .collect();
        self.files.push(Receipt {
            file: file.to_owned(),
            applies_to: fingerprint(stripped),
            splices,
        });
    }

    /// The bytes that `stripped` stands for, unless the file has been edited since.
    pub fn take(&mut self, file: &Path, stripped: &[u8]) -> Option<Vec<u8>> {
        let wanted = fingerprint(stripped);
        let found =
            self.files.iter().position(|one| one.file == file && one.applies_to == wanted)?;
        let mut original = Vec::new();
        let mut copied = 0;
        for (range, bytes) in self.files.remove(found).splices {
            original.extend_from_slice(stripped.get(copied..range.start)?);
            original.extend(bytes);
            copied = range.end;
        }
        original.extend_from_slice(stripped.get(copied..)?);
        Some(original)
    }

    /// Drops the receipts that an edit of `file` has made useless.
    pub fn forget(&mut self, file: &Path) {
        self.files.retain(|one| one.file != file);
    }

    /// Goes back to the stored receipts for a file that could not be changed after all.
    pub fn revert(&mut self, file: &Path, store: &Path) {
        self.forget(file);
        self.files.extend(Self::load(store).files.into_iter().filter(|one| one.file == file));
    }

    /// Notes the folders that writing `file` is about to create.
    pub fn note_folders_of(&mut self, file: &Path) {
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.created_folders.extend(missing.map(Path::to_owned));
    }

    /// Removes the folders that we created for `file`, if they are empty.
    pub fn remove_folders_of(&mut self, file: &Path) {
        for folder in file.ancestors().skip(1) {
            if !self.created_folders.contains(folder) || fs::remove_dir(folder).is_err() {
                break;
            }
            self.created_folders.remove(folder);
        }
    }
}
