//! Judging paths against reversals.
//!
//! A flag says that a file was last changed by someone who could not have known of a reversal,
//! and that nobody has looked at it since. Ancestry says who could have known; time is only a
//! second condition.
//!
//! `judge` gives the verdict on a path: `reversals` says which reach it, `changes` finds the
//! commits that last changed it, `rewrites` looks through rebases and squashes, and `knowledge`
//! says what each commit knew, from the `records` that it held.

mod branches;
mod changes;
mod index;
mod judge;
mod knowledge;
mod one_path;
mod patterns;
mod records;
mod report;
mod reversals;
mod rewrites;
mod survey;
mod timeline;
mod versions;

pub use branches::BranchInFlight;
pub(crate) use patterns::{Departed, Hit, Rules, as_text, risen};
pub use patterns::{Migration, Remainder, Rule};
pub use report::*;
