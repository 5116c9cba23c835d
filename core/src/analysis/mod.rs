//! Keeping a ledger healthy: narrow scopes, faults, its past, and what its flags came to.

mod arrivals;
mod citations;
mod commits;
mod coverage;
mod history;
mod lint;
mod memo;
mod moves;
mod nearest;
mod outdated;
mod related;
mod search;
mod stats;
mod suggest;
mod symbols;
mod texts;
mod vacated;

pub use arrivals::Arrivals;
pub use commits::{Bearing, RecordCommit, commits_by_record};
pub use coverage::Files;
pub use history::{History, Subject, Work, chain_of, history};
pub use lint::{Check, DeadEntry, Lint, Severity, lint};
pub(crate) use nearest::nearest;
pub use outdated::{OutdatedCitation, is_prose};
pub use related::{Related, RelatedIndex};
pub use search::{Hit, SearchIndex, for_prompt, words};
pub use stats::{Settlement, ShownFlag, Stats, Totals, stats};
pub use suggest::{Diff, SuggestedEntry, Suggestion, changed_since_fork, narrowest, suggest};
pub(crate) use symbols::{is_undefined, nearest_symbol};
pub use texts::whole_texts;
pub use vacated::vacated_scopes;
