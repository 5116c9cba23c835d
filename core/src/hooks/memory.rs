//! What each agent of a session has been told, and whether it can have read that yet.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Batches, ToolCall};
use crate::RepoPath;
use crate::git::ObjectId;

/// Two starts this close together are one, fired twice.
const ECHO: SignedDuration = SignedDuration::from_secs(1);
const MAX_REFUSALS: usize = 128;
/// Where nothing marks the end of an answer, an agent that adjusts its edit at each try never
/// repeats a call. This many refusals of one file for one notice then have to do.
const MAX_UNMARKED_HOLDS: u8 = 2;

/// Names one thing that is told once.
pub(super) type Key = String;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Session {
    pub began: Option<Timestamp>,
    /// The commit that each work tree was at when the session first met it.
    pub first_commits: BTreeMap<String, ObjectId>,
    /// By subagent id; the main agent's is empty.
    pub agents: BTreeMap<String, Agent>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Agent {
    told: BTreeSet<Key>,
    /// What it was told before it lost its context.
    forgotten: BTreeSet<Key>,
    /// Notices of the current batch. The calls that follow them in it were written unawares.
    unread: Vec<Sent>,
    /// How often each file was held in the current batch, by the notice that it waits for.
    holds: BTreeMap<Key, BTreeMap<RepoPath, u8>>,
    /// Whether its host has marked the end of a batch, and so can be trusted to mark the next.
    has_marks: bool,
    /// The newest notice given at a read, for hosts that open each edit with a hidden one.
    at_read: Option<Sent>,
    refusals: Vec<Refusal>,
    /// When it was last greeted, and whether that was a restart.
    greeted: Option<(Timestamp, bool)>,
    /// Whether we have prolonged the turn since the user last spoke.
    pub prolonged: bool,
}

#[derive(Clone, Serialize, Deserialize)]
struct Sent {
    call: Option<String>,
    keys: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct Refusal {
    fingerprint: u64,
    call: Option<String>,
    /// All that the call was refused for, even what did not fit into the notice.
    keys: BTreeSet<Key>,
    /// Whether its batch still goes on.
    #[serde(default)]
    is_current: bool,
}

/// How a call relates to those that were refused.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Attempt {
    First,
    /// The host has fired again for the refused call.
    Echo,
    /// The agent has read the refusal and repeats the call.
    Repeat,
}

impl Agent {
    pub fn was_told(&self, key: &Key) -> bool {
        self.told.contains(key)
    }

    /// What it was told before the current batch.
    pub fn read_keys(&self) -> impl Iterator<Item = &Key> {
        self.told.iter().filter(|key| self.unread.iter().all(|sent| !sent.keys.contains(key)))
    }

    pub fn was_ever_told(&self, key: &Key) -> bool {
        self.was_told(key) || self.forgotten.contains(key)
    }

    /// Whether a write to `files` must wait for the notice `key`: it has not gone out, or went
    /// out in the current batch, whose calls were all written before the model could read it.
    pub fn must_wait_for(&self, key: &Key, files: &[&RepoPath], batches: Batches) -> bool {
        let is_exact = self.has_marks || matches!(batches, Batches::Marked | Batches::SharedId);
        let holds = |file: &&RepoPath| self.holds.get(key).and_then(|all| all.get(*file)).copied();
        let may_hold = is_exact || files.iter().any(|file| holds(file) < Some(MAX_UNMARKED_HOLDS));
        !self.was_told(key) || (may_hold && self.unread.iter().any(|sent| sent.keys.contains(key)))
    }

    /// Counts a refusal of `files` for the notice `key`.
    pub fn hold(&mut self, key: Key, files: &[&RepoPath]) {
        let holds = self.holds.entry(key).or_default();
        for &file in files {
            let count = holds.entry(file.clone()).or_default();
            *count = count.saturating_add(1);
        }
    }

    /// Records a notice that the agent reads before it does anything else.
    pub fn tell(&mut self, keys: impl IntoIterator<Item = Key>) {
        self.told.extend(keys);
    }

    /// Records a notice that arrives with the result of `call`.
    pub fn tell_during(&mut self, call: &ToolCall, keys: Vec<Key>) {
        let keys: Vec<_> = keys.into_iter().filter(|key| self.told.insert(key.clone())).collect();
        if keys.is_empty() {
            return;
        }
        let sent = Sent { call: call.id.clone(), keys };
        if call.action.writes.is_empty() {
            self.at_read = Some(sent.clone());
        }
        self.unread.push(sent);
    }

    /// Brings what the agent has read up to the moment at which it makes `call`.
    pub fn catch_up(&mut self, call: &ToolCall, batches: Batches) {
        if batches == Batches::SharedId && self.unread.iter().any(|sent| sent.call != call.id) {
            self.end_batch();
        }
        let may_hide_a_read =
            batches != Batches::SharedId && call.id.is_some() && !call.action.writes.is_empty();
        if let Some(hidden) = self.at_read.take_if(|sent| may_hide_a_read && sent.call == call.id) {
            self.told.retain(|key| !hidden.keys.contains(key));
        }
    }

    /// `reasons` are what `call` would be refused for now. A repeat shows that the model has read
    /// the refusal, and so ends the batch in which it was given, but no later one.
    pub fn attempt(&mut self, call: &ToolCall, reasons: &BTreeSet<Key>) -> Attempt {
        let is_same =
            |old: &&Refusal| old.fingerprint == call.fingerprint && old.keys.is_superset(reasons);
        match self.refusals.iter().rfind(is_same) {
            None => Attempt::First,
            Some(old) if old.call.is_some() && old.call == call.id => Attempt::Echo,
            Some(old) => {
                if old.is_current {
                    self.end_batch();
                }
                Attempt::Repeat
            }
        }
    }

    pub fn refuse(&mut self, call: &ToolCall, reasons: BTreeSet<Key>) {
        if self.refusals.len() == MAX_REFUSALS {
            self.refusals.remove(0);
        }
        let (fingerprint, call) = (call.fingerprint, call.id.clone());
        self.refusals.push(Refusal { fingerprint, call, keys: reasons, is_current: true });
    }

    /// The next call like `call` is no repeat of a refusal.
    pub fn ran(&mut self, call: &ToolCall) {
        self.refusals.retain(|old| old.fingerprint != call.fingerprint);
    }

    pub fn end_batch(&mut self) {
        self.unread.clear();
        self.holds.clear();
        for refusal in &mut self.refusals {
            refusal.is_current = false;
        }
    }

    /// The host itself says that the batch is over.
    pub fn end_batch_at_mark(&mut self) {
        self.has_marks = true;
        self.end_batch();
    }

    pub fn forget(&mut self) {
        self.forgotten.append(&mut self.told);
        let forgotten = std::mem::take(&mut self.forgotten);
        let Self { has_marks, greeted, prolonged, .. } = *self;
        *self = Self { forgotten, has_marks, greeted, prolonged, ..Self::default() };
    }

    /// Whether this start is the first of its kind just now.
    pub fn greet(&mut self, now: Timestamp, is_restart: bool) -> bool {
        let last = self.greeted.replace((now, is_restart));
        last.is_none_or(|(at, kind)| kind != is_restart || now.duration_since(at).abs() >= ECHO)
    }
}
