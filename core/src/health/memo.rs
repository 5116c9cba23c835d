//! Keeps what a search of the log found.

use std::hash::Hash;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::cache::{Shelf, Slot};
use crate::{Checkout, Result};

const SHELF: Shelf = Shelf { name: "log", slots: 32 };

/// A shallow clone has no slots, since deepening it changes no id.
pub(super) fn slot(checkout: &Checkout, subject: &impl Hash, inputs: &impl Hash) -> Option<Slot> {
    (!checkout.repo().is_shallow()).then(|| checkout.cache().slot(SHELF, subject, inputs))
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
