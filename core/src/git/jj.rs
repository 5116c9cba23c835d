//! A Jujutsu workspace that has no `.git` of its own. Only jj's files are read: its program is
//! too slow for a hook, and need not be on the hook's `PATH`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use super::ObjectId;
use crate::files::real_path;

#[derive(Clone)]
pub(super) struct Workspace {
    root: PathBuf,
    /// The `.jj/repo` folder that all workspaces share.
    repo: PathBuf,
    /// The git repository that holds its commits.
    pub git_dir: PathBuf,
}

impl Workspace {
    pub fn at(root: &Path) -> Option<Self> {
        let own = root.join(".jj/repo");
        let follow = |link: &Path| {
            Some(real_path(&link.with_file_name("").join(fs::read_to_string(link).ok()?)))
        };
        let repo = if own.metadata().ok()?.is_dir() { own } else { follow(&own)? };
        let git_dir = follow(&repo.join("store/git_target"))?;
        git_dir.join("HEAD").is_file().then(|| Self { root: root.to_owned(), repo, git_dir })
    }

    /// The top of the first workspace.
    pub fn main_root(&self) -> Option<&Path> {
        self.repo.parent()?.parent()
    }

    /// The commit that jj calls `@`. Its parent is what git would call `HEAD`.
    pub fn working_commit(&self) -> Option<ObjectId> {
        let stored = |kind: &str, id: &[u8]| fs::read(self.repo.join(kind).join(hex(id))).ok();
        let checkout = fs::read(self.root.join(".jj/working_copy/checkout")).ok()?;
        let operation = stored("op_store/operations", fields(&checkout, 2).next()?)?;
        let view = stored("op_store/views", fields(&operation, 1).next()?)?;
        let name = fields(&checkout, 3).next();
        let entry = fields(&view, 8).find(|entry| fields(entry, 1).next() == name)?;
        ObjectId::parse(&hex(fields(entry, 2).next()?))
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        write!(text, "{byte:02x}").ok();
        text
    })
}

/// The values of one length-delimited field of a Protocol Buffers message.
fn fields(mut message: &[u8], number: usize) -> impl Iterator<Item = &[u8]> {
    let varint = |message: &mut &[u8]| {
        let bytes = message.split_off(..=message.iter().position(|byte| *byte < 0x80)?)?;
        Some(bytes.iter().rfold(0, |value, byte| value << 7 | usize::from(byte & 0x7f)))
    };
    std::iter::from_fn(move || {
        loop {
            let (tag, length) = (varint(&mut message)?, varint(&mut message)?);
            let value = if tag & 7 == 2 { message.split_off(..length)? } else { continue };
            if tag >> 3 == number {
                return Some(value);
            }
        }
    })
}
