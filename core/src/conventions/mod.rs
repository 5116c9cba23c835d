//! Working conventions that come with the other formats, as commands and as advice for hooks.

pub mod drift;
pub mod journal;
pub mod memory;
pub mod triggers;

use crate::sources::Tree;
use crate::{Checkout, Decision, Error, RepoPath, Result, Scope, text};

/// A point in an agent's session at which a convention may speak.
#[derive(Clone, Copy, Debug)]
pub struct Occasion<'a> {
    /// The host's id for the session.
    pub session: &'a str,
    /// The host's name.
    pub host: &'a str,
    /// What is happening.
    pub step: Step<'a>,
}

/// What an agent is doing.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// The session starts, or goes on after a compaction.
    Start,
    /// The user has typed this.
    Prompt(&'a str),
    /// A tool is about to write or to run a command.
    BeforeChange {
        /// The files that it plainly writes.
        paths: &'a [RepoPath],
        /// The words of each simple command in a shell call.
        commands: &'a [Vec<String>],
    },
    /// A tool has written files.
    AfterChange {
        /// The files.
        paths: &'a [RepoPath],
        /// The decisions in force that govern them.
        decisions: &'a [Decision],
    },
    /// The turn ends, having changed these files.
    TurnEnd(&'a [RepoPath]),
}

/// Something that a convention wants the agent to hear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// Advice with a key is given once per agent; without one, every time.
    pub key: Option<String>,
    /// The words, with any quoted record already made printable and bounded.
    pub text: String,
    /// How to deliver it.
    pub force: Force,
}

impl Advice {
    /// Words for the agent's context, given once per agent under `key`.
    fn once(key: &str, text: String) -> Self {
        Self { key: Some(key.to_owned()), text, force: Force::Inform }
    }

    /// Words for the agent's context, given every time.
    fn always(text: String) -> Self {
        Self { key: None, text, force: Force::Inform }
    }
}

/// How strongly [`Advice`] is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    /// Add it to the agent's context.
    Inform,
    /// Refuse the call once.
    Interrupt,
    /// Have the host ask the user; where it cannot, interrupt.
    Ask,
    /// Keep the turn going.
    Continue,
}

/// What each convention has to say. One that fails does not silence the others.
pub(crate) fn advise(checkout: &Checkout, occasion: &Occasion<'_>) -> [Result<Vec<Advice>>; 4] {
    [triggers::advise, drift::advise, memory::advise, journal::advise]
        .map(|advise| advise(checkout, occasion))
}

/// The files that a list of paths in the settings names. A leading `/` is the repository's root.
fn watched(checkout: &Checkout, entries: &[String]) -> Scope {
    let mut scope = Scope::new(entries.iter().map(|entry| entry.trim_start_matches('/')));
    scope.resolve_brackets(|path| checkout.root().join(path.as_str()).exists());
    scope
}

/// The number of the record that follows the one with the `highest`.
fn next_number(highest: u32) -> Result<u32> {
    highest.checked_add(1).ok_or_else(|| Error::Limit {
        what: "the next record's number".to_owned(),
        limit: u32::MAX.to_string(),
    })
}

/// The text of a working file, or `None` if there is none.
fn read_text(checkout: &Checkout, path: &RepoPath) -> Result<Option<String>> {
    Ok(checkout.tree().read(path)?.map(|bytes| text::decode(&bytes).into_owned()))
}
