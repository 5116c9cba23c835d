//! Putting our entries into other programs' files, and taking them out again.

pub mod git_hook;
mod marked;
pub mod plan;
pub mod programs;
mod receipts;
pub mod rules;
