//! What a format may tell an agent, and when.

use crate::git::ObjectId;
use crate::{Checkout, Decision, RepoPath, Source};

/// A point in an agent's session at which a format may speak.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    /// The host's id for the session.
    pub session: &'a str,
    /// The host's name.
    pub host: &'a str,
    /// The rule files that the host loads by itself.
    pub loads: &'a [Loading],
    /// The agent that would hear it.
    pub agent: &'a dyn Listener,
    /// What is happening.
    pub step: Step<'a>,
}

/// What a format may learn of an agent. Nothing is read until it asks.
pub trait Listener {
    /// The keys that start with `prefix`, of the advice that it has had the chance to read.
    fn read_keys(&self, prefix: &str) -> Vec<&str>;
    /// The commit at which its session first met this checkout, unless that is now.
    fn first_commit(&self) -> Option<ObjectId>;
    /// Whether one of its tools has written `path`.
    fn has_written(&self, path: &RepoPath) -> bool;
    /// The folder that its host was started in; the root, if that lies outside.
    fn home_folder(&self) -> RepoPath;

    /// Whether it has had the chance to read the advice with `key`.
    fn has_read(&self, key: &str) -> bool {
        self.read_keys(key).contains(&key)
    }
}

/// Rule files that a host loads by itself: at its start, those that apply to all of the folder that
/// it starts in, and the others when a tool touches a file that they apply to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Loading {
    /// Such as `AGENTS.md` or `.claude/rules`.
    pub places: &'static [&'static str],
    /// The touches that make it load one.
    pub on: &'static [Access],
    /// When it does so at all.
    pub condition: Condition,
}

impl Loading {
    /// With no condition.
    pub const fn of(places: &'static [&'static str], on: &'static [Access]) -> Self {
        Self { places, on, condition: Condition::Always }
    }

    /// The same, only under `condition`.
    pub const fn only(self, condition: Condition) -> Self {
        Self { condition, ..self }
    }
}

/// When a [`Loading`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// Always.
    Always,
    /// If it finds none of these places at its start.
    Without(&'static [&'static str]),
    /// If this JSON file, in the project or the user's home, has that name as a value.
    NamedIn(&'static str, &'static str),
}

/// How a call touches a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// With the host's tool for reading.
    Read,
    /// With its tools for editing.
    Write,
    /// With a command such as `cat`.
    ShellRead,
    /// With any other command.
    ShellWrite,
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
    /// A tool touches files. This comes before it runs, and again afterwards.
    Touch {
        /// The files.
        paths: &'a [RepoPath],
        /// How.
        access: Access,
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

    /// No words: the agent already knows what `key` stands for.
    pub fn known(key: String) -> Self {
        Self { key: Some(key), text: String::new(), force: Force::Inform }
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
    /// Give it as a decision in force is given, after those.
    Govern,
    /// Refuse a write once, as for a reversal.
    Hold,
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
        let replaces_the_ledger = |source: Source| match source {
            Source::Trailers => Some(true),
            other => other.format().instructions().map(|its| its.replaces_the_ledger),
        };
        let first =
            |does| sources.iter().copied().find(|one| replaces_the_ledger(*one) == Some(does));
        let fallback = if ledger_has_rows { None } else { first(false) };
        first(true).or(fallback).unwrap_or(Source::Ledger)
    }
}
