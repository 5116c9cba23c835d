//! Keeping a ledger healthy: narrow scopes, faults, its past, and what its flags came to.

mod arrivals;
mod coverage;
mod history;
mod lint;
mod memo;
mod moves;
mod nearest;
mod stats;
mod suggest;
mod vacated;

pub use arrivals::Arrivals;
pub use coverage::Files;
pub use history::{History, Subject, Work, history, line_of};
pub use lint::{Check, DeadEntry, Lint, Severity, lint};
pub(crate) use nearest::nearest;
pub use stats::{Fired, Settlement, Stats, Totals, stats};
pub use suggest::{Diff, Entry, Suggestion, changed_since_fork, suggest};
pub use vacated::vacated_scopes;
