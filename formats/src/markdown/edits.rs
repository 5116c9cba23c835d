//! Changes by line that keep every other byte of a file.

use std::collections::BTreeMap;
use std::io;
use std::ops::RangeInclusive;
use std::path::Path;

use forewarn_core::{Error, files, text};

use super::Document;
use super::document::line_break;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Changes to one file, by its line numbers before any change. Text may hold several lines
/// parted by `\n`, has no line end of its own, and is written with the file's line ends.
#[derive(Debug, Default)]
pub struct Edits {
    replaced: BTreeMap<usize, Option<String>>,
    inserted: BTreeMap<usize, Vec<String>>,
    appended: Vec<String>,
}

impl Edits {
    /// Puts `text` in place of a line.
    pub fn replace(&mut self, line: usize, text: impl Into<String>) {
        self.replaced.insert(line, Some(text.into()));
    }

    /// Puts `text` in place of a run of lines.
    pub fn replace_lines(&mut self, lines: RangeInclusive<usize>, text: impl Into<String>) {
        self.replaced.extend(lines.clone().map(|line| (line, None)));
        self.replace(*lines.start(), text);
    }

    /// Puts `text` below a line, and below what was put there before.
    pub fn insert_after(&mut self, line: usize, text: impl Into<String>) {
        self.inserted.entry(line).or_default().push(text.into());
    }

    /// Puts `text` at the end of the file, starting on a line of its own.
    pub fn append(&mut self, text: impl Into<String>) {
        self.appended.push(text.into());
    }

    fn applied_to(&self, bytes: &[u8]) -> Result<Vec<u8>, String> {
        if self.replaced.is_empty() && self.inserted.is_empty() && self.appended.is_empty() {
            return Ok(bytes.to_vec());
        }
        if is_utf16(bytes) {
            return Err("it is UTF-16; save it as UTF-8 first".to_owned());
        }
        let line_break = line_break(bytes);
        let line_end = if line_break == b'\r' { "\r" } else { files::line_end(bytes) };
        let body = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let mark = bytes.len() - body.len();
        let mut new = bytes[..mark].to_vec();
        let add = |new: &mut Vec<u8>, texts: &[String]| {
            for text in texts {
                if new.len() > mark && !new.ends_with(&[line_break]) {
                    new.extend(line_end.bytes());
                }
                new.extend(text.replace('\n', line_end).bytes().chain(line_end.bytes()));
            }
        };
        for (line, number) in body.split_inclusive(|&byte| byte == line_break).zip(1..) {
            if let Some(text) = self.replaced.get(&number) {
                let old = str::from_utf8(line).map_err(|_| {
                    format!("line {number} is not UTF-8; save the file as UTF-8 first")
                })?;
                let own_end = &old[old.trim_end_matches(['\r', '\n']).len()..];
                if let Some(text) = text {
                    new.extend(text.replace('\n', line_end).bytes().chain(own_end.bytes()));
                }
            } else {
                new.extend(line);
            }
            add(&mut new, self.inserted.get(&number).map_or(&[], Vec::as_slice));
        }
        add(&mut new, &self.appended);
        Ok(new)
    }
}

/// Whether a file says that it is UTF-16, which is read but never written.
pub fn is_utf16(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes).is_some_and(|(found, _)| found != encoding_rs::UTF_8)
}

/// Writes `text` to a file that is absent or empty. Says whether it was.
pub fn create_file(file: &Path, text: &str) -> forewarn_core::Result<bool> {
    edit_file(file, |document, edits| {
        if document.lines.is_empty() {
            edits.append(text);
        }
        Ok(document.lines.is_empty())
    })
}

/// Under the lock of its folder, reads `file` and makes the edits that `change` asks for, in one
/// step. An absent file has no lines. Nothing is written if `change` fails.
pub fn edit_file<T, E: From<Error>>(
    file: &Path,
    change: impl FnOnce(&Document<'_>, &mut Edits) -> Result<T, E>,
) -> Result<T, E> {
    files::edit(file, |bytes| {
        let mut edits = Edits::default();
        let outcome = change(&Document::parse(&text::decode(bytes)), &mut edits)?;
        let refusal =
            |cause| Error::io("edit", file)(io::Error::new(io::ErrorKind::InvalidData, cause));
        *bytes = edits.applied_to(bytes).map_err(refusal)?;
        Ok(outcome)
    })
}
