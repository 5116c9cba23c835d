//! Keeping a ledger healthy: narrow scopes, faults, its past, and what its flags came to.

mod coverage;
mod lint;
mod log;
mod moves;
mod suggest;

pub use coverage::Files;
pub use lint::{Check, DeadEntry, Lint, Severity, lint};
pub use suggest::{Diff, Entry, Suggestion, suggest};
