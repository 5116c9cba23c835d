//! The room and the time that all checkouts of one event share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::memory::Session;
use super::scripts::Mark;
use crate::Environment;
use crate::activity::store::{StateKey, Stored};

/// The most files that one event judges under one decision. No notice could name more.
pub(super) const MAX_JUDGED: usize = 200;
const MAX_DECISIONS: usize = 10;
/// After this, history is left unread and only the governing decisions are named.
const TIME: Duration = Duration::from_secs(3);

pub(super) struct Budget {
    max_bytes: usize,
    held_bytes: Cell<usize>,
    decisions: Cell<usize>,
    deadline: Cell<Instant>,
    may_wait: Cell<bool>,
    /// Whether a notice has been worded since this was last taken.
    pub has_new_notice: Cell<bool>,
    /// Sessions that count a notice as told. They stay locked and unsaved until it is written out.
    pub unsent: RefCell<BTreeMap<StateKey, Stored<Session>>>,
    /// When the event's script began, as an earlier checkout has it.
    pub script_began: Cell<Option<Mark>>,
}

impl Budget {
    pub fn new(max_bytes: usize, environment: &Environment) -> Self {
        let chosen = environment.options.hook_deadline_ms;
        let time = chosen.map_or(TIME, |milliseconds| Duration::from_millis(milliseconds.into()));
        Self {
            max_bytes,
            held_bytes: Cell::new(0),
            decisions: Cell::new(MAX_DECISIONS),
            deadline: Cell::new(Instant::now() + time),
            may_wait: Cell::new(true),
            has_new_notice: Cell::new(false),
            unsent: RefCell::default(),
            script_began: Cell::new(None),
        }
    }

    /// `text` is all that the response holds so far.
    pub fn hold(&self, text: &str) {
        self.held_bytes.set(if text.is_empty() { 0 } else { text.len() + "\n\n".len() });
    }

    pub fn is_untouched(&self) -> bool {
        self.held_bytes.get() == 0
    }

    pub fn bytes(&self) -> usize {
        self.max_bytes.saturating_sub(self.held_bytes.get())
    }

    pub fn decisions(&self) -> usize {
        self.decisions.get()
    }

    pub fn spend_decisions(&self, count: usize) {
        self.decisions.update(|left| left.saturating_sub(count));
    }

    pub fn deadline(&self) -> Instant {
        self.deadline.get()
    }

    /// Runs `wait` off the clock, unless an earlier one has said that it waited.
    pub fn wait_once(&self, wait: impl FnOnce() -> bool) -> bool {
        let began = Instant::now();
        let has_waited = self.may_wait.get() && wait();
        if has_waited {
            self.may_wait.set(false);
            self.deadline.update(|deadline| deadline + began.elapsed());
        }
        has_waited
    }
}
