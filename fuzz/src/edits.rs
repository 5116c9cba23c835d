//! Writes to a file that holds the input. Each must do what it says or refuse, and lose nothing.

use std::fs;
use std::path::PathBuf;

use forewarn_core::format::Format;
use forewarn_core::ops::{self, Approval, Draft};
use forewarn_core::settings::{self, Settings};
use forewarn_core::{Checkout, Decision, Environment, Status, View, ledger};
use forewarn_formats::drift::{Review, Session, Stake};
use forewarn_formats::journal::{Journal, NewEntry};
use forewarn_formats::memory::{self, Proposal};

use crate::formats::{DRIFT_FILE, LOG_FILE, read};

const TEXT: &str = "New: a | b # \"c\"";

/// A repository with no commit, and one file.
struct Scratch {
    checkout: Checkout,
    path: &'static str,
    file: PathBuf,
    _folder: tempfile::TempDir,
}

impl Scratch {
    fn with(path: &'static str, data: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (root, file) = (folder.path(), folder.path().join(path));
        for folder in [&root.join(".git/objects"), &root.join(".git/refs"), file.parent().unwrap()]
        {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(root.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        fs::write(&file, data).unwrap();
        let environment = Environment::empty(root)
            .with_formats(forewarn_formats::FORMATS)
            .with("PATH", Environment::of_process().var("PATH").unwrap_or_default())
            .with("GIT_CONFIG_NOSYSTEM", "1")
            .with("TZ", "UTC");
        let checkout = Checkout::discover(root, &environment, View::COMMAND).unwrap();
        Self { checkout, path, file, _folder: folder }
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(&self.file).unwrap()
    }

    /// The decisions after `write`, unless it refused. No decision may be lost or reworded.
    fn after<T, E>(
        &self,
        format: &dyn Format,
        write: impl FnOnce(&Checkout) -> Result<T, E>,
    ) -> Option<Vec<Decision>> {
        let before = self.bytes();
        if write(&self.checkout.reopen().unwrap()).is_err() {
            assert_eq!(before, self.bytes(), "a refused write changed the file");
            return None;
        }
        let after = read(format, self.path, &self.bytes()).decisions;
        for old in read(format, self.path, &before).decisions {
            let is_kept = |new: &Decision| {
                (&new.id, &new.text, &new.scope) == (&old.id, &old.text, &old.scope)
            };
            assert!(after.iter().any(is_kept), "{old:?} was lost");
        }
        Some(after)
    }

    fn adds<T, E>(&self, format: &dyn Format, write: impl FnOnce(&Checkout) -> Result<T, E>) {
        let count = read(format, self.path, &self.bytes()).decisions.len();
        if let Some(after) = self.after(format, write) {
            assert_eq!(after.len(), count + 1, "the new record does not read back");
        }
    }

    fn first(&self, format: &dyn Format, status: Status) -> Option<Decision> {
        let mut decisions = read(format, self.path, &self.bytes()).decisions.into_iter();
        decisions.find(|decision| decision.status == status)
    }
}

fn assert_left(status: Status, old: &Decision, after: Option<Vec<Decision>>) {
    if let Some(after) = after {
        let new = after.iter().find(|new| new.id == old.id).unwrap();
        assert_ne!(new.status, status, "{old:?} kept its status");
    }
}

pub fn ledger(data: &[u8]) {
    let format = &ledger::Ledger;
    let scratch = Scratch::with(ledger::PATH, data);
    if let Some(old) = scratch.first(format, Status::Proposed) {
        let ratify = |checkout: &_| ops::ratify(checkout, &old.id, Approval::Relayed);
        assert_left(Status::Proposed, &old, scratch.after(format, ratify));
    }
    let draft = Draft { text: Some(TEXT.to_owned()), ..Draft::default() };
    scratch.adds(format, |checkout| ops::decide(checkout, &draft));
}

pub fn settings(data: &[u8]) {
    let scratch = Scratch::with(settings::PATH, data);
    let Ok(mut expected) = Settings::parse(data) else { return };
    if ops::turn_on(&scratch.checkout, forewarn_formats::drift::SOURCE).is_ok_and(|changed| changed)
    {
        expected.sources.push(forewarn_formats::drift::SOURCE);
    }
    assert_eq!(Settings::parse(&scratch.bytes()), Ok(expected));
}

pub fn decision_memory(data: &[u8]) {
    let format = &memory::Memory;
    let scratch = Scratch::with(memory::PATH, data);
    if let Some(old) = scratch.first(format, Status::Active) {
        let deprecate = |checkout: &_| memory::deprecate(checkout, old.id.as_str(), "not needed");
        assert_left(Status::Active, &old, scratch.after(format, deprecate));
    }
    if let Some(old) = scratch.first(format, Status::Proposed) {
        let approve = |checkout: &_| memory::approve(checkout, old.id.as_str());
        assert_left(Status::Proposed, &old, scratch.after(format, approve));
    }
    let proposal = Proposal {
        title: TEXT.to_owned(),
        category: "POLICY".to_owned(),
        context: TEXT.to_owned(),
        decision: TEXT.to_owned(),
        rationale: TEXT.to_owned(),
        consequences: TEXT.to_owned(),
        ..Proposal::default()
    };
    scratch.adds(format, |checkout| memory::propose(checkout, &proposal));
}

pub fn drift(data: &[u8]) {
    let format = &forewarn_formats::drift::Drift;
    let scratch = Scratch::with(DRIFT_FILE, data);
    let session = Session::new(&scratch.checkout, "s");
    let number = |old: &Decision| old.id.as_str().trim_start_matches("s/").parse().unwrap();
    if let Some(old) = scratch.first(format, Status::Proposed) {
        scratch.after(format, |_| session.accept(number(&old)));
    }
    if let Some(old) = scratch.first(format, Status::Active).filter(|old| old.text != TEXT) {
        let review = Review { touches: vec![Stake::Cost], confirmed: true, ..Review::default() };
        let replace = |_: &_| session.replace(number(&old), Some(TEXT), &review);
        scratch.after(format, replace);
        assert_left(Status::Active, &old, scratch.after(format, replace));
    }
    let unused_scope = "s".repeat(data.len().min(3000) + 1);
    scratch.adds(format, |_| session.add(&unused_scope, TEXT, None));
}

pub fn journal(data: &[u8]) {
    let scratch = Scratch::with(LOG_FILE, data);
    let journal = Journal::of(&scratch.checkout);
    journal.verify(None).unwrap();
    let text = String::from_utf8_lossy(data);
    let decisions = [TEXT.to_owned()];
    let entry = NewEntry {
        slug: TEXT,
        target: Some(&text),
        examination: Some(&text.replace("[!", "")),
        decisions: &decisions,
        ..NewEntry::default()
    };
    scratch.adds(&forewarn_formats::journal::TrailLog, |_| journal.append(&entry));
    assert!(scratch.bytes().starts_with(data));
}
