//! Changing one of the two ledger files, safely.

use std::path::{Path, PathBuf};

use super::{RecordError, opt_in};
use crate::ledger::layout::Layout;
use crate::ledger::write::NewRow;
use crate::ledger::{self, Versions, edit};
use crate::{Checkout, Error, Problem, ProblemKind, Records, RepoPath, Source, files, text};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The public or the private ledger of a checkout.
pub(super) struct Store {
    pub source: Source,
    pub file: PathBuf,
    /// The file, as messages name it.
    pub name: String,
}

impl Store {
    /// The ledger, which need not exist.
    pub fn of(checkout: &Checkout, source: Source) -> Result<Self, Error> {
        let file = match source {
            Source::Private => checkout.private_ledger()?,
            _ => checkout.file(&RepoPath::new(ledger::PATH))?,
        };
        let name = file.strip_prefix(checkout.root()).unwrap_or(&file).display().to_string();
        Ok(Self { source, file, name })
    }

    /// What the file holds now; nothing if there is none.
    pub fn text(&self) -> Result<String, Error> {
        Ok(text::decode(&files::read(&self.file)?.unwrap_or_default()).into_owned())
    }

    pub fn parse(&self, text: &str) -> Records {
        ledger::parse(text.as_bytes(), self.source, &self.name)
    }

    /// Appends `rows`, if `allows` has nothing against what the file holds by then.
    pub fn append(
        &self,
        checkout: &Checkout,
        rows: &[NewRow],
        allows: impl FnOnce(&Records) -> Result<(), RecordError>,
    ) -> Result<(), RecordError> {
        if self.source == Source::Private {
            opt_in::keep_private(checkout, self)?;
        } else if !self.file.exists() {
            opt_in::merge_by_union(checkout)?;
        }
        let append = |text: &str, records: &Records| {
            allows(records)?;
            Ok(edit::append(if text.is_empty() { edit::HEADER } else { text }, rows))
        };
        self.change(append, |old, new| count(new) == count(old) + rows.len())
    }

    /// Under the lock, replaces the text by what `edit` makes of it, provided that the result reads
    /// back as `is_intended`.
    pub fn change(
        &self,
        edit: impl FnOnce(&str, &Records) -> Result<Option<String>, RecordError>,
        is_intended: impl FnOnce(&Records, &Records) -> bool,
    ) -> Result<(), RecordError> {
        let mut versions = Versions::default();
        let mut read = |text: &str| versions.records(text.as_bytes(), self.source, &self.name);
        edit_text(&self.file, &self.name, |text| {
            let old = read(text);
            if let Some(problem) = unreadable(&old) {
                return Err(Error::Unreadable(Box::new(problem.clone())).into());
            }
            let refusal = || match Layout::of(text) {
                Some(_) => RecordError::Layout(self.name.clone()),
                None => RecordError::NotInRows(self.name.clone()),
            };
            let edited = edit(text, &old)?.ok_or_else(refusal)?;
            let new = read(&edited);
            if is_intended(&old, &new) { Ok((edited, ())) } else { Err(refusal()) }
        })
    }
}

pub(super) fn unreadable(records: &Records) -> Option<&Problem> {
    records.problems.iter().find(|problem| problem.kind == ProblemKind::Unreadable)
}

pub(super) fn count(records: &Records) -> usize {
    records.decisions.len() + records.validations.len() + records.goals.len()
}

/// As [`files::edit`], on the text that follows any byte order mark. A file in UTF-16 is
/// written back in UTF-8, since git can neither show nor merge it otherwise.
pub(super) fn edit_text<T>(
    file: &Path,
    name: &str,
    change: impl FnOnce(&str) -> Result<(String, T), RecordError>,
) -> Result<T, RecordError> {
    files::edit(file, |bytes| {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        if is_garbled {
            return Err(RecordError::NotUtf8(name.to_owned()));
        }
        let (edited, outcome) = change(&text)?;
        if edited != text {
            let has_mark = bytes.starts_with(BYTE_ORDER_MARK.as_bytes());
            bytes.truncate(if has_mark { BYTE_ORDER_MARK.len() } else { 0 });
            bytes.extend(edited.as_bytes());
        }
        Ok(outcome)
    })
}
