//! Judging paths against reversals.
//!
//! A flag says that a file was last changed by someone who could not have known of a reversal,
//! and that nobody has looked at it since. Ancestry says who could have known; time is only a
//! second condition.

mod additions;
mod changes;
mod deep;
mod history;
mod judge;
mod knowledge;
mod one_path;
mod path_memo;
mod push;
mod record_presence;
mod report;
mod reversals;
mod steps;
mod survey;
mod timeline;
mod window;

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use report::*;

use crate::cache::CacheKind;
use crate::{Checkout, Result};

impl Checkout {
    /// Memoises an answer about `subject`. `compute` also says whether its answer is complete.
    fn memoised<T: Serialize + DeserializeOwned>(
        &self,
        kind: CacheKind,
        subject: &impl Hash,
        compute: impl FnOnce() -> Result<(T, bool)>,
    ) -> Result<T> {
        let slot = |decision_set: u128| {
            let inputs = (decision_set, self.tip(), self.followed_branch(), self.repo().user());
            self.cache().slot(kind, &(self.root(), self.view(), subject), &inputs)
        };
        if let Some(known) =
            self.decision_set_key().and_then(|decision_set| slot(decision_set).load())
        {
            return Ok(known);
        }
        let (answer, is_complete) = compute()?;
        // The key is asked for again, since a file may have changed before the decision set was read.
        if let Some(decision_set) = self.decision_set_key().filter(|_| is_complete) {
            slot(decision_set).store(&answer);
        }
        Ok(answer)
    }
}
