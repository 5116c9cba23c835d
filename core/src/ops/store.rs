//! Which file a row goes to, and changing that file safely.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{RecordError, opt_in};
use crate::files::Lock;
use crate::format::Tree;
use crate::ledger::layout::{Layout, pieces_of, row_id};
use crate::ledger::write::{END_MARK, NewRow};
use crate::ledger::{self, Versions, edit, row_files};
use crate::{
    Checkout, DecisionId, Error, Location, Problem, ProblemKind, Records, RepoPath, Source, files,
    text,
};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// How often a change is made again because git or an editor wrote the file at the same moment.
const MAX_RETRIES: usize = 3;
/// A command line on Windows is short.
const MAX_STAGED_AT_ONCE: usize = 64;
/// A ledger with aliases is read as one YAML value, which new rows could take past its limit.
const WHOLE_BYTES: usize = crate::yaml::MAX_BYTES / 2;

/// Adds `rows` to the public or the private ledger, if `allows` has nothing against it once other
/// writers are locked out.
pub(super) fn append(
    checkout: &Checkout,
    source: Source,
    rows: &[NewRow],
    allows: impl Fn() -> Result<(), RecordError>,
) -> Result<(), RecordError> {
    if source == Source::Private {
        return write_private(checkout, |store| store.append(rows, &allows));
    }
    if uses_row_files(checkout) {
        let file = |row: &NewRow| (row_files::path_for(row.id()), row.render("", "\n"));
        return write_row_files(checkout, &rows.iter().map(file).collect::<Vec<_>>(), allows);
    }
    let ledger = Store::public(checkout)?;
    if !ledger.file.exists() {
        opt_in::merge_by_union(checkout)?;
    }
    ledger.append(rows, allows)
}

/// Where [`append`] puts the row `id`, if that is a file of its own.
pub(super) fn row_file_of(
    checkout: &Checkout,
    source: Source,
    id: &DecisionId,
) -> Option<Location> {
    let is_apart = source == Source::Ledger && uses_row_files(checkout);
    is_apart.then(|| Location { file: row_files::path_for(id.as_str()).to_string(), line: Some(1) })
}

/// Whether a new public row gets a file of its own. The rows of an ignored ledger stay out of git.
pub(super) fn uses_row_files(checkout: &Checkout) -> bool {
    checkout.settings().row_files
        && checkout.is_off_default_branch()
        && !opt_in::is_ignored(checkout, ledger::PATH)
}

/// Writes rows to files of their own, and stages those: `git commit -a` takes a row in the ledger
/// along, but no new file. `--intent-to-add` would make `git stash` fail.
pub(super) fn write_row_files(
    checkout: &Checkout,
    files: &[(RepoPath, String)],
    allows: impl Fn() -> Result<(), RecordError>,
) -> Result<(), RecordError> {
    if !files.is_empty() && opt_in::hides_row_files(checkout) {
        opt_in::show_row_files(checkout)?;
    }
    let ledger = Store::public(checkout)?.file;
    let _lock = Lock::folder(ledger.parent().unwrap_or(&ledger))?;
    allows()?;
    for batch in files.chunks(MAX_STAGED_AT_ONCE) {
        let mut retries = 0..MAX_RETRIES;
        while let Some(gone) = write_and_stage(checkout, batch)? {
            retries.next().ok_or(Error::Overtaken(gone))?;
        }
    }
    Ok(())
}

/// Returns a file that is gone again: `git stash` deletes what was staged after it had looked.
fn write_and_stage(
    checkout: &Checkout,
    batch: &[(RepoPath, String)],
) -> Result<Option<PathBuf>, RecordError> {
    let mut written = Vec::new();
    for (path, rows) in batch {
        let store = Store::at(checkout, Source::Ledger, checkout.file(path)?);
        let write = |text: &str, _: &Records| {
            Ok(if text.is_empty() { Some(rows.clone()) } else { edit::absorb(text, &[rows]) })
        };
        store.change(write, &[], |_, new| unreadable(new).is_none())?;
        written.push(store.file);
    }
    // Unlike `git add`, this heeds no ignore rule and no sparse checkout. The rows are recorded
    // even where the index is read-only or locked; see `untracked_rows`.
    let paths = batch.iter().map(|(path, _)| path.as_str());
    checkout.repo().run(["update-index", "--add", "--"].into_iter().chain(paths)).ok();
    files::wait_for_git(&written[0])?;
    Ok(written.into_iter().find(|file| !file.exists()))
}

/// The files of the public ledger that git neither tracks nor ignores. `git commit -a` leaves them out.
pub fn untracked_rows(checkout: &Checkout) -> Result<Vec<RepoPath>, Error> {
    // jj takes new files along by itself.
    if !checkout.root().join(ledger::FOLDER).is_dir() || checkout.root().join(".jj").is_dir() {
        return Ok(Vec::new());
    }
    let listing = ["ls-files", "-z", "--others", "--exclude-standard", "--", ledger::FOLDER];
    let listed = checkout.repo().run(listing)?;
    let holds_rows = |path: &RepoPath| path.as_str() == ledger::PATH || ledger::is_row_file(path);
    Ok(text::decode(&listed).split_terminator('\0').map(RepoPath::new).filter(holds_rows).collect())
}

/// Has `write` change the private ledger or, where that is read-only, a file that waits for it.
pub(super) fn write_private(
    checkout: &Checkout,
    write: impl Fn(&Store) -> Result<(), RecordError>,
) -> Result<(), RecordError> {
    let attempt = |file: Result<PathBuf, Error>| {
        let store = Store::at(checkout, Source::Private, file?);
        opt_in::keep_private(checkout, &store)?;
        write(&store)
    };
    let mut outcome = attempt(checkout.private_ledger());
    for root in checkout.interim_private_roots() {
        let Err(RecordError::Engine(Error::Io { source, .. })) = &outcome else { break };
        if matches!(source.kind(), ErrorKind::StorageFull | ErrorKind::FileTooLarge) {
            break;
        }
        outcome = attempt(files::inside(&root, &RepoPath::new(ledger::PRIVATE_PATH)));
    }
    outcome
}

/// One file of the public or the private ledger, which need not exist.
pub(super) struct Store {
    pub source: Source,
    pub file: PathBuf,
    /// The file, as messages name it.
    pub name: String,
}

impl Store {
    pub fn at(checkout: &Checkout, source: Source, file: PathBuf) -> Self {
        Self { source, name: files::shown(&file, checkout.root()), file }
    }

    /// The one file that trailstone reads too.
    pub fn public(checkout: &Checkout) -> Result<Self, Error> {
        Ok(Self::at(checkout, Source::Ledger, checkout.file(&RepoPath::new(ledger::PATH))?))
    }

    pub fn is_public_ledger(&self) -> bool {
        self.name == ledger::PATH
    }

    /// The files of `source` that exist here.
    pub fn all_of(checkout: &Checkout, source: Source) -> Result<Vec<Self>, Error> {
        let found: Result<Vec<PathBuf>, Error> = if source == Source::Private {
            checkout.private_places().iter().map(|(root, path)| files::inside(root, path)).collect()
        } else {
            let listed = checkout.tree().list(&RepoPath::new(ledger::ROW_FOLDER))?;
            let row_files = listed.into_iter().filter(ledger::is_row_file);
            let paths = [RepoPath::new(ledger::PATH)].into_iter().chain(row_files);
            paths.map(|path| checkout.file(&path)).collect()
        };
        let existing = found?.into_iter().filter(|file| file.is_file());
        Ok(existing.map(|file| Self::at(checkout, source, file)).collect())
    }

    /// What the file holds now; nothing if there is none.
    pub fn text(&self) -> Result<String, Error> {
        Ok(text::decode(&files::read(&self.file)?.unwrap_or_default()).into_owned())
    }

    pub fn parse(&self, text: &str) -> Records {
        ledger::parse(text.as_bytes(), self.source, &self.name)
    }

    fn append(
        &self,
        rows: &[NewRow],
        allows: impl Fn() -> Result<(), RecordError>,
    ) -> Result<(), RecordError> {
        let ids: Vec<&str> = rows.iter().map(NewRow::id).collect();
        self.retrying(|text| {
            let pieces = pieces_of(text);
            // git may have taken the first attempt along, and brought it back.
            if text.contains(ids[0]) && pieces.iter().any(|row| row_id(row.text) == Some(ids[0])) {
                return Ok(text.to_owned());
            }
            allows()?;
            // Nothing before a row that is whole and readable can change how new ones are read.
            let last = pieces
                .last()
                .filter(|last| text.len() < WHOLE_BYTES && last.text.contains(END_MARK));
            let last = last.filter(|last| count(&self.parse(last.text)) == 1);
            let append = |text: &str, _: &Records| {
                Ok(edit::append(if text.is_empty() { edit::HEADER } else { text }, rows))
            };
            let is_added = |old: &Records, new: &Records| count(new) == count(old) + rows.len();
            self.edited(text, last.map_or(0, |last| last.start), append, &ids, is_added)
        })
    }

    /// Under the lock, replaces the text by what `edit` makes of it, provided that the result reads
    /// back as `is_intended`. The rows with the ids in `echoed` get their echoes for trailstone.
    pub fn change(
        &self,
        edit: impl Fn(&str, &Records) -> Result<Option<String>, RecordError>,
        echoed: &[&str],
        is_intended: impl Fn(&Records, &Records) -> bool,
    ) -> Result<(), RecordError> {
        self.retrying(|text| self.edited(text, 0, &edit, echoed, &is_intended))
    }

    fn retrying(
        &self,
        edit: impl Fn(&str) -> Result<String, RecordError>,
    ) -> Result<(), RecordError> {
        let mut retries = 0..MAX_RETRIES;
        loop {
            match edit_text(&self.file, &self.name, |text| Ok((edit(text)?, ()))) {
                Err(RecordError::Engine(Error::Overtaken(_))) if retries.next().is_some() => {}
                outcome => return outcome,
            }
        }
    }

    /// Only the records from the byte `start` on are read.
    fn edited(
        &self,
        text: &str,
        start: usize,
        edit: impl Fn(&str, &Records) -> Result<Option<String>, RecordError>,
        echoed: &[&str],
        is_intended: impl Fn(&Records, &Records) -> bool,
    ) -> Result<String, RecordError> {
        let mut versions = Versions::default();
        let old = versions.records(&text.as_bytes()[start..], self.source, &self.name);
        if let Some(problem) = unreadable(&old) {
            return Err(Error::Unreadable(Box::new(problem.clone())).into());
        }
        let refusal = || match Layout::of(text) {
            Some(_) => RecordError::Layout(self.name.clone()),
            None => RecordError::NotInRows(self.name.clone()),
        };
        let edited = edit(text, &old)?.and_then(|edited| versions.with_echoes(edited, echoed));
        let edited = edited.ok_or_else(refusal)?;
        let new = versions.records(&edited.as_bytes()[start..], self.source, &self.name);
        if is_intended(&old, &new) { Ok(edited) } else { Err(refusal()) }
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
