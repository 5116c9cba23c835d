//! Reading the content of many files at once.

use std::fs::File;
use std::io::Read;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

use gix::index::entry::{Stage, Stat, stat};
use gix::index::fs::Metadata;

use super::{ObjectId, Repo};
use crate::{RepoPath, Result, files};

const MAX_THREADS: usize = 12;
/// A thread takes this many neighbours at a time.
const BATCH: usize = 64;
/// git calls a file binary if this many leading bytes hold a zero.
const SNIFFED_BYTES: usize = 8_000;
const FIRST_READ: usize = 128 << 10;
/// Reading the index costs about as much as unpacking this many blobs.
const WORTH_THE_INDEX: usize = 256;

/// As git tells, except that UTF-16 with its mark is text.
pub(crate) fn is_binary(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_none()
        && memchr::memchr(0, &bytes[..bytes.len().min(SNIFFED_BYTES)]).is_some()
}

/// A file that differs between two trees, with its blob on each side where it is a regular file.
pub(crate) struct ChangedBlob {
    pub path: RepoPath,
    pub old: Option<ObjectId>,
    pub new: Option<ObjectId>,
}

impl Repo {
    /// Between two root trees, where `None` is the empty one.
    pub(crate) fn changed_blobs(
        &self,
        old: Option<ObjectId>,
        new: ObjectId,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<ChangedBlob>> {
        let old = old.unwrap_or(ObjectId(gix::ObjectId::empty_tree(self.gix.object_hash())));
        let mut changed = Vec::new();
        self.diff([old, new], is_wanted, &mut |path, old, new| {
            let [old, new] =
                [old, new].map(|entry| entry.filter(|one| one.is_regular_file()).map(|one| one.id));
            changed.push(ChangedBlob { path: RepoPath::new(path), old, new });
        })?;
        Ok(changed)
    }

    /// What `search` finds in the new blob of each of `files` that `is_wanted`, in no order.
    ///
    /// A working file is read several times faster than a packed blob, so it stands in wherever
    /// the index vouches for it.
    pub(crate) fn search_blobs<T: Send>(
        &self,
        files: &[ChangedBlob],
        is_wanted: impl Fn(&RepoPath) -> bool + Sync,
        search: impl Fn(&RepoPath, &[u8]) -> Option<T> + Sync,
    ) -> Result<Vec<(RepoPath, T)>> {
        let index = (files.len() >= WORTH_THE_INDEX).then(|| self.unchecked_index()).flatten();
        let next = AtomicUsize::new(0);
        let work = |repo: &Self| {
            let (mut found, mut buffer) = (Vec::new(), Vec::new());
            while let Some(batch) = files.chunks(BATCH).nth(next.fetch_add(1, Ordering::Relaxed)) {
                repo.check_deadline()?;
                for ChangedBlob { path, new, .. } in batch {
                    let Some(id) = new.filter(|_| is_wanted(path)) else { continue };
                    let working = index
                        .as_ref()
                        .and_then(|index| repo.working_copy(index, path, id, &mut buffer));
                    let outcome = match working.map(|bytes| (search(path, bytes), bytes)) {
                        Some((None, _)) => None,
                        Some((outcome, bytes)) if Self::is_blob(id, bytes) => outcome,
                        // A filter such as git-lfs makes a working file differ from its blob.
                        _ => repo.bounded_blob(id)?.and_then(|bytes| search(path, &bytes)),
                    };
                    found.extend(outcome.map(|outcome| (path.clone(), outcome)));
                }
            }
            Ok(found)
        };
        let wanted = (files.len() / BATCH).min(MAX_THREADS);
        if wanted < 2 {
            return work(self);
        }
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(wanted);
        std::thread::scope(|scope| {
            let spawn = |_| {
                let (repo, work) = (self.for_another_thread(), &work);
                scope.spawn(move || work(&repo))
            };
            let others: Vec<_> = (1..threads).map(spawn).collect();
            let mut found = work(self)?;
            for other in others {
                found
                    .extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(found)
        })
    }

    /// `None` if it is past the size of any file that is read.
    pub(crate) fn bounded_blob(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        let is_too_large =
            self.gix.find_header(id.0).is_ok_and(|header| header.size() > files::MAX_BYTES);
        (!is_too_large).then(|| self.object(id)).transpose()
    }

    fn is_blob(id: ObjectId, bytes: &[u8]) -> bool {
        gix::objs::compute_hash(id.0.kind(), gix::objs::Kind::Blob, bytes)
            .is_ok_and(|hash| hash == id.0)
    }

    /// The working file, if it is untouched since it was staged as `id`. Of a binary file, the start.
    fn working_copy<'b>(
        &self,
        index: &gix::index::File,
        path: &RepoPath,
        id: ObjectId,
        buffer: &'b mut Vec<u8>,
    ) -> Option<&'b [u8]> {
        let entry = index.entry_by_path_and_stage(path.as_str().into(), Stage::Unconflicted)?;
        let options = stat::Options { use_nsec: true, ..stat::Options::default() };
        if entry.id != id.0 || entry.stat.is_racy(index.timestamp(), options) {
            return None;
        }
        let mut file = File::open(self.root().join(path.as_str())).ok()?;
        let metadata = Metadata::from_file(&file).ok()?;
        if !entry.stat.matches(&Stat::from_fs(&metadata).ok()?, options)
            || metadata.len() > files::MAX_BYTES
        {
            return None;
        }
        let size = usize::try_from(metadata.len()).ok()?;
        let mut read = 0;
        for end in [size.min(FIRST_READ), size] {
            if end > read && !is_binary(&buffer[..read]) {
                buffer.resize(buffer.len().max(end), 0);
                file.read_exact(&mut buffer[read..end]).ok()?;
                read = end;
            }
        }
        Some(&buffer[..read])
    }
}
