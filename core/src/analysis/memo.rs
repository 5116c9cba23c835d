//! Keeps what a search of the log found.

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::{CacheKind, Slot};
use crate::git::log::Log;
use crate::{Checkout, Result};

const LOGS: CacheKind = CacheKind { name: "log", slots: 32 };

/// A shallow clone has no slots, since deepening it changes no id.
fn slot(checkout: &Checkout, subject: &impl Hash, inputs: &impl Hash) -> Option<Slot> {
    (!checkout.repo().is_shallow()).then(|| checkout.cache().slot(LOGS, subject, inputs))
}

pub(super) fn memoised<T: Serialize + DeserializeOwned>(
    checkout: &Checkout,
    subject: &impl Hash,
    inputs: &impl Hash,
    search: impl FnOnce() -> Result<T>,
) -> Result<T> {
    match slot(checkout, subject, inputs) {
        Some(slot) => slot.memoise(search),
        None => search(),
    }
}

/// A search whose answer is remembered, or that git runs while other work goes on.
pub(super) enum Pending<T> {
    Done(T),
    Running(Log, Option<Slot>),
}

impl<T: Serialize + DeserializeOwned> Pending<T> {
    pub fn start(
        checkout: &Checkout,
        options: &[String],
        roots: &[&str],
        inputs: &impl Hash,
    ) -> Result<Self> {
        let slot = slot(checkout, &roots, &(options, inputs));
        Ok(match slot.as_ref().and_then(Slot::load) {
            Some(found) => Self::Done(found),
            None => Self::Running(checkout.repo().log(options, roots)?, slot),
        })
    }

    pub fn finish(self, read: impl FnOnce(Log) -> Result<T>) -> Result<T> {
        match self {
            Self::Done(found) => Ok(found),
            Self::Running(log, Some(slot)) => slot.memoise(|| read(log)),
            Self::Running(log, None) => read(log),
        }
    }
}
