//! What a format may tell an agent, and when.

use crate::{Checkout, Decision, RepoPath, Source};

/// A point in an agent's session at which a format may speak.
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

/// Something that a format wants the agent to hear.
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
    pub fn once(key: &str, text: String) -> Self {
        Self { key: Some(key.to_owned()), text, force: Force::Inform }
    }

    /// Words for the agent's context, given every time.
    pub fn always(text: String) -> Self {
        Self { key: None, text, force: Force::Inform }
    }
}

/// How strongly [`Advice`] is put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    /// Add it to the agent's context.
    Inform,
    /// Refuse the call once, and have the agent wait for its user.
    Interrupt,
    /// Have the host ask the user; where it cannot, interrupt.
    Ask,
    /// Keep the turn going.
    Continue,
}

impl Checkout {
    /// The sources that the settings name, and then any other that has records here.
    pub fn sources_in_use(&self) -> Vec<Source> {
        let mut sources = self.settings().sources.clone();
        for found in self.readable_decision_set().iter().flat_map(|set| &set.sources) {
            if !sources.contains(found) {
                sources.push(*found);
            }
        }
        sources
    }

    /// The one source that agents are told to record in: the first in use that replaces the
    /// ledger; or else the ledger, unless that is empty and another format is in use.
    pub fn recording_source(&self) -> Source {
        let ledger_has_rows = self
            .readable_decision_set()
            .is_ok_and(|set| set.decisions.iter().any(|one| one.source == Source::Ledger));
        let sources = self.sources_in_use();
        let first = |replaces_the_ledger: bool| {
            sources.iter().copied().find(|source| {
                let instructions = source.format().instructions();
                instructions.is_some_and(|its| its.replaces_the_ledger == replaces_the_ledger)
            })
        };
        let fallback = if ledger_has_rows { None } else { first(false) };
        first(true).or(fallback).unwrap_or(Source::Ledger)
    }
}
