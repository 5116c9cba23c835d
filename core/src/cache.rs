//! Memos of pure functions, kept under git's common directory.
//!
//! Each kind of memo has a fixed number of slots, so the cache needs no pruning. A slot is
//! overwritten in place and sealed by a checksum of its key and content: a torn, truncated,
//! displaced or outdated file is simply a miss.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::Result;
use crate::format::Formats;

/// Part of every key. postcard stores no field names, so only the same source may decode a memo.
const FORMAT: &str = env!("FOREWARN_SOURCE_HASH");
const CHECKSUM_BYTES: usize = 16;

/// A hash that is wide enough to stand for its input.
pub fn digest(value: &(impl Hash + ?Sized)) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    folder: PathBuf,
    /// Stands for the parsers of the other formats.
    formats: u128,
}

/// A kind of memo.
#[derive(Clone, Copy)]
pub(crate) struct CacheKind {
    pub name: &'static str,
    pub slots: u16,
}

/// The place of one memo.
pub(crate) struct Slot {
    file: PathBuf,
    key: u128,
}

impl Cache {
    pub fn new(state_folder: &Path, formats: Formats) -> Self {
        let formats = digest(&(formats.version, formats.sources().collect::<Vec<_>>()));
        Self { folder: state_folder.join("cache"), formats }
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    /// `subject` picks the slot, so a newer memo on it replaces the older. `inputs` must hold
    /// everything else that the value depends on.
    pub fn slot(&self, kind: CacheKind, subject: &impl Hash, inputs: &impl Hash) -> Slot {
        let subject = digest(subject);
        let file = self.folder.join(format!("{}-{}", kind.name, subject % u128::from(kind.slots)));
        Slot { file, key: digest(&(FORMAT, self.formats, kind.name, subject, inputs)) }
    }
}

impl Slot {
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let bytes = fs::read(&self.file).ok()?;
        let (checksum, content) = bytes.split_first_chunk::<CHECKSUM_BYTES>()?;
        (*checksum == self.checksum(content)).then(|| postcard::from_bytes(content).ok())?
    }

    /// A cache that cannot be written only costs time, so failure is ignored.
    pub fn store(&self, value: &impl Serialize) {
        let Ok(mut bytes) = postcard::to_extend(value, vec![0; CHECKSUM_BYTES]) else { return };
        let checksum = self.checksum(&bytes[CHECKSUM_BYTES..]);
        bytes[..CHECKSUM_BYTES].copy_from_slice(&checksum);
        if self.write(&bytes).is_err()
            && self.file.parent().is_some_and(|folder| fs::create_dir_all(folder).is_ok())
        {
            self.write(&bytes).ok();
        }
    }

    pub fn memoise<T: Serialize + DeserializeOwned>(
        &self,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.load().map_or_else(|| compute().inspect(|value| self.store(value)), Ok)
    }

    fn checksum(&self, content: &[u8]) -> [u8; CHECKSUM_BYTES] {
        (xxh3_128(content) ^ self.key).to_le_bytes()
    }

    /// Neither truncates first nor renames: ext4 answers both by flushing the file to disk.
    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.file)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)
    }
}
