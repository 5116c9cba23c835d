//! Unpacking many objects that are deltas of each other.
//!
//! gix inflates the base of a chain of deltas again for every object that is built on it. The
//! versions of one ledger or one folder share a base, so that was most of a walk through history.
//! Whatever is unusual or damaged here is left to gix, which reads it or names the fault.

use std::path::Path;
use std::sync::Arc;

use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;
use gix::zlib::Inflate;

use super::ObjectId;
use super::recent::Recent;
use crate::files;

/// The versions that a walk meets next are built on those that it has just met.
const KEPT_BYTES: usize = 4 << 20;
/// git makes no longer chain, and a damaged one may be a ring.
const MAX_DEPTH: usize = 4096;

pub(super) struct Packs {
    bundles: Vec<Bundle>,
    /// The pack that held the last object, and most likely holds the next.
    last: usize,
    inflate: Inflate,
    /// By pack and offset.
    unpacked: Recent<(usize, u64), Arc<Vec<u8>>, KEPT_BYTES>,
}

impl Packs {
    pub fn open(objects: &Path, hash: gix::hash::Kind) -> Self {
        let files = std::fs::read_dir(objects.join("pack")).into_iter().flatten().flatten();
        let indices = files.map(|file| file.path());
        let indices = indices.filter(|path| path.extension().is_some_and(|end| end == "idx"));
        Self {
            bundles: indices.flat_map(|index| Bundle::at(index, hash)).collect(),
            last: 0,
            inflate: Inflate::default(),
            unpacked: Recent::default(),
        }
    }

    pub fn read(&mut self, id: ObjectId) -> Option<Arc<Vec<u8>>> {
        let mut numbers = (self.last..self.bundles.len()).chain(0..self.last);
        let (number, position) =
            numbers.find_map(|number| Some((number, self.bundles[number].index.lookup(id.0)?)))?;
        self.last = number;
        let Bundle { pack, index } = &self.bundles[number];
        let mut offset = index.pack_offset_at_index(position);

        let mut chain = Vec::new();
        let mut object = loop {
            if let Some(known) = self.unpacked.get(&(number, offset)) {
                break Some(known);
            }
            if chain.len() >= MAX_DEPTH {
                return None;
            }
            let entry = pack.entry(offset).ok()?;
            let header = entry.header;
            chain.push((offset, entry));
            match header {
                Header::OfsDelta { base_distance } => offset = offset.checked_sub(base_distance)?,
                Header::RefDelta { base_id } => {
                    offset = index.pack_offset_at_index(index.lookup(base_id)?);
                }
                _ => break None,
            }
        };
        let is_alone = chain.len() == 1;
        for (offset, entry) in chain.into_iter().rev() {
            let mut bytes = vec![0; bounded(entry.decompressed_size)?];
            pack.decompress_entry(&entry, &mut self.inflate, &mut bytes).ok()?;
            if let Some(base) = object {
                bytes = patched(&base, &bytes)?;
            }
            let bytes = Arc::new(bytes);
            if !(is_alone && entry.header == Header::Commit) {
                self.unpacked.insert((number, offset), Arc::clone(&bytes), bytes.len());
            }
            object = Some(bytes);
        }
        object
    }
}

fn bounded(size: u64) -> Option<usize> {
    usize::try_from(size).ok().filter(|_| size <= files::MAX_BYTES)
}

/// Applies a delta, as gitformat-pack(5) defines it. gix keeps its own function private.
fn patched(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let mut size = || {
        let digits = delta.split_off(..=delta.iter().take(9).position(|byte| *byte < 0x80)?)?;
        bounded(digits.iter().rfold(0, |size, byte| size << 7 | u64::from(byte & 0x7f)))
    };
    let (base_size, size) = (size()?, size()?);
    let mut result = Vec::with_capacity(size);
    while let Some(&instruction) = delta.split_off_first().filter(|_| result.len() <= size) {
        if instruction < 0x80 {
            result.extend_from_slice(delta.split_off(..usize::from(instruction))?);
            continue;
        }
        // Each low bit says whether one byte of the offset (four) or of the length (three) follows.
        let mut fields = [0_usize; 2];
        for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
            fields[bit / 4] |= usize::from(*delta.split_off_first()?) << (bit % 4 * 8);
        }
        let [start, length] = fields;
        let length = if length == 0 { 0x10000 } else { length };
        result.extend_from_slice(base.get(start..)?.get(..length)?);
    }
    (base.len() == base_size && result.len() == size).then_some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_copies_and_inserts() {
        // From 6 bytes to 7: copy 3 from offset 3, insert "--", copy 2 from the start.
        let delta = [6, 7, 0x91, 3, 3, 2, b'-', b'-', 0x90, 2];
        assert_eq!(patched(b"abcdef", &delta).unwrap(), b"def--ab");
        for cut in 0..delta.len() {
            assert_eq!(patched(b"abcdef", &delta[..cut]), None);
        }
        assert_eq!(patched(b"abcdefg", &delta), None);
    }

    #[test]
    fn a_copy_with_no_length_takes_64_kib() {
        let base: Vec<u8> = (0..=255).cycle().take(0x10001).collect();
        let delta = [0x81, 0x80, 4, 0x80, 0x80, 4, 0x81, 1];
        assert_eq!(patched(&base, &delta).unwrap(), base[1..]);
    }
}
