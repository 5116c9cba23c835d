//! What each agent of a session has been told, and whether it can have read that yet.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Batches, ToolCall};

const LONGEST_BATCH: SignedDuration = SignedDuration::from_secs(30);
const TIMED_BATCH: SignedDuration = SignedDuration::from_secs(1);
/// Two starts this close together are one, fired twice.
const ECHO: SignedDuration = SignedDuration::from_secs(1);
const MAX_REFUSALS: usize = 128;

/// Names one thing that is told once.
pub(super) type Key = String;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Session {
    pub began: Option<Timestamp>,
    /// By subagent id; the main agent's is empty.
    pub agents: BTreeMap<String, Agent>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Agent {
    told: BTreeSet<Key>,
    /// What it was told before it lost its context.
    forgotten: BTreeSet<Key>,
    /// Notices of the current batch. The calls that follow them in it were written unawares.
    unread: Vec<Sent>,
    /// The fingerprints of the calls that were let through in the current batch, and still run.
    running: Vec<u64>,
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
    at: Timestamp,
    /// The last sign that the host was still working through the batch.
    busy_at: Timestamp,
    call: Option<String>,
    keys: Vec<Key>,
}

#[derive(Serialize, Deserialize)]
struct Refusal {
    fingerprint: u64,
    call: Option<String>,
    /// All that the call was refused for, even what did not fit into the notice.
    keys: BTreeSet<Key>,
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

    pub fn was_ever_told(&self, key: &Key) -> bool {
        self.was_told(key) || self.forgotten.contains(key)
    }

    /// Whether the notice went out in the current batch.
    pub fn has_yet_to_read(&self, key: &Key) -> bool {
        self.unread.iter().any(|sent| sent.keys.contains(key))
    }

    /// Records a notice that the agent reads before it does anything else.
    pub fn tell(&mut self, keys: impl IntoIterator<Item = Key>) {
        self.told.extend(keys);
    }

    /// Records a notice that arrives with the result of `call`.
    pub fn tell_during(&mut self, call: &ToolCall, keys: Vec<Key>, now: Timestamp) {
        let keys: Vec<_> = keys.into_iter().filter(|key| self.told.insert(key.clone())).collect();
        if keys.is_empty() {
            return;
        }
        let sent = Sent { at: now, busy_at: now, call: call.id.clone(), keys };
        if call.action.writes.is_empty() {
            self.at_read = Some(sent.clone());
        }
        self.unread.push(sent);
    }

    /// Brings what the agent has read up to the moment at which it makes `call`.
    pub fn catch_up(&mut self, call: &ToolCall, batches: Batches, now: Timestamp) {
        self.unread.retain(|sent| {
            // A call may arrive while another process is still working on the notice.
            now.duration_since(sent.at).abs() < LONGEST_BATCH
                && match batches {
                    Batches::Marked => true,
                    Batches::SharedId => sent.call == call.id,
                    Batches::Timed => now.duration_since(sent.busy_at) < TIMED_BATCH,
                }
        });
        for sent in &mut self.unread {
            sent.busy_at = sent.busy_at.max(now);
        }
        if self.unread.is_empty() {
            self.end_batch();
        }
        let may_hide_a_read =
            batches != Batches::SharedId && call.id.is_some() && !call.action.writes.is_empty();
        if let Some(hidden) = self.at_read.take_if(|sent| may_hide_a_read && sent.call == call.id) {
            self.told.retain(|key| !hidden.keys.contains(key));
        }
    }

    /// `reasons` are what `call` would be refused for now.
    pub fn attempt(&self, call: &ToolCall, reasons: &BTreeSet<Key>) -> Attempt {
        let is_same =
            |old: &&Refusal| old.fingerprint == call.fingerprint && old.keys.is_superset(reasons);
        match self.refusals.iter().rfind(is_same) {
            None => Attempt::First,
            Some(old) if old.call.is_some() && old.call == call.id => Attempt::Echo,
            Some(_) => Attempt::Repeat,
        }
    }

    pub fn refuse(&mut self, call: &ToolCall, reasons: BTreeSet<Key>) {
        if self.refusals.len() == MAX_REFUSALS {
            self.refusals.remove(0);
        }
        let (fingerprint, call) = (call.fingerprint, call.id.clone());
        self.refusals.push(Refusal { fingerprint, call, keys: reasons });
    }

    pub fn lets_run(&mut self, call: &ToolCall, batches: Batches) {
        if batches != Batches::SharedId && !self.unread.is_empty() {
            self.running.push(call.fingerprint);
        }
    }

    /// The next call like `call` is no repeat of a refusal. And however long it took, the model
    /// has had no turn meanwhile, so its batch goes on.
    pub fn ran(&mut self, call: &ToolCall, now: Timestamp) {
        self.refusals.retain(|old| old.fingerprint != call.fingerprint);
        if let Some(index) = self.running.iter().position(|&one| one == call.fingerprint) {
            self.running.swap_remove(index);
            for sent in &mut self.unread {
                (sent.at, sent.busy_at) = (now, now);
            }
        }
    }

    pub fn end_batch(&mut self) {
        self.unread.clear();
        self.running.clear();
    }

    pub fn forget(&mut self) {
        self.forgotten.append(&mut self.told);
        let forgotten = std::mem::take(&mut self.forgotten);
        *self =
            Self { forgotten, greeted: self.greeted, prolonged: self.prolonged, ..Self::default() };
    }

    /// Whether this start is the first of its kind just now.
    pub fn greet(&mut self, now: Timestamp, is_restart: bool) -> bool {
        let last = self.greeted.replace((now, is_restart));
        last.is_none_or(|(at, kind)| kind != is_restart || now.duration_since(at).abs() >= ECHO)
    }
}
